/* Where a run's ids come from. A source cuts its input into units, and turns each into a batch that has passed the
 * gate. Slots and lanes are those of base/pipeline.h. */
#pragma once

#include <stdatomic.h>

#include "check/census.h"
#include "check/evidence.h"
#include "job/sizes.h"

typedef struct vocab_source vocab_source;

/* How a unit lies in the whole. */
typedef struct {
    uint64_t n_records;                        /* the bad ones too */
    uint64_t n_bytes;                          /* of input, to measure progress */
    uint64_t n_records_before, n_lines_before; /* to add to the places in its batch */
} vocab_span;

typedef struct {
    /* One at a time, in order. */
    vocab_status (*claim)(vocab_source *source, size_t slot, bool *found, vocab_error *err);
    /* In parallel. The batch comes empty. */
    vocab_status (*fill)(vocab_source *source, size_t lane, size_t slot, vocab_batch *batch, vocab_error *err);
    /* One at a time, in order. */
    vocab_status (*locate)(vocab_source *source, size_t slot, vocab_span *span, vocab_error *err);
    /* Adds the faults that only the whole input shows. */
    vocab_status (*conclude)(vocab_source *source, const vocab_census *census, vocab_evidence *evidence,
                             vocab_error *err);
    void (*free)(vocab_source *source);
} vocab_source_kind;

/* The first member of each kind's own struct. */
struct vocab_source {
    const vocab_source_kind *kind;
    uint64_t n_bytes; /* of input; 0 if unknown */
};

/* What a source or a sink is opened with. */
typedef struct {
    const vocab_job *job;
    const vocab_sizes *sizes;
    vocab_command command;
    size_t n_lanes;
    const atomic_bool *stopping;
    vocab_evidence *evidence;
} vocab_run_context;

/* Sets the evidence's fields, and adds the faults that show at once; both point into the source. Sets *out even on
 * failure, if there is something to free. */
typedef vocab_status vocab_source_opener(const vocab_run_context *context, vocab_source **out, vocab_error *err);

/* Records of text or of ids, in any format but our own, through the plan's encoders. */
vocab_source_opener vocab_corpus_source_open;

/* Compiled folders, with their ids as they are. */
vocab_source_opener vocab_shard_source_open;

/* What the folders of such a source say of themselves. */
const struct vocab_stored *vocab_shard_source_stored(const vocab_source *source);
