/* Equality, order and membership. */
#include "jinja/python/compare.h"

#include <math.h>

#include "jinja/python/strings.h"

static bool equal(vocab_jinja_runtime *rt, vocab_jinja_value a, vocab_jinja_value b);

/* Python compares integers with floats exactly, and a long double holds both. */
static long double exact_number(vocab_jinja_runtime *rt, vocab_jinja_value number) {
    if (number.kind == VOCAB_JINJA_BIG_INTEGER) vocab_jinja_cannot(rt, "compare", number);
    if (number.kind != VOCAB_JINJA_FLOAT) return number.integer;
    if (isnan(number.number)) vocab_jinja_refuse(rt, "comparing NaN"); /* in a list, it may equal itself */
    return number.number;
}

static int order_numbers(vocab_jinja_runtime *rt, vocab_jinja_value a, vocab_jinja_value b) {
    if (a.kind == VOCAB_JINJA_INTEGER && b.kind == VOCAB_JINJA_INTEGER)
        return (a.integer > b.integer) - (a.integer < b.integer);
    long double x = exact_number(rt, a), y = exact_number(rt, b);
    return (x > y) - (x < y);
}

static size_t count_equal_items(vocab_jinja_runtime *rt, vocab_jinja_value a, vocab_jinja_value b) {
    size_t n = 0;
    vocab_jinja_descend(rt);
    while (n < a.n && n < b.n && equal(rt, a.items[n], b.items[n])) n++;
    vocab_jinja_ascend(rt);
    return n;
}

static bool equal_dicts(vocab_jinja_runtime *rt, vocab_jinja_value a, vocab_jinja_value b) {
    bool is_equal = a.n == b.n;
    vocab_jinja_descend(rt);
    for (size_t i = 0; is_equal && i < a.n; i++) {
        const vocab_jinja_value *other = vocab_jinja_look_up(rt, b, a.items[2 * i]);
        is_equal = other && equal(rt, a.items[2 * i + 1], *other);
    }
    vocab_jinja_ascend(rt);
    return is_equal;
}

static bool equal(vocab_jinja_runtime *rt, vocab_jinja_value a, vocab_jinja_value b) {
    vocab_jinja_spend(rt, 1);
    if (vocab_jinja_is_string(a) && vocab_jinja_is_string(b)) {
        if (a.n != b.n) return false;
        vocab_jinja_spend_on(rt, vocab_jinja_text(a));
        return !memcmp(a.text, b.text, a.n);
    }
    if (vocab_jinja_is(a, VOCAB_JINJA_NUMBERS) && vocab_jinja_is(b, VOCAB_JINJA_NUMBERS))
        return !order_numbers(rt, a, b);
    if (a.kind != b.kind) return false;
    switch (a.kind) {
    case VOCAB_JINJA_UNDEFINED:
    case VOCAB_JINJA_NONE: return true;
    case VOCAB_JINJA_LIST:
    case VOCAB_JINJA_TUPLE:
    case VOCAB_JINJA_RANGE: return a.n == b.n && count_equal_items(rt, a, b) == a.n;
    case VOCAB_JINJA_DICT: return equal_dicts(rt, a, b);
    default: vocab_jinja_refuse(rt, "comparing %s with another", vocab_jinja_describe(a));
    }
}

/* Negative, zero or positive, as from strcmp. */
static int order(vocab_jinja_runtime *rt, vocab_jinja_value a, vocab_jinja_value b) {
    if (vocab_jinja_is(a, VOCAB_JINJA_NUMBERS) && vocab_jinja_is(b, VOCAB_JINJA_NUMBERS))
        return order_numbers(rt, a, b);
    int by_length = (a.n > b.n) - (a.n < b.n);
    if (vocab_jinja_is_string(a) && vocab_jinja_is_string(b)) {
        vocab_jinja_spend_on(rt, vocab_jinja_text(a));
        int by_bytes = memcmp(a.text, b.text, VOCAB_MIN(a.n, b.n)); /* UTF-8 sorts as its code points do */
        return by_bytes ? by_bytes : by_length;
    }
    if (a.kind == b.kind && vocab_jinja_is(a, VOCAB_JINJA_ARRAYS)) {
        size_t n_equal = count_equal_items(rt, a, b);
        if (n_equal == a.n || n_equal == b.n) return by_length;
        vocab_jinja_descend(rt);
        int by_item = order(rt, a.items[n_equal], b.items[n_equal]);
        vocab_jinja_ascend(rt);
        return by_item;
    }
    if (a.kind == b.kind && a.kind == VOCAB_JINJA_VIEW) vocab_jinja_refuse(rt, "comparing views of dicts");
    vocab_jinja_fail(rt, "cannot order %s and %s", vocab_jinja_describe(a), vocab_jinja_describe(b));
}

