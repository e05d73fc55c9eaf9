#include "findings/conditions.h"

#include <inttypes.h>

static void list_repairs(const vocab_fault *repaired, vocab_strings *out) {
    vocab_buf clause = {0};
    vocab_buf_add_text(&clause, "your code repairs the data as fits-only-compiled shows (");
    for (size_t i = 0; i < repaired->n_examples; i++)
        vocab_buf_printf(&clause, "%s%s", i ? "; " : "", repaired->examples[i].detail);
    VOCAB_PUSH(&clause, ')');
    vocab_strings_take(out, vocab_buf_finish(&clause));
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
    if (state->request.lacks_labels && !state->has_no_corpus)
        vocab_strings_take(out, strdup("your code adds the labels that the model needs, which were not checked"));
    list_packing(state, out);
    list_allowed(state, out);
}
