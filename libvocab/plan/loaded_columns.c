#include "plan/loaded_columns.h"

#include "encode/batch.h"
#include "schema/columns.h"

/* The user's code picks the texts, but a trainer picks its other columns by their exact names. */
static unsigned repairs_of_table(const vocab_field_source *source, const char *column,
                                 const vocab_column_sample *sample, const vocab_schema_probe *probe) {
    if (source->encoding == VOCAB_AS_SUBWORD || source->encoding == VOCAB_AS_COMPLETION)
        return sample->is_all_numbers ? VOCAB_REPAIR_NUMBER_TEXT : 0;
    bool is_misspelt = sample->shape && vocab_known_column_named(column) && !vocab_strings_has(&probe->names, column);
    return (is_misspelt ? VOCAB_REPAIR_COLUMN_NAME : 0) | (sample->shape == VOCAB_LISTS ? VOCAB_REPAIR_LIST_TEXT : 0);
}

static vocab_status note_field(const vocab_field *field, const vocab_field_source *source, vocab_run_state *state,
                               const vocab_schema_probe *probe, vocab_error *err) {
    bool is_loaded_table =
        vocab_schema_probe_is_table(probe) && !state->request.plan; /* a plan stands for the user's own loader */
    if (source->file || !(is_loaded_table || field->is_multi_label)) return VOCAB_OK;
    for (const vocab_source_column *column = source->columns; column < source->columns + source->n_columns; column++) {
        vocab_column_sample sample;
        VOCAB_TRY(vocab_schema_probe_sample(probe, column->name, &sample, err));
        /* The binary cross-entropy crashes on a tensor of integers, though the squared error takes one. */
        if (field->is_multi_label && !sample.has_floats) state->repairs |= VOCAB_REPAIR_INTEGERS;
        if (is_loaded_table) state->repairs |= repairs_of_table(source, column->name, &sample, probe);
    }
    return VOCAB_OK;
}

static bool is_for_a_trainer(const vocab_schema_probe *probe, const vocab_run_context *context) {
    return probe->is_known && context->sizes->model_name && context->command != VOCAB_COMPILE;
}

vocab_status vocab_note_loaded_columns(const vocab_plan *plan, const vocab_run_context *context,
                                       const vocab_schema_probe *probe, vocab_error *err) {
    if (!is_for_a_trainer(probe, context)) return VOCAB_OK;
    for (size_t i = 0; i < plan->n_fields; i++)
        VOCAB_TRY(note_field(&plan->fields[i], &plan->sources[i], context->state, probe, err));
    return VOCAB_OK;
}

/* load_dataset takes the columns from the first file. Later files may lack some or reorder them, unless they are CSV.
 */
static bool load_together(const vocab_schema_probe *first, const vocab_schema_probe *later) {
    const vocab_strings *expected = &first->names, *found = &later->names;
    if (vocab_schema_probe_is_table(first) && found->n != expected->n) return false;
    for (size_t i = 0; i < found->n; i++)
        if (vocab_schema_probe_is_table(first) ? strcmp(expected->at[i], found->at[i]) != 0
                                               : !vocab_strings_has(expected, found->at[i]))
            return false;
    return true;
}

void vocab_note_differing_columns(const vocab_schema_probe *first, const vocab_schema_probe *later,
                                  const vocab_run_context *context) {
    const vocab_input *a = &first->inputs->at[first->input], *b = &later->inputs->at[later->input];
    bool is_one_load = a->format == b->format && !b->split && !b->table && !context->state->request.plan;
    if (is_one_load && is_for_a_trainer(later, context) && !load_together(first, later))
        context->state->repairs |= VOCAB_REPAIR_OTHER_COLUMNS;
}
