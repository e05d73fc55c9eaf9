/* A key that is misspelt, repeated or without effect is refused: it would leave something unchecked. */
#include "plan/file/spec.h"

#include <stdio.h>

#include "base/escape.h"
#include "base/nearest.h"

static const char *const key_names[VOCAB_N_KEYS + 1] = {
    "column", "file", "join",  "encode",     "vocab", "unknown", "overflow",     "size",
    "role",   "also", "remap", "max_length", "table", "side",    "aligned_with",
};
static const char *const encodings[] = {"subword",     "words",        "chars",      "classes",  "ids",
                                        "floats",      "pretokenized", "completion", "segments", "answers",
                                        "row_lengths", "chat",         "preference", NULL};
static const char *const tables[] = {[VOCAB_TABLE_GENERIC] = "other",
                                     [VOCAB_TABLE_EMBEDDING] = "embedding",
                                     [VOCAB_TABLE_LM_HEAD] = "lm_head",
                                     [VOCAB_TABLE_CLASS_HEAD] = "class_head",
                                     [VOCAB_TABLE_SEGMENTS] = "segments",
                                     [VOCAB_TABLE_POSITIONS] = "positions",
                                     [VOCAB_TABLE_MASK] = "mask",
                                     [VOCAB_TABLE_LOSS_MASK] = "loss_mask",
                                     [VOCAB_TABLE_SEQUENCE_LENGTHS] = "seq_lengths",
                                     [VOCAB_TABLE_BOXES] = "boxes",
                                     [VOCAB_TABLE_ANSWER_POSITIONS] = "answer_positions",
                                     [VOCAB_TABLE_ROW_LENGTHS] = "row_lengths",
                                     [VOCAB_TABLE_EITHER_HEAD] = "head",
                                     [VOCAB_N_TABLE_KINDS] = NULL};
static const char *const sides[] = {[VOCAB_ENCODER_SIDE] = "encoder", [VOCAB_DECODER_SIDE] = "decoder", NULL};
static const char *const roles[] = {[VOCAB_ROLE_INPUT] = "input", [VOCAB_ROLE_LABEL] = "label", NULL};
static const char *const overflows[] = {"error", "unknown", NULL};

/* `line` is 0 in a plan of JSON. */
static vocab_status blame_line(const char *plan, uint32_t line, vocab_status rc, vocab_error *err) {
    char place[PATH_MAX + 16];
    snprintf(place, sizeof place, line ? "%s:%u" : "%s", plan, line);
    if (rc) vocab_error_prefix(err, place);
    return rc;
}

static vocab_status blame_field(const vocab_field_spec *field, uint32_t line, vocab_status rc, vocab_error *err) {
    char place[128];
    snprintf(place, sizeof place, "field \"%s\"", field->name);
    if (rc) vocab_error_prefix(err, place);
    return blame_line(field->plan, line, rc, err);
}

vocab_status vocab_spec_blame(const vocab_field_spec *field, vocab_plan_key key, vocab_status rc, vocab_error *err) {
    if (rc) vocab_error_prefix(err, key_names[key]);
    return blame_field(field, field->values[key] ? field->values[key]->line : field->line, rc, err);
}

vocab_status vocab_spec_fail_no_vocab(const vocab_field_spec *field, vocab_error *err) {
    return vocab_spec_fail(field, VOCAB_KEY_VOCAB, err, "it is missing, and \"encode: %s\" needs one",
                           encodings[field->encoding]);
}

static vocab_status choose(vocab_str word, const char *noun, const char *const *names, size_t *out, vocab_error *err) {
    vocab_nearest nearest = {.word = word};
    char all[200] = "";
    size_t n_listed = 0;
    for (*out = 0; names[*out]; ++*out) {
        if (vocab_str_is(word, names[*out])) return VOCAB_OK;
        vocab_nearest_offer(&nearest, names[*out]);
        n_listed += snprintf(all + n_listed, sizeof all - n_listed, "%s%s", *out ? ", " : "", names[*out]);
    }
    if (memchr(word.at, ':', word.n))
        return vocab_fail(err, VOCAB_ERR_USAGE, "\"%.*s\" is no %s; YAML needs a space after a colon",
                          VOCAB_SHOWN(word), noun);
    if (nearest.best)
        return vocab_fail(err, VOCAB_ERR_USAGE, "\"%.*s\" is no %s; did you mean \"%s\"?", VOCAB_SHOWN(word), noun,
                          nearest.best);
    return vocab_fail(err, VOCAB_ERR_USAGE, "\"%.*s\" is no %s; choose from %s", VOCAB_SHOWN(word), noun, all);
}

