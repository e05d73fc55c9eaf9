/* A template cannot tell a method from a key by its spelling, so every attribute of Python's types is listed here. */
#include "jinja/python/access.h"

#include "base/unicode.h"
#include "base/words.h"
#include "jinja/python/compare.h"

typedef enum { ABSENT, METHOD, HIDDEN_BY_SANDBOX, UNSUPPORTED } attribute_kind;

static const struct {
    unsigned owners;
    attribute_kind kind;
    const char *names;
} attributes[] = {
    {VOCAB_JINJA_KIND(DICT), METHOD, "copy fromkeys get items keys values"},
    {VOCAB_JINJA_KIND(DICT), HIDDEN_BY_SANDBOX, "clear pop popitem setdefault update"},
    {VOCAB_JINJA_KIND(LIST), METHOD, "copy"},
    {VOCAB_JINJA_INDEXED, METHOD, "count index"},
    {VOCAB_JINJA_STRINGS, METHOD,
     "capitalize casefold center count encode endswith expandtabs find format format_map index isalnum isalpha isascii"
     " isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join ljust lower lstrip"
     " maketrans partition removeprefix removesuffix replace rfind rindex rjust rpartition rsplit rstrip split"
     " splitlines startswith strip swapcase title translate upper zfill"},
    {VOCAB_JINJA_KIND(MARKUP), METHOD, "escape striptags unescape"},
    {VOCAB_JINJA_NUMBERS, UNSUPPORTED,
     "as_integer_ratio bit_count bit_length conjugate denominator from_bytes from_number fromhex hex imag is_integer"
     " numerator real to_bytes"},
    {VOCAB_JINJA_KIND(RANGE), UNSUPPORTED, "start step stop"},
};

static attribute_kind find_attribute(unsigned owners, vocab_str name) {
    if (vocab_str_starts(name, vocab_str_of("__"))) return UNSUPPORTED;
    for (size_t i = 0; i < VOCAB_COUNT(attributes); i++)
        if ((attributes[i].owners & owners) && vocab_words_have(attributes[i].names, name)) return attributes[i].kind;
    return ABSENT;
}

bool vocab_jinja_is_plain_key(vocab_str name) {
    return find_attribute(~0U, name) == ABSENT;
}

static void require_parts(vocab_jinja_runtime *rt, vocab_jinja_value subject) {
    unsigned opaque = VOCAB_JINJA_KIND(VIEW) | VOCAB_JINJA_KIND(GENERATOR) | VOCAB_JINJA_KIND(LOOP) |
                      VOCAB_JINJA_KIND(MACRO) | VOCAB_JINJA_KIND(FUNCTION);
    if (vocab_jinja_is(subject, opaque)) vocab_jinja_refuse(rt, "looking inside %s", vocab_jinja_describe(subject));
    if (subject.kind == VOCAB_JINJA_UNDEFINED) vocab_jinja_cannot(rt, "look inside", subject);
}

vocab_jinja_value vocab_jinja_attribute(vocab_jinja_runtime *rt, vocab_jinja_value subject, vocab_str name) {
    require_parts(rt, subject);
    vocab_jinja_spend(rt, 8);
    switch (find_attribute(1U << subject.kind, name)) {
    case METHOD: return vocab_jinja_as(VOCAB_JINJA_METHOD, vocab_jinja_string(name));
    case HIDDEN_BY_SANDBOX: return vocab_jinja_undefined(name);
    case UNSUPPORTED: vocab_jinja_refuse(rt, "`.%.*s` of %s", VOCAB_SHOWN(name), vocab_jinja_describe(subject));
    case ABSENT: break;
    }
    if (subject.kind == VOCAB_JINJA_NAMESPACE) subject = vocab_jinja_namespace_dict(subject);
    const vocab_jinja_value *found =
        subject.kind == VOCAB_JINJA_DICT ? vocab_jinja_look_up(rt, subject, vocab_jinja_string(name)) : NULL;
    return found ? *found : vocab_jinja_undefined(name);
}

static size_t length(vocab_jinja_runtime *rt, vocab_jinja_value sequence) {
    vocab_jinja_spend_on(rt, vocab_jinja_text(sequence));
    return vocab_jinja_is_string(sequence) ? vocab_utf8_count(vocab_jinja_text(sequence)) : sequence.n;
}

