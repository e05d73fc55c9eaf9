#include "mix/schema.h"

#include <inttypes.h>
#include <stdio.h>

#include "schema/columns.h"

/* ---- Without packing ---- */

/* A plan file need not say what its input_ids index. */
static int find_input_ids(const vocab_field *fields, size_t n_fields) {
    int ids = vocab_find_input_ids(fields, n_fields);
    return ids == VOCAB_NO_FIELD ? vocab_find_field(fields, n_fields, "input_ids") : ids;
}

/* The input ids; or all inputs, for preference pairs and for a plan that has no input ids. */
static uint64_t choose_counted_fields(const vocab_field *fields, size_t n_fields) {
    int ids = find_input_ids(fields, n_fields);
    if (ids != VOCAB_NO_FIELD && !fields[ids].preference) return (uint64_t)1 << ids;
    uint64_t inputs = 0;
    for (size_t i = 0; i < n_fields; i++)
        if (fields[i].role == VOCAB_ROLE_INPUT && !vocab_field_is_mask(&fields[i])) inputs |= (uint64_t)1 << i;
    return inputs;
}

/* 0 stands for no limit. */
static uint32_t tighter(uint32_t a, uint32_t b) {
    return a && b ? VOCAB_MIN(a, b) : a | b;
}

/* A manifest without provenance does not tell a position table from other limits, so its limit stands for one until
 * --max-length says otherwise. */
static uint32_t compiled_positions(const vocab_manifest *manifest, size_t field, const vocab_sizes *sizes) {
    if (*manifest->provenance.command) return manifest->fields[field].limit.n_positions;
    return sizes->max_length.n ? 0 : manifest->length_limits[field];
}

/* Where the job gives no size or limit, the output keeps what the sources were compiled with. */
static void keep_compiled_sizes(vocab_field *field, size_t index, const vocab_stored *sources,
                                const vocab_sizes *sizes) {
    const vocab_table *compiled = &sources->datasets.at[0]->manifest.fields[index].table;
    vocab_length_limit *limit = &field->limit;
    if (field->table.origin == VOCAB_SIZE_FROM_MANIFEST)
        memcpy(field->table.size_from, compiled->size_from, sizeof compiled->size_from);
    if (sizes->model_name) return;
    for (size_t i = 0; i < sources->datasets.n; i++) {
        const vocab_manifest *manifest = &sources->datasets.at[i]->manifest;
        limit->n_positions = tighter(limit->n_positions, compiled_positions(manifest, index, sizes));
        if (!sizes->max_length.n) limit->n_ids = tighter(limit->n_ids, manifest->length_limits[index]);
    }
    if (sizes->max_length.n) return;
    limit->needs_packing = limit->n_positions;
    snprintf(limit->from, sizeof limit->from, "the sources' " VOCAB_MANIFEST_NAME);
}

/* Two rows that differ may share a sequence, or hold two pieces of one text. */
static vocab_status check_comparable(const vocab_stored *sources, const vocab_job *job, vocab_error *err) {
    bool splits = job->settings[VOCAB_OPT_VALIDATION].is_given;
    if (!splits && !job->settings[VOCAB_OPT_DEDUP].is_given) return VOCAB_OK;
    for (size_t i = 0; i < sources->n_fields; i++)
        if (sources->fields[i].table.kind == VOCAB_TABLE_SEQUENCE_LENGTHS)
            return vocab_fail(err, VOCAB_ERR_USAGE,
                              "%s is packed, so %s; mix the records that it was made of, with --pack",
                              sources->datasets.at[0]->dir,
                              splits ? "--validation could leave a text on both sides"
                                     : "--dedup would miss the duplicates inside its rows");
    return VOCAB_OK;
}

/* ---- With packing ---- */

/* NULL for a field that has a value for each input id, and means the same in a packed row. */
static const char *why_unpackable(const vocab_field *field, const vocab_field_stats *stats, size_t ids,
                                  uint64_t n_ids) {
    vocab_alignment_kind alignment = field->alignment.kind;
    vocab_table_kind kind = field->table.kind;
    if (kind == VOCAB_TABLE_SEQUENCE_LENGTHS) return "its records are packed already; mix those that they were made of";
    if (vocab_field_is_classes(field)) return "a classifier takes one record at a time";
    if (kind == VOCAB_TABLE_MASK && stats->min == 0) return "its zeros mark padding, which a packed row must not have";
    if (field->role == VOCAB_ROLE_LABEL && kind == VOCAB_TABLE_GENERIC)
        return "it is not known to hold a language model's targets; --model would tell";
    bool is_aligned =
        (alignment == VOCAB_ALIGNED || alignment == VOCAB_ALIGNED_IF_EQUAL) && field->alignment.with == ids;
    return is_aligned && stats->n_ids == n_ids ? NULL : "it does not have one value for each input id";
}

