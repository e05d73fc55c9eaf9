/* Symbols form a linked list, with each one's rank against the next in an array beside it. A heap picks the lowest,
 * and defines the answer; for a short word, a scan of the array is quicker. */
#include "tokenizer/model/merge.h"

#include "base/cpu.h"

enum { SCAN_BITS = 6, SCAN_SYMBOLS = 1 << SCAN_BITS, NO_RANK = VOCAB_NO_ID };

/* The list runs from index 1 to n. 0 and n + 1 are its ends, which join nothing. */
typedef struct {
    const vocab_merges *merges;
    bool by_pairs;
    const char *word;
    vocab_symbol *symbols;
    uint32_t *ranks;
    uint32_t n;
} chain;

VOCAB_INLINE uint32_t rank_by_spelling(const chain *c, vocab_symbol *left, const vocab_symbol *right) {
    if (left == c->symbols || left->next > c->n) return NO_RANK;
    vocab_str spelling = {c->word + left->start, c->symbols[right->next].start - left->start};
    left->joined_id = vocab_dictionary_find_padded(c->merges->dictionary, spelling);
    return left->joined_id == VOCAB_NO_ID || !c->merges->ranks ? left->joined_id : c->merges->ranks[left->joined_id];
}

VOCAB_INLINE void set_rank(const chain *c, uint32_t at) {
    vocab_symbol *left = &c->symbols[at], *right = &c->symbols[left->next];
    c->ranks[at] = c->by_pairs ? (vocab_pairs_find(&c->merges->pairs, vocab_pair(left->id, right->id)) - 1) & NO_RANK
                               : rank_by_spelling(c, left, right);
}

VOCAB_INLINE void join(const chain *c, uint32_t at) {
    vocab_symbol *left = &c->symbols[at];
    c->ranks[left->next] = NO_RANK;
    left->id = c->by_pairs ? c->merges->pairs.merges[c->ranks[at] + 1].id : left->joined_id;
    left->next = c->symbols[left->next].next;
    c->symbols[left->next].previous = at;
    set_rank(c, left->previous);
    set_rank(c, at);
}

VOCAB_INLINE void join_by_scan(const chain *c) {
    for (;;) {
        uint32_t lowest = (uint32_t)NO_RANK << SCAN_BITS;
        for (uint32_t i = 1; i < c->n; i++) lowest = VOCAB_MIN(lowest, c->ranks[i] << SCAN_BITS | i);
        if (lowest >> SCAN_BITS == NO_RANK) return;
        join(c, lowest % SCAN_SYMBOLS);
    }
}

static void heap_push(vocab_u64s *heap, const chain *c, uint32_t at) {
    if (c->ranks[at] == NO_RANK || !VOCAB_RESERVE(heap, 1)) return;
    uint64_t item = (uint64_t)c->ranks[at] << 32 | at;
    size_t hole = heap->n++;
    for (; hole && heap->at[(hole - 1) / 2] > item; hole = (hole - 1) / 2) heap->at[hole] = heap->at[(hole - 1) / 2];
    heap->at[hole] = item;
}

static uint64_t heap_pop(vocab_u64s *heap) {
    uint64_t top = heap->at[0], item = heap->at[--heap->n];
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < heap->n; hole = child) {
        child += child + 1 < heap->n && heap->at[child + 1] < heap->at[child];
        if (heap->at[child] >= item) break;
        heap->at[hole] = heap->at[child];
    }
    heap->at[hole] = item;
    return top;
}

VOCAB_INLINE void join_by_heap(const chain *c, vocab_u64s *heap) {
    for (uint32_t i = 1; i < c->n; i++) heap_push(heap, c, i);
    while (heap->n) {
        uint64_t top = heap_pop(heap);
        uint32_t at = (uint32_t)top;
        if (c->ranks[at] != top >> 32) continue; /* one of the two has joined another since */
        join(c, at);
        heap_push(heap, c, c->symbols[at].previous);
        heap_push(heap, c, at);
    }
}

VOCAB_INLINE void join_all(vocab_merger *merger, const vocab_merges *merges, bool by_pairs, vocab_str word,
                           bool is_plain) {
    const chain c = {merges, by_pairs, word.at, merger->symbols.at, merger->ranks.at, merger->symbols.n};
    c.symbols[0] = (vocab_symbol){.id = VOCAB_NO_ID, .next = 1};
    c.symbols[c.n + 1] = (vocab_symbol){.id = VOCAB_NO_ID, .start = word.n};
    for (uint32_t i = 1; i < c.n; i++) set_rank(&c, i);
    if (c.n <= SCAN_SYMBOLS && !is_plain)
        join_by_scan(&c);
    else
        join_by_heap(&c, &merger->heap);
}

bool vocab_merger_join(vocab_merger *merger, const vocab_merges *merges, vocab_str word, bool is_plain) {
    /* Two copies of the loop, each without the other's branches. */
    if (merges->pairs.slots)
        join_all(merger, merges, true, word, is_plain);
    else
        join_all(merger, merges, false, word, is_plain);
    return !merger->heap.failed;
}

void vocab_merger_free(vocab_merger *merger) {
    free(merger->symbols.at);
    free(merger->ranks.at);
    free(merger->heap.at);
}
