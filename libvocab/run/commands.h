/* The steps that take a command from its job to its report, for a command that has more than one run. */
#pragma once

#include "run/run.h"

typedef struct vocab_command_run vocab_command_run;

typedef vocab_status vocab_sink_opener(vocab_command_run *c, vocab_sink_options *options, vocab_error *err);

typedef struct {
    vocab_command command;
    vocab_source_opener *open_source;
    vocab_sink_opener *open_sink; /* NULL for a run that writes no output */
    const char *no_output_advice;
} vocab_command_kind;

/* Set the kind and a new run, and zero the rest. */
struct vocab_command_run {
    const vocab_command_kind *kind;
    vocab_run *run;
    vocab_run_inputs inputs;
};

/* Checks the job, and opens its model and its source. */
vocab_status vocab_command_open_input(vocab_command_run *c, vocab_error *err);

/* Once the run has its source and its fields: opens the histograms and the sink. */
vocab_status vocab_command_open_output(vocab_command_run *c, vocab_error *err);

/* A compiled folder, with checkpoints. */
vocab_sink_opener vocab_command_open_shards;

/* Reads the source and, if it fits, publishes the output. Sets *out even on failure, if there is something to free. */
vocab_status vocab_command_execute(vocab_command_run *c, vocab_report **out, vocab_error *err);

void vocab_command_close(vocab_command_run *c);
