#include "plan/plan.h"

vocab_field *vocab_plan_add_field(vocab_plan *plan, vocab_field field, vocab_field_source source) {
    plan->sources[plan->n_fields] = source;
    plan->fields[plan->n_fields] = field;
    return &plan->fields[plan->n_fields++];
}

bool vocab_plan_is_tags(const vocab_plan *plan, size_t field) {
    size_t words = plan->fields[field].alignment.with;
    if (plan->sources[words].encoding != VOCAB_AS_PRETOKENIZED) return false;
    for (size_t i = words + 1; i <= field; i++) {
        const vocab_field *labels = &plan->fields[i];
        bool is_aligned = labels->alignment.kind == VOCAB_ALIGNED && labels->alignment.with == words;
        if (is_aligned && labels->role == VOCAB_ROLE_LABEL && vocab_encoding_is_integers(plan->sources[i].encoding))
            return i == field;
    }
    return false;
}

bool vocab_plan_has_completion(const vocab_plan *plan, size_t field) {
    for (size_t i = field + 1; i < plan->n_fields; i++)
        if (plan->sources[i].encoding == VOCAB_AS_COMPLETION && plan->fields[i].alignment.with == field) return true;
    return false;
}

size_t vocab_plan_main_field(const vocab_plan *plan) {
    return VOCAB_MAX(vocab_find_input_ids(plan->fields, plan->n_fields), 0);
}

void vocab_plan_attach(const vocab_plan *plan, vocab_run_state *state) {
    vocab_request *request = &state->request;
    state->fields = plan->fields;
    state->n_fields = plan->n_fields;
    if (!request->input) request->input = plan->sources[0].file;
    request->is_tokenized = vocab_encoding_is_integers(plan->sources[vocab_plan_main_field(plan)].encoding);
    request->has_chats = plan->sources->encoding == VOCAB_AS_CHAT;
    request->has_pairs = plan->sources->encoding == VOCAB_AS_PREFERENCE;
    for (size_t i = 0; i < plan->n_fields; i++)
        if (vocab_encoding_is_integers(plan->sources[i].encoding))
            request->columns[i] = plan->sources[i].columns[0].name;
}

void vocab_plan_free(vocab_plan *plan) {
    for (size_t i = 0; i < VOCAB_N_TOKENIZER_USES; i++) vocab_tokenizer_free(plan->tokenizers[i]);
    vocab_classes_free(&plan->classes);
    vocab_chat_format_free(&plan->chat_format);
}
