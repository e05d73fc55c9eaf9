/* Where a chunk ends follows from where it starts, which only the chunk before can tell. So a thread guesses the start,
 * and works out the end that would follow. A guess counts only if its start proves right: a wrong one costs time, and
 * changes nothing. */
#pragma once

#include "corpus/text/syntax.h"

/* Offsets in the file. Zeroed, it is no guess. */
typedef struct {
    uint64_t starts[VOCAB_MOST_GUESSES], ends[VOCAB_MOST_GUESSES];
} vocab_guess;

/* For a mebibyte of a plain file, other than its first. `bytes` is scratch. What cannot be read gives no guess, and is
 * left for the cutter to meet and report. So are the file's last chunk, and records of several mebibytes. */
vocab_guess vocab_guess_chunk(const vocab_input *input, vocab_dialect dialect, uint64_t mebibyte, vocab_buf *bytes);

/* The end of the chunk that truly starts there; or 0, if that was not guessed. */
static inline uint64_t vocab_guess_end(const vocab_guess *guess, uint64_t start) {
    for (size_t i = 0; i < VOCAB_MOST_GUESSES; i++)
        if (guess->starts[i] == start) return guess->ends[i];
    return 0;
}
