/* Which records a mix takes, and how often: the weights and --tokens, set against what each source has. */
#pragma once

#include "mix/index.h"
#include "mix/sequence.h"

typedef struct {
    const vocab_job *job;
    const vocab_stored *sources;
    const vocab_record_index *index; /* of all their records */
    vocab_mixture *mixture;          /* comes with its weights and its pack_length, and gets each source's counts */
    vocab_faults *faults;            /* these point to the mixture's names, and to the job's output */
} vocab_sampling;

/* Appends the sequences of each side by source, then by epoch, then in their source's order. */
vocab_status vocab_sample(const vocab_sampling *sampling, vocab_sequences *train, vocab_sequences *validation,
                          vocab_error *err);
