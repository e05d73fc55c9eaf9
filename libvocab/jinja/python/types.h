/* What Python's types have in common: truth, iteration, and errors that name a type. */
#pragma once

#include "jinja/runtime.h"

/* A set of kinds is a bit for each. */
#define VOCAB_JINJA_KIND(name) (1U << VOCAB_JINJA_##name)

enum {
    VOCAB_JINJA_INTEGERS = VOCAB_JINJA_KIND(BOOL) | VOCAB_JINJA_KIND(INTEGER), /* to Python, True is 1 */
    VOCAB_JINJA_NUMBERS = VOCAB_JINJA_INTEGERS | VOCAB_JINJA_KIND(FLOAT) | VOCAB_JINJA_KIND(BIG_INTEGER),
    VOCAB_JINJA_STRINGS = VOCAB_JINJA_KIND(STRING) | VOCAB_JINJA_KIND(MARKUP),
    VOCAB_JINJA_ARRAYS = VOCAB_JINJA_KIND(LIST) | VOCAB_JINJA_KIND(TUPLE),
    VOCAB_JINJA_INDEXED = VOCAB_JINJA_ARRAYS | VOCAB_JINJA_KIND(RANGE),
    VOCAB_JINJA_SIZED = VOCAB_JINJA_STRINGS | VOCAB_JINJA_INDEXED | VOCAB_JINJA_KIND(DICT) | VOCAB_JINJA_KIND(VIEW),
};

static inline bool vocab_jinja_is(vocab_jinja_value value, unsigned kinds) {
    return kinds >> value.kind & 1;
}

/* The same text or items, as another kind. */
static inline vocab_jinja_value vocab_jinja_as(vocab_jinja_kind kind, vocab_jinja_value value) {
    value.kind = kind;
    return value;
}

static inline vocab_jinja_value vocab_jinja_undefined(vocab_str name) {
    return vocab_jinja_as(VOCAB_JINJA_UNDEFINED, vocab_jinja_string(name));
}

static inline vocab_jinja_value vocab_jinja_list_of(vocab_jinja_items items) {
    return vocab_jinja_list(items.at, items.n);
}

static inline vocab_jinja_value vocab_jinja_dict_of(vocab_jinja_items entries) {
    return vocab_jinja_dict(entries.at, entries.n / 2);
}

static inline bool vocab_jinja_truth(vocab_jinja_value value) {
    if (vocab_jinja_is(value, VOCAB_JINJA_INTEGERS)) return value.integer;
    if (vocab_jinja_is(value, VOCAB_JINJA_SIZED)) return value.n;
    if (value.kind == VOCAB_JINJA_FLOAT) return value.number != 0;
    return value.kind != VOCAB_JINJA_UNDEFINED && value.kind != VOCAB_JINJA_NONE;
}

/* "a string", "a list" and so on. */
const char *vocab_jinja_describe(vocab_jinja_value value);

/* Fails on a value of the wrong type. `action` completes "cannot ... a list". */
_Noreturn void vocab_jinja_cannot(vocab_jinja_runtime *rt, const char *action, vocab_jinja_value value);

/* An argument that must have that type. */
vocab_str vocab_jinja_need_string(vocab_jinja_runtime *rt, vocab_jinja_value value);
int64_t vocab_jinja_need_integer(vocab_jinja_runtime *rt, vocab_jinja_value value);

/* Python's list(value). */
vocab_jinja_value vocab_jinja_iterate(vocab_jinja_runtime *rt, vocab_jinja_value value);

/* What a lazy filter such as `map` gives: always true, with no length, and good for one pass. */
vocab_jinja_value vocab_jinja_generator(vocab_jinja_runtime *rt, vocab_jinja_value list);

/* A list of a dict's entries, each a tuple. */
vocab_jinja_value vocab_jinja_pairs(vocab_jinja_runtime *rt, vocab_jinja_value dict);
