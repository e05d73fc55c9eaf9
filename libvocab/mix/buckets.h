/* An external distribution sort. Numbered items are put in any order, and then taken by their numbers. Each bucket is a
 * range of numbers with its own stretch of one scratch file, which is written from its start and then read whole. */
#pragma once

#include "base/buf.h"

typedef struct vocab_buckets vocab_buckets;

typedef struct {
    const char *staging_dir; /* see mix/scratch.h */
    size_t n_items;
    uint32_t (*item_bytes)(const void *context, size_t number); /* below 2 GiB; only called while opening */
    const void *context;
} vocab_buckets_options;

/* Sets *out even on failure, if there is something to free. */
vocab_status vocab_buckets_open(const vocab_buckets_options *options, vocab_buckets **out, vocab_error *err);
void vocab_buckets_free(vocab_buckets *buckets);

/* The size of all the items. */
uint64_t vocab_buckets_item_bytes(const vocab_buckets *buckets);

/* Each item must be put once. Threads may call this side by side. */
vocab_status vocab_buckets_put(vocab_buckets *buckets, uint32_t number, vocab_str item, vocab_error *err);

/* Once all are put: appends the next item. */
vocab_status vocab_buckets_take(vocab_buckets *buckets, vocab_buf *out, vocab_error *err);
