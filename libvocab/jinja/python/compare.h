/* Python's comparisons, and what rests on them: `in`, the keys of dicts, and sorting. */
#pragma once

#include "jinja/python/types.h"

typedef enum {
    VOCAB_JINJA_EQUAL,
    VOCAB_JINJA_NOT_EQUAL,
    VOCAB_JINJA_LESS,
    VOCAB_JINJA_LESS_OR_EQUAL,
    VOCAB_JINJA_GREATER,
    VOCAB_JINJA_GREATER_OR_EQUAL,
    VOCAB_JINJA_IN,
    VOCAB_JINJA_NOT_IN,
} vocab_jinja_comparison;

bool vocab_jinja_compare(vocab_jinja_runtime *rt, vocab_jinja_comparison comparison, vocab_jinja_value a,
                         vocab_jinja_value b);

/* The value of a key, which must be hashable; or NULL. */
const vocab_jinja_value *vocab_jinja_look_up(vocab_jinja_runtime *rt, vocab_jinja_value dict, vocab_jinja_value key);

/* Python's dict[key] = value, for a dict that is being built. */
void vocab_jinja_put(vocab_jinja_runtime *rt, vocab_jinja_items *entries, vocab_jinja_value key,
                     vocab_jinja_value value);

/* A stable sort of a list, by a key for each item. */
vocab_jinja_value vocab_jinja_sorted(vocab_jinja_runtime *rt, vocab_jinja_value list, const vocab_jinja_value *keys,
                                     bool descends);
