/* The loop that every kind of BPE shares: join the neighbours of lowest rank, the leftmost first, until none can be. */
#pragma once

#include "tokenizer/model/dictionary.h"

typedef struct {
    uint32_t left, right, rank, id;
} vocab_merge;

/* Which neighbours join. Hugging Face lists pairs of ids; tiktoken and SentencePiece join whatever spells a token. */
typedef struct {
    vocab_merge *pairs; /* a hash table; NULL to go by spelling */
    size_t n_slots;
    uint64_t *seen; /* a bit for each hash of a pair: most pairs do not join, and this much stays in the CPU's cache */

    const vocab_dictionary *dictionary;
    const uint32_t *ranks; /* by id, VOCAB_NO_ID for a token that is never made; NULL if an id is its own rank */
} vocab_merges;

/* Makes room for all the pairs that will be added. Of two equal pairs the later wins. */
vocab_status vocab_merges_reserve(vocab_merges *merges, size_t n_pairs, vocab_error *err);
void vocab_merges_add(vocab_merges *merges, vocab_merge merge);
void vocab_merges_free(vocab_merges *merges);

typedef struct {
    uint32_t id;
    uint32_t start;     /* in the word; needed only to go by spelling */
    uint32_t joined_id; /* of this and the next */
    uint32_t previous, next;
} vocab_symbol;

/* One thread's buffers. */
typedef struct {
    VOCAB_VEC(vocab_symbol) symbols;
    vocab_u32s ranks;
    vocab_u64s heap;
} vocab_merger;

/* Joins merger->symbols, whose ids and starts are set, and leaves those that remain. False when out of memory. */
bool vocab_merge_symbols(vocab_merger *merger, const vocab_merges *merges, vocab_str word, bool is_plain);
void vocab_merger_free(vocab_merger *merger);
