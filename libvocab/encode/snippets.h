/* Gives a snippet to each example of the current record. A later call replaces an earlier one's, if it knows better. */
#pragma once

#include "encode/batch.h"

/* Callers test this first, so that a clean record pays for nothing else. */
static inline bool vocab_needs_snippets(const vocab_batch *batch) {
    return batch->faults.n || batch->monitor.unknown_samples.n;
}

/* The tokens or the ids around each place, among the field's last n_ids. */
void vocab_snippets_from_ids(vocab_batch *batch, size_t field, size_t n_ids);

/* The text that gave some of the field's ids, which are counted before any cut. */
void vocab_snippets_from_text(vocab_batch *batch, size_t field, vocab_tokenizer_worker *worker, vocab_str text,
                              vocab_stretch ids);

/* A list of words, for their ids and for their tags. `tags_field` may be VOCAB_NO_FIELD. */
void vocab_snippets_from_words(vocab_batch *batch, size_t field, int tags_field, const vocab_cell *words,
                               size_t first_id, const vocab_u32s *word_ends);

/* The record as its file has it, for the examples that have nothing better. */
void vocab_snippets_from_source(vocab_batch *batch, const vocab_record *record);

/* Where a record gives several: keeps the ids of later ones from being quoted for the examples so far. */
void vocab_snippets_settle(vocab_batch *batch);
