/* Lines out of a text stream, which also decompresses and decodes. */
#include "corpus/text/line_feed.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "corpus/formats.h"
#include "corpus/text/chunks.h"
#include "corpus/text/stream.h"

vocab_status vocab_line_feed_open(vocab_line_feed *feed, const char *path, const vocab_reading *reading,
                                  vocab_error *err) {
    struct stat about;
    if (stat(path, &about)) return vocab_fail_os(err, "cannot open %s", path);
    if (S_ISDIR(about.st_mode)) return vocab_fail(err, VOCAB_ERR_USAGE, "%s is a folder, not a file of lines", path);
    bool is_pipe = !S_ISREG(about.st_mode);
    feed->input = (vocab_input){.path = strdup(path),
                                .reading = reading,
                                .format = &vocab_format_lines,
                                .n_bytes = is_pipe ? 0 : about.st_size,
                                .is_pipe = is_pipe};
    return feed->input.path ? vocab_text_stream_open(&feed->input, &feed->input.stream, err) : vocab_fail_memory(err);
}

void vocab_line_feed_free(vocab_line_feed *feed) {
    vocab_input_close(&feed->input);
    free(feed->input.path);
    free(feed->text.at);
}

uint64_t vocab_line_feed_progress(const vocab_line_feed *feed) {
    return vocab_text_stream_progress(feed->input.stream);
}

/* Reads until the text that is left holds a line ending, or the file ends; sets *end past that line. */
static vocab_status read_through_line(vocab_line_feed *feed, const atomic_bool *stopping, size_t *end,
                                      vocab_error *err) {
    vocab_buf *text = &feed->text;
    for (size_t from = feed->n_taken; !(*end = vocab_past_line_end(text, from));) {
        *end = text->n;
        if (vocab_text_stream_has_ended(feed->input.stream)) return VOCAB_OK;
        if (*stopping) return vocab_fail(err, VOCAB_ERR_STOPPED, "stopped");
        from = text->n -= feed->n_taken;
        if (feed->n_taken) memmove(text->at, text->at + feed->n_taken, text->n);
        feed->n_taken = 0;
        if (text->n >= VOCAB_MAX_RECORD_BYTES)
            return vocab_fail(err, VOCAB_ERR_LIMIT, "%s:%" PRIu64 ": the line is past the limit of 1 GiB",
                              feed->input.path, feed->n_lines + 1);
        VOCAB_TRY(vocab_text_stream_read(feed->input.stream, text, err));
        if (text->failed) return vocab_fail_memory(err);
    }
    return VOCAB_OK;
}

static vocab_status judge_start(vocab_line_feed *feed, vocab_error *err) {
    vocab_str head = vocab_buf_str(&feed->text), whole = vocab_str_without_cr(head);
    VOCAB_TRY(vocab_judge_head(&feed->input, head, err));
    feed->n_taken = head.n - vocab_str_without_bom(head).n;
    if (memchr(whole.at, '\n', whole.n) || !memchr(whole.at, '\r', whole.n)) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_UNSUPPORTED, "%s: its lines end in CR alone; convert them with tr '\\r' '\\n'",
                      feed->input.path);
}

vocab_status vocab_line_feed_take(vocab_line_feed *feed, const atomic_bool *stopping, vocab_str *line,
                                  vocab_error *err) {
    size_t end;
    *line = (vocab_str){0};
    if (feed->halt.code) return VOCAB_OK;
    vocab_status rc = read_through_line(feed, stopping, &end, err);
    if (!rc && !feed->n_lines && !feed->n_taken) rc = judge_start(feed, err);
    if (rc == VOCAB_ERR_DAMAGED || rc == VOCAB_ERR_FORMAT) feed->halt = *err;
    if (rc) return feed->halt.code ? VOCAB_OK : rc;
    if (end == feed->n_taken) return VOCAB_OK;
    *line = vocab_str_slice(vocab_buf_str(&feed->text), feed->n_taken, end - (feed->text.at[end - 1] == '\n'));
    *line = vocab_str_without_cr(*line);
    feed->n_taken = end;
    feed->n_lines++;
    feed->ends_in_blank = !line->n;
    return VOCAB_OK;
}
