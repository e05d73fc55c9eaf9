/* The special tokens that transformers adds after the listed ones: those of the seven roles, those of other keys that
 * end in "_token", and the extra ones. Each is matched in text, and appended if the vocab lacks it. */
#include "tokenizer/load/side_files.h"
#include "tokenizer/load/transformers/transformers.h"

typedef struct {
    vocab_tok_builder *builder;
    size_t n_listed; /* the added tokens that were there before, whose flags stand */
} adder;

static vocab_status add(const adder *a, vocab_added_token token, vocab_error *err) {
    vocab_tok_builder *builder = a->builder;
    const vocab_tokenizer_class *class = builder->side.class;
    if (class && class->resets_special_flags && !vocab_tok_builder_keeps_json(builder))
        token = (vocab_added_token){.content = token.content, .is_special = true};
    else if (builder->added.n && vocab_dictionary_find(&builder->added_by_content, token.content) < a->n_listed)
        return VOCAB_OK;
    if (token.content.n && vocab_tok_builder_id(builder, token.content) == VOCAB_NO_ID &&
        vocab_tok_builder_keeps_json(builder))
        vocab_note_missing_token(builder, token.content);
    return vocab_tok_builder_add(builder, token, NULL, err);
}

/* A tokenizer.json with no class named beside it need not be of its model type's class, so that class adds it no id. */
static vocab_status add_default(const adder *a, vocab_added_token token, vocab_error *err) {
    vocab_tok_builder *builder = a->builder;
    bool is_class_named = vocab_class_named(builder->side.config.root, builder->side.model_config.root).n;
    bool is_missing = token.content.n && vocab_tok_builder_id(builder, token.content) == VOCAB_NO_ID;
    if (is_class_named || !is_missing || !vocab_tok_builder_keeps_json(builder)) return add(a, token, err);
    vocab_tok_builder_conflict(builder,
                               "no tokenizer_class is named, so AutoTokenizer would take the model type's and append "
                               "\"%.*s\"; the file was followed, as by PreTrainedTokenizerFast",
                               VOCAB_SHOWN(token.content));
    return VOCAB_OK;
}

static vocab_added_token special(vocab_str content) {
    return (vocab_added_token){.content = content, .is_special = true};
}

static vocab_status add_text(const adder *a, vocab_str content, vocab_error *err) {
    return add(a, special(content), err);
}

/* A token is named by a string, or by an object with its flags. Any other value names none. */
static vocab_status add_value(const adder *a, const vocab_json *value, vocab_error *err) {
    if (!vocab_json_is(value, VOCAB_JSON_OBJECT)) return add_text(a, vocab_json_string(value), err);
    vocab_added_token token = vocab_added_token_from(value);
    token.is_special = true;
    token.is_normalized = vocab_json_flag(value, "normalized", false);
    return add(a, token, err);
}

static vocab_status add_values(const adder *a, const vocab_json *values, vocab_json_type type, vocab_error *err) {
    if (!vocab_json_is(values, type)) return VOCAB_OK;
    if (type == VOCAB_JSON_ARRAY) {
        VOCAB_JSON_ITEMS(item, values) VOCAB_TRY(add_value(a, item, err));
    } else {
        VOCAB_JSON_KEYS(key, values) VOCAB_TRY(add_value(a, key + 1, err));
    }
    return VOCAB_OK;
}

static vocab_status add_roles(const adder *a, vocab_error *err) {
    const vocab_side_files *side = &a->builder->side;
    for (size_t role = 0; role < VOCAB_N_ROLES; role++) {
        const vocab_json *value = vocab_side_value(side, vocab_role_keys[role]);
        vocab_added_token token = {.content = vocab_side_token(side, vocab_role_keys[role], ""),
                                   .is_special = true,
                                   .strips_left = role == VOCAB_MASK && side->class && side->class->mask_strips_left};
        if (vocab_json_is(value, VOCAB_JSON_OBJECT))
            VOCAB_TRY(add_value(a, value, err));
        else
            VOCAB_TRY(value ? add(a, token, err) : add_default(a, token, err));
    }
    return VOCAB_OK;
}

static bool is_other_token_key(vocab_str key) {
    for (size_t role = 0; role < VOCAB_N_ROLES; role++)
        if (vocab_str_is(key, vocab_role_keys[role])) return false;
    return vocab_str_ends(key, vocab_str_of("_token"));
}

