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

/* ---- Numbers ---- */

static unsigned infer_long_integer_type(vocab_str digits, bool is_negative) {
    digits = skip(digits, '0', '0');
    if (!vocab_digits_exceed(digits.at, digits.n, "9007199254740992")) return VOCAB_INFERS_INTEGER;
    if (!vocab_digits_exceed(digits.at, digits.n, is_negative ? "9223372036854775808" : "9223372036854775807"))
        return VOCAB_INFERS_LARGE;
    bool overflows = is_negative || vocab_digits_exceed(digits.at, digits.n, "18446744073709551615");
    return VOCAB_INFERS_UNSIGNED | (overflows ? VOCAB_INFERS_OVERFLOW : 0);
}

/* For what follows the n_digits before a point or an exponent. */
static unsigned infer_float_type(vocab_str rest, size_t n_digits) {
    bool has_point = take(&rest, '.', '.');
    vocab_str exponent = skip(rest, '0', '9');
    if (!n_digits && (!has_point || exponent.n == rest.n)) return 0;
    if (!skip(rest, '0', '0').n && n_digits <= VOCAB_EXACT_DIGITS) return VOCAB_INFERS_WHOLE_FLOAT;
    if (!exponent.n) return VOCAB_INFERS_FLOAT;
    if (!take(&exponent, 'e', 'E')) return 0;
    take(&exponent, '-', '+');
    return exponent.n && !skip(exponent, '0', '9').n ? VOCAB_INFERS_FLOAT : 0;
}

/* None, if the text is no number. */
static inline unsigned infer_number_type(vocab_str text) {
    bool is_negative = text.n && *text.at == '-';
    take(&text, '-', '+');
    vocab_str rest = skip(text, '0', '9');
    if (rest.n || !text.n) return infer_float_type(rest, text.n - rest.n);
    unsigned type = text.n <= VOCAB_EXACT_DIGITS ? VOCAB_INFERS_INTEGER : infer_long_integer_type(text, is_negative);
    return is_negative ? type | VOCAB_INFERS_NEGATIVE : type;
}

static bool is_infinity(vocab_str text) {
    take(&text, '-', '+');
    return vocab_str_is_in_any_case(text, "inf") || vocab_str_is_in_any_case(text, "infinity");
}

/* ---- Timestamps ---- */

/* Takes `before` and then a number of so many digits, if both are there and the number is at most `most`. */
static bool take_number(vocab_str *text, const char *before, size_t n_digits, int most, int *number) {
    size_t start = strlen(before);
    if (text->n < start + n_digits || !vocab_str_starts(*text, vocab_str_of(before))) return false;
    *number = 0;
    for (size_t i = start; i < start + n_digits; i++) {
        if (!isdigit((unsigned char)text->at[i])) return false;
        *number = *number * 10 + text->at[i] - '0';
    }
    if (*number <= most) *text = vocab_str_from(*text, start + n_digits);
    return *number <= most;
}

static bool take_day(vocab_str *text, int *year) {
    static const int month_lengths[] = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int month, day;
    if (!take_number(text, "", 4, 9999, year) || !take_number(text, "-", 2, 12, &month)) return false;
    bool has_leap_day = month == 2 && *year % 4 == 0 && (*year % 100 || *year % 400 == 0);
    return take_number(text, "-", 2, month_lengths[month] + has_leap_day, &day) && day;
}

/* A day, perhaps with a time in whole seconds and a zone. Python's years run from 1 to 9999, in UTC. */
static unsigned infer_string_type(vocab_str text) {
    int year, number;
    bool has_offset = false;
    if (!take_day(&text, &year)) return VOCAB_INFERS_TEXT;
    if (take_number(&text, "T", 2, 23, &number) || take_number(&text, " ", 2, 23, &number)) {
        if (take_number(&text, ":", 2, 59, &number)) take_number(&text, ":", 2, 59, &number);
        has_offset = take_number(&text, "+", 2, 23, &number) || take_number(&text, "-", 2, 23, &number);
        if (!has_offset)
            take(&text, 'Z', 'Z');
        else if (!take_number(&text, ":", 2, 59, &number))
            take_number(&text, "", 2, 59, &number);
    }
    bool overflows = !year || (has_offset && (year == 1 || year == 9999));
    return text.n ? VOCAB_INFERS_TEXT : VOCAB_INFERS_TIMESTAMP | (overflows ? VOCAB_INFERS_OVERFLOW : 0);
}

/* ---- Values ---- */

/* Arrow reads an integer past int64 as a float. NaN and Infinity load only from an array, and then as null. */
static unsigned infer_json_number_type(vocab_str text) {
    unsigned type = infer_number_type(text) & ~VOCAB_INFERS_NEGATIVE;
    return type & VOCAB_INFERS_UNSIGNED ? VOCAB_INFERS_FLOAT : type ? type : VOCAB_INFERS_NULL;
}

