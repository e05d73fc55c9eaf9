/* The one pipeline behind every job: source, range check, histogram and, if there is one, sink. */
#pragma once

#include "checkpoint/resume.h"
#include "run/bad_records.h"
#include "run/sink.h"

/* The caller opens the members. */
typedef struct vocab_run {
    const vocab_job *job;
    size_t n_workers;
    atomic_bool stopping;
    vocab_sizes sizes;
    vocab_source *source;
    vocab_device *device;
    vocab_field_histograms histograms;
    vocab_sink *sink; /* or NULL */
    vocab_bad_list bad_list;
    vocab_run_state state;
    vocab_checkpoints checkpoints;
    vocab_restored restored;
    vocab_strings first_records; /* as text, for the report */
} vocab_run;

/* With nothing open; NULL when out of memory. */
vocab_run *vocab_run_new(const vocab_job *job);
void vocab_run_free(vocab_run *run);

/* Reads the whole source into the run state and the histograms. The sink gets every record, unless one has an error. */
vocab_status vocab_run_scan(vocab_run *run, vocab_error *err);

/* Adds the warnings that need the histograms, and makes the report. Sets *out even on failure, if there is
 * something to free. */
vocab_status vocab_run_report(vocab_run *run, vocab_command command, vocab_report **out, vocab_error *err);
