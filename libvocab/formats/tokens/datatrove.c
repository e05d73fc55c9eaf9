/* datatrove's tokenized files: bare ids in a .ds; a u64 for the end of each document in its .index; and lines of
 * "tokenizer|width" and the count in its .metadata. A record is a document. */
#include <inttypes.h>

#include "formats/export.h"
#include "formats/tokens/token_file.h"

#define INDEX_SUFFIX ".index"
#define METADATA_SUFFIX ".metadata"

/* ---- Reading ---- */

/* Sets the type, if the metadata gives one. Without it, a wide file cut in half would pass for a narrow one. */
static vocab_status read_metadata(vocab_token_file *file, vocab_error *err) {
    vocab_path path;
    if (!vocab_path_end_with(&path, file->input->path, 0, METADATA_SUFFIX)) return VOCAB_OK;
    vocab_status rc = vocab_file_read(path.text, &file->scratch, err);
    if (rc) return vocab_error_is_absence(err) ? VOCAB_OK : rc;
    vocab_str rest = vocab_buf_str(&file->scratch), first = vocab_str_without_cr(vocab_str_take_line(&rest));
    if (vocab_str_ends(first, vocab_str_of("|2"))) file->dtype = VOCAB_UINT16;
    if (vocab_str_ends(first, vocab_str_of("|4"))) file->dtype = VOCAB_UINT32;
    file->fingerprint = vocab_export_fingerprint_parse(vocab_str_slice(first, 0, strcspn(first.at, "|\n")));
    uint64_t n_ids = strtoull(rest.at, NULL, 10);
    if (n_ids == file->n_ids) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_DAMAGED, "its index counts %" PRIu64 " ids, but its metadata %" PRIu64,
                      file->n_ids, n_ids);
}

static vocab_status open_datatrove(vocab_token_file *file, vocab_str head, vocab_error *err) {
    uint64_t n_bytes;
    (void)head;
    vocab_path_end_with(&file->index, file->input->path, 0, INDEX_SUFFIX);
    VOCAB_TRY(vocab_file_size(file->index.text, &n_bytes, err));
    if (n_bytes % 8) return vocab_fail(err, VOCAB_ERR_DAMAGED, "its index is cut short");
    if ((file->n_records = n_bytes / 8)) {
        VOCAB_TRY(vocab_read_index(file, n_bytes - 8, 8, err));
        file->n_ids = vocab_load_u64(file->scratch.at);
    }
    file->dtype = file->input->reading->dtype;
    VOCAB_TRY(read_metadata(file, err));
    if (file->dtype.width) return VOCAB_OK;
    file->dtype = file->input->n_bytes / 3 >= file->n_ids ? VOCAB_UINT32 : VOCAB_UINT16;
    file->caveat = "it has no metadata, so the width of its ids was taken from its size";
    return VOCAB_OK;
}

/* An end that goes backwards gives a length too great for any file. */
static vocab_status read_lengths(vocab_token_file *file, uint64_t first_record, size_t n_records, uint64_t first_id,
                                 uint64_t *out, vocab_error *err) {
    VOCAB_TRY(vocab_read_index(file, 8 * first_record, 8 * n_records, err));
    for (size_t i = 0; i < n_records; first_id += out[i++])
        out[i] = vocab_load_u64(file->scratch.at + 8 * i) - first_id;
    return VOCAB_OK;
}

static const vocab_token_layout layout = {.open = open_datatrove, .lengths = read_lengths};

const vocab_corpus_format vocab_format_datatrove = {
    .name = "datatrove", .container = &vocab_container_tokens, .layout = &layout};

/* ---- Writing ---- */

enum { INDEX = 1, METADATA = 2 };

static vocab_status write_index(const vocab_export_plan *plan, vocab_export_batch *batch, vocab_error *err) {
    const vocab_u32s *lengths = &batch->columns->lengths;
    uint64_t end = batch->first_id;
    batch->scratch.n = 0;
    for (size_t i = 0; i < lengths->n; i++) {
        end += vocab_length(lengths->at[i]);
        vocab_buf_add(&batch->scratch, &end, sizeof end);
    }
    return vocab_file_set_write(&plan->files, INDEX, 8 * batch->first_record, &batch->scratch, err);
}

/* The fingerprint stands for the tokenizer's name. The last line is the count for people: a size, with T for its B. */
static vocab_status write_metadata(vocab_export_plan *plan, vocab_buf *text, vocab_error *err) {
    const char *tokenizer = *plan->vocab.text ? plan->vocab.text : "Unknown Tokenizer";
    vocab_buf_printf(text, "%s|%d\n%" PRIu64 "\n", tokenizer, plan->dtype.width, plan->stats->n_ids);
    vocab_buf_add_size(text, plan->stats->n_ids);
    if (!text->failed) text->at[text->n - 1] = 'T';
    return vocab_file_set_write(&plan->files, METADATA, 0, text, err);
}

const vocab_export_format vocab_export_datatrove = {.name = "datatrove",
                                                    .files = {".ds", ".ds" INDEX_SUFFIX, ".ds" METADATA_SUFFIX},
                                                    .joins_records = true,
                                                    .dtypes = {VOCAB_UINT16, VOCAB_UINT32},
                                                    .write_index = write_index,
                                                    .finish = write_metadata};
