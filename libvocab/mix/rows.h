/* The records of an output, which are called rows here: the sequences in each, and their order. */
#pragma once

#include "mix/sequence.h"

/* Zeroed, it is empty. */
typedef struct {
    vocab_sequences sequences;
    size_t n_rows;
    uint32_t *starts; /* the first sequence of each row, and then their number; NULL if each sequence is a row */
} vocab_rows;

/* Packs and shuffles the sequences as the job says, and leaves them in the order of the output. */
vocab_status vocab_rows_arrange(vocab_rows *rows, const vocab_job *job, vocab_error *err);
void vocab_rows_free(vocab_rows *rows);

/* A row's first sequence; for n_rows, the number of sequences. */
static inline size_t vocab_row_start(const vocab_rows *rows, size_t row) {
    return rows->starts ? rows->starts[row] : row;
}
