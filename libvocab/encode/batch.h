/* The records of one unit as columns of ids, and the gate that every id passes on its way in. */
#pragma once

#include "base/limits.h"
#include "encode/faults.h"
#include "encode/field.h"

typedef struct {
    const vocab_field *fields;
    size_t n_fields;
    vocab_column columns[VOCAB_MAX_FIELDS];
    vocab_field_stats stats[VOCAB_MAX_FIELDS];
    vocab_faults faults;
    vocab_place place; /* of the record being added, counted from the start of the unit */
} vocab_batch;

/* Empties a batch, zeroed or used, and keeps its memory. */
void vocab_batch_reset(vocab_batch *batch, const vocab_field *fields, size_t n_fields);
void vocab_batch_free(vocab_batch *batch);

/* Whether an allocation has failed since the reset. */
bool vocab_batch_failed(const vocab_batch *batch);

/* Range-tests the current record's values, which are the next n_values of the column that have not passed yet. */
void vocab_gate_record(vocab_batch *batch, size_t field, size_t n_values);

/* Range-tests one label of the current record at full width, and only then narrows and appends it. `spelling` is
 * shown in place of an id that had to be clamped to 64 bits. */
void vocab_gate_label(vocab_batch *batch, size_t field, size_t position, int64_t id, vocab_str spelling);

/* Appends the mark for "no label". */
void vocab_gate_ignored(vocab_batch *batch, size_t field);

typedef struct {
    uint32_t min, max;
} vocab_id_bounds;

/* The scalar version defines the answer. */
vocab_id_bounds vocab_id_bounds_scalar(const uint32_t *ids, size_t n_ids);
vocab_id_bounds vocab_id_bounds_fast(const uint32_t *ids, size_t n_ids);
