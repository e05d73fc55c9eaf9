/* A record whose largest id fits costs one vectorized pass; only the others are looked at id by id. */
#include "encode/range_check.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/cpu.h"

#if VOCAB_X86
#include <immintrin.h>
#endif

enum { BULK_IDS = 512 };

vocab_id_bounds vocab_id_bounds_scalar(const uint32_t *ids, size_t n_ids) {
    vocab_id_bounds bounds = {UINT32_MAX, 0};
    for (size_t i = 0; i < n_ids; i++) {
        bounds.min = VOCAB_MIN(bounds.min, ids[i]);
        bounds.max = VOCAB_MAX(bounds.max, ids[i]);
    }
    return bounds;
}

#if VOCAB_X86
VOCAB_AVX2 static vocab_id_bounds id_bounds_avx2(const uint32_t *ids, size_t n_ids) {
    /* Starting from the last eight covers the tail: a repeat changes no bound. */
    __m256i low = _mm256_loadu_si256((const void *)(ids + n_ids - 8)), high = low;
    for (size_t i = 0; i + 8 <= n_ids; i += 8) {
        __m256i eight = _mm256_loadu_si256((const void *)(ids + i));
        low = _mm256_min_epu32(low, eight);
        high = _mm256_max_epu32(high, eight);
    }
    /* The largest is the complement of the least complement, so one reduction serves both. */
    high = _mm256_xor_si256(high, _mm256_set1_epi32(-1));
    __m256i both =
        _mm256_min_epu32(_mm256_permute2x128_si256(low, high, 0x20), _mm256_permute2x128_si256(low, high, 0x31));
    both = _mm256_min_epu32(both, _mm256_shuffle_epi32(both, _MM_SHUFFLE(1, 0, 3, 2)));
    both = _mm256_min_epu32(both, _mm256_shuffle_epi32(both, _MM_SHUFFLE(2, 3, 0, 1)));
    return (vocab_id_bounds){.min = _mm256_extract_epi32(both, 0), .max = ~(uint32_t)_mm256_extract_epi32(both, 4)};
}
#endif

vocab_id_bounds vocab_id_bounds_fast(const uint32_t *ids, size_t n_ids) {
#if VOCAB_X86
    if (n_ids >= 8 && vocab_cpu_has_avx2()) return id_bounds_avx2(ids, n_ids);
#endif
    return vocab_id_bounds_scalar(ids, n_ids);
}

static void report_offender(vocab_batch *batch, size_t field, size_t position, int64_t id, vocab_str spelling) {
    vocab_field_stats *stats = &batch->stats[field];
    if (!stats->n_offenders++) stats->first_offender = stats->n_ids;
    vocab_offenders_add(&batch->monitor.offenders[field], &batch->fields[field], id);
    vocab_example *example = vocab_faults_count(&batch->faults, VOCAB_ID_RANGE, field, batch->place);
    if (!example) return;
    example->place.position = position;
    if (id != INT64_MAX && id != INT64_MIN)
        snprintf(example->id, sizeof example->id, "%" PRId64, id);
    else if (spelling.n < sizeof example->id)
        memcpy(example->id, spelling.at, spelling.n);
    else
        snprintf(example->detail, sizeof example->detail, "%.*s...", VOCAB_SHOWN(spelling));
}

static void test_id(vocab_batch *batch, size_t field, size_t position, int64_t id, vocab_str spelling) {
    vocab_field_stats *stats = &batch->stats[field];
    bool fits = id >= 0 && id < batch->fields[field].table.n_rows;
    if (!fits) report_offender(batch, field, position, id, spelling);
    stats->min = VOCAB_MIN(stats->min, id);
    stats->max = VOCAB_MAX(stats->max, id);
    stats->n_ids++;
}

static void count_ignored(vocab_field_stats *stats) {
    stats->n_ignored++;
    stats->n_ids++;
}

/* The field's id-range fault, if it has all its examples and so needs only a count. */
static vocab_fault *saturated_fault(vocab_batch *batch, size_t field) {
    for (size_t i = 0; i < batch->faults.n; i++) {
        vocab_fault *fault = &batch->faults.at[i];
        if (fault->code == VOCAB_ID_RANGE && fault->field == (int)field && fault->n_examples == VOCAB_MAX_EXAMPLES)
            return fault;
    }
    return NULL;
}

