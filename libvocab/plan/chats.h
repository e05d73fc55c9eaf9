/* What plans of chats and of preference pairs need, whether flags or a file state them. */
#pragma once

#include "plan/plan.h"
#include "plan/schema_probe.h"

/* Appends the columns that any chat may have beside its messages. */
void vocab_source_add_chat_columns(vocab_field_source *source);

/* For a plan that has its vocab: loads the format of its chats. If it has none, fails on any option for them. */
vocab_status vocab_plan_load_chat_format(vocab_plan *plan, const vocab_run_context *context,
                                         const vocab_schema_probe *probe, vocab_error *err);
