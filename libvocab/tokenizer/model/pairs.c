/* Cuckoo hashing: a newcomer turns a merge out, which moves to its other slot, and so on. */
#include "tokenizer/model/pairs.h"

#include "base/cpu.h"
#include "base/limits.h"

enum { MOST_MOVES = 500, MOST_TRIES = 64, PREFETCH_AHEAD = 16 };

static bool insert(const vocab_pairs *pairs, vocab_merge merge) {
    vocab_pair_place place = vocab_pair_place_of(pairs, merge.pair);
    uint64_t in_first = pairs->slots[place.first].pair, in_second = pairs->slots[place.second].pair;
    size_t at =
        in_second == merge.pair || (in_first && in_first != merge.pair && !in_second) ? place.second : place.first;
    for (size_t n_moves = 0; n_moves < MOST_MOVES; n_moves++) {
        vocab_merge evicted = pairs->slots[at];
        pairs->slots[at] = merge;
        pairs->tags[at] = place.tag;
        if (!evicted.pair || evicted.pair == merge.pair) return true;
        merge = evicted;
        place = vocab_pair_place_of(pairs, merge.pair);
        at = at == place.first ? place.second : place.first;
    }
    return false;
}

static bool insert_all(const vocab_pairs *pairs, const vocab_merge *merges, size_t n_merges) {
    for (size_t i = 0; i < n_merges; i++) {
        vocab_pair_place coming = vocab_pair_place_of(pairs, merges[VOCAB_MIN(i + PREFETCH_AHEAD, n_merges - 1)].pair);
        __builtin_prefetch(&pairs->slots[coming.first]);
        __builtin_prefetch(&pairs->slots[coming.second]);
        if (!insert(pairs, merges[i])) return false;
    }
    return true;
}

static size_t n_bytes_of(const vocab_pairs *pairs) {
    return pairs->n_slots * (sizeof *pairs->slots + sizeof *pairs->tags);
}

vocab_status vocab_pairs_build(vocab_pairs *pairs, const vocab_merge *merges, size_t n_merges, vocab_error *err) {
    if (n_merges >= VOCAB_MAX_ROWS)
        return vocab_fail(err, VOCAB_ERR_LIMIT, "%zu merges reach the limit of %d", n_merges, VOCAB_MAX_ROWS);
    pairs->n_slots = n_merges * 5 / 2 + 64; /* the scheme fails from half full on */
    if (!(pairs->slots = vocab_pages_new(n_bytes_of(pairs)))) return vocab_fail_memory(err);
    pairs->tags = (uint8_t *)(pairs->slots + pairs->n_slots);
    for (uint64_t n_tries = 0; n_tries < MOST_TRIES; n_tries++) {
        pairs->multiplier = 0x9E3779B97F4A7C15 * (2 * n_tries + 1);
        if (insert_all(pairs, merges, n_merges)) return VOCAB_OK;
        memset(pairs->slots, 0, n_bytes_of(pairs));
    }
    return vocab_fail(err, VOCAB_ERR_FORMAT, "the merges collide under every hash, as if they were chosen to");
}

void vocab_pairs_free(vocab_pairs *pairs) {
    vocab_pages_free(pairs->slots, n_bytes_of(pairs));
}
