/* Whether load_dataset, asked plainly, would fail on the types of a corpus's columns, or change their values. */
#pragma once

#include "plan/loader_needs.h"
#include "run/corpus.h"
#include "run/loader_batches.h"

/* Once all is read, and the threads' batches are merged. */
vocab_status vocab_foresee_load_failures(const vocab_loader_batches *batches, const vocab_corpus *corpus,
                                         vocab_loader_needs *needs, vocab_error *err);
