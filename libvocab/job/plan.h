/* How a corpus's records become fields: the columns read, the encoders, and the tables. */
#pragma once

#include "encode/encoder.h"
#include "job/options.h"

/* It points into itself and into the job, so neither may move. */
typedef struct {
    vocab_column_names columns;
    const char *column_flags[VOCAB_MAX_FIELDS]; /* the option that names each; or NULL */
    bool is_needed[VOCAB_MAX_FIELDS];
    size_t n_fields, n_encoders;
    vocab_field fields[VOCAB_MAX_FIELDS];
    vocab_encoder encoders[VOCAB_MAX_FIELDS];
    vocab_tokenizer *tokenizer;
} vocab_plan;

/* Fails, without touching a file, if the options can make no plan. */
vocab_status vocab_plan_check(const vocab_job *job, vocab_error *err);

/* Each loads the vocab and fills in a zeroed plan, from options that have passed the check, and adds the vocab's own
 * faults. The first tokenizes text. The second takes ids as they are: `has` says which of vocab_id_columns there are.
 */
vocab_status vocab_plan_text(vocab_plan *plan, const vocab_job *job, size_t n_lanes, vocab_faults *faults,
                             vocab_error *err);
vocab_status vocab_plan_ids(vocab_plan *plan, const vocab_job *job, const bool *has, vocab_faults *faults,
                            vocab_error *err);

/* The columns of a tokenized corpus. The first is input_ids. */
vocab_column_names vocab_id_columns(void);

void vocab_plan_free(vocab_plan *plan);

/* One thread's state for each encoder. Zeroed, it is empty. */
typedef struct {
    bool is_ready;
    void *states[VOCAB_MAX_FIELDS];
} vocab_plan_lane;

void vocab_plan_lane_free(const vocab_plan *plan, vocab_plan_lane *lane);

/* Appends a record to every field. Returns false when out of memory. */
bool vocab_plan_encode(const vocab_plan *plan, vocab_plan_lane *lane, const vocab_record *record, vocab_batch *batch);
