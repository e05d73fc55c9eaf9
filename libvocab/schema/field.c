#include "schema/field.h"

static const char *const table_names[VOCAB_N_TABLE_KINDS] = {
    [VOCAB_TABLE_GENERIC] = "table",
    [VOCAB_TABLE_EMBEDDING] = "embedding",
    [VOCAB_TABLE_LM_HEAD] = "head",
    [VOCAB_TABLE_CLASS_HEAD] = "class head",
    [VOCAB_TABLE_SEGMENTS] = "segment table",
    [VOCAB_TABLE_POSITIONS] = "position table",
    [VOCAB_TABLE_MASK] = "mask",
    [VOCAB_TABLE_LOSS_MASK] = "loss mask",
    [VOCAB_TABLE_SEQUENCE_LENGTHS] = "range of lengths",
    [VOCAB_TABLE_BOXES] = "2-D position table",
    [VOCAB_TABLE_ANSWER_POSITIONS] = "range of places",
    [VOCAB_TABLE_ROW_LENGTHS] = "row lengths",
    [VOCAB_TABLE_EITHER_HEAD] = "head",
};

const char *vocab_table_kind_name(vocab_table_kind kind) {
    return table_names[kind];
}

vocab_table_kind vocab_table_kind_named(const char *name) {
    for (vocab_table_kind kind = 0; kind < VOCAB_N_TABLE_KINDS; kind++)
        if (!strcmp(name, table_names[kind])) return kind;
    return VOCAB_TABLE_GENERIC;
}

int vocab_find_input_ids(const vocab_field *fields, size_t n_fields) {
    for (size_t i = 0; i < n_fields; i++)
        if (fields[i].role == VOCAB_ROLE_INPUT && fields[i].side == VOCAB_ENCODER_SIDE &&
            vocab_field_is_tokens(&fields[i]))
            return (int)i;
    return VOCAB_NO_FIELD;
}

bool vocab_has_labels(const vocab_field *fields, size_t n_fields) {
    for (size_t i = 0; i < n_fields; i++)
        if (fields[i].role == VOCAB_ROLE_LABEL) return true;
    return false;
}

int vocab_find_field(const vocab_field *fields, size_t n_fields, const char *name) {
    for (size_t i = 0; i < n_fields; i++)
        if (!strcmp(fields[i].name, name)) return (int)i;
    return VOCAB_NO_FIELD;
}
