/* What limits a verdict, in the words that the terminal and the HTML page share. */
#pragma once

#include "findings/findings.h"

/* "only if A, and B". There must be a condition. */
void vocab_add_conditions(vocab_buf *out, const vocab_report *report);

/* Names the columns left out, escaped for a terminal. There must be one. */
void vocab_add_left_out(vocab_buf *out, const vocab_report *report);

/* What to try after a pass, if training still crashes. */
const char *vocab_next_step(const vocab_report *report);

/* A guard sees calls, and no records. */
static inline bool vocab_counts_calls(const vocab_report *report) {
    return report->is_observed && !report->n_records;
}

/* "after reading 12 records". */
void vocab_add_extent(vocab_buf *out, const vocab_report *report);
