/* Accounts for every column of every file of a corpus: it is either read or left out. */
#pragma once

#include "plan/context.h"
#include "plan/schema_probe.h"

/* Lists both kinds in the run state, and adds unchecked-column for each that is left out and may matter. */
vocab_status vocab_report_unread_columns(const vocab_schema_probe *probe, const vocab_column_names *read,
                                         const vocab_run_context *context, vocab_error *err);
