/* The filters that take their subject whole: for text, numbers and JSON. */
#include <math.h>

#include "base/unicode.h"
#include "jinja/builtins/builtins.h"
#include "jinja/python/arithmetic.h"
#include "jinja/python/json_dumps.h"
#include "jinja/python/str.h"
#include "jinja/python/strings.h"

static vocab_str text_of(const vocab_jinja_call *call, vocab_jinja_value value) {
    return vocab_jinja_text(vocab_jinja_str(call->rt, value));
}

/* For the filters whose result is marked safe if their subject was. */
static vocab_jinja_value like_subject(const vocab_jinja_call *call, vocab_jinja_value string) {
    return call->subject.kind == VOCAB_JINJA_MARKUP ? vocab_jinja_as(VOCAB_JINJA_MARKUP, string) : string;
}

static vocab_jinja_value or_default(const vocab_jinja_call *call) {
    bool is_missing = vocab_jinja_truth(call->args[1]) ? !vocab_jinja_truth(call->subject)
                                                       : call->subject.kind == VOCAB_JINJA_UNDEFINED;
    return is_missing ? call->args[0] : call->subject;
}

static vocab_jinja_value string(const vocab_jinja_call *call) {
    return vocab_jinja_str(call->rt, call->subject);
}

static vocab_jinja_value safe(const vocab_jinja_call *call) {
    return vocab_jinja_as(VOCAB_JINJA_MARKUP, string(call));
}

static vocab_jinja_value trim(const vocab_jinja_call *call) {
    vocab_str trimmed = vocab_jinja_strip(call->rt, text_of(call, call->subject), call->args[0], VOCAB_JINJA_BOTH);
    return like_subject(call, vocab_jinja_string(trimmed));
}

static vocab_jinja_value change_case(const vocab_jinja_call *call) {
    vocab_jinja_value changed = vocab_jinja_change_case(call->rt, text_of(call, call->subject), call->variant);
    return call->variant == VOCAB_JINJA_TITLE_FILTER ? changed : like_subject(call, changed);
}

static vocab_jinja_value replace(const vocab_jinja_call *call) {
    int64_t n_most = call->args[2].kind == VOCAB_JINJA_NONE ? -1 : vocab_jinja_need_integer(call->rt, call->args[2]);
    vocab_str text = text_of(call, call->subject), old = text_of(call, call->args[0]);
    return vocab_jinja_replace(call->rt, text, old, text_of(call, call->args[1]), n_most);
}

static vocab_jinja_value format(const vocab_jinja_call *call) {
    if (call->keywords.n) vocab_jinja_refuse(call->rt, "the filter `format` with keywords");
    vocab_jinja_value values = vocab_jinja_as(VOCAB_JINJA_TUPLE, vocab_jinja_list(call->args, call->n_args));
    return vocab_jinja_compute(call->rt, "%", string(call), values);
}

static vocab_jinja_value indent(const vocab_jinja_call *call) {
    vocab_jinja_runtime *rt = call->rt;
    if (call->subject.kind != VOCAB_JINJA_STRING)
        vocab_jinja_refuse(rt, "indenting %s", vocab_jinja_describe(call->subject));
    vocab_str indentation = vocab_jinja_indentation(rt, call->args[0]);
    bool indents_first = vocab_jinja_truth(call->args[1]), indents_blank = vocab_jinja_truth(call->args[2]);
    vocab_jinja_value ended = vocab_jinja_compute(rt, "+", call->subject, vocab_jinja_string(vocab_str_of("\n")));
    vocab_jinja_value lines = vocab_jinja_split_lines(rt, vocab_jinja_text(ended));
    size_t start = rt->text->n;
    for (size_t i = 0; i < lines.n; i++) {
        if (i) vocab_jinja_write_text(rt, "\n");
        if (i ? indents_blank || lines.items[i].n : indents_first) vocab_jinja_write(rt, indentation);
        vocab_jinja_write(rt, vocab_jinja_text(lines.items[i]));
    }
    return vocab_jinja_take_text(rt, start);
}

static vocab_jinja_value tojson(const vocab_jinja_call *call) {
    vocab_jinja_json_options options = {call->args[0], call->args[1], call->args[2], call->args[3]};
    return vocab_jinja_json_dumps(call->rt, call->subject, &options);
}

static bool skip_any(vocab_str *rest, const char *characters, size_t n_most) {
    size_t n = 0;
    while (n < n_most && n < rest->n && rest->at[n] && strchr(characters, rest->at[n])) n++;
    *rest = vocab_str_from(*rest, n);
    return n;
}

static bool is_decimal(vocab_str rest) {
    static const char digits[] = "0123456789";
    skip_any(&rest, "+-", 1);
    bool has_digits = skip_any(&rest, digits, SIZE_MAX);
    if (skip_any(&rest, ".", 1)) has_digits |= skip_any(&rest, digits, SIZE_MAX);
    if (skip_any(&rest, "eE", 1)) {
        skip_any(&rest, "+-", 1);
        has_digits &= skip_any(&rest, digits, SIZE_MAX);
    }
    return has_digits && !rest.n;
}

