/* A sequence is what a mix moves as one: a record, or a piece of a record that is longer than a packed row. */
#pragma once

#include "encode/batch.h"
#include "mix/schema.h"

/* Records and sequences are numbered in 32 bits, since memory is spent on each of them. */
#define VOCAB_MAX_SEQUENCES (UINT32_MAX - 1)

typedef struct {
    uint32_t record; /* counted through all the sources */
    uint32_t start, n_ids;
} vocab_sequence;

typedef VOCAB_VEC(vocab_sequence) vocab_sequences;

/* One record among the columns of a batch. Zeroed but for the columns, it is the first. */
typedef struct {
    const vocab_field_data *columns;
    size_t index;
    size_t first_values[VOCAB_MAX_FIELDS];
} vocab_record_view;

static inline uint32_t vocab_view_length(const vocab_record_view *record, size_t field) {
    return vocab_length(record->columns[field].lengths.at[record->index]);
}

static inline const uint32_t *vocab_view_values(const vocab_record_view *record, size_t field) {
    static const uint32_t none;
    return vocab_view_length(record, field) ? record->columns[field].values.at + record->first_values[field] : &none;
}

static inline void vocab_view_advance(vocab_record_view *record, size_t n_fields) {
    for (size_t i = 0; i < n_fields; i++) record->first_values[i] += vocab_view_length(record, i);
    record->index++;
}

/* ---- As bytes, for the buckets ---- */

/* The size of a whole record, and that of a sequence which is packed. */
uint64_t vocab_record_bytes(const vocab_mix_schema *schema, const vocab_record_view *record);
uint64_t vocab_packed_sequence_bytes(const vocab_mix_schema *schema, uint32_t n_ids);

/* Appends one of the record's sequences. */
void vocab_sequence_encode(const vocab_mix_schema *schema, const vocab_record_view *record, vocab_sequence sequence,
                           vocab_buf *out);

/* Takes the next sequence off `bytes`, and appends its values to the columns, but not its lengths. It sets those in
 * `lengths`, for each field. Returns false when out of memory. */
bool vocab_sequence_decode(const vocab_mix_schema *schema, vocab_str *bytes, vocab_field_data *columns,
                           uint32_t *lengths);
