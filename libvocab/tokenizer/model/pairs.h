/* The merges of a BPE by their two ids. What a lookup costs is the wait for memory, so it takes no branch, which lets
 * the CPU have several under way; and a pair that does not join, as most do not, touches only a small array of tags. */
#pragma once

#include "tokenizer/steps.h"

typedef struct {
    uint64_t pair; /* the left id in the high half; plus one, so that a zeroed slot is free */
    uint32_t rank, id;
} vocab_merge;

/* Zeroed, it is empty. */
typedef struct {
    vocab_merge *slots; /* the first is always free */
    uint8_t *tags;      /* a byte of the hash of each slot's pair */
    size_t n_slots;
    uint64_t multiplier;
} vocab_pairs;

static inline uint64_t vocab_pair(uint32_t left, uint32_t right) {
    return ((uint64_t)left << 32 | right) + 1;
}

/* A pair lies in one of two slots. */
typedef struct {
    size_t first, second;
    uint8_t tag;
} vocab_pair_place;

static inline vocab_pair_place vocab_pair_place_of(const vocab_pairs *pairs, uint64_t pair) {
    unsigned __int128 product = (unsigned __int128)pair * pairs->multiplier;
    uint64_t hash = ((uint64_t)product ^ (uint64_t)(product >> 64)) * pairs->multiplier, n = pairs->n_slots - 1;
    return (vocab_pair_place){1 + ((hash >> 32) * n >> 32), 1 + ((uint32_t)(hash >> 8) * n >> 32), hash};
}

/* The merge's rank, or VOCAB_NO_ID. Sets *id either way. */
static inline uint32_t vocab_pairs_find(const vocab_pairs *pairs, uint32_t left, uint32_t right, uint32_t *id) {
    uint64_t pair = vocab_pair(left, right);
    vocab_pair_place place = vocab_pair_place_of(pairs, pair);
    size_t first = place.first & -(size_t)(pairs->tags[place.first] == place.tag);
    size_t second = place.second & -(size_t)(pairs->tags[place.second] == place.tag);
    if (__builtin_expect(first * second != 0, 0)) *(pairs->slots[first].pair == pair ? &second : &first) = 0;
    const vocab_merge *merge = &pairs->slots[first | second];
    *id = merge->id;
    return merge->rank | (VOCAB_NO_ID & -(uint32_t)(merge->pair != pair));
}

/* Of two equal pairs the later wins. */
vocab_status vocab_pairs_build(vocab_pairs *pairs, const vocab_merge *merges, size_t n_merges, vocab_error *err);
void vocab_pairs_free(vocab_pairs *pairs);
