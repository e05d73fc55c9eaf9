/* --truncate for a record that is already ids. */
#pragma once

#include "encode/cells.h"

/* Tests the list's length, and gives the cut that tokenizing with truncation would have made. */
vocab_cut vocab_cut_tokenized(const vocab_encoder *encoder, vocab_items items, vocab_batch *batch);
