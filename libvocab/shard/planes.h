/* How a block's values lie in its decompressed frame, for each codec. */
#pragma once

#include "shard/format.h"

/* Whether the last byte of every value is below 4, as VOCAB_CODEC_NARROW_TOP needs. */
bool vocab_has_narrow_top(const uint32_t *values, size_t n_values, size_t width);

/* `bytes` has room for four a value. */
void vocab_lay_out(vocab_codec codec, const uint32_t *values, size_t n_values, size_t width, uint8_t *bytes);

/* The reverse. It may read four bytes for each value. */
void vocab_gather(vocab_codec codec, const uint8_t *bytes, size_t n_values, size_t width, uint32_t *values);
