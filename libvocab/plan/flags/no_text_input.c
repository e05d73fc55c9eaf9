/* The plan for a model that reads sound or pictures: only its labels are ids. */
#include "plan/flags/planner.h"

static vocab_status add_labels(const vocab_planner *p, vocab_error *err) {
    const vocab_known_column *column;
    if (p->target) {
        vocab_field *field =
            vocab_planner_add(p, "labels", vocab_source_reading(VOCAB_AS_SUBWORD, p->target, "--target"));
        field->table.kind = VOCAB_TABLE_LM_HEAD;
        return VOCAB_OK;
    }
    VOCAB_TRY(vocab_planner_forbid_text_flags(p, err));
    if (vocab_planner_is_given(p, VOCAB_OPT_NO_LABEL))
        return vocab_fail(err, VOCAB_ERR_USAGE, "--no-label leaves nothing to check, since the model reads no text");
    bool has_labels = p->label;
    for (size_t i = 0; (column = vocab_known_column_at(i)); i++) {
        if (column->side != VOCAB_DECODER_SIDE || (vocab_column_is_label(column) && !p->seeks_labels)) continue;
        has_labels |= vocab_column_is_label(column) && p->found.has[i];
        if (p->found.has[i])
            vocab_planner_add_column(p, column, false);
        else
            vocab_planner_forbid(p, column->name);
    }
    if (p->label) vocab_planner_add_labels(p, "labels", p->label);
    if (has_labels) return VOCAB_OK;
    if (!p->found.is_known) { /* there is no corpus, or the run will find it empty or damaged */
        vocab_planner_add_labels(p, "labels", "labels")->table.kind =
            p->model->is_classifier ? VOCAB_TABLE_CLASS_HEAD : VOCAB_TABLE_LM_HEAD;
        return VOCAB_OK;
    }
    return vocab_fail(err, VOCAB_ERR_USAGE,
                      "the model reads no text, and %s has no column \"label\" or \"labels\"; name %s",
                      vocab_input_name(&p->probe->inputs->at[p->probe->input]),
                      p->model->is_classifier ? "the column of classes with --label"
                                              : "the column of transcripts with --target, or of ids with --label");
}

/* Tutorials keep each input's length in a column, which serves where the audio is absent. A float there is in seconds.
 */
static vocab_status find_audio_length(const vocab_planner *p, vocab_error *err) {
    vocab_column_sample lengths = {0};
    bool has_frames = p->model->frames.stride;
    if (has_frames && p->plan->media.column) return VOCAB_OK;
    if (has_frames && vocab_schema_probe_has(p->probe, "input_length"))
        VOCAB_TRY(vocab_schema_probe_sample(p->probe, "input_length", &lengths, err));
    if (lengths.is_integer && !lengths.has_floats) {
        p->plan->media.kind = VOCAB_AUDIO_LENGTH;
        p->plan->media.column = "input_length";
    } else if (p->probe->is_known) {
        vocab_strings_take(&p->context->state->not_checked,
                           strdup("the frames of the audio are not known, so a target may be too long for them"));
    }
    return VOCAB_OK;
}

vocab_status vocab_plan_no_text_input(const vocab_planner *p, vocab_error *err) {
    const vocab_model *model = p->model;
    vocab_column_sample labels = {.shape = VOCAB_LISTS};
    VOCAB_TRY(add_labels(p, err));
    if (model->is_classifier || (model->objective != VOCAB_OBJECTIVE_CTC && !model->frames.stride)) return VOCAB_OK;
    /* A pretrained speech encoder may be given a class head too. */
    if (!p->target) VOCAB_TRY(vocab_schema_probe_sample(p->probe, p->plan->sources->columns->name, &labels, err));
    return labels.shape == VOCAB_LISTS ? find_audio_length(p, err) : VOCAB_OK;
}
