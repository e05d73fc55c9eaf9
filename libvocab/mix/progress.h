/* A mix makes several passes over its data, and reports them as one, which ends when all its sources' bytes are done.
 */
#pragma once

#include "options/options.h"

typedef struct {
    const vocab_job *job; /* whose callback is told */
    uint64_t n_source_bytes;
    size_t n_passes, n_passes_done;
    vocab_progress latest;
} vocab_mix_progress;

/* The callback for the job of each pass, with a vocab_mix_progress for its context. */
vocab_progress_fn vocab_mix_progress_report;