/* What test_id does, for offenders that are only counted, and with no branch for them to mispredict. */
static void test_in_bulk(vocab_batch *batch, size_t field, const uint32_t *ids, size_t n_ids, vocab_fault *fault) {
    const vocab_field *about = &batch->fields[field];
    int32_t offenders[BULK_IDS], min = INT32_MAX, max = INT32_MIN;
    size_t n_offenders = 0, n_ignored = 0;
    bool may_ignore = about->role == VOCAB_ROLE_LABEL;
    for (size_t i = 0; i < n_ids; i++) {
        int32_t id = ids[i];
        bool is_ignored = may_ignore && id == VOCAB_IGNORE;
        n_ignored += is_ignored;
        if (is_ignored) continue;
        min = VOCAB_MIN(min, id);
        max = VOCAB_MAX(max, id);
        offenders[n_offenders] = id;
        n_offenders += ids[i] >= about->table.n_rows;
    }
    vocab_field_stats more = VOCAB_NO_STATS;
    if (min <= max) more = (vocab_field_stats){.min = min, .max = max, .n_offenders = n_offenders};
    more.n_ids = n_ids;
    more.n_ignored = n_ignored;
    /* The first offender is still to be found if those before it were in records that were dropped. */
    while (n_offenders && !batch->stats[field].n_offenders && (int32_t)ids[more.first_offender] != *offenders)
        more.first_offender++;
    vocab_stats_extend(&batch->stats[field], &more);
    vocab_offenders_add_all(&batch->monitor.offenders[field], about, offenders, n_offenders);
    fault->count += n_offenders;
}

static void test_ids(vocab_batch *batch, size_t field, const uint32_t *ids, size_t n_ids) {
    const vocab_field *about = &batch->fields[field];
    vocab_fault *fault = saturated_fault(batch, field);
    size_t i = 0;
    for (; i < n_ids && !fault; i++) {
        if (about->role == VOCAB_ROLE_LABEL && (int32_t)ids[i] == VOCAB_IGNORE) {
            count_ignored(&batch->stats[field]);
            continue;
        }
        test_id(batch, field, i, (int32_t)ids[i], vocab_str_of(""));
        if (ids[i] >= about->table.n_rows) fault = saturated_fault(batch, field);
    }
    for (; i < n_ids; i += BULK_IDS) test_in_bulk(batch, field, ids + i, VOCAB_MIN(n_ids - i, BULK_IDS), fault);
}

/* Counts a record's labels if all that are not ignored fit, and says whether they do. */
static bool pass_labels(vocab_field_stats *stats, const uint32_t *ids, size_t n_ids, uint32_t n_rows) {
    vocab_id_bounds bounds = {UINT32_MAX, 0};
    size_t n_ignored = 0;
    for (size_t i = 0; i < n_ids; i++) {
        bool is_ignored = (int32_t)ids[i] == VOCAB_IGNORE;
        n_ignored += is_ignored;
        bounds.min = VOCAB_MIN(bounds.min, ids[i]); /* unsigned, an ignored label is above any that fits */
        bounds.max = VOCAB_MAX(bounds.max, is_ignored ? 0 : ids[i]);
    }
    if (bounds.max >= n_rows || n_ignored == n_ids) return false;
    vocab_stats_extend(
        stats, &(vocab_field_stats){.n_ids = n_ids, .n_ignored = n_ignored, .min = bounds.min, .max = bounds.max});
    return true;
}

void vocab_range_check(vocab_batch *batch, size_t field, size_t n_values) {
    const vocab_field *about = &batch->fields[field];
    vocab_field_stats *stats = &batch->stats[field];
    stats->longest = VOCAB_MAX(stats->longest, n_values);
    if (!n_values || about->type == VOCAB_VALUES_FLOATS) {
        stats->n_ids += n_values;
        return;
    }
    const uint32_t *ids = batch->data[field].values.at + stats->n_ids;
    vocab_id_bounds bounds = vocab_id_bounds_fast(ids, n_values);
    if (bounds.max < about->table.n_rows) {
        vocab_stats_extend(stats, &(vocab_field_stats){.n_ids = n_values, .min = bounds.min, .max = bounds.max});
        return;
    }
    if (about->role == VOCAB_ROLE_LABEL && pass_labels(stats, ids, n_values, about->table.n_rows)) return;
    test_ids(batch, field, ids, n_values);
}

void vocab_append_id(vocab_batch *batch, size_t field, size_t position, int64_t id, vocab_str spelling) {
    /* The histogram must agree with this test, so an offender that would look sound once narrowed is held as -1. */
    test_id(batch, field, position, id, spelling);
    VOCAB_PUSH(&batch->data[field].values, id == (int32_t)id && id != VOCAB_IGNORE ? id : -1);
}

void vocab_append_ignored(vocab_batch *batch, size_t field) {
    count_ignored(&batch->stats[field]);
    VOCAB_PUSH(&batch->data[field].values, (uint32_t)VOCAB_IGNORE);
}
