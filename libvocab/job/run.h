/* The one pipeline behind compile, check and verify: source, gate, histogram and, if there is a writer, shards. */
#pragma once

#include "job/source.h"
#include "shard/writer.h"

/* The caller opens and frees these parts. */
typedef struct {
    const vocab_job *job;
    size_t n_lanes;
    atomic_bool stopping;
    vocab_source *source;
    vocab_device *device;
    vocab_census census;
    vocab_writer *writer; /* or NULL */
    vocab_evidence evidence;
} vocab_run;

/* Reads the whole source into the evidence and the census. The writer gets every record, unless one has an error. */
vocab_status vocab_run_scan(vocab_run *run, vocab_error *err);
