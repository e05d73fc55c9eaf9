/* Advice to give a table more rows. It names the change to the model first, in the terms of the model's own library: a
 * size flag without that change would pass data that crashes. */
#pragma once

#include "findings/wording.h"

/* Ends the help with how to give the field's table that many rows, or the whole vocab's if those are more. */
void vocab_help_resize(const vocab_wording *w, uint32_t n_rows);

/* The same for a tagging head, where the field was checked against a language-model head. */
void vocab_help_new_tagger(const vocab_wording *w, uint32_t n_classes);

/* Writes the help for ids that are too large, and are not known to be added tokens. The finding must have `needs`. */
void vocab_help_large_tokens(const vocab_wording *w);
