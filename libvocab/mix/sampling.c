/* A source gives whole epochs, and then a random sample. So the uses of two of its records differ by at most one. */
#include "mix/sampling.h"

#include <inttypes.h>
#include <math.h>

#include "mix/random.h"

/* Up to about this many epochs, repeated text is known to teach a model nearly as much as new text. */
enum { MANY_EPOCHS = 4 };

/* The records of one source that are for one side. */
typedef struct {
    vocab_u32s records;
    uint64_t n_sequences;
} record_pool;

static vocab_amount amount_of(const vocab_sampling *s, uint32_t record) {
    return (vocab_amount){.n_records = 1, .n_ids = s->index->at[record].n_ids};
}

static uint64_t count_records(const vocab_sampling *s, size_t source) {
    return s->sources->datasets.at[source]->manifest.n_records;
}

static void count_uses(const vocab_sampling *s) {
    for (size_t i = 0, record = 0; i < s->mixture->sources.n; i++) {
        vocab_mixed_source *source = &s->mixture->sources.at[i];
        for (size_t end = record + count_records(s, i); record < end; record++) {
            vocab_record_use use = s->index->at[record].use;
            vocab_amount_add(&source->read, amount_of(s, record));
            if (use == VOCAB_RECORD_DUPLICATE) vocab_amount_add(&source->duplicates, amount_of(s, record));
            if (use == VOCAB_RECORD_VALIDATION) vocab_amount_add(&source->validation, amount_of(s, record));
            if (use == VOCAB_RECORD_EMPTY) vocab_amount_add(&source->left_out, amount_of(s, record));
        }
    }
}

/* ---- How many ids each source gives ---- */

static uint64_t available_ids(const vocab_mixed_source *source) {
    return vocab_source_available(source).n_ids;
}

/* The ids that a source gives are its weight times this. Without weights, its size is its weight. */
static double ids_per_weight(const vocab_sampling *s) {
    double n_tokens = (double)s->job->settings[VOCAB_OPT_TOKENS].number, n_available = 0, without_repeats = INFINITY;
    for (size_t i = 0; i < s->mixture->sources.n; i++) {
        const vocab_mixed_source *source = &s->mixture->sources.at[i];
        double n_ids = (double)available_ids(source);
        n_available += n_ids;
        if (source->weight > 0) without_repeats = VOCAB_MIN(without_repeats, n_ids / source->weight);
    }
    if (s->mixture->sources.at[0].weight > 0) return n_tokens > 0 ? n_tokens : without_repeats;
    return n_tokens > 0 && n_available > 0 ? n_tokens / n_available : 1;
}

static uint64_t wanted_ids(const vocab_mixed_source *source, double scale) {
    return (uint64_t)((source->weight > 0 ? source->weight : (double)available_ids(source)) * scale + 0.5);
}

/* ---- Which records it gives ---- */

static uint32_t count_sequences(const vocab_sampling *s, uint32_t record) {
    uint32_t length = s->mixture->totals.pack_length;
    return length ? (s->index->at[record].n_ids + length - 1) / length : 1;
}

static record_pool pool_of(const vocab_sampling *s, size_t first, size_t end, vocab_record_use use) {
    record_pool pool = {0};
    for (size_t record = first; record < end; record++) {
        if (s->index->at[record].use != use) continue;
        VOCAB_PUSH(&pool.records, record);
        pool.n_sequences += count_sequences(s, record);
    }
    return pool;
}

static void add_sequences(const vocab_sampling *s, const uint32_t *records, size_t n_records, vocab_sequences *out) {
    uint32_t length = s->mixture->totals.pack_length ? s->mixture->totals.pack_length : UINT32_MAX;
    for (size_t i = 0; i < n_records; i++) {
        uint32_t n_ids = s->index->at[records[i]].n_ids, n_sequences = count_sequences(s, records[i]);
        for (uint32_t k = 0, start = 0; k < n_sequences; k++, start += length)
            VOCAB_PUSH(out, (vocab_sequence){records[i], start, VOCAB_MIN(length, n_ids - start)});
    }
}

static int by_number(const void *a, const void *b) {
    return (vocab_load_u32(a) > vocab_load_u32(b)) - (vocab_load_u32(a) < vocab_load_u32(b));
}

/* Moves a random sample to the front of the records. It ends as near to n_ids as it can without passing over a long
 * record, which would favour short ones. */
static vocab_amount draw_sample(const vocab_sampling *s, size_t source, uint64_t n_ids, vocab_u32s *records) {
    vocab_random random = vocab_random_for(s->job->settings[VOCAB_OPT_SEED].number, "sample");
    vocab_amount sample = {0};
    if (!n_ids || !records->n) return sample;
    vocab_digest_number(&random.state, source);
    VOCAB_SHUFFLE(records, &random);
    while (sample.n_records < records->n) {
        vocab_amount next = amount_of(s, records->at[sample.n_records]);
        if (sample.n_ids + next.n_ids / 2 >= n_ids) break;
        vocab_amount_add(&sample, next);
    }
    qsort(records->at, sample.n_records, sizeof *records->at, by_number);
    return sample;
}

static vocab_status check_room(const vocab_sequences *sequences, const record_pool *pool, uint64_t n_epochs,
                               vocab_error *err) {
    if (pool->records.failed) return vocab_fail_memory(err);
    if ((unsigned __int128)pool->n_sequences * n_epochs + sequences->n <= VOCAB_MAX_SEQUENCES) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_LIMIT,
                      "a mix writes up to %" PRIu32 " records or packed sequences, and this one would have more",
                      VOCAB_MAX_SEQUENCES);
}

