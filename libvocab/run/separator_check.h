/* Records that a trainer joins keep their ends only if one id ends them all. */
#pragma once

#include "encode/batch.h"

/* Zeroed, it checks nothing. */
typedef struct {
    vocab_faults *faults; /* NULL once the fault is found */
    size_t field;
    int64_t separator; /* the id that ends each record so far; -1 before the first */
} vocab_separator_check;

static inline vocab_separator_check vocab_separator_check_start(size_t field, vocab_faults *faults) {
    return (vocab_separator_check){.faults = faults, .field = field, .separator = -1};
}

/* Takes the batches in order, and adds VOCAB_NO_SEPARATOR at the first record that ends in another id. */
void vocab_check_separator(vocab_separator_check *check, const vocab_batch *batch, uint64_t first_record);
