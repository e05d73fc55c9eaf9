/* Where a run's ids go. A sink is opened with a schema, and knows nothing of the source. It is given only batches
 * that hold records, and none after the first error. */
#pragma once

#include "findings/findings.h"
#include "histogram/fields.h"
#include "options/options.h"
#include "run/source.h"
#include "shard/writer.h"

typedef struct vocab_sink vocab_sink;

typedef struct {
    /* In parallel. The batch stays as it is until the slot has been written. */
    vocab_status (*prepare)(vocab_sink *sink, size_t worker, size_t slot, const vocab_batch *batch, vocab_error *err);
    /* One at a time, in order. */
    vocab_status (*place)(vocab_sink *sink, size_t slot, const vocab_unit_extent *span, bool *wants_checkpoint,
                          vocab_error *err);
    /* In parallel. */
    vocab_status (*write)(vocab_sink *sink, size_t slot, vocab_error *err);
    /* Makes the output visible, and describes it in the report. */
    vocab_status (*publish)(vocab_sink *sink, const vocab_field_histograms *histograms, vocab_report *report,
                            vocab_error *err);
    /* Removes what was neither published nor kept. */
    void (*free)(vocab_sink *sink);
} vocab_sink_kind;

/* The first member of each kind's own struct. */
struct vocab_sink {
    const vocab_sink_kind *kind;
    vocab_staging *staging; /* these two are NULL unless it is a compiled folder; only that wants checkpoints */
    vocab_writer *writer;
};

/* What the fields point to must outlive the sink. */
typedef struct {
    const vocab_job *job;
    size_t n_workers;
    const vocab_field *fields;
    size_t n_fields;
    const vocab_provenance *provenance;
    vocab_faults *faults; /* the run's, for what only the output's format shows */
    uint64_t job_digest;  /* see vocab_staging_options */
} vocab_sink_options;

/* A compiled folder. Both openers set *out even on failure, if there is something to free. */
vocab_status vocab_shard_sink_open(const vocab_sink_options *options, vocab_sink **out, vocab_error *err);

/* Publishes what a writer has, for that sink or for a merge. */
vocab_status vocab_publish_shards(vocab_writer *writer, const vocab_field_histograms *histograms, vocab_report *report,
                                  vocab_error *err);

/* A trainer's format. Those have their counts in a header, so the sink must know beforehand what it will be given. */
vocab_status vocab_export_sink_open(const vocab_sink_options *options, const vocab_source_totals *totals,
                                    vocab_sink **out, vocab_error *err);
