/* Whether a corpus holds the sounds or pictures that its model takes. */
#include "plan/flags/planner.h"

const char *vocab_planner_find_tensor(const vocab_planner *p) {
    static const char *const columns[] = {"input_features", "input_values", "pixel_values"};
    const char *taken = p->model->tensor.column;
    if (taken && vocab_schema_probe_has(p->probe, taken)) return taken;
    for (size_t i = 0; i < VOCAB_COUNT(columns); i++)
        if (vocab_schema_probe_has(p->probe, columns[i])) return columns[i];
    return NULL;
}

/* A collator stacks the records, so the first fixes each length that the model leaves open. */
static void note_first_record(vocab_tensor_input *input, vocab_tensor_shape first) {
    for (size_t i = 0; first.n_axes == input->n_axes && i < input->n_axes; i++)
        if (input->axes[i].kind == VOCAB_AXIS_USUAL || input->axes[i].kind == VOCAB_AXIS_FROM)
            input->axes[i].n_in_first_record = first.lengths[i];
}

/* A column that holds no lists has files, which a transform decodes. One under another name than the model's never
 * reaches it, so each record lacks its tensor. */
vocab_status vocab_planner_add_tensor(const vocab_planner *p, vocab_error *err) {
    const char *column = vocab_planner_find_tensor(p);
    vocab_tensor_shape first = {0};
    if (!column || !p->context->sizes->model_name) return VOCAB_OK;
    if (p->model->tensor.column) VOCAB_TRY(vocab_schema_probe_tensor(p->probe, column, &first, err));
    if (!first.n_axes) {
        vocab_strings_take(&p->context->state->not_checked,
                           vocab_format("the shape of \"%s\" was not checked, since %s", column,
                                        p->model->tensor.column ? "it holds no lists" : "the model's is not known"));
        return VOCAB_OK;
    }
    p->plan->media.kind = VOCAB_TENSOR;
    p->plan->media.column = p->model->tensor.column;
    p->plan->media.tensor = p->model->tensor;
    note_first_record(&p->plan->media.tensor, first);
    return VOCAB_OK;
}