/* Those keys of a file whose value in tokenizer_config.json is, or is not, a string. Such a string outranks the map. */
static vocab_status add_other_keys(const adder *a, const vocab_json *file, bool are_strings, vocab_error *err) {
    const vocab_side_files *side = &a->builder->side;
    if (!file) return VOCAB_OK;
    VOCAB_JSON_KEYS(key, file) {
        vocab_str name = vocab_json_string(key);
        const vocab_json *in_config = vocab_json_find(side->config.root, name);
        const vocab_json *in_map = vocab_json_find(side->special_tokens.root, name);
        const vocab_json *renamed = vocab_json_find(vocab_json_get(side->config.root, "extra_special_tokens"), name);
        bool is_string = vocab_json_is(in_config, VOCAB_JSON_STRING);
        if (!is_other_token_key(name) || (are_strings ? !is_string : is_string && file == side->config.root)) continue;
        VOCAB_TRY(add_value(a, renamed ? renamed : is_string || !in_map ? in_config : in_map, err));
    }
    return VOCAB_OK;
}

/* T5's sentinels and mBART's languages. */
static vocab_status add_class_extras(const adder *a, vocab_error *err) {
    vocab_tok_builder *builder = a->builder;
    const char *languages = builder->side.class ? builder->side.class->languages : NULL;
    for (const char *rest = languages; rest && *rest;) VOCAB_TRY(add_default(a, special(vocab_take_word(&rest)), err));
    for (unsigned i = 0; i < vocab_tok_builder_extra_ids(builder); i++) {
        vocab_strings_take(&builder->made_tokens, vocab_format("<extra_id_%u>", i));
        if (builder->made_tokens.failed) return vocab_fail_memory(err);
        VOCAB_TRY(add_default(a, special(vocab_str_of(builder->made_tokens.at[builder->made_tokens.n - 1])), err));
    }
    return VOCAB_OK;
}

/* A list in tokenizer_config.json, under its new name or its old one, outranks all others. */
static vocab_status add_extras(const adder *a, const vocab_added_tokens *of_pieces, vocab_error *err) {
    const vocab_json *config = a->builder->side.config.root, *map = a->builder->side.special_tokens.root;
    const vocab_json *extra = vocab_json_get(config, "extra_special_tokens");
    const vocab_json *old = vocab_json_get(config, "additional_special_tokens");
    const vocab_json *in_map = vocab_json_get(map, "extra_special_tokens");
    bool is_renamed = old && !(vocab_json_is_set(extra) && extra->n);
    if (is_renamed) extra = old;
    VOCAB_TRY(add_values(a, extra, VOCAB_JSON_ARRAY, err));
    VOCAB_TRY(add_values(a, in_map, VOCAB_JSON_ARRAY, err));
    if ((extra && extra->type != VOCAB_JSON_OBJECT) || vocab_json_is(in_map, VOCAB_JSON_ARRAY)) return VOCAB_OK;
    VOCAB_TRY(add_class_extras(a, err));
    for (size_t i = 0; of_pieces && i < of_pieces->n; i++) VOCAB_TRY(add(a, of_pieces->at[i], err));
    const vocab_json *old_in_map = vocab_json_get(map, "additional_special_tokens");
    return of_pieces ? VOCAB_OK : add_values(a, old_in_map ? old_in_map : old, VOCAB_JSON_ARRAY, err);
}

vocab_status vocab_class_add_named(vocab_tok_builder *builder, const vocab_added_tokens *of_pieces, vocab_error *err) {
    const vocab_json *config = builder->side.config.root, *map = builder->side.special_tokens.root;
    const vocab_tokenizer_class *class = builder->side.class;
    adder a = {.builder = builder, .n_listed = builder->added.n};
    VOCAB_TRY(add_roles(&a, err));
    if (class && class->model == VOCAB_CLASS_CHARACTERS)
        VOCAB_TRY(add_text(&a, vocab_side_token(&builder->side, "word_delimiter_token", "|"), err));
    VOCAB_TRY(add_other_keys(&a, config, false, err));
    VOCAB_TRY(add_other_keys(&a, map, false, err));
    VOCAB_TRY(add_other_keys(&a, config, true, err));
    VOCAB_TRY(add_values(&a, vocab_json_get(config, "extra_special_tokens"), VOCAB_JSON_OBJECT, err));
    VOCAB_TRY(add_values(&a, vocab_json_get(map, "extra_special_tokens"), VOCAB_JSON_OBJECT, err));
    return add_extras(&a, of_pieces, err);
}