static vocab_status take_share(const vocab_sampling *s, size_t index, double scale, record_pool *pool,
                               vocab_sequences *out, vocab_error *err) {
    vocab_mixed_source *source = &s->mixture->sources.at[index];
    vocab_amount epoch = {.n_records = pool->records.n, .n_ids = available_ids(source)};
    uint64_t n_wanted = wanted_ids(source, scale), n_epochs = epoch.n_ids ? n_wanted / epoch.n_ids : 1;
    uint64_t n_more_ids = epoch.n_ids ? n_wanted % epoch.n_ids : 0;
    VOCAB_TRY(check_room(out, pool, n_epochs + (n_more_ids > 0), err));
    for (uint64_t i = 0; i < n_epochs && !out->failed; i++) add_sequences(s, pool->records.at, pool->records.n, out);
    vocab_amount sample = draw_sample(s, index, n_more_ids, &pool->records);
    add_sequences(s, pool->records.at, sample.n_records, out);
    if (n_epochs) {
        source->repeats = (vocab_amount){(n_epochs - 1) * epoch.n_records, (n_epochs - 1) * epoch.n_ids};
        vocab_amount_add(&source->repeats, sample);
    } else {
        vocab_amount_add(&source->left_out,
                         (vocab_amount){epoch.n_records - sample.n_records, epoch.n_ids - sample.n_ids});
    }
    return VOCAB_OK;
}

static vocab_status take_source(const vocab_sampling *s, size_t source, size_t first, double scale,
                                vocab_sequences *train, vocab_sequences *validation, vocab_error *err) {
    size_t end = first + count_records(s, source);
    record_pool for_train = pool_of(s, first, end, VOCAB_RECORD_TRAIN);
    record_pool held_out = pool_of(s, first, end, VOCAB_RECORD_VALIDATION);
    vocab_status rc = check_room(validation, &held_out, 1, err);
    if (!rc) add_sequences(s, held_out.records.at, held_out.records.n, validation);
    if (!rc) rc = take_share(s, source, scale, &for_train, train, err);
    free(for_train.records.at);
    free(held_out.records.at);
    return rc;
}

/* ---- Findings ---- */

static const char *why_exhausted(const vocab_mixed_source *source) {
    if (source->validation.n_ids) return "all that it has went to validation";
    return source->duplicates.n_ids ? "all its records are duplicates" : "it has no ids";
}

static void judge_source(const vocab_sampling *s, size_t index, double scale) {
    const vocab_mixed_source *source = &s->mixture->sources.at[index];
    vocab_place place = vocab_whole_file(s->mixture->names.at[index]);
    if (!available_ids(source)) {
        vocab_code code = source->weight > 0 ? VOCAB_EMPTY : VOCAB_UNUSED_SOURCE; /* no total would keep its share */
        vocab_faults_add(s->faults, code, VOCAB_NO_FIELD, place, "%s", why_exhausted(source));
    } else if (!vocab_source_written(source).n_ids && scale > 0) {
        vocab_faults_add(s->faults, VOCAB_UNUSED_SOURCE, VOCAB_NO_FIELD, place,
                         "its share of %" PRIu64 " ids rounds to no record", wanted_ids(source, scale));
    } else if (vocab_source_epochs(source) > MANY_EPOCHS) {
        vocab_faults_add(s->faults, VOCAB_MANY_EPOCHS, VOCAB_NO_FIELD, place,
                         "it gives %" PRIu64 " ids, and has %" PRIu64, vocab_source_written(source).n_ids,
                         available_ids(source));
    }
}

static void judge_sides(const vocab_sampling *s) {
    const vocab_setting *settings = s->job->settings;
    vocab_place output = vocab_whole_file(settings[VOCAB_OPT_OUTPUT].text);
    if (vocab_faults_find(s->faults, VOCAB_EMPTY)) return;
    if (!vocab_mixture_written(s->mixture, false).n_ids)
        vocab_faults_add(s->faults, VOCAB_EMPTY, VOCAB_NO_FIELD, output, "no source gives an id to train on");
    if (settings[VOCAB_OPT_VALIDATION].is_given && !vocab_mixture_written(s->mixture, true).n_ids)
        vocab_faults_add(s->faults, VOCAB_EMPTY, VOCAB_NO_FIELD, output,
                         "--validation %s holds out none of %zu records", settings[VOCAB_OPT_VALIDATION].text,
                         s->index->n);
}

vocab_status vocab_sample(const vocab_sampling *sampling, vocab_sequences *train, vocab_sequences *validation,
                          vocab_error *err) {
    vocab_mix_totals *totals = &sampling->mixture->totals;
    count_uses(sampling);
    double scale = ids_per_weight(sampling);
    for (size_t i = 0, first = 0; i < sampling->mixture->sources.n; first += count_records(sampling, i++)) {
        VOCAB_TRY(take_source(sampling, i, first, scale, train, validation, err));
        judge_source(sampling, i, scale);
    }
    judge_sides(sampling);
    for (size_t i = 0; totals->pack_length && i < train->n; i++)
        totals->n_split_records += train->at[i].start == totals->pack_length;
    return train->failed || validation->failed || sampling->faults->failed ? vocab_fail_memory(err) : VOCAB_OK;
}
