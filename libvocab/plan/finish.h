/* The last step of making any plan. */
#pragma once

#include "plan/plan.h"

/* Loads the vocabs of a bound plan, and gives its fields what the checks need to know from them. */
vocab_status vocab_plan_finish(vocab_plan *plan, const vocab_run_context *context, vocab_error *err);

/* Adds the end ids that the model and the tokenizer declare. The tokenizer may be NULL. */
void vocab_find_end_ids(vocab_model_ids *ids, const vocab_model *model, const vocab_tokenizer *tokenizer);
