/* The window opens one byte before the mebibyte, since that byte tells whether a record starts with it. */
#include "corpus/text/guess.h"

#include "base/file.h"

enum { MEBIBYTE_END = 1 + VOCAB_CHUNK_BYTES, FIRST_STEP_BYTES = 16 << 10, MOST_WINDOW_BYTES = 5 * VOCAB_CHUNK_BYTES };

typedef struct {
    const vocab_input *input;
    vocab_dialect dialect;
    uint64_t offset;
    vocab_buf *bytes;
} window;

/* Each step doubles what lies past the mebibyte. */
static bool widen(const window *w) {
    size_t n_held = w->bytes->n;
    uint64_t n_wanted = n_held ? 2 * n_held - MEBIBYTE_END : MEBIBYTE_END + FIRST_STEP_BYTES;
    n_wanted = VOCAB_MIN(VOCAB_MIN(n_wanted, (uint64_t)MOST_WINDOW_BYTES), w->input->n_bytes - w->offset);
    if (n_wanted <= n_held) return false;
    vocab_error unreported;
    vocab_status rc =
        vocab_file_read_part(w->input->path, w->offset + n_held, n_wanted - n_held, w->bytes, &unreported);
    vocab_buf_terminated(w->bytes);
    return !rc && !w->bytes->failed;
}

/* The end of the record that holds the mebibyte's last byte, or 0. */
static size_t follow_records(const window *w, size_t start) {
    while (start < MEBIBYTE_END) {
        vocab_record_scan scan = {.start = start, .at = start};
        while (!w->input->format->syntax->find_end(&scan, vocab_buf_str(w->bytes), w->dialect))
            if (!widen(w)) return 0;
        start = scan.at;
    }
    return start;
}

vocab_guess vocab_guess_chunk(const vocab_input *input, vocab_dialect dialect, uint64_t mebibyte, vocab_buf *bytes) {
    window w = {input, dialect, mebibyte * VOCAB_CHUNK_BYTES - 1, bytes};
    vocab_guess guess = {0};
    size_t starts[VOCAB_MOST_GUESSES] = {0};
    bytes->n = 0;
    if (w.offset + MEBIBYTE_END >= input->n_bytes || !widen(&w)) return guess;
    input->format->syntax->guess_starts(input->format->syntax, vocab_buf_str(bytes), dialect, starts);
    for (size_t i = 0; i < VOCAB_MOST_GUESSES && !bytes->failed; i++) {
        size_t end = starts[i] && starts[i] < MEBIBYTE_END ? follow_records(&w, starts[i]) : 0;
        if (!end || w.offset + end >= input->n_bytes) continue;
        guess.starts[i] = w.offset + starts[i];
        guess.ends[i] = w.offset + end;
    }
    return guess;
}

/* The next line either starts a record, or goes on with one. In a table, it is then within quotes. */
void vocab_guess_by_line(const vocab_text_syntax *syntax, vocab_str text, vocab_dialect dialect, size_t *starts) {
    const char *line_end = memchr(text.at, dialect.line_end, text.n);
    if (!line_end) return;
    starts[0] = line_end + 1 - text.at;
    vocab_record_scan scan = {.start = starts[0], .at = starts[0], .is_quoted = true};
    if (syntax->find_end(&scan, text, dialect)) starts[1] = scan.at;
}