static vocab_jinja_value substring(vocab_jinja_value string, size_t first_character, size_t n_characters) {
    size_t start = 0;
    while (first_character--) start = vocab_utf8_after(string.text, start);
    size_t end = start;
    while (n_characters--) end = vocab_utf8_after(string.text, end);
    return vocab_jinja_as(string.kind, vocab_jinja_string(vocab_str_slice(vocab_jinja_text(string), start, end)));
}

vocab_jinja_value vocab_jinja_item(vocab_jinja_runtime *rt, vocab_jinja_value subject, vocab_jinja_value key) {
    require_parts(rt, subject);
    if (vocab_jinja_is(subject, VOCAB_JINJA_INDEXED | VOCAB_JINJA_STRINGS) &&
        vocab_jinja_is(key, VOCAB_JINJA_INTEGERS)) {
        int64_t n = length(rt, subject), index = key.integer < 0 ? key.integer + n : key.integer;
        if (index >= 0 && index < n)
            return vocab_jinja_is_string(subject) ? substring(subject, index, 1) : subject.items[index];
    }
    if (subject.kind == VOCAB_JINJA_DICT && key.kind != VOCAB_JINJA_LIST && key.kind != VOCAB_JINJA_DICT) {
        const vocab_jinja_value *found = vocab_jinja_look_up(rt, subject, key);
        if (found) return *found;
    }
    return vocab_jinja_is_string(key) ? vocab_jinja_attribute(rt, subject, vocab_jinja_text(key))
                                      : (vocab_jinja_value){0};
}

static int64_t clamp_bound(vocab_jinja_runtime *rt, vocab_jinja_value bound, int64_t n, bool goes_back,
                           int64_t by_default) {
    if (bound.kind == VOCAB_JINJA_NONE) return by_default;
    int64_t index = vocab_jinja_need_integer(rt, bound);
    return index < 0 ? VOCAB_MAX(index + n, -goes_back) : VOCAB_MIN(index, n - goes_back);
}

vocab_jinja_value vocab_jinja_slice(vocab_jinja_runtime *rt, vocab_jinja_value subject,
                                    const vocab_jinja_value bounds[3]) {
    if (!vocab_jinja_is(subject, VOCAB_JINJA_INDEXED | VOCAB_JINJA_STRINGS)) vocab_jinja_cannot(rt, "slice", subject);
    int64_t n = length(rt, subject),
            step = bounds[2].kind == VOCAB_JINJA_NONE ? 1 : vocab_jinja_need_integer(rt, bounds[2]);
    if (!step) vocab_jinja_fail(rt, "cannot slice with a step of zero");
    bool goes_back = step < 0;
    int64_t start = clamp_bound(rt, bounds[0], n, goes_back, goes_back ? n - 1 : 0);
    int64_t distance = clamp_bound(rt, bounds[1], n, goes_back, goes_back ? -1 : n) - start;
    int64_t n_taken = (goes_back ? distance < 0 : distance > 0) ? (distance + (goes_back ? 1 : -1)) / step + 1 : 0;

    if (step == 1 && vocab_jinja_is_string(subject)) return substring(subject, start, n_taken);
    if (step == 1 && n_taken) return vocab_jinja_as(subject.kind, vocab_jinja_list(subject.items + start, n_taken));
    const vocab_jinja_value *all = vocab_jinja_iterate(rt, subject).items;
    if (vocab_jinja_is_string(subject)) {
        size_t text_start = rt->text->n;
        for (int64_t i = 0; i < n_taken; i++) vocab_jinja_write(rt, vocab_jinja_text(all[start + i * step]));
        return vocab_jinja_as(subject.kind, vocab_jinja_take_text(rt, text_start));
    }
    vocab_jinja_value *taken = vocab_jinja_new_items(rt, n_taken);
    for (int64_t i = 0; i < n_taken; i++) taken[i] = all[start + i * step];
    return vocab_jinja_as(subject.kind, vocab_jinja_list(taken, n_taken));
}

void vocab_jinja_set_attribute(vocab_jinja_runtime *rt, vocab_jinja_value namespace, vocab_jinja_value name,
                               vocab_jinja_value value) {
    if (namespace.kind != VOCAB_JINJA_NAMESPACE) vocab_jinja_cannot(rt, "set an attribute of", namespace);
    if (vocab_str_starts(vocab_jinja_text(name), vocab_str_of("_")))
        vocab_jinja_fail(rt, "transformers forbids `%.*s` in a namespace, for its underscore",
                         VOCAB_SHOWN(vocab_jinja_text(name)));
    vocab_jinja_put(rt, namespace.object, name, value);
}
