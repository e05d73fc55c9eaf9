/* Counting ids one at a time, and eight at a time with AVX2. */
#include "count/scan.h"

#include <string.h>

#include "base/vec.h"
#include "count/ids.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Ids in a mapped file need not be aligned. */
ALWAYS_INLINE int64_t id_at(const void *ids, vocab_id_type type, size_t index) {
    union {
        uint16_t u16;
        uint32_t u32;
        int32_t i32;
        int64_t i64;
    } id;
    memcpy(&id, vocab_ids_from(ids, type, index), vocab_id_bytes(type));
    switch (type) {
    case VOCAB_U16: return id.u16;
    case VOCAB_U32: return id.u32;
    case VOCAB_I32: return id.i32;
    default: return id.i64;
    }
}

ALWAYS_INLINE void scan_ones(vocab_sums *sums, vocab_bins bins, const void *ids, vocab_id_type type, size_t n_ids,
                             uint64_t first_position) {
    vocab_sums local = *sums; /* in registers: a store to a count could otherwise change it */
    for (size_t i = 0; i < n_ids; i++) {
        int64_t id = id_at(ids, type, i);
        if (bins.has_ignore && id == bins.ignore) {
            local.tally.n_ignored++;
        } else if (id >= 0 && id < bins.n_rows) {
            local.counts[id]++;
            local.top_row = VOCAB_MAX(local.top_row, (uint32_t)id);
        } else {
            local.tally.n_offenders++;
            local.tally.first_offender = VOCAB_MIN(local.tally.first_offender, first_position + i);
        }
    }
    *sums = local;
}

/* Inlines a scan once for each type, so that no loop tests the type. */
#define SCAN_BY_TYPE(scan)                                                                                             \
    switch (type) {                                                                                                    \
    case VOCAB_U16: scan(sums, bins, ids, VOCAB_U16, n_ids, first_position); break;                                    \
    case VOCAB_U32: scan(sums, bins, ids, VOCAB_U32, n_ids, first_position); break;                                    \
    case VOCAB_I32: scan(sums, bins, ids, VOCAB_I32, n_ids, first_position); break;                                    \
    case VOCAB_I64: scan(sums, bins, ids, VOCAB_I64, n_ids, first_position); break;                                    \
    }

void vocab_scan_scalar(vocab_sums *sums, vocab_bins bins, const void *ids, vocab_id_type type, size_t n_ids,
                       uint64_t first_position) {
    SCAN_BY_TYPE(scan_ones)
}

#if VOCAB_X86
#include <immintrin.h>

/* Eight ids at full width, in any order. */
typedef struct {
    __m256i low, high;
} id_halves;

VOCAB_AVX2 ALWAYS_INLINE id_halves load_eight(const void *ids, vocab_id_type type) {
    if (type == VOCAB_U16) return (id_halves){_mm256_cvtepu16_epi32(_mm_loadu_si128(ids)), _mm256_setzero_si256()};
    __m256i first = _mm256_loadu_si256(ids);
    if (type == VOCAB_U32) return (id_halves){first, _mm256_setzero_si256()};
    if (type == VOCAB_I32) return (id_halves){first, _mm256_srai_epi32(first, 31)};
    __m256 front = _mm256_castsi256_ps(first), back = _mm256_loadu_ps(vocab_ids_from(ids, type, 4));
    return (id_halves){_mm256_castps_si256(_mm256_shuffle_ps(front, back, _MM_SHUFFLE(2, 0, 2, 0))),
                       _mm256_castps_si256(_mm256_shuffle_ps(front, back, _MM_SHUFFLE(3, 1, 3, 1)))};
}

VOCAB_AVX2 ALWAYS_INLINE int lanes_set(__m256i mask) {
    return _mm256_movemask_ps(_mm256_castsi256_ps(mask));
}

VOCAB_AVX2 ALWAYS_INLINE __m256i both_equal(id_halves ids, __m256i low, __m256i high) {
    return _mm256_and_si256(_mm256_cmpeq_epi32(ids.low, low), _mm256_cmpeq_epi32(ids.high, high));
}

VOCAB_AVX2 ALWAYS_INLINE void count_eight(uint32_t *counts, __m256i rows) {
    uint64_t pairs[4];
    memcpy(pairs, &rows, sizeof pairs);
    /* In a run of one id each increment would wait for the one before. */
    if (lanes_set(_mm256_cmpeq_epi32(rows, _mm256_broadcastd_epi32(_mm256_castsi256_si128(rows)))) == 0xff) {
        counts[(uint32_t)pairs[0]] += 8;
        return;
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        counts[(uint32_t)pairs[i]]++;
        counts[pairs[i] >> 32]++;
    }
}

VOCAB_AVX2 ALWAYS_INLINE void scan_eights(vocab_sums *sums, vocab_bins bins, const void *ids, vocab_id_type type,
                                          size_t n_ids, uint64_t first_position) {
    const __m256i zero = _mm256_setzero_si256(), last_row = _mm256_set1_epi32(bins.n_rows - 1),
                  ignore_low = _mm256_set1_epi32((int32_t)bins.ignore),
                  ignore_high = _mm256_set1_epi32((int32_t)(bins.ignore >> 32)),
                  spare_rows = _mm256_add_epi32(last_row, _mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, VOCAB_SPARE_BINS));
    uint32_t *counts = sums->counts;
    __m256i top = zero;
    size_t i = 0, n_ignored = 0;
    for (; i + 8 <= n_ids; i += 8) {
        id_halves eight = load_eight(vocab_ids_from(ids, type, i), type);
        __m256i fit = both_equal(eight, _mm256_min_epu32(eight.low, last_row), zero);
        __m256i ignored = bins.has_ignore ? both_equal(eight, ignore_low, ignore_high) : zero;
        if (__builtin_expect(lanes_set(_mm256_or_si256(fit, ignored)) != 0xff, 0)) {
            scan_ones(sums, bins, vocab_ids_from(ids, type, i), type, 8, first_position + i);
            continue;
        }
        n_ignored += __builtin_popcount(lanes_set(ignored));
        top = _mm256_max_epu32(top, _mm256_andnot_si256(ignored, eight.low));
        /* Ignored ids go to scratch, each to a bin of its own, which costs neither a branch nor a wait. */
        count_eight(counts, _mm256_blendv_epi8(eight.low, spare_rows, ignored));
    }
    uint32_t tops[8];
    memcpy(tops, &top, sizeof tops);
    for (int lane = 0; lane < 8; lane++) sums->top_row = VOCAB_MAX(sums->top_row, tops[lane]);
    sums->tally.n_ignored += n_ignored;
    scan_ones(sums, bins, vocab_ids_from(ids, type, i), type, n_ids - i, first_position + i);
}

VOCAB_AVX2 void vocab_scan_avx2(vocab_sums *sums, vocab_bins bins, const void *ids, vocab_id_type type, size_t n_ids,
                                uint64_t first_position){SCAN_BY_TYPE(scan_eights)}
#endif

vocab_scan_fn *vocab_scan_best(void) {
#if VOCAB_X86
    if (vocab_cpu_has_avx2()) return vocab_scan_avx2;
#endif
    return vocab_scan_scalar;
}
