/* A trainer's format as a sink: each batch becomes a range of each of its files, or is appended to them. */
#include "base/pipeline.h"
#include "formats/export.h"
#include "formats/trl.h"
#include "run/separator_check.h"
#include "run/sink.h"
#include "shard/sidecar.h"

typedef struct {
    const vocab_batch *batch;
    vocab_export_batch packed;
} slot_state;

typedef struct {
    vocab_sink base;
    const vocab_export_format *format;
    vocab_export_plan plan;
    size_t first_field, n_slots;
    slot_state *slots;
    vocab_buf scratch;
    uint64_t n_records, n_ids; /* placed so far */
    vocab_separator_check separator;
} export_sink;

static vocab_status prepare(vocab_sink *base, size_t worker, size_t slot, const vocab_batch *batch, vocab_error *err) {
    export_sink *sink = (export_sink *)base;
    vocab_export_batch *packed = &sink->slots[slot].packed;
    (void)worker;
    sink->slots[slot].batch = batch;
    packed->columns = batch->data + sink->first_field;
    VOCAB_REUSE(&packed->data);
    if (sink->format->pack) return sink->format->pack(&sink->plan, packed, err);
    if (!vocab_export_has_columns(sink->format))
        vocab_integers_store(&packed->data, sink->plan.dtype, packed->columns->values.at, packed->columns->values.n);
    return VOCAB_OK;
}

/* A column has one type, which the first batch settles. */
static vocab_status check_shapes(export_sink *sink, const vocab_field_data *columns, vocab_error *err) {
    vocab_export_plan *plan = &sink->plan;
    for (size_t i = 0; i < plan->n_fields; i++) {
        if (!sink->n_records) plan->scalars |= (uint64_t)vocab_field_data_is_scalar(&columns[i]) << i;
        for (size_t k = 0; k < columns[i].lengths.n; k++)
            if (!(columns[i].lengths.at[k] & VOCAB_SCALAR) != !(plan->scalars >> i & 1))
                return vocab_fail(err, VOCAB_ERR_UNSUPPORTED,
                                  "%s mixes lists and bare values, and a column of %s has one type",
                                  plan->fields[i].name, sink->format->name);
    }
    return VOCAB_OK;
}

static vocab_status write_header(export_sink *sink, vocab_export_batch *first, vocab_error *err) {
    vocab_export_plan *plan = &sink->plan;
    if (sink->format->add_header) VOCAB_TRY(sink->format->add_header(plan, first, &sink->scratch, err));
    plan->n_data_bytes = sink->scratch.n;
    return vocab_file_set_write(&plan->files, 0, 0, &sink->scratch, err);
}

static vocab_status reserve_range(export_sink *sink, vocab_export_batch *packed, vocab_error *err) {
    if (!sink->n_records) VOCAB_TRY(write_header(sink, packed, err));
    packed->offset = sink->plan.n_data_bytes;
    packed->first_record = sink->n_records;
    packed->first_id = sink->n_ids;
    sink->plan.n_data_bytes += packed->data.n;
    return VOCAB_OK;
}

static vocab_status place(vocab_sink *base, size_t slot, const vocab_unit_extent *extent, bool *wants_checkpoint,
                          vocab_error *err) {
    export_sink *sink = (export_sink *)base;
    vocab_export_batch *packed = &sink->slots[slot].packed;
    *wants_checkpoint = false;
    if (vocab_export_has_columns(sink->format)) VOCAB_TRY(check_shapes(sink, packed->columns, err));
    VOCAB_TRY(sink->format->append ? sink->format->append(&sink->plan, packed, err) : reserve_range(sink, packed, err));
    sink->n_records += packed->columns->lengths.n;
    sink->n_ids += packed->columns->values.n;
    vocab_check_separator(&sink->separator, sink->slots[slot].batch, extent->n_records_before);
    return VOCAB_OK;
}

static vocab_status write_batch(vocab_sink *base, size_t slot, vocab_error *err) {
    export_sink *sink = (export_sink *)base;
    vocab_export_batch *packed = &sink->slots[slot].packed;
    if (sink->format->append) return VOCAB_OK;
    VOCAB_TRY(vocab_file_set_write(&sink->plan.files, 0, packed->offset, &packed->data, err));
    return sink->format->write_index ? sink->format->write_index(&sink->plan, packed, err) : VOCAB_OK;
}

