/* Files are read with pread, not mapped: a file that shrinks is then an error, and not a SIGBUS. */
#include "corpus/chunks.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "corpus/formats.h"

enum { STEP_BYTES = 64 << 10, POLL_MS = 100 };

/* The index just past the first LF at or after `from`, or 0 if there is none. */
static size_t past_line_end(const vocab_buf *bytes, size_t from) {
    const char *end = from < bytes->n ? memchr(bytes->at + from, '\n', bytes->n - from) : NULL;
    return end ? (size_t)(end - bytes->at) + 1 : 0;
}

/* Where the line that holds byte `at` starts. */
static size_t line_start(const vocab_buf *bytes, size_t at) {
    const char *before = memrchr(bytes->at, '\n', VOCAB_MIN(at, bytes->n));
    return before ? (size_t)(before - bytes->at) + 1 : 0;
}

static void set_lines(vocab_chunk *chunk, size_t start, size_t end) {
    memset(chunk->storage.at + end, 0, VOCAB_PADDING);
    chunk->lines = (vocab_str){chunk->storage.at + start, end - start};
    if (!chunk->offset) chunk->lines = vocab_str_without_bom(chunk->lines);
}

/* ---- Files ---- */

/* Finds where a line that runs past `from` ends, without keeping it, so that one past the limit costs no memory. */
static vocab_status find_line_end(int fd, const vocab_input *input, uint64_t from, uint64_t limit, uint64_t *end,
                                  vocab_error *err) {
    vocab_buf step = {0};
    vocab_status rc = VOCAB_OK;
    size_t n_found = 0;
    for (*end = from; !rc && !n_found && *end < VOCAB_MIN(input->n_bytes, limit); step.n = 0) {
        size_t n_wanted = *end == from ? STEP_BYTES / 8 : STEP_BYTES;
        rc = vocab_file_read_at(fd, input->path, *end, VOCAB_MIN(n_wanted, input->n_bytes - *end), &step, err);
        n_found = past_line_end(&step, 0);
        *end += n_found ? n_found : step.n;
    }
    free(step.at);
    return rc;
}

static vocab_status check_unchanged(int fd, const vocab_input *input, vocab_error *err) {
    struct stat about;
    if (fstat(fd, &about)) return vocab_fail_os(err, "cannot read %s", input->path);
    if ((uint64_t)about.st_size == input->n_bytes) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_IO, "%s: the file changed size while it was being read", input->path);
}

static vocab_status load_from_file(int fd, vocab_chunk *chunk, vocab_error *err) {
    const vocab_input *input = chunk->input;
    vocab_buf *bytes = &chunk->storage;
    /* The byte before the span tells whether a line starts with it. */
    uint64_t first = chunk->offset - (chunk->offset > 0), span_end = chunk->offset + chunk->n_bytes, end = span_end;
    VOCAB_TRY(vocab_file_read_at(fd, input->path, first, span_end - first, bytes, err));
    size_t start = chunk->offset ? past_line_end(bytes, 0) : 0, last_line = line_start(bytes, bytes->n);
    if (chunk->offset && !start) {
        set_lines(chunk, 0, 0);
        return VOCAB_OK;
    }
    if (last_line < bytes->n) {
        uint64_t limit = first + last_line + VOCAB_MAX_RECORD_BYTES;
        VOCAB_TRY(find_line_end(fd, input, span_end, limit, &end, err));
        chunk->is_too_long = end >= limit;
    }
    if (!chunk->is_too_long) VOCAB_TRY(vocab_file_read_at(fd, input->path, span_end, end - span_end, bytes, err));
    set_lines(chunk, start, chunk->is_too_long ? last_line : bytes->n);
    return check_unchanged(fd, input, err);
}

