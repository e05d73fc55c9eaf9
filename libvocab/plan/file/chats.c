#include "plan/file/chats.h"

static size_t count_leading(const vocab_plan_spec *spec) {
    size_t count = 0;
    while (count < spec->n_fields && spec->fields[count].encoding == spec->fields->encoding) count++;
    return vocab_encoding_renders(spec->fields->encoding) ? count : 0;
}

vocab_status vocab_chat_fields_check(const vocab_plan_spec *spec, vocab_error *err) {
    const vocab_field_spec *first = spec->fields;
    size_t n_leading = count_leading(spec);
    for (size_t i = 1; i < spec->n_fields; i++) {
        const vocab_field_spec *field = &spec->fields[i];
        if (i < n_leading && field->values[VOCAB_KEY_COLUMN])
            return vocab_spec_fail(field, VOCAB_KEY_COLUMN, err, "the first field names the columns for them all");
        if (i >= n_leading && vocab_encoding_renders(field->encoding))
            return vocab_spec_fail(field, VOCAB_KEY_ENCODE, err, "such fields must be the plan's first");
        if (n_leading && field->values[VOCAB_KEY_FILE])
            return vocab_spec_fail(field, VOCAB_KEY_FILE, err, "it cannot go with chats or preference pairs");
    }
    if (first->encoding == VOCAB_AS_CHAT && n_leading != 2)
        return vocab_spec_fail(first, VOCAB_KEY_ENCODE, err, "it takes two fields: the ids, and then their labels");
    if (first->encoding != VOCAB_AS_PREFERENCE) return VOCAB_OK;
    if (n_leading != 2 && n_leading != 3)
        return vocab_spec_fail(
            first, VOCAB_KEY_ENCODE, err,
            "it takes three fields, for the prompt and each side, or two whose sides keep the prompt");
    if (vocab_value_is(first->values[VOCAB_KEY_COLUMN], VOCAB_VALUE_LIST)) return VOCAB_OK;
    return vocab_spec_fail(first, VOCAB_KEY_COLUMN, err, "it must be [chosen, rejected] or [prompt, chosen, rejected]");
}

void vocab_chat_field_set_part(const vocab_field_spec *spec, size_t index, vocab_field *field) {
    bool is_labels = spec->encoding == VOCAB_AS_CHAT && index == 1;
    field->role = is_labels ? VOCAB_ROLE_LABEL : VOCAB_ROLE_INPUT;
    field->side = is_labels ? VOCAB_DECODER_SIDE : VOCAB_ENCODER_SIDE;
    field->table.kind = is_labels ? VOCAB_TABLE_LM_HEAD : VOCAB_TABLE_EMBEDDING;
    field->preference = spec->encoding == VOCAB_AS_CHAT ? VOCAB_NO_PREFERENCE : VOCAB_PREFERENCE_ANSWER;
    if (is_labels) field->alignment = vocab_stated_alignment(field, 0);
    if (field->preference && index == 0 && spec[2].encoding == VOCAB_AS_PREFERENCE)
        field->preference = VOCAB_PREFERENCE_PROMPT;
}
