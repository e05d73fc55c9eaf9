/* Records are hashed in parallel, and looked up in order, so the first of equal records is the one that is kept. */
#include "mix/index.h"

#include <inttypes.h>

#include "base/pipeline.h"
#include "mix/random.h"
#include "mix/sequence.h"
#include "options/values.h"
#include "run/separator_check.h"

typedef VOCAB_VEC(XXH128_hash_t) record_hashes;

typedef struct {
    const vocab_batch *batch;
    vocab_record_index records;
    record_hashes hashes; /* empty without --dedup */
} slot_state;

typedef struct {
    vocab_sink base;
    const vocab_mix_schema *schema;
    uint64_t seed, validation_share; /* the share is in parts of VOCAB_SHARE_SCALE */
    vocab_record_index *index;
    size_t n_slots;
    slot_state *slots;
    vocab_separator_check separator;

    /* For --dedup: a set of the records' hashes, by linear probing. */
    record_hashes seen;
    uint32_t *table; /* a place in `seen` plus 1, or 0 */
    size_t table_size;
} index_sink;

/* ---- In parallel ---- */

static bool is_counted(const index_sink *sink, size_t field) {
    return sink->schema->counted_fields >> field & 1;
}

static XXH128_hash_t hash_record(const index_sink *sink, const vocab_record_view *record) {
    XXH128_hash_t of_fields[VOCAB_MAX_FIELDS];
    size_t n_fields = sink->schema->n_source_fields;
    for (size_t i = 0; i < n_fields; i++)
        of_fields[i] = XXH3_128bits(vocab_view_values(record, i), vocab_view_length(record, i) * sizeof(uint32_t));
    return XXH3_128bits(of_fields, n_fields * sizeof *of_fields);
}

/* The inputs alone decide, so no input is on both sides with two labels, and no prompt with two pairs of answers. */
static bool is_for_validation(const index_sink *sink, const vocab_record_view *record) {
    uint64_t hash = sink->seed;
    for (size_t i = 0; i < sink->schema->n_source_fields; i++) {
        size_t n_ids = vocab_view_length(record, i);
        if (!is_counted(sink, i)) continue;
        vocab_digest_bytes(&hash, vocab_view_values(record, i), n_ids * sizeof(uint32_t));
        if (n_ids && sink->schema->source_fields[i].preference == VOCAB_PREFERENCE_PROMPT) break;
    }
    return vocab_scale_below(hash, VOCAB_SHARE_SCALE) < sink->validation_share;
}

static vocab_status describe_record(const index_sink *sink, const vocab_record_view *record, slot_state *unit,
                                    vocab_error *err) {
    uint64_t n_bytes = vocab_record_bytes(sink->schema, record);
    if (n_bytes > INT32_MAX) return vocab_fail(err, VOCAB_ERR_LIMIT, "mix takes no record of 2 GiB or more");
    vocab_indexed_record entry = {.n_bytes = n_bytes, .use = VOCAB_RECORD_TRAIN};
    for (size_t i = 0; i < sink->schema->n_source_fields; i++)
        if (is_counted(sink, i)) entry.n_ids += vocab_view_length(record, i);
    if (sink->validation_share && is_for_validation(sink, record)) entry.use = VOCAB_RECORD_VALIDATION;
    if (sink->schema->pack_length && !entry.n_ids) entry.use = VOCAB_RECORD_EMPTY;
    VOCAB_PUSH(&unit->records, entry);
    if (sink->table) VOCAB_PUSH(&unit->hashes, hash_record(sink, record));
    return VOCAB_OK;
}

