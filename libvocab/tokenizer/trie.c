/* Building a trie, and the longest match. */
#include "tokenizer/trie.h"

#include "base/cpu.h"
#include "base/limits.h"

vocab_status vocab_trie_reserve(vocab_trie *trie, size_t n_key_bytes, vocab_error *err) {
    if (n_key_bytes >= VOCAB_MAX_RECORD_BYTES) return vocab_fail(err, VOCAB_ERR_LIMIT, "the tokens reach 1 GiB in all");
    trie->n_slots = n_key_bytes + n_key_bytes / 4 + 256;
    trie->edges = vocab_pages_new(trie->n_slots * sizeof *trie->edges);
    return trie->edges ? VOCAB_OK : vocab_fail_memory(err);
}

uint32_t vocab_trie_put(vocab_trie *trie, vocab_str key, uint32_t value) {
    if (!key.n) return VOCAB_NO_ID;
    vocab_sieve_add(&trie->starts, key);
    uint64_t *edge = NULL;
    for (size_t i = 0, node = VOCAB_TRIE_ROOT; i < key.n; i++) {
        edge = vocab_trie_edge(trie, node, key.at[i]);
        if (!*edge) *edge = (node << 8 | (uint8_t)key.at[i]) << VOCAB_TRIE_VALUE_BITS | VOCAB_NO_ID;
        node = edge - trie->edges + VOCAB_TRIE_ROOT + 1;
    }
    uint32_t replaced = *edge & VOCAB_NO_ID;
    *edge ^= replaced ^ value;
    return replaced;
}

size_t vocab_trie_longest(const vocab_trie *trie, uint32_t node, vocab_str text, uint32_t *value) {
    size_t n_longest = 0;
    uint32_t found;
    for (size_t i = 0; trie->edges && i < text.n && vocab_trie_step(trie, &node, text.at[i], &found); i++) {
        if (found == VOCAB_NO_ID) continue;
        n_longest = i + 1;
        *value = found;
    }
    return n_longest;
}

void vocab_trie_free(vocab_trie *trie) {
    vocab_pages_free(trie->edges, trie->n_slots * sizeof *trie->edges);
}
