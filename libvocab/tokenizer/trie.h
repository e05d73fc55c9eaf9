/* Finds the keys that a text starts with. The edges lie in one hash table, and an edge's slot names the node below. */
#pragma once

#include "tokenizer/sieve.h"
#include "tokenizer/steps.h"

/* Zeroed, it is empty. */
typedef struct {
    uint64_t *edges; /* the parent's slot plus one, the byte, and the value of the key that ends here */
    size_t n_slots;
    vocab_sieve starts;
} vocab_trie;

enum { VOCAB_TRIE_ROOT = 1, VOCAB_TRIE_VALUE_BITS = 25 };

/* Makes room for keys of this total length. Call it once, first. */
vocab_status vocab_trie_reserve(vocab_trie *trie, size_t n_key_bytes, vocab_error *err);

/* The value is below VOCAB_NO_ID. Returns the one that it replaces, or VOCAB_NO_ID. An empty key is not stored. */
uint32_t vocab_trie_put(vocab_trie *trie, vocab_str key, uint32_t value);
void vocab_trie_free(vocab_trie *trie);

static inline uint64_t *vocab_trie_edge(const vocab_trie *trie, uint32_t node, uint8_t byte) {
    uint64_t label = (uint64_t)node << 8 | byte;
    size_t i = (label * 0x9E3779B97F4A7C15 >> 32) * trie->n_slots >> 32;
    while (trie->edges[i] && trie->edges[i] >> VOCAB_TRIE_VALUE_BITS != label) i = i + 1 < trie->n_slots ? i + 1 : 0;
    return &trie->edges[i];
}

/* Moves *node down by a byte and sets *value, to VOCAB_NO_ID unless a key ends there. False if no key goes on so. */
static inline bool vocab_trie_step(const vocab_trie *trie, uint32_t *node, uint8_t byte, uint32_t *value) {
    const uint64_t *edge = vocab_trie_edge(trie, *node, byte);
    *node = edge - trie->edges + VOCAB_TRIE_ROOT + 1;
    *value = *edge & VOCAB_NO_ID;
    return *edge;
}

/* The length of the longest way from a node along the text to the end of a key, and that key's value; or 0. */
size_t vocab_trie_longest(const vocab_trie *trie, uint32_t node, vocab_str text, uint32_t *value);
