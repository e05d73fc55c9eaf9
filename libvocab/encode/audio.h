/* Whether a record's audio gives a speech encoder frames enough. */
#pragma once

#include "encode/batch.h"

/* Reports audio of `n_inputs` samples or features that is too short for the model, or for a CTC target in `field`. */
void vocab_check_audio_frames(const char *column, uint64_t n_inputs, size_t field, vocab_batch *batch);
