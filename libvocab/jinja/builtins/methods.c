/* The methods of strings and dicts. */
#include "base/unicode.h"
#include "jinja/builtins/builtins.h"
#include "jinja/python/compare.h"
#include "jinja/python/str.h"
#include "jinja/python/strings.h"

static vocab_jinja_value strip(const vocab_jinja_call *call) {
    return vocab_jinja_string(
        vocab_jinja_strip(call->rt, vocab_jinja_text(call->subject), call->args[0], call->variant));
}

static vocab_jinja_value split(const vocab_jinja_call *call) {
    int64_t n_most = vocab_jinja_need_integer(call->rt, call->args[1]);
    return vocab_jinja_split(call->rt, vocab_jinja_text(call->subject), call->args[0], n_most);
}

static vocab_jinja_value split_lines(const vocab_jinja_call *call) {
    return vocab_jinja_split_lines(call->rt, vocab_jinja_text(call->subject));
}

static vocab_jinja_value replace(const vocab_jinja_call *call) {
    vocab_str old = vocab_jinja_need_string(call->rt, call->args[0]);
    vocab_str new = vocab_jinja_need_string(call->rt, call->args[1]);
    int64_t n_most = vocab_jinja_need_integer(call->rt, call->args[2]);
    return vocab_jinja_replace(call->rt, vocab_jinja_text(call->subject), old, new, n_most);
}

static vocab_jinja_value change_case(const vocab_jinja_call *call) {
    return vocab_jinja_change_case(call->rt, vocab_jinja_text(call->subject), call->variant);
}

static vocab_jinja_value has_affix(const vocab_jinja_call *call) {
    vocab_str text = vocab_jinja_text(call->subject);
    vocab_jinja_value affixes =
        call->args[0].kind == VOCAB_JINJA_TUPLE ? call->args[0] : vocab_jinja_list(call->args, 1);
    for (size_t i = 0; i < affixes.n; i++) {
        vocab_str affix = vocab_jinja_need_string(call->rt, affixes.items[i]);
        vocab_jinja_spend(call->rt, 1 + affix.n / 16);
        if (call->variant == VOCAB_JINJA_LEFT ? vocab_str_starts(text, affix) : vocab_str_ends(text, affix))
            return vocab_jinja_bool(true);
    }
    return vocab_jinja_bool(false);
}

static vocab_jinja_value remove_affix(const vocab_jinja_call *call) {
    vocab_str text = vocab_jinja_text(call->subject), affix = vocab_jinja_need_string(call->rt, call->args[0]);
    if (call->variant == VOCAB_JINJA_LEFT && vocab_str_starts(text, affix)) text = vocab_str_from(text, affix.n);
    if (call->variant == VOCAB_JINJA_RIGHT && vocab_str_ends(text, affix)) text.n -= affix.n;
    return vocab_jinja_string(text);
}

static vocab_jinja_value find(const vocab_jinja_call *call) {
    vocab_str text = vocab_jinja_text(call->subject);
    const char *found = vocab_jinja_search(text, vocab_jinja_need_string(call->rt, call->args[0]));
    return vocab_jinja_integer(found ? (int64_t)vocab_utf8_count(vocab_str_slice(text, 0, found - text.at)) : -1);
}

static vocab_jinja_value join(const vocab_jinja_call *call) {
    vocab_jinja_value parts = vocab_jinja_iterate(call->rt, call->args[0]);
    size_t start = call->rt->text->n;
    for (size_t i = 0; i < parts.n; i++) {
        if (i) vocab_jinja_write_str(call->rt, call->subject);
        vocab_jinja_write(call->rt, vocab_jinja_need_string(call->rt, parts.items[i]));
    }
    return vocab_jinja_take_text(call->rt, start);
}

