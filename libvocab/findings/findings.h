/* The report of a run, for report/ to lay out. It owns all that it points to, and outlives the run. Its strings may
 * hold users' text, which a renderer must escape. */
#pragma once

#include "findings/finding.h"
#include "findings/profile.h"
#include "validate/run_state.h"

struct vocab_report {
    vocab_command command;
    bool read_compiled, has_no_corpus, has_live_model, has_chats;
    bool is_observed; /* the ids come from a running script, in n_calls */
    uint64_t n_calls;
    vocab_date date; /* that a chat template saw, or 0 */
    vocab_part part;
    const char *device; /* static text */
    uint64_t n_records, n_dropped;
    size_t n_fields;
    vocab_field fields[VOCAB_MAX_FIELDS]; /* without their tokens */
    vocab_field_stats stats[VOCAB_MAX_FIELDS];
    vocab_profile *profiles;           /* by field */
    VOCAB_VEC(vocab_finding) findings; /* errors, then warnings; each in the order met */
    size_t n_errors;
    vocab_strings conditions; /* of a pass; see findings/conditions.h */
    vocab_strings columns_read, columns_left_out;
    vocab_strings not_checked;
    vocab_strings first_records; /* see findings/record_text.h; only where some of the ids are targets */
    vocab_mixture mixture;       /* empty unless a mix has come as far as its output */
    vocab_strings files;         /* the paths that the examples point to */

    char *output; /* as it was named, if it was published */
    uint64_t n_shards, n_output_bytes;
    vocab_strings exported;     /* an export's files */
    const char *exported_dtype; /* static text; NULL where each field has its own */
    const char *trl_config;     /* static text; NULL unless packed rows were exported in a format that TRL reads */
};

/* NULL when out of memory. The caller fills in the command, the device and the output. */
vocab_report *vocab_report_from(const vocab_run_state *state);

/* Adds a line on the first error, for a run that is still going. There must be one. */
void vocab_describe_first_error(const vocab_run_state *state, vocab_buf *out);
