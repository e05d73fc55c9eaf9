/* Threads that make the guesses of guess.h for the coming mebibytes of one file. */
#pragma once

#include "corpus/chunk.h"

typedef struct vocab_guessers vocab_guessers;

/* *out must be freed after a failure too. */
vocab_status vocab_guessers_start(const vocab_input *input, vocab_dialect dialect, size_t n_threads,
                                  vocab_guessers **out, vocab_error *err);

/* Waits for the end of the chunk that starts there, or gives 0. Starts lie past the first mebibyte, and only grow. */
uint64_t vocab_guessers_find_end(vocab_guessers *guessers, uint64_t start);

void vocab_guessers_free(vocab_guessers *guessers);
