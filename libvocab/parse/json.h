/* Reading parsed JSON, and writing it. Every reader accepts NULL for a value that is absent. */
#pragma once

#include "base/buf.h"
#include "parse/json_parse.h"

static inline bool vocab_json_is(const vocab_json *value, vocab_json_type type) {
    return value && value->type == type;
}

static inline bool vocab_json_is_set(const vocab_json *value) {
    return value && value->type != VOCAB_JSON_NULL;
}

/* The value that follows this one and all inside it. */
static inline const vocab_json *vocab_json_next(const vocab_json *value) {
    return value + 1 + value->n_inside;
}

/* Empty for anything but a string. */
static inline vocab_str vocab_json_string(const vocab_json *value) {
    return vocab_json_is(value, VOCAB_JSON_STRING) ? (vocab_str){value->text, value->n} : (vocab_str){"", 0};
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define VOCAB_JSON_ITEMS(item, array)                                                                                  \
    for (const vocab_json *item = (array) + 1; item < vocab_json_next(array); item = vocab_json_next(item))

/* A key's value is key + 1. */
#define VOCAB_JSON_KEYS(key, object)                                                                                   \
    for (const vocab_json *key = (object) + 1; key < vocab_json_next(object); key = vocab_json_next(key + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Whether it is a list whose n items were left as text, at value->text. Only vocab_json_take_lazy_item reads them. */
static inline bool vocab_json_is_lazy(const vocab_json *value) {
    return vocab_json_is(value, VOCAB_JSON_ARRAY) && value->n && !value->n_inside;
}

/* Takes the next number, null, true or false off the text of such a list. There must be one left. */
vocab_json vocab_json_take_lazy_item(const char **text);

/* The last member of that name, as in Python; NULL if there is none, or this is no object. */
const vocab_json *vocab_json_find(const vocab_json *object, vocab_str key);

static inline const vocab_json *vocab_json_get(const vocab_json *object, const char *key) {
    return vocab_json_find(object, vocab_str_of(key));
}

/* A member that is true or false; otherwise the default. */
bool vocab_json_flag(const vocab_json *object, const char *key, bool by_default);

/* Whether the value is a plain integer from 0 to max. */
bool vocab_json_u64(const vocab_json *value, uint64_t max, uint64_t *out);

/* The nearest double to a number, in any locale. */
double vocab_json_double(const vocab_json *number);

/* "a string", "a list" and so on. */
const char *vocab_json_describe(const vocab_json *value);

/* A parsed file, which owns its text. Zeroed, it is empty. */
typedef struct {
    vocab_buf text;
    vocab_json_parser *parser;
    const vocab_json *root;
} vocab_json_file;

/* Parses file->text, as vocab_file_read left it. Text that is no JSON is VOCAB_ERR_FORMAT. */
vocab_status vocab_json_file_parse(vocab_json_file *file, vocab_error *err);

/* The same for a copy of `text`, in an empty file. */
vocab_status vocab_json_file_parse_copy(vocab_json_file *file, vocab_str text, vocab_error *err);
void vocab_json_file_free(vocab_json_file *file);

/* Adds a quoted string. A byte that is not UTF-8 becomes the four characters \xNN. */
void vocab_json_add_string(vocab_buf *out, vocab_str text);

/* The same for a C string, or null for NULL. */
void vocab_json_add_text(vocab_buf *out, const char *text);