/* The index of a later key equal to this one, or 0. */
static size_t later_duplicate(const vocab_value *map, size_t key) {
    for (size_t i = key + 2; i < map->n_items; i += 2)
        if (vocab_str_equal(map->items[i]->text, map->items[key]->text)) return i;
    return 0;
}

/* A key that YAML's << merged in may be overridden. Those come first, and `integer` counts their items. */
static vocab_status check_once(const char *plan, const vocab_value *map, size_t key, vocab_error *err) {
    size_t duplicate = key < (size_t)map->integer ? 0 : later_duplicate(map, key);
    if (!duplicate) return VOCAB_OK;
    vocab_error_set(err, VOCAB_ERR_USAGE, "\"%.*s\" is given twice", VOCAB_SHOWN(map->items[key]->text));
    return blame_line(plan, map->items[duplicate]->line, VOCAB_ERR_USAGE, err);
}

/* ---- One field ---- */

/* A pair of texts; a prompt and its answer, perhaps with an input between; or two sides, perhaps after a prompt. */
static bool is_list_of_columns(const vocab_field_spec *field, const vocab_value *value) {
    size_t n_most = vocab_encoding_renders(field->encoding) ? 3 : field->encoding == VOCAB_AS_SUBWORD ? 2 : 0;
    bool is_list = value->kind == VOCAB_VALUE_LIST && value->n_items >= 2 && value->n_items <= n_most;
    for (size_t i = 0; is_list && i < value->n_items; i++) is_list = value->items[i]->text.n;
    return is_list;
}

static vocab_status check_shape(const vocab_field_spec *field, vocab_plan_key key, vocab_error *err) {
    const vocab_value *value = field->values[key];
    bool is_container = value->kind == VOCAB_VALUE_LIST || value->kind == VOCAB_VALUE_MAP;
    bool is_columns = key == VOCAB_KEY_COLUMN && is_list_of_columns(field, value);
    bool is_inline_vocab = key == VOCAB_KEY_VOCAB && !vocab_encoding_tokenizes(field->encoding);
    bool takes_container = key == VOCAB_KEY_ALSO || key == VOCAB_KEY_REMAP || is_columns || is_inline_vocab;
    if (value->kind == VOCAB_VALUE_NONE)
        return vocab_spec_fail(field, key, err, "it has no value; put a space, or text that starts with #, in quotes");
    if (is_container && !takes_container)
        return vocab_spec_fail(field, key, err, "it is %s, but takes one value; put text such as [UNK] in quotes",
                               vocab_value_describe(value));
    if (value->kind == VOCAB_VALUE_BYTES) return vocab_spec_fail(field, key, err, "it holds a lone surrogate");
    return VOCAB_OK;
}

static vocab_status take_keys(vocab_field_spec *field, const vocab_value *map, vocab_error *err) {
    for (size_t i = 0; i < map->n_items; i += 2) {
        const vocab_value *name = map->items[i], *value = map->items[i + 1];
        size_t key;
        VOCAB_TRY(blame_field(field, name->line, choose(name->text, "key of a field", key_names, &key, err), err));
        VOCAB_TRY(check_once(field->plan, map, i, err));
        field->values[key] = value->kind == VOCAB_VALUE_NONE && value->text.n ? NULL : value;
    }
    return VOCAB_OK;
}

/* The first name is the default. */
static vocab_status take_choice(const vocab_field_spec *field, vocab_plan_key key, const char *noun,
                                const char *const *names, size_t *out, vocab_error *err) {
    *out = 0;
    if (!field->values[key]) return VOCAB_OK;
    VOCAB_TRY(check_shape(field, key, err));
    return vocab_spec_blame(field, key, choose(field->values[key]->text, noun, names, out, err), err);
}