unsigned vocab_infer_json_type(const vocab_cell *value) {
    vocab_str text = {value->text, value->n};
    /* A number of two characters, as most classes are, is an integer. */
    if (value->type == VOCAB_JSON_NUMBER) return text.n <= 2 ? VOCAB_INFERS_INTEGER : infer_json_number_type(text);
    switch (value->type) {
    case VOCAB_JSON_NULL: return VOCAB_INFERS_NULL;
    case VOCAB_JSON_FALSE:
    case VOCAB_JSON_TRUE: return VOCAB_INFERS_BOOLEAN;
    case VOCAB_JSON_ARRAY: return VOCAB_INFERS_LIST;
    case VOCAB_JSON_OBJECT: return VOCAB_INFERS_OBJECT;
    default: return infer_string_type(text);
    }
}

unsigned vocab_infer_csv_type(vocab_str cell) {
    unsigned type = infer_number_type(cell);
    if (type) return type;
    if (vocab_is_null_text(cell)) return VOCAB_INFERS_NAN;
    if (vocab_str_is_in_any_case(cell, "true") || vocab_str_is_in_any_case(cell, "false")) return VOCAB_INFERS_BOOLEAN;
    if (is_infinity(cell)) return VOCAB_INFERS_FLOAT;
    type = infer_number_type(vocab_str_trim(cell, " \t\n\v\f\r"));
    return type ? type : VOCAB_INFERS_TEXT;
}

bool vocab_spells_json(vocab_str text) {
    text = vocab_str_trim(text, " \t\r\n");
    if (!text.n) return false;
    char first = *text.at, last = text.at[text.n - 1];
    if (first == '[' || first == '{' || first == '"') return last == (first == '[' ? ']' : first == '{' ? '}' : '"');
    return infer_number_type(text) || vocab_str_is(text, "true") || vocab_str_is(text, "false") ||
           vocab_str_is(text, "null") || vocab_str_is(text, "NaN") || is_infinity(text);
}

/* ---- Columns ---- */

bool vocab_types_are_mixed(unsigned types) {
    unsigned others = types & (VOCAB_INFERS_BOOLEAN | VOCAB_INFERS_NESTED);
    return __builtin_popcount(others) + !!(types & VOCAB_INFERS_NUMBERS) + !!(types & VOCAB_INFERS_STRINGS) > 1;
}

unsigned vocab_promote_types(unsigned types, bool is_csv) {
    if (is_csv && (types & VOCAB_INFERS_TEXT || vocab_types_are_mixed(types))) return VOCAB_INFERS_TEXT;
    if (types & VOCAB_INFERS_TEXT) types &= ~(VOCAB_INFERS_TIMESTAMP | VOCAB_INFERS_OVERFLOW);
    if (is_csv && types & VOCAB_INFERS_FLOATS) types &= ~VOCAB_INFERS_OVERFLOW;
    if (types & VOCAB_INFERS_UNSIGNED && !(types & (VOCAB_INFERS_FLOATS | VOCAB_INFERS_OVERFLOW)))
        return types & (VOCAB_INFERS_NEGATIVE | VOCAB_INFERS_NAN) ? VOCAB_INFERS_TEXT : VOCAB_INFERS_UNSIGNED;
    unsigned inexact = types & (VOCAB_INFERS_LARGE | VOCAB_INFERS_UNSIGNED);
    return inexact && types & (VOCAB_INFERS_FLOATS | VOCAB_INFERS_NAN) ? (types & ~inexact) | VOCAB_INFERS_FLOAT
                                                                       : types;
}

unsigned vocab_castable_types(unsigned first_types) {
    const unsigned exact = VOCAB_INFERS_MISSING | VOCAB_INFERS_INTEGER | VOCAB_INFERS_WHOLE_FLOAT;
    if (!first_types || first_types == VOCAB_INFERS_NULL) return first_types;
    if (vocab_types_are_mixed(first_types)) return ~0U; /* the column is kept as JSON */
    if (first_types & VOCAB_INFERS_TEXT) return ~VOCAB_INFERS_NESTED;
    if (first_types & (VOCAB_INFERS_BOOLEAN | VOCAB_INFERS_TIMESTAMP | VOCAB_INFERS_NESTED))
        return VOCAB_INFERS_MISSING | first_types;
    if (first_types & (VOCAB_INFERS_FLOATS | VOCAB_INFERS_NAN))
        return exact | VOCAB_INFERS_NEGATIVE | VOCAB_INFERS_FLOAT;
    if (first_types == VOCAB_INFERS_UNSIGNED) return VOCAB_INFERS_INTEGER | VOCAB_INFERS_LARGE | VOCAB_INFERS_UNSIGNED;
    return exact | VOCAB_INFERS_INT64;
}
