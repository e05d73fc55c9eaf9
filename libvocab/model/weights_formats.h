/* A reader for each format of weights. It appends a file's tensors; `path` lives as long as the weights do. */
#pragma once

#include "model/weights.h"

vocab_status vocab_safetensors_read(const char *path, uint64_t n_file_bytes, vocab_weights *weights, vocab_error *err);
vocab_status vocab_checkpoint_read(const char *path, vocab_weights *weights, vocab_error *err);

/* Appends a tensor under a copy of `name`. */
vocab_status vocab_weights_add(vocab_weights *weights, vocab_str name, vocab_tensor tensor, vocab_error *err);
