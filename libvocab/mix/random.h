/* Random numbers by SplitMix64. A seed must give the same mixture on every machine, which no C library promises. */
#pragma once

#include "base/digest.h"

typedef struct {
    uint64_t state;
} vocab_random;

/* Each purpose has a stream of its own, so that one option does not change what another one draws. */
static inline vocab_random vocab_random_for(uint64_t seed, const char *purpose) {
    vocab_digest_text(&seed, purpose);
    return (vocab_random){.state = seed};
}

static inline uint64_t vocab_random_next(vocab_random *random) {
    uint64_t bits = random->state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

/* Scales 64 random bits to a number below n. */
static inline uint64_t vocab_scale_below(uint64_t bits, uint64_t n) {
    return (unsigned __int128)bits * n >> 64;
}

/* The Fisher-Yates shuffle of a vector. */
#define VOCAB_SHUFFLE(v, random)                                                                                       \
    for (size_t n_left = (v)->n; n_left > 1; n_left--) {                                                               \
        size_t drawn = vocab_scale_below(vocab_random_next(random), n_left);                                           \
        __typeof__(*(v)->at) item = (v)->at[drawn];                                                                    \
        (v)->at[drawn] = (v)->at[n_left - 1];                                                                          \
        (v)->at[n_left - 1] = item;                                                                                    \
    }
