/* One share of a job that several processes divide among them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { VOCAB_MAX_PARTS = 1000 * 1000 };

/* Zeroed, it is the whole job. */
typedef struct {
    uint32_t index, count;
} vocab_part;

/* Negative if a position among `total` lies before the part's share, 0 if within it, and positive if after it. */
static inline int vocab_part_compare(vocab_part part, uint64_t position, uint64_t total) {
    if (!part.count) return 0;
    uint64_t owner = position < total ? (__uint128_t)position * part.count / total : part.count - 1;
    return (owner > part.index) - (owner < part.index);
}

/* The first position of its share. */
static inline uint64_t vocab_part_start(vocab_part part, uint64_t total) {
    return part.count ? ((__uint128_t)total * part.index + part.count - 1) / part.count : 0;
}

/* The position past its share. */
static inline uint64_t vocab_part_end(vocab_part part, uint64_t total) {
    return part.count ? vocab_part_start((vocab_part){part.index + 1, part.count}, total) : total;
}

static inline bool vocab_part_is_last(vocab_part part) {
    return part.index + 1 >= part.count;
}
