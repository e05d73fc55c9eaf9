/* The container of token files: an array of integers, which is the one column input_ids. Indexes are read as chunks
 * are cut, and ids when they are loaded. */
#include <inttypes.h>

#include "formats/reader.h"
#include "formats/registry.h"
#include "formats/tokens/token_file.h"

#define COLUMN "input_ids"

/* A chunk's ids stay in a core's cache from the read to the count. */
enum { CHUNK_IDS = 1 << 16, LENGTHS_PER_READ = 8192 };

typedef struct {
    vocab_token_file file;
    uint64_t next_id, next_record;
    size_t n_known, n_used; /* of the lengths */
    uint64_t lengths[LENGTHS_PER_READ];
} token_reader;

/* ---- Opening ---- */

static vocab_status check_size(const vocab_token_file *file, vocab_error *err) {
    uint64_t n_bytes = file->input->n_bytes - file->first_byte, width = file->dtype.width;
    if (n_bytes / width == file->n_ids && n_bytes % width == 0) return VOCAB_OK;
    if (n_bytes / width == file->n_ids)
        return vocab_fail(err, VOCAB_ERR_DAMAGED, "it ends inside an id of %s, so it is cut short%s",
                          vocab_dtype_name(file->dtype), file->is_headerless ? ", or has another type" : "");
    return vocab_fail(err, VOCAB_ERR_DAMAGED, "it holds %" PRIu64 " ids of %s, but its %s says %" PRIu64 "%s",
                      n_bytes / width, vocab_dtype_name(file->dtype), file->first_byte ? "header" : "index",
                      file->n_ids, n_bytes / width < file->n_ids ? ", so it is cut short" : "");
}

static vocab_status open_file(const vocab_input *input, vocab_token_file *file, vocab_error *err) {
    vocab_buf head = {0};
    vocab_dtype given = input->reading->dtype;
    uint64_t n_bytes;
    file->input = input;
    VOCAB_TRY(vocab_file_size(input->path, &n_bytes, err));
    if (n_bytes != input->n_bytes)
        return vocab_fail(err, VOCAB_ERR_IO, "%s: the file changed size while it was being read", input->path);
    vocab_status rc = vocab_file_read_part(input->path, 0, VOCAB_MIN(n_bytes, VOCAB_HEAD_BYTES), &head, err);
    if (!rc) rc = input->format->layout->open(file, vocab_buf_str(&head), err);
    free(head.at);
    if (!rc && given.width && !vocab_dtype_equal(given, file->dtype))
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s is a %s file that says it holds %s; leave out --dtype %s",
                          input->path, input->format->name, vocab_dtype_name(file->dtype), vocab_dtype_name(given));
    return rc ? rc : check_size(file, err);
}

static vocab_status inspect(vocab_input *input, vocab_error *err) {
    vocab_token_file file = {0};
    vocab_status rc = open_file(input, &file, err);
    free(file.scratch.at);
    return rc == VOCAB_ERR_DAMAGED ? VOCAB_OK : rc;
}

static void close_segment(void *state) {
    free(((token_reader *)state)->file.scratch.at);
    free(state);
}

/* ---- Chunks ---- */

static vocab_status take_length(token_reader *reader, uint64_t *length, vocab_error *err) {
    vocab_token_file *file = &reader->file;
    if (reader->n_used == reader->n_known) {
        reader->n_used = 0;
        reader->n_known = VOCAB_MIN(file->n_records - reader->next_record, LENGTHS_PER_READ);
        VOCAB_TRY(file->input->format->layout->lengths(file, reader->next_record, reader->n_known, reader->next_id,
                                                       reader->lengths, err));
    }
    *length = reader->lengths[reader->n_used++];
    if (*length > file->n_ids - reader->next_id)
        return vocab_fail(err, VOCAB_ERR_DAMAGED, "its index gives record %" PRIu64 " a length that does not fit it",
                          reader->next_record);
    if (*length < VOCAB_MAX_RECORD_BYTES / file->dtype.width) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_LIMIT, "%s: record %" PRIu64 " reaches the limit of 1 GiB", file->input->path,
                      reader->next_record);
}

