/* Short words that wait to be merged together. Each merge of one word must wait for memory before the next can be
 * chosen; with several words in turn, those waits overlap. merge.c defines the answer. */
#pragma once

#include "tokenizer/model/pairs.h"

enum { VOCAB_QUEUE_WORDS = 32, VOCAB_QUEUE_SYMBOLS = 31 };

typedef struct {
    uint32_t keys[VOCAB_QUEUE_SYMBOLS + 1]; /* of each symbol and the next: their likely rank, then the place */
    uint32_t ids[VOCAB_QUEUE_SYMBOLS + 1];  /* from index 1 on; when merged, from 0 on */
    uint32_t n_ids;
    uint64_t alive; /* a bit for each index that still holds a symbol, and for the two ends */
} vocab_queued_word;

typedef struct {
    const vocab_pairs *pairs;
    size_t n_words;
    vocab_queued_word words[VOCAB_QUEUE_WORDS];
} vocab_merge_queue;

/* Merges each word, whose ids and n_ids are set. */
void vocab_queue_merge(vocab_merge_queue *queue);
