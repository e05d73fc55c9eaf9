/* Finds the name that a misspelt word was meant to be. */
#pragma once

#include "base/buf.h"

typedef struct {
    vocab_str word;
    const char *best; /* NULL while no name is near enough */
    size_t distance;
} vocab_nearest;

/* Offer each known name in turn. Of equally near ones the first wins. */
void vocab_nearest_offer(vocab_nearest *search, const char *name);
