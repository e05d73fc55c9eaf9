/* A bucket is one cache line of two entries. An entry holds a word of up to 15 bytes and up to 4 ids in place, so
 * nearly every lookup is one load, which is asked for a batch ahead. Whole keys are always compared. */
#include "tokenizer/cache.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/cpu.h"
#include "tokenizer/lane.h"

enum { SHORT_BYTES = 15, LONGEST_BYTES = 255, SHORT_IDS = 4, SPILLED = 255, ID_MASK = (1 << 24) - 1 };
enum { SMALLEST_HALF = 1 << 14, MOST_IDS = 1024 };

typedef uint32_t four_ids __attribute__((vector_size(16), aligned(4), may_alias));

/* A short word's bytes, or a long word's hash; the top byte is the length, so no key is zero. */
typedef struct {
    uint64_t low, high;
} word_key;

/* The top byte of the first id is their count. If it is SPILLED, the next two numbers are a place in the spill and a
 * count; there, the ids are followed by the bytes of a long word. */
typedef struct {
    word_key key;
    four_ids ids;
} entry;

typedef struct vocab_cache_bucket {
    entry ways[2];
} bucket;

/* A word in the lane's queue. */
typedef struct vocab_cache_waiting {
    vocab_str word;
    word_key key;
    size_t place; /* of its ids, among those that are there without the queue's */
    bool is_cacheable;
} waiting;

bool vocab_cache_init(vocab_cache *cache, size_t n_bytes) {
    int n_half_bits = 63 - __builtin_clzll(VOCAB_MAX(n_bytes / 2, (size_t)SMALLEST_HALF));
    cache->n_half_bytes = (size_t)1 << n_half_bits;
    cache->hash_shift = 64 - (n_half_bits - __builtin_ctz(sizeof(bucket)));
    cache->buckets = vocab_pages_new(cache->n_half_bytes);
    cache->spill = vocab_pages_new(cache->n_half_bytes);
    cache->queued = calloc(VOCAB_QUEUE_WORDS, sizeof *cache->queued);
    return cache->buckets && cache->spill && cache->queued;
}

void vocab_cache_free(vocab_cache *cache) {
    vocab_pages_free(cache->buckets, cache->n_half_bytes);
    vocab_pages_free(cache->spill, cache->n_half_bytes);
    free(cache->queued);
}

__attribute__((noinline)) static word_key long_key(const char *word, size_t n_bytes) {
    return (word_key){XXH3_64bits(word, n_bytes), (uint64_t)n_bytes << 56};
}

static inline word_key key_of(const char *word, size_t n_bytes) {
    static const uint64_t ones_then_zeros[4] = {UINT64_MAX, UINT64_MAX};
    if (__builtin_expect(n_bytes > SHORT_BYTES, 0))
        return n_bytes <= LONGEST_BYTES ? long_key(word, n_bytes) : (word_key){1, 0}; /* which is never stored */
    const char *mask = (const char *)ones_then_zeros + 16 - n_bytes;
    return (word_key){vocab_load_u64(word) & vocab_load_u64(mask),
                      (vocab_load_u64(word + 8) & vocab_load_u64(mask + 8)) | (uint64_t)n_bytes << 56};
}

static inline bucket *bucket_of(const vocab_cache *cache, word_key key) {
    uint64_t hash = (key.low ^ key.low >> 31 ^ key.high * 0xD6E8FEB86659FD93) * 0x9E3779B97F4A7C15;
    return &cache->buckets[hash >> cache->hash_shift];
}

static inline bool has_key(const entry *way, word_key key) {
    return !((way->key.low ^ key.low) | (way->key.high ^ key.high));
}

static four_ids spill(vocab_cache *cache, vocab_str word, const uint32_t *ids, size_t n_ids) {
    size_t n_key_bytes = word.n > SHORT_BYTES ? word.n : 0, n_numbers = n_ids + (n_key_bytes + 3) / 4;
    if ((cache->n_spilled + n_numbers + SHORT_IDS) * sizeof *ids > cache->n_half_bytes) {
        memset(cache->buckets, 0, cache->n_half_bytes);
        cache->n_spilled = 0;
    }
    uint32_t place = cache->n_spilled;
    memcpy(cache->spill + place, ids, n_ids * sizeof *ids);
    memcpy(cache->spill + place + n_ids, word.at, n_key_bytes);
    cache->n_spilled += n_numbers;
    return (four_ids){(uint32_t)SPILLED << 24, place, n_ids};
}

static void remember(vocab_cache *cache, vocab_str word, word_key key, const uint32_t *ids, size_t n_ids) {
    entry *ways = bucket_of(cache, key)->ways;
    bool is_there = has_key(&ways[0], key) || has_key(&ways[1], key); /* it was queued twice */
    if (is_there || word.n > LONGEST_BYTES || n_ids > MOST_IDS) return;
    four_ids value = *(const four_ids *)ids;
    value[0] = (value[0] & ID_MASK) | n_ids << 24;
    if (word.n > SHORT_BYTES || n_ids > SHORT_IDS) value = spill(cache, word, ids, n_ids);
    /* Common words come first, so the first way is kept; but for one time in eight, so that it cannot go stale. */
    bool takes_first = !ways[0].key.high || (ways[1].key.high && ++cache->n_evicted % 8 == 0);
    ways[!takes_first] = (entry){key, value};
}