static vocab_status open_and_load(vocab_chunk *chunk, vocab_error *err) {
    int fd = open(chunk->input->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return vocab_fail_os(err, "cannot open %s", chunk->input->path);
    vocab_status rc = load_from_file(fd, chunk, err);
    vocab_file_drop(&fd);
    return rc;
}

/* ---- Streams ---- */

static vocab_status open_stream(vocab_cutter *cutter, const vocab_input *input, vocab_error *err) {
    /* Without O_NONBLOCK, opening a named pipe would wait for its writer, deaf to a stop. */
    cutter->stream = strcmp(input->path, "-") ? open(input->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                                              : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    cutter->stream_ended = false;
    return cutter->stream < 0 ? vocab_fail_os(err, "cannot open %s", vocab_input_name(input)) : VOCAB_OK;
}

static vocab_status read_more(vocab_cutter *cutter, vocab_chunk *chunk, vocab_error *err) {
    vocab_buf *bytes = &chunk->storage;
    struct pollfd ready = {.fd = cutter->stream, .events = POLLIN};
    if (*cutter->stopping) return vocab_fail(err, VOCAB_ERR_STOPPED, "stopped");
    if (!VOCAB_RESERVE(bytes, STEP_BYTES)) return vocab_fail_memory(err);
    int n_ready = poll(&ready, 1, POLL_MS);
    if (!n_ready) return VOCAB_OK;
    ssize_t n_read = n_ready < 0 ? -1 : read(cutter->stream, bytes->at + bytes->n, STEP_BYTES);
    if (n_read < 0 && errno != EINTR && errno != EAGAIN)
        return vocab_fail_os(err, "cannot read %s", vocab_input_name(chunk->input));
    if (n_read > 0) bytes->n += n_read;
    cutter->stream_ended = !n_read;
    return VOCAB_OK;
}

/* Reads on to the end of the line that holds byte `last`, and sets *end past it. */
static vocab_status read_through(vocab_cutter *cutter, vocab_chunk *chunk, size_t last, size_t *end, vocab_error *err) {
    vocab_buf *bytes = &chunk->storage;
    while (bytes->n <= last && !cutter->stream_ended) VOCAB_TRY(read_more(cutter, chunk, err));
    size_t last_line = line_start(bytes, last), limit = last_line + VOCAB_MAX_RECORD_BYTES;
    for (size_t from = last; !(*end = past_line_end(bytes, from)) && !cutter->stream_ended && bytes->n < limit;) {
        from = bytes->n;
        VOCAB_TRY(read_more(cutter, chunk, err));
    }
    if (!*end) *end = bytes->n;
    chunk->is_too_long = *end >= limit;
    if (chunk->is_too_long) {
        *end = bytes->n = last_line;
        cutter->stream_ended = true;
    }
    return VOCAB_OK;
}

static vocab_status cut_stream(vocab_cutter *cutter, vocab_input *input, vocab_chunk *chunk, vocab_error *err) {
    vocab_buf *bytes = &chunk->storage;
    size_t end;
    if (cutter->stream < 0) VOCAB_TRY(open_stream(cutter, input, err));
    vocab_buf_add_str(bytes, vocab_buf_str(&cutter->ahead));
    if (bytes->failed) return vocab_fail_memory(err);
    VOCAB_TRY(read_through(cutter, chunk, VOCAB_CHUNK_BYTES - 1 - cutter->offset % VOCAB_CHUNK_BYTES, &end, err));
    cutter->ahead.n = 0;
    vocab_buf_add(&cutter->ahead, bytes->at + end, bytes->n - end);
    if (cutter->ahead.failed) return vocab_fail_memory(err);
    chunk->n_bytes = end;
    set_lines(chunk, 0, end);
    if (cutter->stream_ended && !cutter->ahead.n) vocab_file_drop(&cutter->stream);
    return chunk->offset ? VOCAB_OK
                         : vocab_format_by_content(vocab_input_name(input), chunk->lines, &input->format, err);
}

/* ---- Either ---- */

vocab_status vocab_cutter_next(vocab_cutter *cutter, vocab_chunk *chunk, bool *found, vocab_error *err) {
    *found = cutter->n_inputs_done < cutter->inputs->n;
    if (!*found) return VOCAB_OK;
    vocab_input *input = &cutter->inputs->at[cutter->n_inputs_done];
    *chunk = (vocab_chunk){.input = input, .offset = cutter->offset, .storage = chunk->storage};
    VOCAB_REUSE(&chunk->storage);
    if (input->is_stream)
        VOCAB_TRY(cut_stream(cutter, input, chunk, err));
    else
        chunk->n_bytes = VOCAB_MIN(input->n_bytes - cutter->offset, VOCAB_CHUNK_BYTES);
    cutter->offset += chunk->n_bytes;
    if (input->is_stream ? cutter->stream < 0 : cutter->offset == input->n_bytes) {
        cutter->n_inputs_done++;
        cutter->offset = 0;
    }
    return VOCAB_OK;
}

/* A first chunk with no LF is the whole file. If CRs divide it, it would pass in silence for one long record. */
static vocab_status check_endings(const vocab_chunk *chunk, vocab_error *err) {
    vocab_str text = vocab_str_without_cr(chunk->lines);
    if (chunk->offset || memchr(text.at, '\n', text.n) || !memchr(text.at, '\r', text.n)) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_UNSUPPORTED, "%s: its lines end in CR alone; convert them with tr '\\r' '\\n'",
                      vocab_input_name(chunk->input));
}

vocab_status vocab_chunk_load(vocab_chunk *chunk, vocab_error *err) {
    if (!chunk->input->is_stream) VOCAB_TRY(open_and_load(chunk, err));
    return check_endings(chunk, err);
}

vocab_cutter vocab_cutter_start(vocab_inputs *inputs, const atomic_bool *stopping) {
    return (vocab_cutter){.inputs = inputs, .stopping = stopping, .stream = -1};
}

void vocab_cutter_free(vocab_cutter *cutter) {
    vocab_file_drop(&cutter->stream);
    VOCAB_RELEASE(&cutter->ahead);
}
