/* Making the values that a template is given. */
#pragma once

#include "jinja/python/strings.h"

typedef VOCAB_VEC(vocab_jinja_value) vocab_jinja_values;

/* Owns what is made. Zeroed, it is empty. When memory runs out `arena.failed` is set, and what is made is empty. */
typedef struct {
    vocab_arena arena;
    vocab_json_parser *parser;
} vocab_value_store;

void vocab_store_free(vocab_value_store *store);

/* The two texts as one, followed by VOCAB_PADDING readable bytes. */
vocab_str vocab_store_join(vocab_value_store *store, vocab_str first, vocab_str second);

static inline vocab_str vocab_store_copy(vocab_value_store *store, vocab_str text) {
    return vocab_store_join(store, text, vocab_str_of(""));
}

/* Whether the text is one JSON value, with no half of a surrogate pair. */
bool vocab_store_parse(vocab_value_store *store, vocab_str text, vocab_jinja_value *out);

/* A copy of a list or a dict, whose items may be changed through *items; that is NULL when out of memory. */
vocab_jinja_value vocab_store_clone(vocab_value_store *store, vocab_jinja_value container, vocab_jinja_value **items);

/* Python's {**dict, key: value}. The key is static text. */
vocab_jinja_value vocab_store_set(vocab_value_store *store, vocab_jinja_value dict, const char *key,
                                  vocab_jinja_value value);

static inline vocab_jinja_value vocab_jinja_literal(const char *text) {
    return vocab_jinja_string(vocab_str_of(text));
}

/* Undefined if there is no such key, or this is no dict. */
static inline vocab_jinja_value vocab_jinja_member(vocab_jinja_value dict, const char *key) {
    const vocab_jinja_value *found = vocab_jinja_find(dict, vocab_str_of(key));
    return found ? *found : (vocab_jinja_value){0};
}

/* The length of a container's `items`, in which a dict has its keys too; 0 for any other value. */
static inline size_t vocab_jinja_n_inside(vocab_jinja_value value) {
    return value.kind == VOCAB_JINJA_DICT ? 2 * (size_t)value.n : value.kind == VOCAB_JINJA_LIST ? value.n : 0;
}

/* Appends an entry to the keys and values of a dict. */
static inline void vocab_jinja_values_add(vocab_jinja_values *entries, vocab_str key, vocab_jinja_value value) {
    VOCAB_PUSH(entries, vocab_jinja_string(key));
    VOCAB_PUSH(entries, value);
}

/* Python's strip(), which needs no runtime. */
static inline vocab_str vocab_strip(vocab_str text) {
    return vocab_jinja_strip(NULL, text, vocab_jinja_none(), VOCAB_JINJA_BOTH);
}
