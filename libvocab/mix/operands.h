/* The operands of a mix: each is DIR or DIR:WEIGHT. */
#pragma once

#include "validate/mixture.h"

/* Gives an empty mixture its sources, with their folders for names, and weights that add up to 1 or are all 0. */
vocab_status vocab_mix_read_operands(const vocab_strings *operands, vocab_mixture *mixture, vocab_error *err);
