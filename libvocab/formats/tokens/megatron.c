/* Megatron's indexed datasets: bare ids in a .bin, and all else in the .idx beside it. That has a header; an i32 length
 * and an i64 byte offset for each sequence, in two arrays; an i64 for each document bound; and, for several modalities,
 * an i8 for each sequence. A record is a sequence, and is written as a document too. */
#include <inttypes.h>

#include "formats/export.h"
#include "formats/tokens/token_file.h"

#define MAGIC "MMIDIDX\0"

typedef struct __attribute__((packed)) {
    char magic[sizeof MAGIC];
    uint64_t version;
    uint8_t dtype;
    uint64_t n_sequences, n_document_bounds;
} index_header;

enum { HEADER_BYTES = sizeof(index_header), TYPE_UINT16 = 8, TYPE_INT32 = 4 };

/* ---- Reading ---- */

enum { STEP_BOUNDS = 1 << 16 };

static uint64_t offsets_at(const vocab_token_file *file) {
    return HEADER_BYTES + 4 * file->n_records;
}

static vocab_status read_header(vocab_token_file *file, index_header *header, vocab_error *err) {
    uint64_t n_bytes;
    VOCAB_TRY(vocab_file_size(file->index.text, &n_bytes, err));
    if (n_bytes < HEADER_BYTES) return vocab_fail(err, VOCAB_ERR_DAMAGED, "its index is cut short inside the header");
    VOCAB_TRY(vocab_read_index(file, 0, HEADER_BYTES, err));
    memcpy(header, file->scratch.at, HEADER_BYTES);
    if (memcmp(header->magic, MAGIC, sizeof header->magic) != 0 || header->version != 1)
        return vocab_fail(err, VOCAB_ERR_DAMAGED, "the .idx beside it does not start as Megatron's indexes do");
    uint64_t n_sequences = header->n_sequences, n_bounds = header->n_document_bounds;
    uint64_t n_needed = HEADER_BYTES + 12 * n_sequences + 8 * n_bounds;
    bool may_have_overflowed = n_sequences > n_bytes || n_bounds > n_bytes;
    if (!may_have_overflowed && (n_bytes == n_needed || n_bytes == n_needed + n_sequences)) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_DAMAGED, "the size of its index does not match the counts in that file's header");
}

static vocab_status open_megatron(vocab_token_file *file, vocab_str head, vocab_error *err) {
    static const char *const types[] = {[1] = "u1", [2] = "i1", [3] = "i2", [4] = "i4", [5] = "i8", [8] = "u2"};
    const char *path = file->input->path;
    index_header header;
    (void)head;
    vocab_path_end_with(&file->index, path, vocab_path_has_suffix(path, ".bin") ? strlen(".bin") : 0, ".idx");
    VOCAB_TRY(read_header(file, &header, err));
    const char *type = header.dtype < VOCAB_COUNT(types) ? types[header.dtype] : NULL;
    if (!type) return vocab_fail(err, VOCAB_ERR_DAMAGED, "its index gives type %d, which is no integer", header.dtype);
    vocab_dtype_parse(vocab_str_of(type), &file->dtype);
    if (!(file->n_records = header.n_sequences)) return VOCAB_OK;
    /* The ids end with the last sequence. */
    VOCAB_TRY(vocab_read_index(file, offsets_at(file) - 4, 4, err));
    file->n_ids = vocab_load_u32(file->scratch.at);
    VOCAB_TRY(vocab_read_index(file, offsets_at(file) + 8 * (file->n_records - 1), 8, err));
    file->n_ids += vocab_load_u64(file->scratch.at) / file->dtype.width;
    return VOCAB_OK;
}

/* They run from 0 to the number of sequences. An empty document repeats one. */
static vocab_status check_document_bounds(vocab_token_file *file, vocab_error *err) {
    index_header header;
    VOCAB_TRY(read_header(file, &header, err));
    uint64_t n_bounds = header.n_document_bounds, bounds_at = offsets_at(file) + 8 * file->n_records, last = 0;
    bool is_sound = n_bounds;
    for (uint64_t i = 0; is_sound && i < n_bounds; i++) {
        if (i % STEP_BOUNDS == 0)
            VOCAB_TRY(vocab_read_index(file, bounds_at + 8 * i, 8 * VOCAB_MIN(n_bounds - i, STEP_BOUNDS), err));
        uint64_t bound = vocab_load_u64(file->scratch.at + 8 * (i % STEP_BOUNDS));
        is_sound = i ? bound >= last : !bound;
        if (bound > last + 1)
            file->caveat = "each of its sequences is a record, and how they form documents is not kept";
        last = bound;
    }
    if (is_sound && last == file->n_records) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_DAMAGED, "the documents in its index do not run through its sequences in order");
}

