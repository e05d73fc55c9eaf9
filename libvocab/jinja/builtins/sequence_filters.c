/* The filters that go through the items of their subject.
 *
 * Those that are lazy in Jinja do all their work at once here. That gives the same items, since they may not read a
 * namespace, which is the only thing that can change. */
#include "base/unicode.h"
#include "jinja/builtins/builtins.h"
#include "jinja/python/access.h"
#include "jinja/python/compare.h"
#include "jinja/python/str.h"
#include "jinja/python/strings.h"

enum { REJECTS = 1, BY_ATTRIBUTE = 2 }; /* the variants of `select` */

static vocab_jinja_value list(const vocab_jinja_call *call) {
    return vocab_jinja_iterate(call->rt, call->subject);
}

static vocab_jinja_value length(const vocab_jinja_call *call) {
    vocab_jinja_value subject = call->subject;
    if (vocab_jinja_is_string(subject)) return vocab_jinja_integer(vocab_utf8_count(vocab_jinja_text(subject)));
    if (subject.kind == VOCAB_JINJA_UNDEFINED) return vocab_jinja_integer(0);
    if (!vocab_jinja_is(subject, VOCAB_JINJA_SIZED)) vocab_jinja_cannot(call->rt, "take the length of", subject);
    return vocab_jinja_integer(subject.n);
}

static vocab_jinja_value first(const vocab_jinja_call *call) {
    vocab_jinja_value all = list(call);
    return all.n ? all.items[0] : (vocab_jinja_value){0};
}

static vocab_jinja_value last(const vocab_jinja_call *call) {
    if (call->subject.kind == VOCAB_JINJA_GENERATOR) vocab_jinja_cannot(call->rt, "take the last of", call->subject);
    if (vocab_jinja_is_string(call->subject)) return vocab_jinja_item(call->rt, call->subject, vocab_jinja_integer(-1));
    vocab_jinja_value all = list(call);
    return all.n ? all.items[all.n - 1] : (vocab_jinja_value){0};
}

static vocab_jinja_value reverse(const vocab_jinja_call *call) {
    const vocab_jinja_value backward[] = {vocab_jinja_none(), vocab_jinja_none(), vocab_jinja_integer(-1)};
    if (vocab_jinja_is_string(call->subject)) return vocab_jinja_slice(call->rt, call->subject, backward);
    vocab_jinja_value reversed = vocab_jinja_slice(call->rt, list(call), backward);
    return call->subject.kind == VOCAB_JINJA_GENERATOR ? reversed : vocab_jinja_generator(call->rt, reversed);
}

static vocab_jinja_value items(const vocab_jinja_call *call) {
    bool is_undefined = call->subject.kind == VOCAB_JINJA_UNDEFINED;
    return vocab_jinja_generator(call->rt, is_undefined ? list(call) : vocab_jinja_pairs(call->rt, call->subject));
}

/* In an `attribute` argument, digits are an index. */
static vocab_jinja_value key_or_index(vocab_jinja_runtime *rt, vocab_jinja_value part) {
    vocab_str text = vocab_jinja_text(part);
    int64_t index = 0;
    for (size_t at = 0; at < text.n;) {
        uint32_t c = vocab_utf8_next(text.at, &at), category = vocab_unicode(c) & VOCAB_U_CATEGORY;
        if (category != VOCAB_U_Nd && category != VOCAB_U_No) return part;
        if (c > '9' || index > INT32_MAX) vocab_jinja_refuse(rt, "the attribute `%.*s`", VOCAB_SHOWN(text));
        index = 10 * index + (c - '0');
    }
    return text.n ? vocab_jinja_integer(index) : part;
}

/* Follows an `attribute` argument, such as "function.name", from each item. None stands for no attribute, and for no
 * value to put in the place of an undefined one. */
static vocab_jinja_value *attributes_of(vocab_jinja_runtime *rt, vocab_jinja_value all, vocab_jinja_value attribute,
                                        vocab_jinja_value by_default) {
    vocab_jinja_value path = vocab_jinja_list(&attribute, attribute.kind != VOCAB_JINJA_NONE);
    if (vocab_jinja_is_string(attribute))
        path = vocab_jinja_split(rt, vocab_jinja_text(attribute), vocab_jinja_string(vocab_str_of(".")), -1);
    vocab_jinja_value *found = vocab_jinja_new_items(rt, all.n);
    for (size_t i = 0; i < all.n; i++) found[i] = all.items[i];
    for (size_t step = 0; step < path.n; step++) {
        vocab_jinja_value key = key_or_index(rt, path.items[step]);
        vocab_jinja_spend(rt, all.n + key.n);
        for (size_t i = 0; i < all.n; i++) {
            if (found[i].kind == VOCAB_JINJA_NAMESPACE) vocab_jinja_refuse(rt, "a filter that reads a namespace");
            found[i] = vocab_jinja_item(rt, found[i], key);
            if (found[i].kind == VOCAB_JINJA_UNDEFINED && by_default.kind != VOCAB_JINJA_NONE) found[i] = by_default;
        }
    }
    return found;
}