static vocab_status take_choices(vocab_field_spec *field, vocab_error *err) {
    size_t encoding, role, overflow, table, side;
    if (!field->values[VOCAB_KEY_ENCODE])
        return vocab_spec_fail(field, VOCAB_KEY_ENCODE, err,
                               "it is missing; give subword, words, chars, classes or ids, among others");
    VOCAB_TRY(take_choice(field, VOCAB_KEY_ENCODE, "encoder", encodings, &encoding, err));
    VOCAB_TRY(take_choice(field, VOCAB_KEY_ROLE, "role", roles, &role, err));
    VOCAB_TRY(take_choice(field, VOCAB_KEY_OVERFLOW, "way to treat an overflow", overflows, &overflow, err));
    VOCAB_TRY(take_choice(field, VOCAB_KEY_TABLE, "kind of table", tables, &table, err));
    VOCAB_TRY(take_choice(field, VOCAB_KEY_SIDE, "side", sides, &side, err));
    field->table = table;
    field->side = side;
    field->encoding = encoding;
    field->role = role;
    field->overflows_to_unknown = overflow;
    return VOCAB_OK;
}

#define KEY(name) (1U << VOCAB_KEY_##name)

static vocab_status check_keys_apply(const vocab_field_spec *field, vocab_error *err) {
    enum { ID_KEYS = KEY(UNKNOWN) | KEY(OVERFLOW) | KEY(REMAP), OWN_INPUT_KEYS = KEY(FILE) | KEY(JOIN) };
    enum { CHAT_KEYS = KEY(ENCODE) | KEY(COLUMN) | KEY(SIZE) | KEY(MAX_LENGTH) | KEY(ALSO) };
    static const unsigned without_effect[] = {
        [VOCAB_AS_SUBWORD] = KEY(ALIGNED_WITH),
        [VOCAB_AS_FLOATS] =
            ID_KEYS | OWN_INPUT_KEYS | KEY(VOCAB) | KEY(ALSO) | KEY(MAX_LENGTH) | KEY(TABLE) | KEY(ALIGNED_WITH),
        [VOCAB_AS_PRETOKENIZED] = OWN_INPUT_KEYS | KEY(ALIGNED_WITH),
        [VOCAB_AS_COMPLETION] = ID_KEYS | OWN_INPUT_KEYS | KEY(VOCAB) | KEY(MAX_LENGTH) | KEY(TABLE),
        [VOCAB_AS_SEGMENTS] = ID_KEYS | OWN_INPUT_KEYS | KEY(VOCAB) | KEY(MAX_LENGTH) | KEY(TABLE) | KEY(COLUMN),
        [VOCAB_AS_ANSWERS] = ID_KEYS | OWN_INPUT_KEYS | KEY(VOCAB) | KEY(MAX_LENGTH) | KEY(TABLE) | KEY(SIZE),
        [VOCAB_AS_ROW_LENGTHS] = ~KEY(ENCODE),
        [VOCAB_AS_CHAT] = ~CHAT_KEYS,
        [VOCAB_AS_PREFERENCE] = ~CHAT_KEYS,
    };
    for (vocab_plan_key key = 0; key < VOCAB_N_KEYS; key++)
        if (field->values[key] && without_effect[field->encoding] >> key & 1)
            return vocab_spec_fail(field, key, err, "it does not apply to \"encode: %s\"", encodings[field->encoding]);
    return VOCAB_OK;
}

static vocab_status check_agreement(const vocab_field_spec *field, vocab_error *err) {
    const vocab_value *const *has = field->values;
    bool is_text = !vocab_encoding_is_integers(field->encoding);
    bool is_symbols = field->encoding == VOCAB_AS_WORDS || field->encoding == VOCAB_AS_CHARS;
    bool looks_up =
        has[VOCAB_KEY_REMAP] || (has[VOCAB_KEY_VOCAB] && (is_symbols || field->encoding == VOCAB_AS_CLASSES));
    VOCAB_TRY(check_keys_apply(field, err));
    if (is_symbols && !has[VOCAB_KEY_VOCAB]) return vocab_spec_fail_no_vocab(field, err);
    if (has[VOCAB_KEY_JOIN] && vocab_value_is(has[VOCAB_KEY_COLUMN], VOCAB_VALUE_LIST))
        return vocab_spec_fail(field, VOCAB_KEY_JOIN, err, "it is for one column, and not for a pair");
    if (has[VOCAB_KEY_FILE] && has[VOCAB_KEY_COLUMN])
        return vocab_spec_fail(field, VOCAB_KEY_COLUMN, err,
                               "a field with a file has no column: each line is its value");
    if (has[VOCAB_KEY_JOIN] && (has[VOCAB_KEY_FILE] || !is_text))
        return vocab_spec_fail(field, VOCAB_KEY_JOIN, err, "it is for a column of text in subword, words or chars");
    if (field->overflows_to_unknown && !has[VOCAB_KEY_UNKNOWN])
        return vocab_spec_fail(field, VOCAB_KEY_OVERFLOW, err, "it needs \"unknown\", to say what such ids become");
    if (has[VOCAB_KEY_UNKNOWN] && !looks_up && !field->overflows_to_unknown)
        return vocab_spec_fail(
            field, VOCAB_KEY_UNKNOWN, err,
            "nothing here would become it; to replace ids past the table, add \"overflow: unknown\"");
    return VOCAB_OK;
}