/* Whether it may be one of the other spellings that Python reads: 1_000, inf, nan, or digits of another script. */
static bool may_be_number(vocab_str text) {
    skip_any(&text, "+-", 1);
    bool is_word = text.n == 3 || text.n == 8, has_digit = false, has_rarity = false;
    if (is_word && (!strncasecmp(text.at, "infinity", text.n) || !strncasecmp(text.at, "nan", 3))) return true;
    for (size_t at = 0; at < text.n;) {
        uint32_t c = vocab_utf8_next(text.at, &at);
        bool is_digit = (vocab_unicode(c) & VOCAB_U_CATEGORY) == VOCAB_U_Nd;
        if (!is_digit && !(c && c < 0x80 && strchr("_.eE+-", c))) return false;
        has_digit |= is_digit;
        has_rarity |= c == '_' || c >= 0x80;
    }
    return has_digit && has_rarity;
}

/* Python's float(subject). False where that raises an error that the filters catch. */
static bool read_float(const vocab_jinja_call *call, double *number) {
    vocab_jinja_runtime *rt = call->rt;
    vocab_jinja_value subject = call->subject;
    if (subject.kind == VOCAB_JINJA_UNDEFINED || subject.kind == VOCAB_JINJA_BIG_INTEGER)
        vocab_jinja_cannot(rt, "make a number of", subject);
    if (vocab_jinja_is(subject, VOCAB_JINJA_NUMBERS)) {
        *number = subject.kind == VOCAB_JINJA_FLOAT ? subject.number : (double)subject.integer;
        return true;
    }
    vocab_str text = vocab_jinja_text(subject);
    vocab_jinja_spend(rt, text.n);
    text = vocab_str_slice(text, 0, vocab_space_start(text, text.n));
    text = vocab_str_from(text, vocab_space_end(text, 0));
    if (may_be_number(text)) vocab_jinja_refuse(rt, "reading \"%.*s\" as a number", VOCAB_SHOWN(text));
    if (!is_decimal(text)) return false;
    *number = vocab_json_double(&(vocab_json){.text = vocab_jinja_copy(rt, text)});
    return true;
}

static vocab_jinja_value to_float(const vocab_jinja_call *call) {
    double number;
    return read_float(call, &number) ? vocab_jinja_float(number) : call->args[0];
}

static vocab_jinja_value to_integer(const vocab_jinja_call *call) {
    double number;
    if (call->subject.kind == VOCAB_JINJA_INTEGER) return call->subject;
    if (!read_float(call, &number)) return call->args[0];
    if (!(fabs(number) < 0x1p53)) vocab_jinja_refuse(call->rt, "`int` of a number past 53 bits");
    return vocab_jinja_integer((int64_t)number);
}

const vocab_jinja_builtin vocab_jinja_scalar_filters[] = {
    {"capitalize", change_case, .variant = VOCAB_JINJA_CAPITALIZED},
    {"d", or_default, .parameters = {{"default_value", VOCAB_JINJA_OR_EMPTY}, {"boolean", VOCAB_JINJA_OR_FALSE}}},
    {"default", or_default, .parameters = {{"default_value", VOCAB_JINJA_OR_EMPTY}, {"boolean", VOCAB_JINJA_OR_FALSE}}},
    {"float", to_float, .parameters = {{"default", .by_default = {.kind = VOCAB_JINJA_FLOAT}}}},
    {"format", format, .is_variadic = true},
    {"indent", indent,
     .parameters = {{"width", VOCAB_JINJA_OR(4)}, {"first", VOCAB_JINJA_OR_FALSE}, {"blank", VOCAB_JINJA_OR_FALSE}}},
    {"int", to_integer, .parameters = {{"default", VOCAB_JINJA_OR(0)}}},
    {"lower", change_case, .variant = VOCAB_JINJA_LOWER},
    {"replace", replace, .parameters = {{.name = "old"}, {.name = "new"}, {"count", VOCAB_JINJA_OR_NONE}}},
    {"safe", .function = safe},
    {"string", .function = string},
    {"title", change_case, .variant = VOCAB_JINJA_TITLE_FILTER},
    {"tojson", tojson,
     .parameters = {{"ensure_ascii", VOCAB_JINJA_OR_FALSE},
                    {"indent", VOCAB_JINJA_OR_NONE},
                    {"separators", VOCAB_JINJA_OR_NONE},
                    {"sort_keys", VOCAB_JINJA_OR_FALSE}}},
    {"trim", trim, .parameters = {{"chars", VOCAB_JINJA_OR_NONE}}},
    {"upper", change_case, .variant = VOCAB_JINJA_UPPER},
    {0},
};
