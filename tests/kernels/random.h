/* Seeded random numbers, so that a failure repeats. */
#pragma once

#include <stdint.h>

/* A 64-bit linear congruential generator. Its low bits are poor, so only the high half is used. */
static inline uint32_t random_below(uint64_t *state, uint64_t limit) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (*state >> 32) * limit >> 32;
}