static bool is_valid_name(vocab_str name) {
    for (const char *at = name.at, *end = at + name.n; at < end;) {
        char shown[VOCAB_ESCAPE_MAX];
        const char *start = at;
        size_t n_shown = vocab_escape_next(&at, end, shown);
        if (n_shown != (size_t)(at - start) || memcmp(shown, start, n_shown) != 0) return false;
    }
    return name.n && name.n < sizeof(vocab_field){0}.name;
}

static vocab_status take_field(vocab_field_spec *field, const vocab_value *name, const vocab_value *map,
                               vocab_error *err) {
    field->name = name->text.at;
    field->line = name->line;
    vocab_status rc = VOCAB_OK;
    if (!is_valid_name(name->text))
        rc = vocab_fail(err, VOCAB_ERR_USAGE, "a name has 1 to 63 bytes, and no control characters");
    else if (map->kind != VOCAB_VALUE_MAP)
        rc = vocab_fail(err, VOCAB_ERR_USAGE, "it is %s; indent its keys, such as encode and size, under its name",
                        vocab_value_describe(map));
    VOCAB_TRY(blame_field(field, field->line, rc, err));
    VOCAB_TRY(take_keys(field, map, err));
    VOCAB_TRY(take_choices(field, err));
    for (vocab_plan_key key = 0; key < VOCAB_N_KEYS; key++)
        if (field->values[key]) VOCAB_TRY(check_shape(field, key, err));
    return check_agreement(field, err);
}

/* ---- The whole ---- */

/* Any other key must hold an anchor, for fields to merge. */
static vocab_status find_fields(const char *path, const vocab_value *root, const vocab_value **out, vocab_error *err) {
    static const char *const top_keys[] = {"fields", NULL};
    for (size_t i = 0, key; root->kind == VOCAB_VALUE_MAP && i < root->n_items; i += 2) {
        const vocab_value *name = root->items[i];
        if (root->items[i + 1]->has_anchor) continue;
        VOCAB_TRY(blame_line(path, name->line, choose(name->text, "key of a plan", top_keys, &key, err), err));
        VOCAB_TRY(check_once(path, root, i, err));
    }
    *out = vocab_value_get(root, "fields");
    if (!vocab_value_is(*out, VOCAB_VALUE_MAP) || !(*out)->n_items)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s: a plan has \"fields:\", and under that each field's name and keys",
                          path);
    if ((*out)->n_items > 2 * VOCAB_MAX_FIELDS)
        return vocab_fail(err, VOCAB_ERR_LIMIT, "%s: its fields are past the limit of %d", path, VOCAB_MAX_FIELDS);
    return VOCAB_OK;
}

vocab_status vocab_plan_spec_read(const char *path, vocab_plan_spec *spec, vocab_error *err) {
    const vocab_value *fields;
    VOCAB_TRY(vocab_document_open(path, &spec->document, err));
    if (spec->document.format == VOCAB_DOCUMENT_PICKLE)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s: a plan is YAML or JSON, and this is a pickle", path);
    VOCAB_TRY(find_fields(path, spec->document.root, &fields, err));
    const char *name = vocab_path_name(path);
    snprintf(spec->dir.text, sizeof spec->dir.text, "%.*s", (int)(name - path) - (name - path > 1), path);
    for (size_t i = 0; i < fields->n_items; i += 2) {
        VOCAB_TRY(check_once(path, fields, i, err));
        if (later_duplicate(fields, i)) continue;
        vocab_field_spec *field = &spec->fields[spec->n_fields++];
        *field = (vocab_field_spec){.plan = path, .dir = spec->dir.text};
        VOCAB_TRY(take_field(field, fields->items[i], fields->items[i + 1], err));
    }
    return VOCAB_OK;
}
