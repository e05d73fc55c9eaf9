/* Draws progress on stderr. */
#include "cmd/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "cmd/console.h"

enum { BAR_CELLS = 20, USUAL_COLUMNS = 80 };

static const double BAR_AFTER = 0.3, ERROR_AFTER = 1, FIRST_LOG_LINE = 2, LONGEST_LOG_GAP = 60;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

meter meter_start(void) {
    return (meter){.started = now(), .next_log_line = FIRST_LOG_LINE, .is_terminal = stderr_is_terminal()};
}

void meter_clear(meter *m) {
    if (m->has_bar) fputs("\r\x1b[K", stderr);
    m->has_bar = false;
}

static void add_duration(vocab_buf *line, double seconds) {
    long whole = VOCAB_MIN(seconds, 1e9) + 1;
    if (whole < 60)
        vocab_buf_printf(line, "%ld s", whole);
    else if (whole < 3600)
        vocab_buf_printf(line, "%ld min %02ld s", whole / 60, whole % 60);
    else
        vocab_buf_printf(line, "%ld h %02ld min", whole / 3600, whole / 60 % 60);
}

static void add_status(vocab_buf *line, const vocab_progress *progress, double elapsed, bool with_bar) {
    double share = progress->n_bytes_total ? (double)progress->n_bytes_done / progress->n_bytes_total : 0;
    if (progress->n_bytes_total && with_bar) {
        VOCAB_PUSH(line, '[');
        for (int cell = 1; cell <= BAR_CELLS; cell++) VOCAB_PUSH(line, cell <= share * BAR_CELLS ? '#' : '-');
        vocab_buf_add_text(line, "] ");
    }
    if (progress->n_bytes_total) vocab_buf_printf(line, "%d%%, ", (int)(100 * share));
    vocab_buf_add_size(line, progress->n_bytes_done);
    vocab_buf_add_text(line, " at ");
    vocab_buf_add_size(line, progress->n_bytes_done / elapsed);
    vocab_buf_add_text(line, "/s, ");
    if (share > 0) {
        add_duration(line, elapsed / share - elapsed);
        vocab_buf_add_text(line, " left, ");
    }
    vocab_buf_add_count(line, progress->n_records, "record");
}

/* A line that wrapped could not be drawn over. */
static size_t usable_columns(void) {
    struct winsize size;
    return (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) || !size.ws_col ? USUAL_COLUMNS : size.ws_col) - 1;
}

void meter_show(meter *m, const vocab_progress *progress) {
    double elapsed = now() - m->started;
    if (progress->notice) {
        meter_clear(m);
        fprintf(stderr, "%s\n", progress->notice);
    }
    if (progress->first_error && !m->has_told_error && elapsed >= ERROR_AFTER) {
        meter_clear(m);
        fprintf(stderr, "this run will be refused: %s; reading on to count the rest\n", progress->first_error);
        m->has_told_error = true;
    }
    if (elapsed < (m->is_terminal ? BAR_AFTER : m->next_log_line)) return;
    vocab_buf line = {0};
    add_status(&line, progress, elapsed, m->is_terminal);
    if (m->is_terminal) {
        size_t n_columns = usable_columns();
        fprintf(stderr, "\r%.*s\x1b[K", (int)VOCAB_MIN(line.n, n_columns), vocab_buf_str(&line).at);
        m->has_bar = true;
    } else {
        fprintf(stderr, "progress: %.*s\n", (int)line.n, vocab_buf_str(&line).at);
        m->next_log_line = elapsed + VOCAB_MIN(2 * elapsed, LONGEST_LOG_GAP);
    }
    free(line.at);
}
