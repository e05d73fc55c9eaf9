#include "plan/loaded_columns.h"

#include "encode/batch.h"
#include "plan/inferred_types.h"
#include "schema/columns.h"

static bool is_for_a_trainer(const vocab_run_context *context) {
    return context->sizes->model_name && context->command != VOCAB_COMPILE;
}

bool vocab_is_loaded_by_datasets(const vocab_run_context *context) {
    return is_for_a_trainer(context) && !context->state->request.plan;
}

/* ---- What the columns hold ---- */

static bool is_text(const vocab_field_source *source) {
    return source->encoding == VOCAB_AS_SUBWORD || source->encoding == VOCAB_AS_COMPLETION;
}

static unsigned repairs_of_text(unsigned types) {
    if (vocab_infers_only(types, VOCAB_INFERS_TIMESTAMP)) return VOCAB_REPAIR_DATE_TEXT;
    bool is_typed = vocab_infers_only(types, VOCAB_INFERS_NUMBERS) || vocab_infers_only(types, VOCAB_INFERS_BOOLEAN);
    return is_typed ? VOCAB_REPAIR_NUMBER_TEXT : 0;
}

/* The user's code picks the texts, but a trainer picks its other columns by their exact names. */
static unsigned repairs_of_table(const char *column, const vocab_column_sample *sample,
                                 const vocab_schema_probe *probe) {
    bool is_misspelt = sample->shape && vocab_known_column_named(column) && !vocab_strings_has(&probe->names, column);
    return (is_misspelt ? VOCAB_REPAIR_COLUMN_NAME : 0) | (sample->shape == VOCAB_LISTS ? VOCAB_REPAIR_LIST_TEXT : 0);
}

vocab_status vocab_note_loaded_columns(const vocab_plan *plan, const vocab_run_context *context,
                                       const vocab_schema_probe *probe, vocab_error *err) {
    if (!probe->is_known || !is_for_a_trainer(context)) return VOCAB_OK;
    bool infers_types =
        vocab_loader_infers_types(vocab_schema_probe_input(probe)->format) && vocab_is_loaded_by_datasets(context);
    bool is_table = infers_types && vocab_schema_probe_is_table(probe);
    vocab_column_names columns = {0};
    vocab_column_sample samples[VOCAB_MAX_FIELDS];
    size_t fields[VOCAB_MAX_FIELDS];
    for (size_t i = 0; i < plan->n_fields; i++) {
        const vocab_field_source *source = &plan->sources[i];
        if (source->file || !(is_table || (infers_types && is_text(source)) || plan->fields[i].is_multi_label))
            continue;
        for (size_t k = 0; k < source->n_columns && columns.n < VOCAB_MAX_FIELDS; k++) {
            fields[columns.n] = i;
            columns.names[columns.n++] = source->columns[k].name;
        }
    }
    VOCAB_TRY(vocab_schema_probe_sample_all(probe, columns, samples, err));
    unsigned *repairs = &context->state->repairs;
    for (size_t i = 0; i < columns.n; i++) {
        /* The binary cross-entropy crashes on a tensor of integers, though the squared error takes one. */
        if (plan->fields[fields[i]].is_multi_label && !samples[i].has_floats) *repairs |= VOCAB_REPAIR_INTEGERS;
        if (is_text(&plan->sources[fields[i]]))
            *repairs |= repairs_of_text(samples[i].types);
        else if (is_table)
            *repairs |= repairs_of_table(columns.names[i], &samples[i], probe);
    }
    return VOCAB_OK;
}

/* ---- Which columns there are ---- */

static bool is_one_load(const vocab_input *first, const vocab_input *later, const vocab_run_context *context) {
    return first->format == later->format && !later->split && !later->table && vocab_is_loaded_by_datasets(context);
}

/* load_dataset takes the columns from the first file. Later files may lack some or reorder them, unless they are CSV.
 */
static bool load_together(const vocab_schema_probe *first, const vocab_schema_probe *later) {
    const vocab_strings *expected = &first->names, *found = &later->names;
    if (vocab_schema_probe_is_table(first) && found->n != expected->n) return false;
    for (size_t i = 0; i < found->n; i++)
        if (vocab_schema_probe_is_table(first) ? strcmp(expected->at[i], found->at[i]) != 0
                                               : !vocab_schema_probe_has(first, found->at[i]))
            return false;
    return true;
}

void vocab_note_differing_columns(const vocab_schema_probe *first, const vocab_schema_probe *later,
                                  const vocab_run_context *context) {
    if (later->is_known && is_one_load(vocab_schema_probe_input(first), vocab_schema_probe_input(later), context) &&
        !load_together(first, later))
        context->state->repairs |= VOCAB_REPAIR_OTHER_COLUMNS;
}