/* What the items are compared by. */
static vocab_jinja_value *keys_of(vocab_jinja_runtime *rt, vocab_jinja_value all, vocab_jinja_value attribute,
                                  vocab_jinja_value is_case_sensitive) {
    vocab_jinja_value *keys = attributes_of(rt, all, attribute, vocab_jinja_none());
    for (size_t i = 0; i < all.n && !vocab_jinja_truth(is_case_sensitive); i++)
        if (vocab_jinja_is_string(keys[i]))
            keys[i] = vocab_jinja_change_case(rt, vocab_jinja_text(keys[i]), VOCAB_JINJA_LOWER);
    return keys;
}

static vocab_jinja_value join(const vocab_jinja_call *call) {
    vocab_jinja_value all = list(call), separator = vocab_jinja_str(call->rt, call->args[0]);
    const vocab_jinja_value *parts = attributes_of(call->rt, all, call->args[1], vocab_jinja_none());
    size_t start = call->rt->text->n;
    for (size_t i = 0; i < all.n; i++) {
        if (i) vocab_jinja_write_str(call->rt, separator);
        vocab_jinja_write_str(call->rt, parts[i]);
    }
    return vocab_jinja_take_text(call->rt, start);
}

static vocab_jinja_value sort(const vocab_jinja_call *call) {
    vocab_jinja_value all = list(call), attribute = call->args[2];
    if (vocab_str_count(vocab_jinja_text(attribute), ','))
        vocab_jinja_refuse(call->rt, "sorting by several attributes");
    /* Jinja wraps each key in a list, so keys that are equal need no order. */
    vocab_jinja_value *keys = keys_of(call->rt, all, attribute, call->args[1]);
    vocab_jinja_value *wrapped = vocab_jinja_new_items(call->rt, all.n);
    for (size_t i = 0; i < all.n; i++) wrapped[i] = vocab_jinja_list(&keys[i], 1);
    return vocab_jinja_sorted(call->rt, all, wrapped, vocab_jinja_need_integer(call->rt, call->args[0]));
}

static vocab_jinja_value dictsort(const vocab_jinja_call *call) {
    vocab_jinja_value pairs = vocab_jinja_pairs(call->rt, call->subject);
    bool by_value = vocab_str_is(vocab_jinja_text(call->args[1]), "value");
    if (!by_value && !vocab_str_is(vocab_jinja_text(call->args[1]), "key"))
        vocab_jinja_fail(call->rt, "`dictsort` sorts by \"key\" or by \"value\"");
    const vocab_jinja_value *keys = keys_of(call->rt, pairs, vocab_jinja_integer(by_value), call->args[0]);
    return vocab_jinja_sorted(call->rt, pairs, keys, vocab_jinja_need_integer(call->rt, call->args[2]));
}

static vocab_jinja_value unique(const vocab_jinja_call *call) {
    vocab_jinja_value all = list(call);
    const vocab_jinja_value *keys = keys_of(call->rt, all, call->args[1], call->args[0]);
    vocab_jinja_items seen = {0}, kept = {0};
    for (size_t i = 0; i < all.n; i++) {
        vocab_jinja_put(call->rt, &seen, keys[i], vocab_jinja_none());
        if (vocab_jinja_dict_of(seen).n > kept.n) vocab_jinja_push(call->rt, &kept, all.items[i]);
    }
    return vocab_jinja_generator(call->rt, vocab_jinja_list_of(kept));
}

static vocab_jinja_value extreme(const vocab_jinja_call *call) {
    vocab_jinja_value all = list(call);
    const vocab_jinja_value *keys = keys_of(call->rt, all, call->args[1], call->args[0]);
    size_t best = 0;
    for (size_t i = 1; i < all.n; i++)
        if (vocab_jinja_compare(call->rt, call->variant, keys[i], keys[best])) best = i;
    return all.n ? all.items[best] : (vocab_jinja_value){0};
}