/* Takes "{}" and "{name}", and no positions, conversions or specifications. */
static vocab_jinja_value format(const vocab_jinja_call *call) {
    vocab_jinja_runtime *rt = call->rt;
    vocab_str text = vocab_jinja_text(call->subject);
    size_t start = rt->text->n, n_used = 0;
    vocab_jinja_spend(rt, text.n * (1 + call->keywords.n));
    for (size_t at = 0; at < text.n; at++) {
        bool is_brace = text.at[at] == '{' || text.at[at] == '}';
        if (!is_brace || (at + 1 < text.n && text.at[at + 1] == text.at[at])) {
            vocab_jinja_write(rt, vocab_str_slice(text, at, at + 1));
            at += is_brace;
            continue;
        }
        const char *close = text.at[at] == '{' ? memchr(text.at + at, '}', text.n - at) : NULL;
        if (!close) vocab_jinja_fail(rt, "a brace of the format \"%.*s\" has no partner", VOCAB_SHOWN(text));
        vocab_str name = vocab_str_slice(text, at + 1, close - text.at);
        const vocab_jinja_value *field = NULL;
        if (!name.n && n_used < call->n_args) field = &call->args[n_used++];
        if (name.n && !vocab_str_trim(name, "abcdefghijklmnopqrstuvwxyz_").n)
            field = vocab_jinja_find(call->keywords, name);
        if (!field) vocab_jinja_refuse(rt, "the field {%.*s} of `format` with these arguments", VOCAB_SHOWN(name));
        vocab_jinja_write_str(rt, *field);
        at = close - text.at;
    }
    return vocab_jinja_take_text(rt, start);
}

static vocab_jinja_value get(const vocab_jinja_call *call) {
    const vocab_jinja_value *found = vocab_jinja_look_up(call->rt, call->subject, call->args[0]);
    return found ? *found : call->args[1];
}

static vocab_jinja_value items(const vocab_jinja_call *call) {
    return vocab_jinja_as(VOCAB_JINJA_VIEW, vocab_jinja_pairs(call->rt, call->subject));
}

static vocab_jinja_value keys(const vocab_jinja_call *call) {
    return vocab_jinja_as(VOCAB_JINJA_VIEW, vocab_jinja_iterate(call->rt, call->subject));
}

static vocab_jinja_value values(const vocab_jinja_call *call) {
    vocab_jinja_value dict = call->subject, *all = vocab_jinja_new_items(call->rt, dict.n);
    for (size_t i = 0; i < dict.n; i++) all[i] = dict.items[2 * i + 1];
    return vocab_jinja_as(VOCAB_JINJA_VIEW, vocab_jinja_list(all, dict.n));
}

#define OF_STRING .kinds = VOCAB_JINJA_KIND(STRING)
#define OF_DICT .kinds = VOCAB_JINJA_KIND(DICT)

const vocab_jinja_builtin vocab_jinja_methods[] = {
    {"capitalize", change_case, OF_STRING, .variant = VOCAB_JINJA_CAPITALIZED},
    {"endswith", has_affix, OF_STRING, .parameters = {{.name = ""}}, .variant = VOCAB_JINJA_RIGHT},
    {"find", find, OF_STRING, .parameters = {{.name = ""}}},
    {"format", format, OF_STRING, .is_variadic = true},
    {"join", join, OF_STRING, .parameters = {{.name = ""}}},
    {"lower", change_case, OF_STRING, .variant = VOCAB_JINJA_LOWER},
    {"lstrip", strip, OF_STRING, .parameters = {{"", VOCAB_JINJA_OR_NONE}}, .variant = VOCAB_JINJA_LEFT},
    {"removeprefix", remove_affix, OF_STRING, .parameters = {{.name = ""}}, .variant = VOCAB_JINJA_LEFT},
    {"removesuffix", remove_affix, OF_STRING, .parameters = {{.name = ""}}, .variant = VOCAB_JINJA_RIGHT},
    {"replace", replace, OF_STRING, .parameters = {{.name = ""}, {.name = ""}, {"", VOCAB_JINJA_OR(-1)}}},
    {"rstrip", strip, OF_STRING, .parameters = {{"", VOCAB_JINJA_OR_NONE}}, .variant = VOCAB_JINJA_RIGHT},
    {"split", split, OF_STRING, .parameters = {{"sep", VOCAB_JINJA_OR_NONE}, {"maxsplit", VOCAB_JINJA_OR(-1)}}},
    {"splitlines", split_lines, OF_STRING},
    {"startswith", has_affix, OF_STRING, .parameters = {{.name = ""}}, .variant = VOCAB_JINJA_LEFT},
    {"strip", strip, OF_STRING, .parameters = {{"", VOCAB_JINJA_OR_NONE}}, .variant = VOCAB_JINJA_BOTH},
    {"title", change_case, OF_STRING, .variant = VOCAB_JINJA_TITLE_METHOD},
    {"upper", change_case, OF_STRING, .variant = VOCAB_JINJA_UPPER},

    {"get", get, OF_DICT, .parameters = {{.name = ""}, {"", VOCAB_JINJA_OR_NONE}}},
    {"items", items, OF_DICT},
    {"keys", keys, OF_DICT},
    {"values", values, OF_DICT},
    {0},
};
