/* Loads the lines that start in a range of a plain file. The file is read and not mapped, so that one that shrinks
 * gives an error instead of a SIGBUS. */
#include "formats/text/chunks.h"
#include "io/file.h"

enum { FIRST_STEP_BYTES = 8 << 10, STEP_BYTES = 64 << 10 };

/* Finds where a line that runs past `from` ends, without keeping it, so that one past the limit costs no memory. */
static vocab_status find_line_end(const vocab_file *file, const vocab_input *input, uint64_t from, uint64_t limit,
                                  uint64_t *end, vocab_error *err) {
    vocab_buf step = {0};
    vocab_status rc = VOCAB_OK;
    size_t n_found = 0;
    for (*end = from; !rc && !n_found && *end < VOCAB_MIN(input->n_bytes, limit); step.n = 0) {
        size_t n_wanted = *end == from ? FIRST_STEP_BYTES : STEP_BYTES;
        rc = vocab_file_pread(file, *end, VOCAB_MIN(n_wanted, input->n_bytes - *end), &step, err);
        n_found = vocab_past_line_end(&step, 0);
        *end += n_found ? n_found : step.n;
    }
    free(step.at);
    return rc;
}

static vocab_status check_unchanged(const vocab_file *file, const vocab_input *input, vocab_error *err) {
    vocab_file_info info;
    VOCAB_TRY(vocab_file_stat(file, &info, err));
    if (info.n_bytes == input->n_bytes) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_IO, "%s: the file changed size while it was being read", input->path);
}

static vocab_status load_lines(const vocab_file *file, vocab_chunk *chunk, vocab_error *err) {
    const vocab_input *input = chunk->input;
    vocab_buf *bytes = &chunk->storage;
    uint64_t offset = chunk->text.offset;
    /* The byte before the range tells whether a line starts at the range's first byte. */
    uint64_t first = offset - (offset > 0), range_end = offset + chunk->n_bytes, end = range_end;
    VOCAB_TRY(vocab_file_pread(file, first, range_end - first, bytes, err));
    size_t start = offset ? vocab_past_line_end(bytes, 0) : 0, last_line = vocab_line_start(bytes, bytes->n);
    if ((chunk->is_inside_line = offset && !start)) {
        vocab_set_records(chunk, 0, 0);
        return VOCAB_OK;
    }
    if (last_line < bytes->n) {
        uint64_t limit = first + last_line + VOCAB_MAX_RECORD_BYTES;
        VOCAB_TRY(find_line_end(file, input, range_end, limit, &end, err));
        chunk->is_too_long = end >= limit;
    }
    if (!chunk->is_too_long) VOCAB_TRY(vocab_file_pread(file, range_end, end - range_end, bytes, err));
    vocab_set_records(chunk, start, chunk->is_too_long ? last_line : bytes->n);
    vocab_str past_bom = vocab_str_without_bom(chunk->text.records);
    if ((chunk->text.has_bom = !offset && past_bom.n < chunk->text.records.n)) chunk->text.records = past_bom;
    return check_unchanged(file, input, err);
}

vocab_status vocab_load_chunk_by_range(vocab_chunk *chunk, vocab_error *err) {
    vocab_file *file;
    VOCAB_TRY(vocab_file_open(chunk->input->path, VOCAB_OPEN_READ, &file, err));
    vocab_status rc = load_lines(file, chunk, err);
    vocab_file_close(&file);
    return rc;
}