static vocab_status prepare(vocab_sink *base, size_t worker, size_t slot, const vocab_batch *batch, vocab_error *err) {
    const index_sink *sink = (index_sink *)base;
    slot_state *unit = &sink->slots[slot];
    vocab_record_view record = {.columns = batch->data};
    (void)worker;
    unit->batch = batch;
    unit->records.n = unit->hashes.n = 0;
    for (; record.index < batch->data[0].lengths.n; vocab_view_advance(&record, batch->n_fields))
        VOCAB_TRY(describe_record(sink, &record, unit, err));
    return unit->records.failed || unit->hashes.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

/* ---- In order ---- */

/* Adds the hash to the set, and says whether it was there. */
static bool was_seen(index_sink *sink, XXH128_hash_t hash) {
    size_t at = vocab_scale_below(hash.low64, sink->table_size);
    for (; sink->table[at]; at = at + 1 < sink->table_size ? at + 1 : 0)
        if (XXH128_isEqual(sink->seen.at[sink->table[at] - 1], hash)) return true;
    sink->seen.at[sink->seen.n++] = hash;
    sink->table[at] = sink->seen.n;
    return false;
}

/* There is room: a shard is read only if it has as many records as its manifest says. */
static vocab_status place(vocab_sink *base, size_t slot, const vocab_unit_extent *extent, bool *wants_checkpoint,
                          vocab_error *err) {
    index_sink *sink = (index_sink *)base;
    const slot_state *unit = &sink->slots[slot];
    *wants_checkpoint = false;
    vocab_check_separator(&sink->separator, unit->batch, extent->n_records_before);
    for (size_t i = 0; i < unit->records.n; i++) {
        vocab_indexed_record record = unit->records.at[i];
        if (sink->table && was_seen(sink, unit->hashes.at[i])) record.use = VOCAB_RECORD_DUPLICATE;
        VOCAB_PUSH(sink->index, record);
    }
    return sink->index->failed ? vocab_fail_memory(err) : VOCAB_OK;
}

static vocab_status write_nothing(vocab_sink *base, size_t slot, vocab_error *err) {
    (void)base, (void)slot, (void)err;
    return VOCAB_OK;
}

static void free_sink(vocab_sink *base) {
    index_sink *sink = (index_sink *)base;
    for (size_t i = 0; sink->slots && i < sink->n_slots; i++) {
        free(sink->slots[i].records.at);
        free(sink->slots[i].hashes.at);
    }
    free(sink->slots);
    free(sink->seen.at);
    free(sink->table);
    free(sink);
}

vocab_status vocab_index_sink_open(const vocab_sink_options *options, const vocab_mix_schema *schema,
                                   uint64_t n_records, vocab_record_index *index, vocab_sink **out, vocab_error *err) {
    static const vocab_sink_kind kind = {.prepare = prepare, .place = place, .write = write_nothing, .free = free_sink};
    const vocab_setting *settings = options->job->settings;
    if (n_records > VOCAB_MAX_SEQUENCES)
        return vocab_fail(err, VOCAB_ERR_LIMIT, "the sources have %" PRIu64 " records, and a mix takes up to %" PRIu32,
                          n_records, VOCAB_MAX_SEQUENCES);
    index_sink *sink = malloc(sizeof *sink);
    if (!sink) return vocab_fail_memory(err);
    *sink = (index_sink){.base.kind = &kind,
                         .schema = schema,
                         .seed = settings[VOCAB_OPT_SEED].number,
                         .validation_share = settings[VOCAB_OPT_VALIDATION].number,
                         .index = index,
                         .n_slots = vocab_pipeline_slots(options->n_workers),
                         .table_size = 2 * n_records + 1};
    *out = &sink->base;
    if (schema->is_plain_text) sink->separator = vocab_separator_check_start(0, options->faults);
    sink->slots = calloc(sink->n_slots, sizeof *sink->slots);
    if (!sink->slots || !VOCAB_RESERVE(index, n_records)) return vocab_fail_memory(err);
    if (!settings[VOCAB_OPT_DEDUP].is_given) return VOCAB_OK;
    sink->table = calloc(sink->table_size, sizeof *sink->table);
    return sink->table && VOCAB_RESERVE(&sink->seen, n_records) ? VOCAB_OK : vocab_fail_memory(err);
}
