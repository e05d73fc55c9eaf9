/* A round makes one merge in every word. The lookups that this calls for are made together, in a loop of their own. */
#include "tokenizer/model/queue.h"

#include "base/cpu.h"

enum { PLACE_BITS = 6 };

#define NO_KEY UINT32_MAX

/* Whether two neighbours join. */
typedef struct {
    vocab_queued_word *word;
    uint32_t at, next;
} question;

VOCAB_INLINE uint64_t pair_of(question q) {
    return vocab_pair(q.word->ids[q.at], q.word->ids[q.next]);
}

VOCAB_INLINE uint32_t key_for(const vocab_pairs *pairs, uint32_t rank, uint32_t at) {
    __builtin_prefetch(&pairs->merges[rank]);
    return (rank << PLACE_BITS | at) | -(uint32_t)!rank;
}

VOCAB_INLINE void answer(const vocab_pairs *pairs, question q) {
    q.word->keys[q.at] =
        key_for(pairs, vocab_pairs_guess(pairs, pair_of(q), vocab_pair_place_of(pairs, pair_of(q))), q.at);
}

VOCAB_INLINE uint32_t after(const vocab_queued_word *word, uint32_t at) {
    return at + 1 + __builtin_ctzll(word->alive >> (at + 1));
}

VOCAB_INLINE uint32_t before(const vocab_queued_word *word, uint32_t at) {
    return 63 - __builtin_clzll(word->alive & (((uint64_t)1 << at) - 1));
}

VOCAB_INLINE void start(const vocab_pairs *pairs, vocab_queued_word *word) {
    memset(word->keys, 0xFF, sizeof word->keys);
    word->alive = ((uint64_t)4 << word->n_ids) - 1;
    for (uint32_t at = 1; at < word->n_ids; at++) {
        uint32_t left = word->ids[at], right = word->ids[at + 1];
        uint64_t pair = vocab_pair(left, right);
        uint32_t rank = (left | right) < VOCAB_FIRST_IDS
                            ? pairs->first_ranks[left][right]
                            : vocab_pairs_guess(pairs, pair, vocab_pair_place_of(pairs, pair));
        word->keys[at] = key_for(pairs, rank, at);
    }
}

/* Adds the questions that its merge raises. Returns false if the word is finished. */
VOCAB_INLINE bool merge_once(const vocab_pairs *pairs, vocab_queued_word *word, question **questions) {
    uint32_t lowest = NO_KEY;
    for (size_t i = 0; i < VOCAB_COUNT(word->keys); i++) lowest = VOCAB_MIN(lowest, word->keys[i]);
    if (lowest == NO_KEY) return false;
    uint32_t at = lowest % (1 << PLACE_BITS), gone = after(word, at), previous = before(word, at);
    vocab_merge merge = pairs->merges[lowest >> PLACE_BITS];
    if (merge.pair != vocab_pair(word->ids[at], word->ids[gone])) {
        word->keys[at] = NO_KEY; /* the guess was wrong */
        return true;
    }
    word->ids[at] = merge.id;
    word->keys[previous] = word->keys[at] = word->keys[gone] = NO_KEY;
    word->alive ^= (uint64_t)1 << gone;
    uint32_t next = after(word, at);
    **questions = (question){word, previous, at};
    *questions += previous > 0;
    **questions = (question){word, at, next};
    *questions += next <= word->n_ids;
    return true;
}

VOCAB_INLINE void finish(vocab_queued_word *word) {
    uint64_t alive = word->alive & (((uint64_t)2 << word->n_ids) - 2);
    for (word->n_ids = 0; alive; alive &= alive - 1) word->ids[word->n_ids++] = word->ids[__builtin_ctzll(alive)];
}

VOCAB_INLINE void merge_all(vocab_merge_queue *queue) {
    const vocab_pairs pairs = *queue->pairs;
    vocab_queued_word *busy[VOCAB_QUEUE_WORDS];
    question questions[2 * VOCAB_QUEUE_WORDS];
    for (size_t i = 0; i < queue->n_words; i++) start(&pairs, busy[i] = &queue->words[i]);
    for (size_t n_busy = queue->n_words, n_still; n_busy; n_busy = n_still) {
        question *end = questions;
        n_still = 0;
        for (size_t i = 0; i < n_busy; i++)
            if (merge_once(&pairs, busy[i], &end)) busy[n_still++] = busy[i];
        for (const question *q = questions; q < end; q++) answer(&pairs, *q);
    }
    for (size_t i = 0; i < queue->n_words; i++) finish(&queue->words[i]);
}

#if VOCAB_X86
VOCAB_AVX2 static void merge_all_avx2(vocab_merge_queue *queue) {
    merge_all(queue);
}
#endif

void vocab_queue_merge(vocab_merge_queue *queue) {
#if VOCAB_X86
    if (vocab_cpu_has_avx2()) {
        merge_all_avx2(queue);
        return;
    }
#endif
    merge_all(queue);
}
