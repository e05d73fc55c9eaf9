/* The rows of a mix as a source, for the same pipeline and sink that a compile has. */
#pragma once

#include "mix/progress.h"
#include "mix/rows.h"
#include "mix/scatter.h"

/* One output of a mix: its training set, or its validation set. */
typedef struct {
    vocab_mix_input input;
    vocab_rows rows;
    bool is_validation;
    const vocab_mixture *mixture;
    vocab_mix_progress *progress;
} vocab_mix_output;

/* Borrows `output`, which needs its rows and its staging folder only once the run begins. */
vocab_status vocab_mix_source_open(const vocab_mix_output *output, vocab_source **out, vocab_error *err);
