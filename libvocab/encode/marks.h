/* The tokens whose misuse gives a warning, and the look that each record gets for them. */
#pragma once

#include "encode/quoting.h"

/* The tokenizer may be NULL, as for stored shards; special tokens are then known by their usual names. */
vocab_marks vocab_marks_of(const vocab_tokens *tokens, const vocab_tokenizer *tokenizer);

void vocab_look_for_marks(vocab_batch *batch, size_t field, size_t n_ids);

/* Call it once for each field of a record, when its n_ids have passed the gate. */
static inline void vocab_watch_record(vocab_batch *batch, size_t field, size_t n_ids) {
    const vocab_marks *marks = &batch->fields[field].marks;
    if (n_ids == 0 || batch->columns[field].values.failed) return;
    if (marks->start.is_known || marks->unknown.is_known) vocab_look_for_marks(batch, field, n_ids);
    if (vocab_may_quote(batch)) vocab_quote_ids(batch, field, n_ids);
}
