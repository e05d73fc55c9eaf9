/* Describing, checking and iterating values. */
#include "jinja/python/types.h"

#include "base/unicode.h"

typedef struct {
    vocab_jinja_value list;
    bool is_used;
} generator;

const char *vocab_jinja_describe(vocab_jinja_value value) {
    static const char *const names[] = {
        [VOCAB_JINJA_UNDEFINED] = "an undefined value",
        [VOCAB_JINJA_NONE] = "None",
        [VOCAB_JINJA_BOOL] = "a boolean",
        [VOCAB_JINJA_INTEGER] = "an integer",
        [VOCAB_JINJA_FLOAT] = "a float",
        [VOCAB_JINJA_BIG_INTEGER] = "an integer past 64 bits",
        [VOCAB_JINJA_STRING] = "a string",
        [VOCAB_JINJA_LIST] = "a list",
        [VOCAB_JINJA_TUPLE] = "a tuple",
        [VOCAB_JINJA_DICT] = "a dict",
        [VOCAB_JINJA_MARKUP] = "a string marked safe",
        [VOCAB_JINJA_RANGE] = "a range",
        [VOCAB_JINJA_VIEW] = "a view of a dict",
        [VOCAB_JINJA_GENERATOR] = "a generator",
        [VOCAB_JINJA_NAMESPACE] = "a namespace",
        [VOCAB_JINJA_LOOP] = "`loop`",
        [VOCAB_JINJA_MACRO] = "a macro",
        [VOCAB_JINJA_FUNCTION] = "a function",
        [VOCAB_JINJA_METHOD] = "a method",
    };
    return names[value.kind];
}

void vocab_jinja_cannot(vocab_jinja_runtime *rt, const char *action, vocab_jinja_value value) {
    if (value.kind == VOCAB_JINJA_UNDEFINED && value.n)
        vocab_jinja_fail(rt, "cannot %s `%.*s`, which is undefined", action,
                         VOCAB_SHOWN(((vocab_str){value.text, value.n})));
    /* Python can do more with these two than we can. */
    if (value.kind == VOCAB_JINJA_BIG_INTEGER || value.kind == VOCAB_JINJA_LOOP)
        vocab_jinja_refuse(rt, "this use of %s", vocab_jinja_describe(value));
    vocab_jinja_fail(rt, "cannot %s %s", action, vocab_jinja_describe(value));
}

vocab_str vocab_jinja_need_string(vocab_jinja_runtime *rt, vocab_jinja_value value) {
    if (!vocab_jinja_is_string(value)) vocab_jinja_cannot(rt, "use, in place of a string,", value);
    return vocab_jinja_text(value);
}

int64_t vocab_jinja_need_integer(vocab_jinja_runtime *rt, vocab_jinja_value value) {
    if (!vocab_jinja_is(value, VOCAB_JINJA_INTEGERS)) vocab_jinja_cannot(rt, "use, in place of an integer,", value);
    return value.integer;
}

static vocab_jinja_value characters(vocab_jinja_runtime *rt, vocab_str text) {
    size_t n_characters = vocab_utf8_count(text);
    vocab_jinja_value *items = vocab_jinja_new_items(rt, n_characters);
    for (size_t i = 0, start = 0; i < n_characters; start += items[i++].n)
        items[i] = vocab_jinja_string(vocab_str_slice(text, start, vocab_utf8_after(text.at, start)));
    return vocab_jinja_list(items, n_characters);
}

static vocab_jinja_value keys(vocab_jinja_runtime *rt, vocab_jinja_value dict) {
    vocab_jinja_value *items = vocab_jinja_new_items(rt, dict.n);
    for (size_t i = 0; i < dict.n; i++) items[i] = dict.items[2 * i];
    return vocab_jinja_list(items, dict.n);
}

static vocab_jinja_value use_up(vocab_jinja_runtime *rt, generator *source) {
    /* What Python would have left in it depends on how far the first pass went. */
    if (source->is_used) vocab_jinja_refuse(rt, "a second pass over a generator");
    source->is_used = true;
    return source->list;
}

static vocab_jinja_value as_list(vocab_jinja_runtime *rt, vocab_jinja_value value) {
    if (vocab_jinja_is(value, VOCAB_JINJA_INDEXED | VOCAB_JINJA_KIND(VIEW)))
        return vocab_jinja_as(VOCAB_JINJA_LIST, value);
    if (vocab_jinja_is_string(value)) return characters(rt, vocab_jinja_text(value));
    switch (value.kind) {
    case VOCAB_JINJA_DICT: return keys(rt, value);
    case VOCAB_JINJA_GENERATOR: return use_up(rt, value.object);
    case VOCAB_JINJA_UNDEFINED: return vocab_jinja_list(NULL, 0);
    default: vocab_jinja_cannot(rt, "iterate over", value);
    }
}

vocab_jinja_value vocab_jinja_iterate(vocab_jinja_runtime *rt, vocab_jinja_value value) {
    vocab_jinja_value list = as_list(rt, value);
    vocab_jinja_spend(rt, list.n);
    return list;
}

vocab_jinja_value vocab_jinja_generator(vocab_jinja_runtime *rt, vocab_jinja_value list) {
    generator *made = vocab_jinja_allocate(rt, sizeof *made);
    made->list = list;
    return (vocab_jinja_value){.kind = VOCAB_JINJA_GENERATOR, .object = made};
}

vocab_jinja_value vocab_jinja_pairs(vocab_jinja_runtime *rt, vocab_jinja_value dict) {
    if (dict.kind != VOCAB_JINJA_DICT) vocab_jinja_cannot(rt, "take the items of", dict);
    vocab_jinja_value *pairs = vocab_jinja_new_items(rt, dict.n);
    for (size_t i = 0; i < dict.n; i++)
        pairs[i] = vocab_jinja_as(VOCAB_JINJA_TUPLE, vocab_jinja_list(dict.items + 2 * i, 2));
    return vocab_jinja_list(pairs, dict.n);
}
