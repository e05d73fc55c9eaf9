/* Advice on id-range for ids that were observed in a training script. Its owner changes code, so no flag is offered. */
#pragma once

#include "findings/catalogue.h"

/* The notes on the table, and the help. `hint` may be NULL. */
void vocab_advise_script(const vocab_wording *w, const vocab_descriptor *hint);

/* For floats that must lie between 0 and 1. */
void vocab_advise_probabilities(const vocab_wording *w);

/* The `advise_script` of the hints. */
void vocab_script_ignore_index(const vocab_wording *w);
void vocab_script_one_based(const vocab_wording *w);
void vocab_script_sparse(const vocab_wording *w);
void vocab_script_off_by_one(const vocab_wording *w);
void vocab_script_wrong_vocab(const vocab_wording *w);
