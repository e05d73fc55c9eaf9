/* FILE#PATH: a value inside a JSON, YAML or pickle file, or a tensor of a weights file. */
#pragma once

#include "model/model.h"

/* The number that the reference names, or the rows of the tensor whose name ends in PATH. It is from 1 to
 * VOCAB_MAX_ROWS. A relative FILE is taken from `dir`, unless that is NULL. */
vocab_status vocab_reference_size(const char *reference, const char *dir, vocab_size *out, vocab_error *err);
