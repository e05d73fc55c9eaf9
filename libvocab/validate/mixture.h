/* What a mix has made of each of its sources, for its report and for the check that no id was lost. */
#pragma once

#include "base/buf.h"
#include "schema/values.h"

typedef struct {
    uint64_t n_records, n_ids;
} vocab_amount;

static inline void vocab_amount_add(vocab_amount *amount, vocab_amount more) {
    amount->n_records += more.n_records;
    amount->n_ids += more.n_ids;
}

typedef struct {
    double weight; /* the share of ids that was asked for, or 0 */
    vocab_amount read, duplicates, validation;
    vocab_amount left_out; /* since the source has more than its share; or empty, and so not packed */
    vocab_amount repeats;  /* each use of a record after its first */
} vocab_mixed_source;

/* What a source has for training, and what it gives. */
vocab_amount vocab_source_available(const vocab_mixed_source *source);
vocab_amount vocab_source_written(const vocab_mixed_source *source);

double vocab_source_epochs(const vocab_mixed_source *source);

typedef struct {
    uint64_t counted_fields; /* a bit for each field whose values are "the ids" of a record */
    uint32_t pack_length;    /* 0 if records are not packed */
    bool has_validation;
    uint64_t n_train_rows, n_validation_rows;
    uint64_t n_split_records; /* of the training set */
} vocab_mix_totals;

/* Zeroed, it is that of a run which is no mix. */
typedef struct {
    vocab_strings names;
    VOCAB_VEC(vocab_mixed_source) sources;
    vocab_mix_totals totals;
} vocab_mixture;

/* Fills in a zeroed mixture. */
void vocab_mixture_copy(vocab_mixture *to, const vocab_mixture *from);
void vocab_mixture_free(vocab_mixture *mixture);

static inline bool vocab_mixture_failed(const vocab_mixture *mixture) {
    return mixture->names.failed || mixture->sources.failed;
}

/* Of all sources, before packing. */
vocab_amount vocab_mixture_written(const vocab_mixture *mixture, bool is_validation);

/* Fails unless an output, whose fields have these stats, holds just the ids that the mixture accounts for. */
vocab_status vocab_mixture_check_ids(const vocab_mixture *mixture, bool is_validation, const vocab_field_stats *stats,
                                     vocab_error *err);