static vocab_status check_packable(const vocab_mix_schema *schema, const vocab_stored *sources, int ids,
                                   vocab_error *err) {
    const vocab_field *fields = schema->source_fields;
    if (ids == VOCAB_NO_FIELD)
        return vocab_fail(err, VOCAB_ERR_USAGE, "--pack needs input_ids, which the sources lack");
    if (schema->n_source_fields == VOCAB_MAX_FIELDS)
        return vocab_fail(err, VOCAB_ERR_LIMIT, "--pack adds a field, and there may be only %d", VOCAB_MAX_FIELDS);
    for (size_t i = 0; i < schema->n_source_fields; i++) {
        const char *why = NULL;
        if ((int)i != ids) why = why_unpackable(&fields[i], &sources->stats[i], ids, sources->stats[ids].n_ids);
        if (fields[i].preference) why = "a trainer compares the answers of one pair at a time";
        if (vocab_field_is_nested(fields, schema->n_source_fields, i)) why = "it is a list of lists";
        if (why) return vocab_fail(err, VOCAB_ERR_USAGE, "--pack cannot take %s: %s", fields[i].name, why);
    }
    return VOCAB_OK;
}

static vocab_status check_pack_length(uint32_t length, const vocab_length_limit *limit, const vocab_sizes *sizes,
                                      vocab_error *err) {
    uint32_t longest = tighter(limit->n_positions, sizes->max_length.n);
    if (!longest || length <= longest) return VOCAB_OK;
    const char *limiter = "the sources were compiled for; if the model's position table takes more, give --model";
    if (sizes->model_name) limiter = "the model's position table takes";
    if (longest == sizes->max_length.n) limiter = "--max-length allows";
    return vocab_fail(err, VOCAB_ERR_USAGE, "--pack %" PRIu32 " is longer than the %" PRIu32 " ids that %s", length,
                      longest, limiter);
}

/* A cut would part an answer from its prompt, or an image from its text; and positions would not start anew. */
static bool forbids_splitting(const vocab_field *field) {
    return vocab_field_has_targets(field) || field->table.kind == VOCAB_TABLE_POSITIONS ||
           field->model_ids.image.is_known;
}

static void add_seq_lengths(vocab_mix_schema *schema, size_t ids) {
    size_t index = schema->n_output_fields++;
    vocab_field *lengths = &schema->output_fields[index];
    vocab_length_limit *limit = &schema->output_fields[ids].limit;
    *lengths = vocab_field_of_column(vocab_known_column_named("seq_lengths"));
    lengths->table.n_rows = VOCAB_MAX_ROWS; /* as compile has it, so that any two packed folders can be mixed */
    lengths->alignment = (vocab_field_alignment){.kind = VOCAB_SUMS_TO_LENGTH, .with = ids};
    if (limit->n_ids >= schema->pack_length) return;
    limit->scope = VOCAB_LIMIT_SEQUENCES;
    limit->scope_field = index;
}

static vocab_status prepare_packing(vocab_mix_schema *schema, const vocab_stored *sources, const vocab_job *job,
                                    const vocab_sizes *sizes, vocab_error *err) {
    vocab_field *fields = schema->source_fields;
    int ids = find_input_ids(fields, schema->n_source_fields);
    VOCAB_TRY(check_packable(schema, sources, ids, err));
    VOCAB_TRY(check_pack_length(schema->pack_length, &fields[ids].limit, sizes, err));
    schema->is_pack_length_unchecked =
        !vocab_sizes_has_any(sizes) && !fields[ids].limit.n_ids && !fields[ids].limit.n_positions;
    bool may_split = true;
    for (size_t i = 0; i < schema->n_source_fields; i++) {
        may_split &= !forbids_splitting(&fields[i]);
        fields[i].limit = (vocab_length_limit){0};
        fields[i].is_causal = vocab_field_has_targets(&fields[i]); /* packing takes each record's first target away */
        if ((int)i != ids) fields[i].alignment.kind = VOCAB_ALIGNED;
    }
    vocab_codes allowed = job->settings[VOCAB_OPT_ALLOW].number;
    if (allowed & vocab_code_bit(VOCAB_LENGTH_MISMATCH) || (!may_split && allowed & vocab_code_bit(VOCAB_TOO_LONG)))
        return vocab_fail(err, VOCAB_ERR_USAGE, "--allow cannot make --pack take records whose lengths do not fit");
    if (!may_split)
        fields[ids].limit = (vocab_length_limit){.n_ids = schema->pack_length, .is_hard = true, .from = "--pack"};
    add_seq_lengths(schema, ids);
    return VOCAB_OK;
}

vocab_status vocab_mix_schema_of(vocab_mix_schema *schema, const vocab_stored *sources, const vocab_job *job,
                                 const vocab_sizes *sizes, vocab_error *err) {
    schema->n_source_fields = schema->n_output_fields = sources->n_fields;
    schema->pack_length = job->settings[VOCAB_OPT_PACK].number;
    for (size_t i = 0; i < sources->n_fields; i++) {
        schema->source_fields[i] = sources->fields[i];
        keep_compiled_sizes(&schema->source_fields[i], i, sources, sizes);
        schema->output_fields[i] = schema->source_fields[i];
    }
    schema->counted_fields = choose_counted_fields(sources->fields, sources->n_fields);
    if (!schema->counted_fields)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s holds only labels, which a mix would part from their inputs",
                          sources->datasets.at[0]->dir);
    schema->is_plain_text = sources->n_fields == 1 && vocab_field_is_tokens(sources->fields) && sources->fields->tokens;
    VOCAB_TRY(check_comparable(sources, job, err));
    return schema->pack_length ? prepare_packing(schema, sources, job, sizes, err) : VOCAB_OK;
}