static vocab_status cut_records(token_reader *reader, vocab_chunk *chunk, vocab_error *err) {
    const vocab_token_file *file = &reader->file;
    for (; reader->next_record < file->n_records; reader->next_record++) {
        uint64_t length, n_ids = reader->next_id - chunk->tokens.first_id;
        if (n_ids >= CHUNK_IDS || chunk->lengths.n >= CHUNK_IDS) break;
        VOCAB_TRY(take_length(reader, &length, err));
        VOCAB_PUSH(&chunk->lengths, length);
        reader->next_id += length;
    }
    chunk->ends_segment = reader->next_record == file->n_records;
    if (!chunk->ends_segment || reader->next_id == file->n_ids) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_DAMAGED, "its index leaves out its last ids");
}

static void cut_flat(token_reader *reader, vocab_chunk *chunk) {
    uint64_t n_ids = VOCAB_MIN(reader->file.n_ids - reader->next_id, CHUNK_IDS);
    if (n_ids) VOCAB_PUSH(&chunk->lengths, n_ids);
    reader->next_id += n_ids;
    chunk->ends_segment = reader->next_id == reader->file.n_ids;
}

static vocab_status next_chunk(vocab_segment *segment, vocab_chunk *chunk, vocab_error *err) {
    const vocab_input *input = segment->input;
    if (!segment->state && !(segment->state = calloc(1, sizeof(token_reader)))) return vocab_fail_memory(err);
    token_reader *reader = segment->state;
    vocab_token_file *file = &reader->file;
    const vocab_token_layout *layout = input->format->layout;
    if (chunk->is_first) VOCAB_TRY(open_file(input, file, err));
    if (chunk->is_first && layout->check_index) VOCAB_TRY(layout->check_index(file, err));
    vocab_buf_add(&chunk->names, COLUMN, sizeof COLUMN);
    chunk->caveat = file->caveat;
    chunk->fingerprint = file->fingerprint;
    chunk->tokens.first_id = reader->next_id;
    chunk->tokens.first_byte = file->first_byte + reader->next_id * file->dtype.width;
    chunk->tokens.dtype = file->dtype;
    chunk->is_flat = file->is_flat;
    chunk->is_headerless = file->is_headerless;
    if (file->is_flat)
        cut_flat(reader, chunk);
    else
        VOCAB_TRY(cut_records(reader, chunk, err));
    chunk->n_bytes = (reader->next_id - chunk->tokens.first_id) * file->dtype.width;
    return chunk->names.failed || chunk->lengths.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

static vocab_status load(vocab_chunk *chunk, vocab_error *err) {
    return vocab_file_read_part(chunk->input->path, chunk->tokens.first_byte, chunk->n_bytes, &chunk->storage, err);
}

/* ---- Records ---- */

static vocab_status start(vocab_record_reader *reader, vocab_error *err) {
    (void)err;
    reader->rest = vocab_buf_str(&reader->chunk->storage);
    vocab_records_place_only(reader, COLUMN);
    return VOCAB_OK;
}

static bool next(vocab_record_reader *reader, vocab_record *out) {
    const vocab_chunk *chunk = reader->chunk;
    if (reader->n_taken == chunk->lengths.n) return false;
    vocab_integers ids = {
        .at = reader->rest.at, .n = chunk->lengths.at[reader->n_taken++], .dtype = chunk->tokens.dtype};
    reader->rest = vocab_str_from(reader->rest, ids.n * ids.dtype.width);
    vocab_records_give_only(reader, (vocab_cell){.type = VOCAB_JSON_ARRAY}, out);
    for (size_t i = 0; i < reader->columns->n; i++) reader->packed[i] = out->cells[i] ? ids : (vocab_integers){0};
    out->packed = reader->packed;
    return true;
}

static bool can_share(const vocab_input *input) {
    return !input->is_missing;
}

const vocab_container vocab_container_tokens = {
    .inspect = inspect,
    .next_chunk = next_chunk,
    .close_segment = close_segment,
    .load = load,
    .start = start,
    .next = next,
    .can_share = can_share,
};
