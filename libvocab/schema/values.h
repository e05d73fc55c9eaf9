/* A field's values for a run of records, and their statistics. */
#pragma once

#include "base/buf.h"

/* Set in a record's length if the source held one bare value, and not a list. */
#define VOCAB_SCALAR 0x80000000u

static inline uint32_t vocab_length(uint32_t marked_length) {
    return marked_length & ~VOCAB_SCALAR;
}

/* What is known of a field's ids. min and max leave out ignored labels, and are unset while there are no others. */
typedef struct {
    uint64_t n_ids, n_ignored, longest;
    int64_t min, max;
    uint64_t n_offenders, first_offender; /* the latter is an index among all of the field's ids */
    uint64_t end_counts;                  /* bit n is set if some record has n end tokens, where a check counts them */
    uint64_t n_tag_like;                  /* see validate/tags.h */
    uint64_t n_added_records; /* in the first field: those past the first that a record of the corpus gave */
} vocab_field_stats;

#define VOCAB_NO_STATS ((vocab_field_stats){.min = INT64_MAX, .max = INT64_MIN, .first_offender = UINT64_MAX})

static inline bool vocab_stats_has_ids(const vocab_field_stats *stats) {
    return stats->min <= stats->max;
}

/* The rows from 0 to the largest id, where every id fits its table. */
static inline size_t vocab_stats_rows(const vocab_field_stats *stats) {
    return vocab_stats_has_ids(stats) ? stats->max + 1 : 0;
}

/* Adds the stats of the ids that come next. */
static inline void vocab_stats_extend(vocab_field_stats *stats, const vocab_field_stats *next) {
    if (!stats->n_offenders && next->n_offenders) stats->first_offender = stats->n_ids + next->first_offender;
    stats->end_counts |= next->end_counts;
    stats->n_tag_like += next->n_tag_like;
    stats->n_added_records += next->n_added_records;
    stats->n_ids += next->n_ids;
    stats->n_ignored += next->n_ignored;
    stats->n_offenders += next->n_offenders;
    stats->longest = VOCAB_MAX(stats->longest, next->longest);
    stats->min = VOCAB_MIN(stats->min, next->min);
    stats->max = VOCAB_MAX(stats->max, next->max);
}

/* A field's values for a run of records. */
typedef struct {
    vocab_u32s values;  /* the bits of an int32 or a float32 each */
    vocab_u32s lengths; /* one for each record */
} vocab_field_data;

/* Whether every record has one bare value. */
static inline bool vocab_field_data_is_scalar(const vocab_field_data *data) {
    for (size_t i = 0; i < data->lengths.n; i++)
        if (!(data->lengths.at[i] & VOCAB_SCALAR)) return false;
    return true;
}

static inline void vocab_field_data_free(vocab_field_data *data) {
    VOCAB_RELEASE(&data->values);
    VOCAB_RELEASE(&data->lengths);
}
