#include "findings/conditions.h"

#include <inttypes.h>

#include "findings/wording.h"
#include "schema/columns.h"
#include "validate/padding.h"

enum { MOST_COLUMNS_NAMED = 3 };

static void list_repairs(const vocab_fault *repaired, vocab_strings *out) {
    vocab_buf clause = {0};
    vocab_buf_add_text(&clause, "your code repairs the data as fits-only-compiled shows (");
    for (size_t i = 0; i < repaired->n_examples; i++)
        vocab_buf_printf(&clause, "%s%s", i ? "; " : "", repaired->examples[i].detail);
    VOCAB_PUSH(&clause, ')');
    vocab_strings_take(out, vocab_buf_finish(&clause));
}

/* A pretrained model trains on text alone, but its owner may mean to load it with a head for some other column. */
static void list_possible_labels(const vocab_run_state *state, vocab_strings *out) {
    vocab_buf clause = {0};
    size_t n_found = 0;
    for (size_t i = 0; state->request.is_pretraining && i < state->columns_left_out.n; i++) {
        const char *name = state->columns_left_out.at[i];
        if (vocab_column_is_metadata(name) || ++n_found > MOST_COLUMNS_NAMED) continue;
        vocab_buf_add_text(&clause, n_found > 1 ? " or " : "the model is to learn from the text alone, and not from ");
        vocab_add_token(&clause, vocab_str_of(name));
    }
    if (n_found > MOST_COLUMNS_NAMED) vocab_buf_add_text(&clause, " or another column");
    if (n_found) vocab_strings_take(out, vocab_buf_finish(&clause));
}

/* The Trainer drops the columns that the model does not take, but never this one. */
static void list_leftover_label(const vocab_run_state *state, vocab_strings *out) {
    const vocab_request *request = &state->request;
    if (request->is_tokenized && !request->has_output && vocab_library_has_trainer(request->library) &&
        !request->is_classifier && vocab_strings_has(&state->columns_left_out, "label"))
        vocab_strings_take(out,
                           strdup("the collator does not take \"label\" for the labels, as those that only pad do"));
}

/* An encoder may start both halves of an EncoderDecoderModel. */
static void list_missing_decoder(const vocab_run_state *state, vocab_strings *out) {
    if (state->request.shape != VOCAB_MODEL_ENCODER) return;
    for (size_t i = 0; i < state->n_fields; i++) {
        const vocab_field *field = &state->fields[i];
        bool is_ctc = field->model_ids.blank.is_known || field->frames.stride;
        if (!vocab_field_is_targets(field) || field->alignment.kind != VOCAB_UNALIGNED || is_ctc) continue;
        vocab_strings_take(out, strdup("your code gives the model a decoder for the targets, since it has none"));
        return;
    }
}

static void list_unrelated_labels(const vocab_run_state *state, vocab_strings *out) {
    for (size_t i = 0; i < state->faults.n; i++) {
        if (state->faults.at[i].code != VOCAB_MISALIGNED_LABELS || state->faults.at[i].is_error) continue;
        vocab_strings_take(out, strdup("the labels are meant to be other tokens than the decoder's inputs"));
        return;
    }
}

static void list_unusual_tensors(const vocab_run_state *state, vocab_strings *out) {
    const vocab_fault *fault = vocab_faults_find(&state->faults, VOCAB_UNUSUAL_TENSOR);
    if (fault && fault->n_examples)
        vocab_strings_take(out, vocab_format("your code takes the tensors as they are (%s)", fault->examples->detail));
}

static bool has_too_long_warning(const vocab_run_state *state, size_t field) {
    for (size_t i = 0; i < state->faults.n; i++) {
        const vocab_fault *fault = &state->faults.at[i];
        if (fault->code == VOCAB_TOO_LONG && fault->field == (int)field) return !fault->is_error;
    }
    return false;
}

static bool must_be_packed(const vocab_run_state *state, size_t field) {
    const vocab_length_limit *limit = &state->fields[field].limit;
    if (limit->scope == VOCAB_LIMIT_REPACKED) return limit->n_ids && state->stats[field].longest > limit->n_ids;
    return limit->needs_packing && has_too_long_warning(state, field);
}

static void list_packing(const vocab_run_state *state, vocab_strings *out) {
    for (size_t i = 0; i < state->n_fields; i++) {
        if (!must_be_packed(state, i)) continue;
        vocab_strings_take(out, vocab_format("the trainer packs or cuts the records to %" PRIu32 " ids",
                                             state->fields[i].limit.n_ids));
        return;
    }
}

/* A causal model learns from each id but a row's first, so a batch of such rows has a loss of NaN. */
static void list_lone_ids(const vocab_run_state *state, vocab_strings *out) {
    int ids = vocab_find_input_ids(state->fields, state->n_fields);
    if (ids == VOCAB_NO_FIELD || !state->request.is_pretraining || state->request.shape != VOCAB_MODEL_DECODER) return;
    if (state->stats[ids].longest == 1)
        vocab_strings_take(out, strdup("the trainer joins the records, since each has only one id"));
}

/* In a pass, each fault that is still an error is one that --allow has let through. */
static void list_allowed(const vocab_run_state *state, vocab_strings *out) {
    vocab_codes listed = 0;
    for (size_t i = 0; i < state->faults.n; i++) {
        const vocab_fault *fault = &state->faults.at[i];
        if (!fault->is_error || listed & vocab_code_bit(fault->code)) continue;
        listed |= vocab_code_bit(fault->code);
        vocab_strings_take(out, vocab_format("the %s that --allow let pass is harmless", vocab_code_name(fault->code)));
    }
}

void vocab_list_conditions(const vocab_run_state *state, vocab_strings *out) {
    const vocab_fault *repaired = vocab_faults_find(&state->faults, VOCAB_FITS_ONLY_COMPILED);
    if (vocab_faults_first_error(&state->faults, state->policy)) return;
    if (repaired) list_repairs(repaired, out);
    bool needs_labels = state->request.lacks_labels || vocab_request_lacks_targets(&state->request);
    if (needs_labels && !state->has_no_corpus)
        vocab_strings_take(out, strdup("your code adds the labels that the model needs, which were not checked"));
    list_possible_labels(state, out);
    list_leftover_label(state, out);
    list_missing_decoder(state, out);
    list_unrelated_labels(state, out);
    list_unusual_tensors(state, out);
    vocab_list_padding_conditions(state, out);
    list_packing(state, out);
    list_lone_ids(state, out);
    list_allowed(state, out);
}
