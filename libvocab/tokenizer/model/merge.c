/* Symbols form a linked list, with each one's rank against the next in an array beside it. A heap picks the lowest,
 * and defines the answer; for a short word, a scan of the array is quicker. */
#include "tokenizer/model/merge.h"

#include "base/cpu.h"
#include "base/limits.h"

enum { SCAN_BITS = 6, SCAN_SYMBOLS = 1 << SCAN_BITS, SEEN_BITS_PER_SLOT = 8, NO_RANK = VOCAB_NO_ID };

static inline uint64_t pair_hash(uint32_t left, uint32_t right) {
    return ((uint64_t)left << 32 | right) * 0x9E3779B97F4A7C15 >> 32;
}

static inline size_t seen_bit(const vocab_merges *merges, uint64_t hash) {
    return hash * merges->n_slots * SEEN_BITS_PER_SLOT >> 32;
}

/* Ranks are stored plus one, so that a zeroed slot is free. */
static inline vocab_merge *pair_slot(const vocab_merges *merges, uint32_t left, uint32_t right) {
    size_t i = pair_hash(left, right) * merges->n_slots >> 32;
    while (merges->pairs[i].rank && (merges->pairs[i].left != left || merges->pairs[i].right != right))
        i = i + 1 < merges->n_slots ? i + 1 : 0;
    return &merges->pairs[i];
}

vocab_status vocab_merges_reserve(vocab_merges *merges, size_t n_pairs, vocab_error *err) {
    if (n_pairs > VOCAB_MAX_ROWS)
        return vocab_fail(err, VOCAB_ERR_LIMIT, "%zu merges are past the limit of %d", n_pairs, VOCAB_MAX_ROWS);
    merges->n_slots = 2 * n_pairs + 64;
    merges->pairs = vocab_pages_new(merges->n_slots * sizeof *merges->pairs);
    merges->seen = calloc(merges->n_slots * SEEN_BITS_PER_SLOT / 64 + 1, sizeof *merges->seen);
    return merges->pairs && merges->seen ? VOCAB_OK : vocab_fail_memory(err);
}

void vocab_merges_add(vocab_merges *merges, vocab_merge merge) {
    size_t bit = seen_bit(merges, pair_hash(merge.left, merge.right));
    merges->seen[bit / 64] |= (uint64_t)1 << bit % 64;
    merge.rank++;
    *pair_slot(merges, merge.left, merge.right) = merge;
}

void vocab_merges_free(vocab_merges *merges) {
    vocab_pages_free(merges->pairs, merges->n_slots * sizeof *merges->pairs);
    free(merges->seen);
}

/* The list runs from index 1 to n; 0 and n + 1 are its ends, which join nothing. */
typedef struct {
    const vocab_merges *merges;
    const char *word;
    vocab_symbol *symbols;
    uint32_t *ranks;
    uint32_t n;
} chain;

static inline uint32_t rank_by_pair(const vocab_merges *merges, vocab_symbol *left, const vocab_symbol *right) {
    size_t bit = seen_bit(merges, pair_hash(left->id, right->id));
    if (!(merges->seen[bit / 64] >> bit % 64 & 1)) return NO_RANK;
    const vocab_merge *pair = pair_slot(merges, left->id, right->id);
    left->joined_id = pair->id;
    return pair->rank ? pair->rank - 1 : NO_RANK;
}

static inline uint32_t rank_by_spelling(const chain *c, vocab_symbol *left, const vocab_symbol *right) {
    vocab_str spelling = {c->word + left->start, c->symbols[right->next].start - left->start};
    left->joined_id = vocab_dictionary_find(c->merges->dictionary, spelling);
    return left->joined_id == VOCAB_NO_ID || !c->merges->ranks ? left->joined_id : c->merges->ranks[left->joined_id];
}

static inline void set_rank(const chain *c, uint32_t at) {
    vocab_symbol *left = &c->symbols[at], *right = &c->symbols[left->next];
    if (!at || left->next > c->n)
        c->ranks[at] = NO_RANK;
    else
        c->ranks[at] = c->merges->pairs ? rank_by_pair(c->merges, left, right) : rank_by_spelling(c, left, right);
}

static inline void join(const chain *c, uint32_t at) {
    vocab_symbol *left = &c->symbols[at];
    c->ranks[left->next] = NO_RANK;
    left->id = left->joined_id;
    left->next = c->symbols[left->next].next;
    c->symbols[left->next].previous = at;
    set_rank(c, left->previous);
    set_rank(c, at);
}

static void join_by_scan(const chain *c) {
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

static void join_by_heap(const chain *c, vocab_u64s *heap) {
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

bool vocab_merge_symbols(vocab_merger *merger, const vocab_merges *merges, vocab_str word, bool is_plain) {
    uint32_t n = merger->symbols.n;
    if (n < 2) return !merger->symbols.failed;
    if (!VOCAB_RESERVE(&merger->symbols, 2) || !VOCAB_RESERVE(&merger->ranks, (size_t)n + 2)) return false;
    vocab_symbol *symbols = merger->symbols.at;
    chain c = {merges, word.at, symbols, merger->ranks.at, n};
    symbols[n + 1] = (vocab_symbol){.start = word.n};
    for (uint32_t i = n; i; i--) symbols[i] = (vocab_symbol){symbols[i - 1].id, symbols[i - 1].start, 0, i - 1, i + 1};
    symbols[0].next = 1;
    for (uint32_t i = 1; i <= n; i++) set_rank(&c, i);
    if (n <= SCAN_SYMBOLS && !is_plain)
        join_by_scan(&c);
    else
        join_by_heap(&c, &merger->heap);
    merger->symbols.n = 0;
    for (uint32_t i = 1; i <= n; i = symbols[i].next) symbols[merger->symbols.n++] = symbols[i];
    return !merger->heap.failed;
}

void vocab_merger_free(vocab_merger *merger) {
    free(merger->symbols.at);
    free(merger->ranks.at);
    free(merger->heap.at);
}
