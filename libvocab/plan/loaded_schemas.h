/* load_dataset takes only some of Arrow's types, and casts every Parquet or Arrow file to the schema of the first. */
#pragma once

#include "plan/loader_needs.h"

/* Reads only the footers, so a cast that depends on the values counts as one that fails. */
vocab_status vocab_note_loaded_schemas(const vocab_input *first, const vocab_inputs *inputs, vocab_loader_needs *needs,
                                       vocab_error *err);
