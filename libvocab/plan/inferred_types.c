#include "plan/inferred_types.h"

#include <ctype.h>

#include "encode/cells.h"

static vocab_str skip(vocab_str text, char first, char last) {
    while (text.n && first <= *text.at && *text.at <= last) text = vocab_str_from(text, 1);
    return text;
}

static bool take(vocab_str *text, char one, char other) {
    bool is_there = text->n && (*text->at == one || *text->at == other);
    *text = vocab_str_from(*text, is_there);
    return is_there;
}

/* A larger integer loads as a float, or as an unsigned integer, and neither can be cast to a signed one. */
static vocab_inferred_type infer_integer_type(vocab_str digits) {
    const vocab_str largest = vocab_str_of("9223372036854775807");
    bool fits = digits.n < largest.n || (digits.n == largest.n && memcmp(digits.at, largest.at, largest.n) <= 0);
    return fits ? VOCAB_INFERS_INTEGER : VOCAB_INFERS_FLOAT;
}

static vocab_inferred_type infer_number_type(vocab_str text, vocab_inferred_type otherwise) {
    take(&text, '-', '+');
    vocab_str rest = skip(text, '0', '9');
    if (!rest.n) return text.n ? infer_integer_type(text) : otherwise;
    if (take(&rest, '.', '.') && !skip(rest, '0', '0').n) return VOCAB_INFERS_WHOLE_FLOAT;
    rest = skip(rest, '0', '9');
    if (rest.n < text.n && take(&rest, 'e', 'E')) take(&rest, '-', '+');
    return skip(rest, '0', '9').n ? otherwise : VOCAB_INFERS_FLOAT;
}

/* A 0 in the pattern stands for any digit. */
static inline bool take_pattern(vocab_str *text, const char *pattern) {
    size_t n = 0;
    for (; pattern[n]; n++)
        if (n == text->n || (pattern[n] == '0' ? !isdigit((unsigned char)text->at[n]) : text->at[n] != pattern[n]))
            return false;
    *text = vocab_str_from(*text, n);
    return true;
}

/* A day, perhaps with a time in whole seconds and a zone. */
static bool is_timestamp(vocab_str text) {
    if (!take_pattern(&text, "0000-00-00")) return false;
    if (!take_pattern(&text, "T00") && !take_pattern(&text, " 00")) return !text.n;
    while (take_pattern(&text, ":00")) continue;
    if (take(&text, '+', '-')) return !skip(text, '0', ':').n;
    take(&text, 'Z', 'Z');
    return !text.n;
}

vocab_inferred_type vocab_infer_json_type(const vocab_cell *value) {
    vocab_str text = {value->text, value->n};
    switch (value->type) {
    case VOCAB_JSON_NULL: return VOCAB_INFERS_NULL;
    case VOCAB_JSON_FALSE:
    case VOCAB_JSON_TRUE: return VOCAB_INFERS_BOOLEAN;
    case VOCAB_JSON_NUMBER: return infer_number_type(text, VOCAB_INFERS_FLOAT);
    case VOCAB_JSON_ARRAY: return VOCAB_INFERS_LIST;
    case VOCAB_JSON_OBJECT: return VOCAB_INFERS_OBJECT;
    default: return is_timestamp(text) ? VOCAB_INFERS_TIMESTAMP : VOCAB_INFERS_TEXT;
    }
}

vocab_inferred_type vocab_infer_csv_type(vocab_str cell) {
    vocab_inferred_type type = infer_number_type(cell, VOCAB_INFERS_TEXT);
    if (type != VOCAB_INFERS_TEXT) return type;
    if (vocab_is_null_text(cell)) return VOCAB_INFERS_NAN;
    if (vocab_str_is_in_any_case(cell, "true") || vocab_str_is_in_any_case(cell, "false")) return VOCAB_INFERS_BOOLEAN;
    return infer_number_type(vocab_str_trim(cell, " \t"), VOCAB_INFERS_TEXT);
}

unsigned vocab_castable_types(unsigned first_types) {
    unsigned present = first_types & ~VOCAB_INFERS_MISSING;
    if (!first_types) return 0;
    if (first_types == VOCAB_INFERS_NULL) return VOCAB_INFERS_NULL;
    if ((first_types & ~VOCAB_INFERS_NULL) == VOCAB_INFERS_INTEGER)
        return VOCAB_INFERS_MISSING | VOCAB_INFERS_INTEGER | VOCAB_INFERS_WHOLE_FLOAT;
    if (!(present & ~VOCAB_INFERS_NUMBERS)) return VOCAB_INFERS_MISSING | VOCAB_INFERS_NUMBERS;
    if ((present & ~VOCAB_INFERS_TIMESTAMP) == VOCAB_INFERS_TEXT) return ~VOCAB_INFERS_NESTED;
    /* A column of mixed types is kept as JSON, or in a CSV as text, and so takes anything. */
    return __builtin_popcount(present) > 1 ? ~0U : VOCAB_INFERS_MISSING | present;
}
