/* The fields of a mix: what the sources' records must satisfy, and what the output's rows hold. */
#pragma once

#include "plan/context.h"
#include "run/stored.h"

typedef struct {
    size_t n_source_fields, n_output_fields; /* packing adds seq_lengths, as the last */
    vocab_field source_fields[VOCAB_MAX_FIELDS], output_fields[VOCAB_MAX_FIELDS];
    uint64_t counted_fields;       /* see vocab_mix_totals */
    bool is_plain_text;            /* the one field is tokenized text, which a trainer joins */
    uint32_t pack_length;          /* 0 if records are not packed */
    bool is_pack_length_unchecked; /* neither the sources nor the job say what the model takes */
} vocab_mix_schema;

/* Fills in a zeroed schema, which borrows the sources' vocabs. Fails, by the field's name, on what cannot be packed. */
vocab_status vocab_mix_schema_of(vocab_mix_schema *schema, const vocab_stored *sources, const vocab_job *job,
                                 const vocab_sizes *sizes, vocab_error *err);

/* Whether a field says which ids are learnt. */
static inline bool vocab_field_has_targets(const vocab_field *field) {
    return field->role == VOCAB_ROLE_LABEL || field->table.kind == VOCAB_TABLE_LOSS_MASK;
}
