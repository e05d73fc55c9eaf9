/* Columns are picked here, and not by the adapters, so that every adapter reads the same. */
#include "formats/arrow/schema.h"

#include <stdio.h>

#include "formats/arrow/array.h"

static bool is_struct(const struct ArrowSchema *field) {
    return vocab_arrow_layout_of(field) == VOCAB_LAYOUT_STRUCT;
}

const struct ArrowSchema *vocab_arrow_find_column(const struct ArrowSchema *schema, const char *name,
                                                  vocab_u32s *path) {
    for (int64_t i = schema->n_children; i--;) {
        if (strcmp(vocab_arrow_name_of(schema->children[i]), name) != 0) continue;
        if (path) VOCAB_PUSH(path, i);
        return schema->children[i];
    }
    for (int64_t i = schema->n_children; i--;) {
        const struct ArrowSchema *parent = schema->children[i];
        size_t n_prefix = strlen(vocab_arrow_name_of(parent));
        if (!is_struct(parent) || strncmp(name, vocab_arrow_name_of(parent), n_prefix) != 0 || name[n_prefix] != '.')
            continue;
        const struct ArrowSchema *found = vocab_arrow_find_column(parent, name + n_prefix + 1, path);
        if (!found) continue;
        if (path) VOCAB_PUSH(path, i);
        return found;
    }
    return NULL;
}

static void add_names(const struct ArrowSchema *parent, vocab_buf *prefix, vocab_buf *out) {
    size_t n_prefix = prefix->n;
    for (int64_t i = 0; i < parent->n_children; i++, prefix->n = n_prefix) {
        vocab_buf_add_text(prefix, vocab_arrow_name_of(parent->children[i]));
        if (is_struct(parent->children[i])) {
            VOCAB_PUSH(prefix, '.');
            add_names(parent->children[i], prefix, out);
        } else {
            vocab_buf_add_str(out, vocab_buf_str(prefix));
            VOCAB_PUSH(out, '\0');
        }
    }
}

void vocab_arrow_name_columns(const struct ArrowSchema *schema, vocab_buf *out) {
    vocab_buf prefix = {0};
    add_names(schema, &prefix, out);
    out->failed |= prefix.failed;
    free(prefix.at);
}

/* ---- Selecting ---- */

typedef struct {
    const struct ArrowSchema *columns[VOCAB_MAX_FIELDS];
    size_t n_columns;
    uint32_t n_leaves;  /* passed so far */
    vocab_u32s *leaves; /* or NULL */
} selection;

/* Says whether a field is or holds a wanted column. Parquet numbers its leaves depth first. */
static bool select_field(selection *s, const struct ArrowSchema *field, bool is_wanted) {
    for (size_t i = 0; i < s->n_columns; i++) is_wanted |= field == s->columns[i];
    bool holds_wanted = is_wanted, is_leaf = *field->format != '+';
    for (int64_t i = 0; i < field->n_children; i++) holds_wanted |= select_field(s, field->children[i], is_wanted);
    if (is_leaf && is_wanted && s->leaves) VOCAB_PUSH(s->leaves, s->n_leaves);
    s->n_leaves += is_leaf;
    return holds_wanted;
}

void vocab_arrow_select_columns(const struct ArrowSchema *schema, const vocab_column_names *columns, bool by_leaf,
                                vocab_u32s *out) {
    selection s = {.n_columns = columns->n, .leaves = by_leaf ? out : NULL};
    for (size_t i = 0; i < columns->n; i++) s.columns[i] = vocab_arrow_find_column(schema, columns->names[i], NULL);
    for (int64_t i = 0; i < schema->n_children; i++)
        if (select_field(&s, schema->children[i], false) && !by_leaf) VOCAB_PUSH(out, i);
}

/* ---- Types ---- */

static const char *describe_type(const struct ArrowSchema *column) {
    static const struct {
        const char *format_prefix, *description;
    } types[] = {
        {"td", "a date"},
        {"tt", "a time"},
        {"ts", "a timestamp"},
        {"tD", "a duration"},
        {"ti", "an interval"},
        {"d:", "a decimal"},
        {"w:", "a fixed-size binary"},
        {"+m", "a map"},
        {"+us", "a sparse union"},
        {"+r", "a run-end encoded value"},
    };
    for (size_t i = 0; i < VOCAB_COUNT(types); i++)
        if (vocab_str_starts(vocab_str_of(column->format), vocab_str_of(types[i].format_prefix)))
            return types[i].description;
    return "a value of an unknown type";
}

static const struct ArrowSchema *find_unreadable(const struct ArrowSchema *field) {
    const struct ArrowSchema *found = NULL;
    switch (vocab_arrow_layout_of(field)) {
    case VOCAB_LAYOUT_UNREADABLE: return field;
    case VOCAB_LAYOUT_DENSE_UNION: return NULL;
    case VOCAB_LAYOUT_DICTIONARY: return find_unreadable(field->dictionary);
    default:
        for (int64_t i = 0; !found && i < field->n_children; i++) found = find_unreadable(field->children[i]);
        return found;
    }
}

vocab_status vocab_arrow_check_type(const struct ArrowSchema *column, const char *path, const char *name,
                                    vocab_error *err) {
    const struct ArrowSchema *field = find_unreadable(column);
    char place[80] = "";
    if (!field) return VOCAB_OK;
    if (field != column && *vocab_arrow_name_of(field)) snprintf(place, sizeof place, " in \"%.60s\"", field->name);
    return vocab_fail(err, VOCAB_ERR_UNSUPPORTED,
                      "%s: the column \"%s\" holds %s%s, which cannot be read; cast that to text or a number", path,
                      name, describe_type(field), place);
}

/* ---- Metadata, which is a count and then keys and values, each after its length ---- */

static vocab_str take_text(const char **at) {
    vocab_str text = {.at = *at + sizeof(uint32_t), .n = vocab_load_u32(*at)};
    *at = text.at + text.n;
    return text;
}

vocab_str vocab_arrow_metadata(const struct ArrowSchema *schema, const char *name) {
    if (!schema->metadata) return vocab_str_of("");
    const char *at = schema->metadata + sizeof(uint32_t);
    for (uint32_t n_left = vocab_load_u32(schema->metadata); n_left; n_left--) {
        vocab_str key = take_text(&at), value = take_text(&at);
        if (vocab_str_is(key, name)) return value;
    }
    return vocab_str_of("");
}