/* Applies the filter or test that the argument at `name_at` names, with the arguments after that one. */
static vocab_jinja_value apply_named(const vocab_jinja_call *call, size_t name_at, bool is_test,
                                     vocab_jinja_value item) {
    vocab_str name = vocab_jinja_text(call->args[name_at]);
    const vocab_jinja_builtin *builtin =
        is_test ? vocab_jinja_find_builtin(vocab_jinja_tests, name) : vocab_jinja_find_filter(name);
    if (!builtin) vocab_jinja_refuse(call->rt, "the %s `%.*s`", is_test ? "test" : "filter", VOCAB_SHOWN(name));
    vocab_jinja_call inner = *call;
    inner.subject = item;
    inner.args += name_at + 1;
    inner.n_args -= name_at + 1;
    vocab_jinja_spend(call->rt, 16);
    vocab_jinja_descend(call->rt);
    vocab_jinja_value result = vocab_jinja_invoke(builtin, &inner);
    vocab_jinja_ascend(call->rt);
    return result;
}

/* `map` and `select` take None, and anything else that is false, as empty. */
static vocab_jinja_value list_if_true(const vocab_jinja_call *call) {
    return vocab_jinja_truth(call->subject) ? list(call) : vocab_jinja_list(NULL, 0);
}

static vocab_jinja_value map(const vocab_jinja_call *call) {
    vocab_jinja_value all = list_if_true(call), none = vocab_jinja_none(), *mapped;
    if (call->n_args) {
        mapped = vocab_jinja_new_items(call->rt, all.n);
        for (size_t i = 0; i < all.n; i++) mapped[i] = apply_named(call, 0, false, all.items[i]);
    } else {
        const vocab_jinja_value *attribute = vocab_jinja_find(call->keywords, vocab_str_of("attribute"));
        const vocab_jinja_value *by_default = vocab_jinja_find(call->keywords, vocab_str_of("default"));
        if (!attribute || call->keywords.n > (by_default ? 2 : 1))
            vocab_jinja_refuse(call->rt, "`map` with these arguments");
        mapped = attributes_of(call->rt, all, *attribute, by_default ? *by_default : none);
    }
    return vocab_jinja_generator(call->rt, vocab_jinja_list(mapped, all.n));
}

static vocab_jinja_value select_items(const vocab_jinja_call *call) {
    vocab_jinja_value all = list_if_true(call), none = vocab_jinja_none();
    bool by_attribute = call->variant & BY_ATTRIBUTE, rejects = call->variant & REJECTS;
    if (by_attribute && !call->n_args) vocab_jinja_refuse(call->rt, "selecting by no attribute");
    const vocab_jinja_value *tested = attributes_of(call->rt, all, by_attribute ? call->args[0] : none, none);
    size_t name_at = by_attribute ? 1 : 0;
    vocab_jinja_items kept = {0};
    for (size_t i = 0; i < all.n; i++) {
        vocab_jinja_value result = name_at < call->n_args ? apply_named(call, name_at, true, tested[i]) : tested[i];
        if (vocab_jinja_truth(result) != rejects) vocab_jinja_push(call->rt, &kept, all.items[i]);
    }
    return vocab_jinja_generator(call->rt, vocab_jinja_list_of(kept));
}

#define CASE_SENSITIVE "case_sensitive", VOCAB_JINJA_OR_FALSE
#define ATTRIBUTE "attribute", VOCAB_JINJA_OR_NONE
#define REVERSE "reverse", VOCAB_JINJA_OR_FALSE

const vocab_jinja_builtin vocab_jinja_sequence_filters[] = {
    {"count", .function = length},
    {"dictsort", dictsort,
     .parameters = {{CASE_SENSITIVE}, {"by", {.kind = VOCAB_JINJA_STRING, .n = 3, .text = "key"}}, {REVERSE}}},
    {"first", .function = first},
    {"items", .function = items},
    {"join", join, .parameters = {{"d", VOCAB_JINJA_OR_EMPTY}, {ATTRIBUTE}}},
    {"last", .function = last},
    {"length", .function = length},
    {"list", .function = list},
    {"map", map, .is_variadic = true},
    {"max", extreme, .parameters = {{CASE_SENSITIVE}, {ATTRIBUTE}}, .variant = VOCAB_JINJA_GREATER},
    {"min", extreme, .parameters = {{CASE_SENSITIVE}, {ATTRIBUTE}}, .variant = VOCAB_JINJA_LESS},
    {"reject", select_items, .is_variadic = true, .variant = REJECTS},
    {"rejectattr", select_items, .is_variadic = true, .variant = REJECTS | BY_ATTRIBUTE},
    {"reverse", .function = reverse},
    {"select", select_items, .is_variadic = true},
    {"selectattr", select_items, .is_variadic = true, .variant = BY_ATTRIBUTE},
    {"sort", sort, .parameters = {{REVERSE}, {CASE_SENSITIVE}, {ATTRIBUTE}}},
    {"unique", unique, .parameters = {{CASE_SENSITIVE}, {ATTRIBUTE}}},
    {0},
};
