/* Makes one text of a list of strings, for another encoder. */
#pragma once

#include "encode/encoder.h"

typedef struct vocab_joining {
    vocab_str separator;
    vocab_encoder inner; /* is given the text as its cell 0 */
} vocab_joining;

/* A cell that is no list is passed on as it is. */
extern const vocab_encoder_kind vocab_encode_joined;
