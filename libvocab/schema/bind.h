/* The binder sets fields against a model. It decides each field's table, size, alignment and length limit in one way,
 * whether the fields come from flags, a plan file or a manifest. */
#pragma once

#include "schema/field.h"
#include "schema/sizes.h"

/* The rows of the embedding, or 0. */
uint32_t vocab_sizes_embedding(const vocab_sizes *sizes, vocab_side side);

/* Whether a field's head is large enough to be the model's whole vocab. */
bool vocab_head_spans_vocab(const vocab_sizes *sizes, const vocab_field *field);

/* A plan file's own size and limit stay. A manifest's size stays only where `sizes` has none.
 *
 * Fails if a field is left with no size, and sets *unsized to it; else that is VOCAB_NO_FIELD. */
vocab_status vocab_bind(vocab_field *fields, size_t n_fields, const vocab_sizes *sizes, int *unsized, vocab_error *err);

/* Fails if the model or a size flag applies to none of the bound fields: ignoring it would pass data unchecked.
 * `owner` names the folder or the plan file that has the fields. */
vocab_status vocab_check_sizes_are_used(const vocab_field *fields, size_t n_fields, const vocab_sizes *sizes,
                                        const char *owner, vocab_error *err);
