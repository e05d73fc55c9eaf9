/* How a corpus's records become fields: the columns read, the encoders, and the tables. */
#pragma once

#include "encode/encoder.h"
#include "job/options.h"

/* It points into itself and into the job, so neither may move. */
typedef struct {
    vocab_column_names columns;
    const char *column_flags[VOCAB_MAX_FIELDS]; /* the option that names each */
    size_t n_fields, n_encoders;
    vocab_field fields[VOCAB_MAX_FIELDS];
    vocab_encoder encoders[VOCAB_MAX_FIELDS];
    vocab_tokenizer *tokenizer;
} vocab_plan;

/* Fails, without touching a file, if the options cannot make a plan. */
vocab_status vocab_plan_check(const vocab_job *job, vocab_error *err);

/* Loads the vocab and fills in a zeroed plan, from options that have passed the check. Adds the vocab's own faults. */
vocab_status vocab_plan_build(vocab_plan *plan, const vocab_job *job, size_t n_lanes, vocab_faults *faults,
                              vocab_error *err);
void vocab_plan_free(vocab_plan *plan);

/* One thread's state for each encoder. Zeroed, it is empty. */
typedef struct {
    bool is_ready;
    void *states[VOCAB_MAX_FIELDS];
} vocab_plan_lane;

void vocab_plan_lane_free(const vocab_plan *plan, vocab_plan_lane *lane);

/* Appends a record to every field. Returns false when out of memory. */
bool vocab_plan_encode(const vocab_plan *plan, vocab_plan_lane *lane, const vocab_record *record, vocab_batch *batch);