static bool recall_spilled(vocab_lane *lane, vocab_str word, four_ids value) {
    const uint32_t *ids = lane->cache.spill + value[1], n_ids = value[2];
    if (word.n > SHORT_BYTES && memcmp(ids + n_ids, word.at, word.n) != 0) return false;
    if (!VOCAB_RESERVE(lane->ids, n_ids)) return true;
    for (size_t i = 0; i < n_ids; i += SHORT_IDS)
        *(four_ids *)(lane->ids->at + lane->ids->n + i) = *(const four_ids *)(ids + i);
    lane->ids->n += n_ids;
    return true;
}

/* Merges the queued words, and makes room for their ids from the last to the first. */
static void settle(vocab_lane *lane) {
    vocab_merge_queue *queue = &lane->queue;
    vocab_u32s *ids = lane->ids;
    size_t n_more = 0, end = ids->n;
    vocab_queue_merge(queue);
    for (size_t i = 0; i < queue->n_words; i++) n_more += queue->words[i].n_ids;
    if (!VOCAB_RESERVE(ids, n_more)) queue->n_words = n_more = 0;
    ids->n += n_more;
    for (; queue->n_words; queue->n_words--) {
        const vocab_queued_word *merged = &queue->words[queue->n_words - 1];
        const waiting *w = &lane->cache.queued[queue->n_words - 1];
        memmove(ids->at + w->place + n_more, ids->at + w->place, (end - w->place) * sizeof *ids->at);
        n_more -= merged->n_ids;
        memcpy(ids->at + w->place + n_more, merged->ids, merged->n_ids * sizeof *ids->at);
        if (w->is_cacheable) remember(&lane->cache, w->word, w->key, merged->ids, merged->n_ids);
        end = w->place;
    }
}

/* All but a word whose ids lie in its entry. */
__attribute__((noinline)) static void run_slowly(const vocab_step *step, vocab_lane *lane, vocab_str word,
                                                 const word_key *key, const entry *way) {
    if (has_key(way, *key) && recall_spilled(lane, word, way->ids)) return;
    size_t n_before = lane->ids->n, n_queued = lane->queue.n_words;
    const vocab_step *last = step + 1;
    while (last->kind->rewrite) last++;
    lane->may_queue = !last->traits.splits; /* so the model is called once at most */
    lane->is_cacheable = true;
    vocab_run(step + 1, lane, (vocab_piece){word, 0});
    lane->may_queue = false;
    if (lane->queue.n_words > n_queued)
        lane->cache.queued[n_queued] = (waiting){word, *key, n_before, lane->is_cacheable};
    else if (lane->is_cacheable && !lane->ids->failed)
        remember(&lane->cache, word, *key, lane->ids->at + n_before, lane->ids->n - n_before);
    if (lane->queue.n_words == VOCAB_QUEUE_WORDS) settle(lane);
}

typedef struct {
    word_key key;
    const bucket *bucket;
} lookup;

/* These two loops take most of a job's time. On their own, they keep all they need in registers. */

__attribute__((noinline)) static void prepare(const vocab_cache *cache, const char *text, const uint32_t *starts,
                                              const uint32_t *ends, lookup *restrict out, const lookup *end) {
    for (; out < end; out++, starts++, ends++) {
        word_key key = key_of(text + *starts, *ends - *starts);
        out->key.low = key.low;
        out->bucket = bucket_of(cache, key);
        out->key.high = key.high;
        __builtin_prefetch(out->bucket);
    }
}

static inline const entry *likelier_way(const lookup *l) {
    return l->bucket->ways + has_key(&l->bucket->ways[1], l->key);
}

/* Stops at a word that its entry alone does not answer. */
__attribute__((noinline)) static const lookup *recall(const lookup *l, const lookup *end, vocab_u32s *ids) {
    uint32_t *out = ids->at + ids->n;
    for (; l < end; l++) {
        const entry *way = likelier_way(l);
        uint32_t n_ids = way->ids[0] >> 24;
        if (!has_key(way, l->key) || n_ids == SPILLED) break;
        *(four_ids *)out = way->ids & ID_MASK;
        out += n_ids;
    }
    ids->n = out - ids->at;
    return l;
}

static void run_words(const vocab_step *step, vocab_lane *lane, vocab_piece piece, vocab_words words) {
    lookup lookups[VOCAB_BATCH_ROOM];
    const lookup *end = lookups + words.n;
    size_t i = 0;
    /* A word at the origin may have other ids than it has anywhere else. */
    for (; i < words.n && words.starts[i] < piece.n_origin; i++)
        vocab_run(step + 1, lane, vocab_piece_slice(piece, words.starts[i], words.ends[i]));
    prepare(&lane->cache, piece.text.at, words.starts + i, words.ends + i, lookups + i, end);
    for (; i < words.n && VOCAB_RESERVE(lane->ids, SHORT_IDS * (words.n - i)); i++) {
        if ((i = recall(lookups + i, end, lane->ids) - lookups) == words.n) break;
        vocab_str word = vocab_str_slice(piece.text, words.starts[i], words.ends[i]);
        run_slowly(step, lane, word, &lookups[i].key, likelier_way(&lookups[i]));
    }
    if (lane->queue.n_words) settle(lane);
}

const vocab_step_kind vocab_step_cache = {.run_words = run_words};
