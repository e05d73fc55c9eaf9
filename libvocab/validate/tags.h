/* Finds tags among labels that were bound to a language-model head, where they would fit whatever their number. Only
 * the statistics of the whole run decide, so the source, the chunks and the order of the records make no difference. */
#pragma once

#include "encode/batch.h"
#include "validate/run_state.h"

/* Adds to n_tag_like the current record's labels that are neither the input id at their position nor the next. It stops
 * counting once a label is too large for a tag. */
void vocab_count_tag_like(vocab_batch *batch, size_t field);

/* Once all records have been counted. */
void vocab_check_tags(vocab_run_state *state, size_t field);
