/* A look at the start of a corpus before there is a plan: which columns it has, and what they hold. */
#pragma once

#include "diagnostics/faults.h"
#include "encode/tensor.h"
#include "formats/reader.h"
#include "options/options.h"

/* Set `job` and `inputs`, and zero the rest. */
typedef struct {
    const vocab_job *job;
    vocab_inputs *inputs;
    bool is_known;       /* some input shows its columns */
    size_t input;        /* the first that does */
    vocab_strings names; /* of all that input's columns */

    const vocab_chunk *chunk; /* to be looked at in place of that input's start; or NULL */
} vocab_schema_probe;

/* For a chunk that a run has loaded. The caller adds the names. */
static inline vocab_schema_probe vocab_schema_probe_of_chunk(const vocab_chunk *chunk) {
    return (vocab_schema_probe){.is_known = true, .chunk = chunk};
}

static inline const vocab_input *vocab_schema_probe_input(const vocab_schema_probe *probe) {
    return probe->chunk ? probe->chunk->input : &probe->inputs->at[probe->input];
}

void vocab_schema_probe_free(vocab_schema_probe *probe);

/* Finds which of these columns the corpus has. Call it first. If the first record has the column `enough` and none
 * before it in the list, no further record is read. */
vocab_status vocab_schema_probe_find(vocab_schema_probe *probe, const vocab_column_names *columns, size_t enough,
                                     vocab_columns_found *found, vocab_error *err);

/* Makes a probe of an input that follows the first probe's. Free it even if this fails. */
vocab_status vocab_schema_probe_later(const vocab_schema_probe *first, size_t input, vocab_schema_probe *out,
                                      vocab_error *err);

/* Whether a column is `outer`, or a member of it as "answers.text" is of "answers". */
static inline bool vocab_column_is_within(const char *name, const char *outer) {
    size_t n_bytes = strlen(outer);
    return !strncmp(name, outer, n_bytes) && (!name[n_bytes] || name[n_bytes] == '.');
}

/* In any case and padding, as a table's header is matched. */
static inline bool vocab_column_is_called(const char *name, const char *sought) {
    return vocab_str_is_in_any_case(vocab_str_trim(vocab_str_of(name), " \t"), sought);
}

/* Whether the input that was looked at is a CSV or a TSV. */
bool vocab_schema_probe_is_table(const vocab_schema_probe *probe);

/* A struct counts too, where a file names only its members. */
bool vocab_schema_probe_has(const vocab_schema_probe *probe, const char *name);

/* What a column holds in the first records. */
typedef struct {
    vocab_shape shape; /* of its first value; any, if no value was seen */
    bool is_nested;    /* that value is a list of lists */
    bool is_integer;   /* that value, or the first item in it */
    bool has_floats;   /* some value is written as one, so `datasets` would load them all as floats */
    unsigned types;    /* VOCAB_INFERS_ bits, as `datasets` would infer them from a text file */
    size_t longest;    /* the most items in a value */
} vocab_column_sample;

/* Gives a sample for each of the columns, from one reading. */
vocab_status vocab_schema_probe_sample_all(const vocab_schema_probe *probe, vocab_column_names columns,
                                           vocab_column_sample *samples, vocab_error *err);

static inline vocab_status vocab_schema_probe_sample(const vocab_schema_probe *probe, const char *name,
                                                     vocab_column_sample *sample, vocab_error *err) {
    return vocab_schema_probe_sample_all(probe, (vocab_column_names){.names = {name}, .n = 1}, sample, err);
}

/* The shape of the first list in a column of tensors. It has no axis if none was seen. */
vocab_status vocab_schema_probe_tensor(const vocab_schema_probe *probe, const char *name, vocab_tensor_shape *shape,
                                       vocab_error *err);

/* The error for a chunk that is too long, given how many lines precede its last record. */
vocab_status vocab_fail_too_long(const vocab_chunk *chunk, uint64_t n_lines_before, vocab_error *err);