static vocab_status publish(vocab_sink *base, const vocab_field_histograms *histograms, vocab_report *report,
                            vocab_error *err) {
    export_sink *sink = (export_sink *)base;
    vocab_export_plan *plan = &sink->plan;
    (void)histograms;
    sink->scratch.n = 0;
    if (sink->format->finish) VOCAB_TRY(sink->format->finish(plan, &sink->scratch, err));
    for (size_t i = 0; i < plan->files.paths.n; i++)
        vocab_strings_take(&report->exported, strdup(plan->files.paths.at[i]));
    if (report->exported.failed) return vocab_fail_memory(err);
    report->exported_dtype = plan->dtype.width ? vocab_dtype_name(plan->dtype) : NULL;
    if (sink->format->is_read_by_trl) report->trl_config = vocab_trl_config(plan->fields, plan->n_fields);
    return vocab_file_set_publish(&plan->files, &report->n_output_bytes, err);
}

/* ---- Opening ---- */

static void free_sink(vocab_sink *base) {
    export_sink *sink = (export_sink *)base;
    if (sink->plan.state) sink->format->free_state(sink->plan.state);
    vocab_file_set_close(&sink->plan.files);
    for (size_t i = 0; i < sink->n_slots; i++) {
        free(sink->slots[i].packed.data.at);
        free(sink->slots[i].packed.scratch.at);
    }
    free(sink->slots);
    free(sink->scratch.at);
    free(sink);
}

static vocab_if_existing if_existing(const vocab_job *job) {
    if (job->settings[VOCAB_OPT_FORCE].is_given) return VOCAB_EXISTING_REPLACE;
    return job->settings[VOCAB_OPT_RESUME].is_given ? VOCAB_EXISTING_COMPARE : VOCAB_EXISTING_REFUSE;
}

/* Only if all the token ids are of one vocab. */
static vocab_status name_vocab(export_sink *sink, vocab_error *err) {
    vocab_export_plan *plan = &sink->plan;
    const vocab_tokens *tokens = NULL;
    char of_manifest[VOCAB_FINGERPRINT_DIGITS + 1];
    for (const vocab_field *field = plan->fields; field < plan->fields + plan->n_fields; field++) {
        if (!vocab_field_is_tokens(field) || !field->tokens) continue;
        if (tokens && field->tokens != tokens) return VOCAB_OK;
        tokens = field->tokens;
    }
    if (!tokens) return VOCAB_OK;
    vocab_tokens_store(tokens, &sink->scratch);
    if (sink->scratch.failed) return vocab_fail_memory(err);
    vocab_fingerprint(vocab_buf_str(&sink->scratch), of_manifest);
    sink->scratch.n = 0;
    plan->vocab = vocab_export_fingerprint_of(tokens, of_manifest);
    return VOCAB_OK;
}

vocab_status vocab_export_sink_open(const vocab_sink_options *options, const vocab_source_totals *totals,
                                    vocab_sink **out, vocab_error *err) {
    static const vocab_sink_kind kind = {
        .prepare = prepare, .place = place, .write = write_batch, .publish = publish, .free = free_sink};
    const vocab_job *job = options->job;
    size_t n_slots = vocab_pipeline_slots(options->n_workers);
    export_sink *sink = calloc(1, sizeof *sink);
    if (!sink) return vocab_fail_memory(err);
    *out = &sink->base;
    sink->base.kind = &kind;
    if (!(sink->slots = calloc(n_slots, sizeof *sink->slots))) return vocab_fail_memory(err);
    sink->n_slots = n_slots;
    sink->first_field = totals->first_field;
    sink->plan = (vocab_export_plan){.fields = options->fields + totals->first_field,
                                     .stats = totals->stats + totals->first_field,
                                     .n_fields = totals->n_fields,
                                     .n_records = totals->n_records,
                                     .fingerprint = totals->fingerprint,
                                     .dtype = vocab_job_dtype(job)};
    /* --field may name a list of lists, which needs its lengths. */
    if (totals->n_fields == 1)
        sink->plan.n_fields += vocab_field_is_nested(options->fields, options->n_fields, totals->first_field);
    VOCAB_TRY(vocab_export_format_named(job->settings[VOCAB_OPT_FORMAT].text, &sink->format, err));
    if (job->settings[VOCAB_OPT_SHARD_SIZE].is_given)
        sink->plan.n_shard_bytes = job->settings[VOCAB_OPT_SHARD_SIZE].number;
    VOCAB_TRY(vocab_export_start(sink->format, &sink->plan, err));
    VOCAB_TRY(name_vocab(sink, err));
    if (sink->format->joins_records &&
        vocab_find_input_ids(options->fields, options->n_fields) == (int)totals->first_field)
        sink->separator = vocab_separator_check_start(totals->first_field, options->faults);
    return vocab_export_open(sink->format, &sink->plan, job->settings[VOCAB_OPT_OUTPUT].text, if_existing(job), err);
}
