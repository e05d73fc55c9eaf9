/* Reads a stream on to the end of a mebibyte's last record, and puts the excess back. */
#include "formats/text/chunks.h"
#include "formats/text/sniff.h"
#include "formats/text/stream.h"

static bool has_ended(const vocab_segment *segment) {
    return vocab_text_stream_has_ended(segment->input->stream);
}

static vocab_status read_more(const vocab_segment *segment, vocab_chunk *chunk, vocab_error *err) {
    vocab_buf *bytes = &chunk->storage;
    size_t n_before = bytes->n;
    vocab_status rc = vocab_text_stream_read(segment->input->stream, bytes, err);
    if (!VOCAB_RESERVE(bytes, 1)) return vocab_fail_memory(err); /* even an empty chunk is padded */
    vocab_str text = vocab_buf_terminated(bytes);
    if (rc == VOCAB_ERR_FORMAT) chunk->text.n_lines_skipped = vocab_str_count(text, '\n');
    if (rc || bytes->n > n_before || has_ended(segment)) return rc;
    return segment->keep_waiting(segment->context) ? VOCAB_OK : vocab_fail(err, VOCAB_ERR_STOPPED, "stopped");
}

/* Settles the format, and reads the header if it has one. Sets *start to where the first record starts. */
static vocab_status read_preamble(vocab_input *input, vocab_chunk *chunk, size_t *start, vocab_error *err) {
    vocab_str head = vocab_str_slice(vocab_buf_str(&chunk->storage), 0, VOCAB_MIN(chunk->storage.n, VOCAB_CHUNK_BYTES));
    VOCAB_TRY(vocab_sniff_text(input, head, err));
    const vocab_text_syntax *syntax = input->format->syntax;
    vocab_str rest = vocab_str_without_bom(head);
    chunk->text.has_bom = rest.n < head.n;
    chunk->text.dialect.line_end = '\n';
    if (syntax->take_header) VOCAB_TRY(syntax->take_header(&rest, chunk, err));
    if (syntax->take_header && !rest.n && head.n == VOCAB_CHUNK_BYTES)
        return vocab_fail(err, VOCAB_ERR_LIMIT, "%s: no header ends within its first mebibyte",
                          vocab_input_name(input));
    *start = rest.at - head.at;
    chunk->text.n_lines_skipped = vocab_str_count(vocab_str_slice(head, 0, *start), chunk->text.dialect.line_end);
    return VOCAB_OK;
}

static bool find_end(const vocab_chunk *chunk, vocab_record_scan *scan) {
    return vocab_find_record_end(chunk->input->format->syntax, scan, vocab_buf_str(&chunk->storage),
                                 chunk->text.dialect);
}

/* Reads on until the record that starts at `start` ends, or reaches the limit, and sets *end past it. */
static vocab_status read_record(const vocab_segment *segment, vocab_chunk *chunk, size_t start, size_t *end,
                                vocab_error *err) {
    vocab_record_scan scan = {.start = start, .at = start};
    while (!find_end(chunk, &scan)) {
        *end = chunk->storage.n;
        if (has_ended(segment) || *end - start >= VOCAB_MAX_RECORD_BYTES) return VOCAB_OK;
        VOCAB_TRY(read_more(segment, chunk, err));
    }
    *end = scan.at;
    return VOCAB_OK;
}

/* From a record at `start`, reads on through the record that holds byte `last`, and sets *end past it. */
static vocab_status read_through(const vocab_segment *segment, vocab_chunk *chunk, size_t start, size_t last,
                                 size_t *end, vocab_error *err) {
    bool is_by_line = !chunk->input->format->syntax->find_end;
    *end = is_by_line ? VOCAB_MAX(start, vocab_line_start(&chunk->storage, last)) : start;
    while (*end <= last && *end < chunk->storage.n) {
        size_t record_end;
        VOCAB_TRY(read_record(segment, chunk, *end, &record_end, err));
        if ((chunk->is_too_long = record_end - *end >= VOCAB_MAX_RECORD_BYTES)) break;
        vocab_str record = vocab_str_slice(vocab_buf_str(&chunk->storage), *end, record_end);
        ((vocab_text_segment *)segment->state)->n_rows += *record.at > ' ' || vocab_json_trim(record).n;
        *end = record_end;
    }
    return VOCAB_OK;
}

static vocab_status read_chunk(const vocab_segment *segment, vocab_chunk *chunk, vocab_error *err) {
    vocab_text_segment *state = segment->state;
    vocab_buf *bytes = &chunk->storage;
    size_t last = VOCAB_CHUNK_BYTES - 1 - state->offset % VOCAB_CHUNK_BYTES, start = 0, end;
    do {
        VOCAB_TRY(read_more(segment, chunk, err));
    } while (bytes->n <= last && !has_ended(segment));
    if (chunk->is_first) {
        VOCAB_TRY(read_preamble(segment->input, chunk, &start, err));
        state->dialect = chunk->text.dialect;
        vocab_buf_add_str(&state->names, vocab_buf_str(&chunk->names));
        if (state->names.failed) return vocab_fail_memory(err);
    }
    VOCAB_TRY(read_through(segment, chunk, start, last, &end, err));
    if (!chunk->is_too_long)
        VOCAB_TRY(vocab_text_stream_unread(segment->input->stream, vocab_str_from(vocab_buf_str(bytes), end), err));
    state->offset += bytes->n = end;
    vocab_set_records(chunk, start, end);
    chunk->ends_segment = chunk->is_too_long || has_ended(segment);
    return VOCAB_OK;
}

vocab_status vocab_read_chunk_by_stream(const vocab_segment *segment, vocab_chunk *chunk, vocab_error *err) {
    vocab_text_segment *state = segment->state;
    vocab_input *input = segment->input;
    if (!input->stream) VOCAB_TRY(vocab_text_stream_open(input, &input->stream, err));
    chunk->text.offset = state->offset;
    chunk->text.n_rows_before = state->n_rows;
    chunk->text.dialect = state->dialect;
    vocab_buf_add_str(&chunk->names, vocab_buf_str(&state->names));
    vocab_status rc = read_chunk(segment, chunk, err);
    uint64_t n_stored_bytes = input->is_plain_utf8 ? state->offset : vocab_text_stream_progress(input->stream);
    chunk->n_bytes = n_stored_bytes - state->n_stored_bytes;
    state->n_stored_bytes = n_stored_bytes;
    return rc;
}
