/* The word cache: a step that remembers which ids the steps after it gave for a word. Most words are never merged. */
#pragma once

#include "tokenizer/steps.h"

/* One thread's. Its size is fixed: a new word pushes an old one out. */
typedef struct {
    struct vocab_cache_bucket *buckets;
    unsigned hash_shift;
    uint32_t *spill; /* what does not fit in an entry */
    size_t n_spilled, n_evicted, n_half_bytes;
    struct vocab_cache_waiting *queued; /* beside the lane's queue */
} vocab_cache;

extern const vocab_step_kind vocab_step_cache;

/* Returns false when out of memory. */
bool vocab_cache_init(vocab_cache *cache, size_t n_bytes);
void vocab_cache_free(vocab_cache *cache);
