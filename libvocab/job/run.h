/* The one pipeline behind every job: source, gate, histogram and, if there is one, sink. */
#pragma once

#include "job/bad_records.h"
#include "job/sink.h"

/* The caller opens and frees these parts. */
typedef struct {
    const vocab_job *job;
    size_t n_lanes;
    atomic_bool stopping;
    vocab_sizes sizes;
    vocab_source *source;
    vocab_device *device;
    vocab_census census;
    vocab_sink *sink; /* or NULL */
    vocab_bad_list bad_list;
    vocab_evidence evidence;
} vocab_run;

/* Reads the whole source into the evidence and the census. The sink gets every record, unless one has an error. */
vocab_status vocab_run_scan(vocab_run *run, vocab_error *err);