static vocab_status read_lengths(vocab_token_file *file, uint64_t first_record, size_t n_records, uint64_t first_id,
                                 uint64_t *out, vocab_error *err) {
    VOCAB_TRY(vocab_read_index(file, HEADER_BYTES + 4 * first_record, 4 * n_records, err));
    for (size_t i = 0; i < n_records; i++) out[i] = (int64_t)(int32_t)vocab_load_u32(file->scratch.at + 4 * i);
    VOCAB_TRY(vocab_read_index(file, offsets_at(file) + 8 * first_record, 8 * n_records, err));
    for (size_t i = 0; i < n_records; first_id += out[i++])
        if (vocab_load_u64(file->scratch.at + 8 * i) != first_id * file->dtype.width)
            return vocab_fail(err, VOCAB_ERR_DAMAGED,
                              "in its index, sequence %" PRIu64 " does not start where those before it end",
                              first_record + i);
    return VOCAB_OK;
}

static const vocab_token_layout layout = {
    .open = open_megatron, .check_index = check_document_bounds, .lengths = read_lengths};

const vocab_corpus_format vocab_format_megatron = {
    .name = "megatron", .container = &vocab_container_tokens, .layout = &layout};

/* ---- Writing ---- */

enum { INDEX = 1, FIRST_WIDE_VOCAB = 65500 };

static vocab_status write_index(const vocab_export_plan *plan, vocab_export_batch *batch, vocab_error *err) {
    const vocab_u32s *lengths = &batch->columns->lengths;
    uint64_t offsets_at = HEADER_BYTES + 4 * plan->n_records, bounds_at = offsets_at + 8 * plan->n_records;
    uint64_t first = batch->first_record, offset = batch->offset;
    vocab_buf *out = &batch->scratch;
    out->n = 0;
    for (size_t i = 0; i < lengths->n; i++) vocab_buf_add_u32(out, vocab_length(lengths->at[i]));
    VOCAB_TRY(vocab_file_set_write(&plan->files, INDEX, HEADER_BYTES + 4 * first, out, err));
    out->n = 0;
    for (size_t i = 0; i < lengths->n; offset += (uint64_t)vocab_length(lengths->at[i++]) * plan->dtype.width)
        vocab_buf_add(out, &offset, sizeof offset);
    VOCAB_TRY(vocab_file_set_write(&plan->files, INDEX, offsets_at + 8 * first, out, err));
    out->n = 0;
    for (uint64_t bound = first ? first + 1 : 0; bound <= first + lengths->n; bound++)
        vocab_buf_add(out, &bound, sizeof bound);
    return vocab_file_set_write(&plan->files, INDEX, bounds_at + 8 * (first ? first + 1 : 0), out, err);
}

static vocab_status write_header(vocab_export_plan *plan, vocab_buf *scratch, vocab_error *err) {
    index_header header = {.magic = MAGIC,
                           .version = 1,
                           .dtype = plan->dtype.width == 2 ? TYPE_UINT16 : TYPE_INT32,
                           .n_sequences = plan->n_records,
                           .n_document_bounds = plan->n_records + 1};
    vocab_buf_add(scratch, &header, sizeof header);
    return vocab_file_set_write(&plan->files, INDEX, 0, scratch, err);
}

const vocab_export_format vocab_export_megatron = {.name = "megatron",
                                                   .files = {".bin", ".idx"},
                                                   .joins_records = true,
                                                   .dtypes = {VOCAB_UINT16, VOCAB_INT32},
                                                   .n_spare_rows = (1 << 16) + 1 - FIRST_WIDE_VOCAB,
                                                   .write_index = write_index,
                                                   .finish = write_header};
