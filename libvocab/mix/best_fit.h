/* Packs sequences into rows by best-fit decreasing: from the longest to the shortest, each goes to the fullest row that
 * has room for it. */
#pragma once

#include "mix/sequence.h"

/* Each sequence has from 1 to `length` ids; equally long ones are taken in their order. Sets rows[i] to the row of
 * sequence i. */
vocab_status vocab_best_fit(const vocab_sequences *sequences, uint32_t length, uint32_t *rows, size_t *n_rows,
                            vocab_error *err);
