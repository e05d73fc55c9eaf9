/* Whether the ids of a tokenized file mean to the model what they meant when they were written. */
#pragma once

#include "formats/chunk.h"
#include "plan/plan.h"

/* For a file's first chunk. Adds VOCAB_VOCAB_MISMATCH if the file's fingerprint is of another vocab than the plan's.
 * Gives static text if that could not be checked, and otherwise NULL. */
const char *vocab_check_fingerprint(const vocab_plan *plan, const vocab_chunk *chunk, const char *file,
                                    vocab_faults *faults);
