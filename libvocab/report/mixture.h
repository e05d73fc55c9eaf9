/* What a mix took from each source, for each form of the report. */
#pragma once

#include "validate/mixture.h"

/* A table of the sources, and a line each on the validation set and on packing. */
void vocab_mixture_add_text(vocab_buf *out, const vocab_mixture *mixture);

/* An object, or null for a run that is no mix. */
void vocab_mixture_add_json(vocab_buf *out, const vocab_mixture *mixture);
