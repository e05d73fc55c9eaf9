/* Where a text may be cut because no token of the model spans the place. Parts return more often than wholes. */
#pragma once

#include "base/buf.h"

typedef struct {
    bool between[256][256];   /* the last byte of a character, and the first of the next */
    uint32_t mark, mark_mask; /* the bytes of a character that counts as a space when it comes next */
} vocab_seams;

static inline uint8_t vocab_seam_byte(const vocab_seams *seams, const char *next) {
    return (vocab_load_u32(next) & seams->mark_mask) == seams->mark ? ' ' : *next;
}