static bool contains(vocab_jinja_runtime *rt, vocab_jinja_value container, vocab_jinja_value item) {
    if (container.kind == VOCAB_JINJA_DICT) return vocab_jinja_look_up(rt, container, item);
    if (vocab_jinja_is_string(container)) {
        vocab_jinja_spend_on(rt, vocab_jinja_text(container));
        return vocab_jinja_search(vocab_jinja_text(container), vocab_jinja_need_string(rt, item));
    }
    if (container.kind == VOCAB_JINJA_VIEW && !vocab_jinja_is(item, VOCAB_JINJA_STRINGS | VOCAB_JINJA_NUMBERS))
        vocab_jinja_refuse(rt, "looking for %s in a view of a dict", vocab_jinja_describe(item));
    vocab_jinja_value list = vocab_jinja_iterate(rt, container);
    for (size_t i = 0; i < list.n; i++)
        if (equal(rt, list.items[i], item)) return true;
    return false;
}

bool vocab_jinja_compare(vocab_jinja_runtime *rt, vocab_jinja_comparison comparison, vocab_jinja_value a,
                         vocab_jinja_value b) {
    switch (comparison) {
    case VOCAB_JINJA_EQUAL: return equal(rt, a, b);
    case VOCAB_JINJA_NOT_EQUAL: return !equal(rt, a, b);
    case VOCAB_JINJA_LESS: return order(rt, a, b) < 0;
    case VOCAB_JINJA_LESS_OR_EQUAL: return order(rt, a, b) <= 0;
    case VOCAB_JINJA_GREATER: return order(rt, a, b) > 0;
    case VOCAB_JINJA_GREATER_OR_EQUAL: return order(rt, a, b) >= 0;
    case VOCAB_JINJA_IN: return contains(rt, b, a);
    default: return !contains(rt, b, a);
    }
}

static void require_hashable(vocab_jinja_runtime *rt, vocab_jinja_value key) {
    if (vocab_jinja_is(key, VOCAB_JINJA_STRINGS | VOCAB_JINJA_NUMBERS | VOCAB_JINJA_KIND(NONE))) return;
    if (key.kind == VOCAB_JINJA_LIST || key.kind == VOCAB_JINJA_DICT) vocab_jinja_cannot(rt, "make a key of", key);
    if (key.kind != VOCAB_JINJA_UNDEFINED) vocab_jinja_refuse(rt, "%s as a key", vocab_jinja_describe(key));
}

const vocab_jinja_value *vocab_jinja_look_up(vocab_jinja_runtime *rt, vocab_jinja_value dict, vocab_jinja_value key) {
    require_hashable(rt, key);
    for (size_t i = 0; i < dict.n; i++)
        if (equal(rt, dict.items[2 * i], key)) return &dict.items[2 * i + 1];
    return NULL;
}

void vocab_jinja_put(vocab_jinja_runtime *rt, vocab_jinja_items *entries, vocab_jinja_value key,
                     vocab_jinja_value value) {
    const vocab_jinja_value *old = vocab_jinja_look_up(rt, vocab_jinja_dict_of(*entries), key);
    if (old) {
        entries->at[old - entries->at] = value;
        return;
    }
    vocab_jinja_push(rt, entries, key);
    vocab_jinja_push(rt, entries, value);
}

/* By binary insertion: qsort is not stable, and may hold memory when a comparison throws. */
vocab_jinja_value vocab_jinja_sorted(vocab_jinja_runtime *rt, vocab_jinja_value list, const vocab_jinja_value *keys,
                                     bool descends) {
    uint32_t *ranked = vocab_jinja_allocate(rt, list.n * sizeof *ranked);
    for (size_t i = 0; i < list.n; i++) {
        size_t low = 0;
        for (size_t high = i; low < high;) {
            size_t middle = (low + high) / 2;
            int side = order(rt, keys[i], keys[ranked[middle]]);
            if (descends ? side > 0 : side < 0)
                high = middle;
            else
                low = middle + 1;
        }
        vocab_jinja_spend(rt, 16 + (i - low) / 16);
        memmove(ranked + low + 1, ranked + low, (i - low) * sizeof *ranked);
        ranked[low] = i;
    }
    vocab_jinja_value *items = vocab_jinja_new_items(rt, list.n);
    for (size_t i = 0; i < list.n; i++) items[i] = list.items[ranked[i]];
    return vocab_jinja_list(items, list.n);
}
