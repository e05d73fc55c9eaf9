#include "plan/bind_corpus.h"

#include "plan/loaded_columns.h"

/* The lines of a file are lists. */
static vocab_status sample_source(const vocab_field_source *source, const vocab_schema_probe *probe,
                                  vocab_column_sample *sample, vocab_error *err) {
    *sample = (vocab_column_sample){.shape = VOCAB_LISTS};
    return source->file ? VOCAB_OK : vocab_schema_probe_sample(probe, source->columns[0].name, sample, err);
}

static vocab_status count_choices(const vocab_field_source *of_ids, const vocab_schema_probe *probe, vocab_table *table,
                                  vocab_error *err) {
    vocab_column_sample sample;
    if (table->origin) return VOCAB_OK;
    VOCAB_TRY(vocab_schema_probe_sample(probe, of_ids->columns[0].name, &sample, err));
    *table = (vocab_table){.kind = VOCAB_TABLE_CLASS_HEAD,
                           .n_rows = VOCAB_MIN(VOCAB_MAX(sample.longest, 1), VOCAB_MAX_ROWS),
                           .origin = VOCAB_SIZE_BY_DEFINITION,
                           .size_from = "the number of choices"};
    return VOCAB_OK;
}

/* Where the config states no task, a sequence classifier takes lists of floats as multi-label targets. */
static void find_multi_label(vocab_field *field, const vocab_column_sample *sample, const vocab_sizes *sizes) {
    const vocab_model *model = &sizes->model;
    bool gets_class_head = sizes->model_name && !model->is_classifier && sizes->head.n &&
                           sizes->head.n < vocab_sizes_embedding(sizes, VOCAB_DECODER_SIDE);
    uint32_t n_classes = sizes->head.n ? sizes->head.n : model->class_head.n;
    if (!(model->one_row_is_regression || gets_class_head) || model->task != VOCAB_TASK_UNSTATED || n_classes < 2 ||
        !field->takes_models_task || sample->shape != VOCAB_LISTS || !sample->has_floats)
        return;
    field->is_multi_label = true;
    field->type = VOCAB_VALUES_FLOATS;
    field->table.kind = VOCAB_TABLE_CLASS_HEAD;
    field->takes_models_task = false;
}

static vocab_status prepare_labels(vocab_plan *plan, size_t index, const vocab_run_context *context,
                                   const vocab_schema_probe *probe, vocab_error *err) {
    vocab_field *field = &plan->fields[index];
    const vocab_field_source *source = &plan->sources[index];
    int ids = vocab_find_input_ids(plan->fields, plan->n_fields);
    vocab_column_sample sample;
    if (vocab_field_is_layout(field)) return VOCAB_OK;
    if (ids != VOCAB_NO_FIELD && vocab_field_is_nested(plan->fields, plan->n_fields, ids))
        return count_choices(&plan->sources[ids], probe, &field->table, err);
    if (source->encoding == VOCAB_AS_SUBWORD || source->encoding == VOCAB_AS_COMPLETION) {
        field->needs_targets |= field->table.kind == VOCAB_TABLE_LM_HEAD;
        /* A target that is tokenized alone is meant for a decoder of its own, whatever model gives the sizes. */
        if (!field->alignment.kind && context->sizes->model.shape != VOCAB_MODEL_UNKNOWN)
            field->alignment.kind = VOCAB_UNALIGNED;
    } else if (vocab_plan_is_tags(plan, index)) {
        VOCAB_TRY(sample_source(source, probe, &sample, err));
        field->takes_models_task &= sample.shape == VOCAB_SCALARS; /* a tagger has only the loss for classes */
        field->needs_targets = true;
    } else if (field->table.kind == VOCAB_TABLE_EITHER_HEAD) {
        VOCAB_TRY(sample_source(source, probe, &sample, err));
        field->shape = sample.shape;
        find_multi_label(field, &sample, context->sizes);
    }
    return VOCAB_OK;
}

/* Raw text and token files are packed on their way to the model. Rows of ids go to it as they are. */
static bool is_packed_by_trainers(const vocab_field_source *source, const vocab_inputs *inputs) {
    bool is_token_file = !source->file && inputs->n && inputs->at[0].is_token_stream;
    return !vocab_encoding_is_integers(source->encoding) || is_token_file;
}

vocab_status vocab_plan_bind_to_corpus(vocab_plan *plan, const vocab_run_context *context,
                                       const vocab_schema_probe *probe, int *unsized, vocab_error *err) {
    *unsized = VOCAB_NO_FIELD;
    for (size_t i = 0; i < plan->n_fields; i++) {
        plan->fields[i].limit.needs_packing = is_packed_by_trainers(&plan->sources[i], probe->inputs);
        if (plan->fields[i].role == VOCAB_ROLE_LABEL) VOCAB_TRY(prepare_labels(plan, i, context, probe, err));
    }
    VOCAB_TRY(vocab_bind(plan->fields, plan->n_fields, context->sizes, unsized, err));
    for (size_t i = 0; i < plan->n_fields; i++)
        if (plan->fields[i].type == VOCAB_VALUES_FLOATS) plan->sources[i].encoding = VOCAB_AS_FLOATS;
    vocab_plan_attach(plan, context->state);
    return vocab_note_loaded_columns(plan, context, probe, err);
}
