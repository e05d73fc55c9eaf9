/* The Python values that a template works on. A value is small, is passed by copy, and only borrows its text or items.
 * Strings must be valid UTF-8. */
#pragma once

#include "parse/json.h"
#include "parse/value.h"

typedef enum {
    VOCAB_JINJA_UNDEFINED, /* as a zeroed value is. Its text is the name that was not found, if any */
    VOCAB_JINJA_NONE,
    VOCAB_JINJA_BOOL,
    VOCAB_JINJA_INTEGER,
    VOCAB_JINJA_FLOAT,
    VOCAB_JINJA_BIG_INTEGER, /* past 64 bits, as its digits. It can be printed, but not computed with */
    VOCAB_JINJA_STRING,
    VOCAB_JINJA_LIST,
    VOCAB_JINJA_TUPLE,
    VOCAB_JINJA_DICT,

    /* Only templates make the rest. */
    VOCAB_JINJA_MARKUP, /* a string that went through `safe`, and so escapes what is added to it */
    VOCAB_JINJA_RANGE,
    VOCAB_JINJA_VIEW, /* a dict's keys(), values() or items() */
    VOCAB_JINJA_GENERATOR,
    VOCAB_JINJA_NAMESPACE,
    VOCAB_JINJA_LOOP,
    VOCAB_JINJA_MACRO,
    VOCAB_JINJA_FUNCTION,
    VOCAB_JINJA_METHOD, /* one that was looked up, and not called */
} vocab_jinja_kind;

typedef struct vocab_jinja_value vocab_jinja_value;

struct vocab_jinja_value {
    vocab_jinja_kind kind;
    uint32_t n; /* bytes of text, items, or entries of a dict */
    union {
        int64_t integer; /* of a bool too */
        double number;
        const char *text;
        const vocab_jinja_value *items; /* a dict has two for each entry: the key, then the value */
        void *object;
    };
};

static inline vocab_jinja_value vocab_jinja_none(void) {
    return (vocab_jinja_value){.kind = VOCAB_JINJA_NONE};
}

static inline vocab_jinja_value vocab_jinja_bool(bool truth) {
    return (vocab_jinja_value){.kind = VOCAB_JINJA_BOOL, .integer = truth};
}

static inline vocab_jinja_value vocab_jinja_integer(int64_t integer) {
    return (vocab_jinja_value){.kind = VOCAB_JINJA_INTEGER, .integer = integer};
}

static inline vocab_jinja_value vocab_jinja_float(double number) {
    return (vocab_jinja_value){.kind = VOCAB_JINJA_FLOAT, .number = number};
}

static inline vocab_jinja_value vocab_jinja_string(vocab_str text) {
    return (vocab_jinja_value){.kind = VOCAB_JINJA_STRING, .n = text.n, .text = text.at};
}

static inline vocab_jinja_value vocab_jinja_list(const vocab_jinja_value *items, size_t n_items) {
    return (vocab_jinja_value){.kind = VOCAB_JINJA_LIST, .n = n_items, .items = items};
}

/* No key may come twice. */
static inline vocab_jinja_value vocab_jinja_dict(const vocab_jinja_value *keys_and_values, size_t n_entries) {
    return (vocab_jinja_value){.kind = VOCAB_JINJA_DICT, .n = n_entries, .items = keys_and_values};
}

static inline bool vocab_jinja_is_string(vocab_jinja_value value) {
    return value.kind == VOCAB_JINJA_STRING || value.kind == VOCAB_JINJA_MARKUP;
}

/* Empty for anything but a string. */
static inline vocab_str vocab_jinja_text(vocab_jinja_value value) {
    return vocab_jinja_is_string(value) ? (vocab_str){value.text, value.n} : (vocab_str){"", 0};
}

/* The value of that key; NULL if there is none, or this is no dict. */
static inline const vocab_jinja_value *vocab_jinja_find(vocab_jinja_value dict, vocab_str key) {
    for (size_t i = 0; dict.kind == VOCAB_JINJA_DICT && i < dict.n; i++) {
        const vocab_jinja_value *entry = dict.items + 2 * i;
        if (entry->n == key.n && vocab_jinja_is_string(*entry) && vocab_str_equal(vocab_jinja_text(*entry), key))
            return entry + 1;
    }
    return NULL;
}

/* What Python's json.loads makes of it. Strings are borrowed from the JSON, and containers are put in the arena.
 * A string with half of a surrogate pair, or an object past the limit on keys, is VOCAB_ERR_FORMAT. */
vocab_status vocab_jinja_from_json(vocab_arena *arena, const vocab_json *json, vocab_jinja_value *out,
                                   vocab_error *err);
