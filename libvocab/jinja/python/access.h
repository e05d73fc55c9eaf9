/* Attributes, items and slices, as Jinja's sandbox gives them. What is absent is undefined. */
#pragma once

#include "jinja/python/types.h"

/* Whether none of Python's types has an attribute of that name, so that x.name and x["name"] mean the same. */
bool vocab_jinja_is_plain_key(vocab_str name);

/* x.name tries the attributes first, and x[key] the items. So {"items": 1}.items is a method, as is {}["items"]. */
vocab_jinja_value vocab_jinja_attribute(vocab_jinja_runtime *rt, vocab_jinja_value subject, vocab_str name);
vocab_jinja_value vocab_jinja_item(vocab_jinja_runtime *rt, vocab_jinja_value subject, vocab_jinja_value key);

/* x[start:stop:step], where None stands for a bound that was left out. */
vocab_jinja_value vocab_jinja_slice(vocab_jinja_runtime *rt, vocab_jinja_value subject,
                                    const vocab_jinja_value bounds[3]);

/* A namespace's object is the vocab_jinja_items of its entries. */
static inline vocab_jinja_value vocab_jinja_namespace_dict(vocab_jinja_value namespace) {
    return vocab_jinja_dict_of(*(const vocab_jinja_items *)namespace.object);
}

void vocab_jinja_set_attribute(vocab_jinja_runtime *rt, vocab_jinja_value namespace, vocab_jinja_value name,
                               vocab_jinja_value value);
