/* What would need Python's unbounded integers, or its rounding of float remainders, is refused. */
#include "jinja/python/arithmetic.h"

#include "jinja/python/str.h"

static _Noreturn void refuse_operands(vocab_jinja_runtime *rt, const char *symbol, vocab_jinja_value a,
                                      vocab_jinja_value b) {
    vocab_jinja_refuse(rt, "`%s` on %s and %s", symbol, vocab_jinja_describe(a), vocab_jinja_describe(b));
}

static int64_t compute_integers(vocab_jinja_runtime *rt, char symbol, int64_t a, int64_t b) {
    __int128 result = 0;
    if (symbol == '+') result = (__int128)a + b;
    if (symbol == '-') result = (__int128)a - b;
    if (symbol == '*') result = (__int128)a * b;
    if (symbol == '/' || symbol == '%') {
        if (!b) vocab_jinja_fail(rt, "cannot divide by zero");
        __int128 quotient = (__int128)a / b;
        quotient -= quotient * b != a && (a < 0) != (b < 0); /* Python rounds down, and C toward zero */
        result = symbol == '/' ? quotient : a - quotient * b;
    }
    if (result != (int64_t)result) vocab_jinja_refuse(rt, "arithmetic past 64 bits");
    return (int64_t)result;
}

static double as_double(vocab_jinja_runtime *rt, vocab_jinja_value number) {
    if (number.kind == VOCAB_JINJA_FLOAT) return number.number;
    int64_t integer = vocab_jinja_need_integer(rt, number), most_exact = (int64_t)1 << 53;
    if (integer > most_exact || integer < -most_exact)
        vocab_jinja_refuse(rt, "mixing floats and integers past 53 bits");
    return (double)integer;
}

static vocab_jinja_value compute_numbers(vocab_jinja_runtime *rt, const char *symbol, vocab_jinja_value a,
                                         vocab_jinja_value b) {
    bool is_true_division = *symbol == '/' && !symbol[1];
    if (vocab_jinja_is(a, VOCAB_JINJA_INTEGERS) && vocab_jinja_is(b, VOCAB_JINJA_INTEGERS) && !is_true_division)
        return vocab_jinja_integer(compute_integers(rt, *symbol, a.integer, b.integer));
    double x = as_double(rt, a), y = as_double(rt, b);
    if (*symbol == '+') return vocab_jinja_float(x + y);
    if (*symbol == '-') return vocab_jinja_float(x - y);
    if (*symbol == '*') return vocab_jinja_float(x * y);
    if (!is_true_division) refuse_operands(rt, symbol, a, b);
    if (y == 0) vocab_jinja_fail(rt, "cannot divide by zero");
    return vocab_jinja_float(x / y);
}

static void write_escaped_html(vocab_jinja_runtime *rt, vocab_str text) {
    for (size_t i = 0; i < text.n; i++) {
        switch (text.at[i]) {
        case '&': vocab_jinja_write_text(rt, "&amp;"); break;
        case '<': vocab_jinja_write_text(rt, "&lt;"); break;
        case '>': vocab_jinja_write_text(rt, "&gt;"); break;
        case '"': vocab_jinja_write_text(rt, "&#34;"); break;
        case '\'': vocab_jinja_write_text(rt, "&#39;"); break;
        default: vocab_jinja_write(rt, vocab_str_slice(text, i, i + 1));
        }
    }
}

/* A string that is added to one marked safe is escaped for HTML, even though autoescaping is off. */
static vocab_jinja_value join_strings(vocab_jinja_runtime *rt, vocab_jinja_value a, vocab_jinja_value b) {
    vocab_jinja_kind kind = a.kind == b.kind ? a.kind : VOCAB_JINJA_MARKUP;
    size_t start = rt->text->n;
    (a.kind == kind ? vocab_jinja_write : write_escaped_html)(rt, vocab_jinja_text(a));
    (b.kind == kind ? vocab_jinja_write : write_escaped_html)(rt, vocab_jinja_text(b));
    return vocab_jinja_as(kind, vocab_jinja_take_text(rt, start));
}

static vocab_jinja_value join_arrays(vocab_jinja_runtime *rt, vocab_jinja_value a, vocab_jinja_value b) {
    vocab_jinja_value *items = vocab_jinja_new_items(rt, (size_t)a.n + b.n);
    for (size_t i = 0; i < a.n; i++) items[i] = a.items[i];
    for (size_t i = 0; i < b.n; i++) items[a.n + i] = b.items[i];
    return vocab_jinja_as(a.kind, vocab_jinja_list(items, (size_t)a.n + b.n));
}

static vocab_jinja_value repeat(vocab_jinja_runtime *rt, vocab_jinja_value sequence, vocab_jinja_value count) {
    size_t n_times = VOCAB_MAX(vocab_jinja_need_integer(rt, count), 0);
    vocab_jinja_spend(rt, n_times);
    if (vocab_jinja_is_string(sequence)) {
        size_t start = rt->text->n;
        while (n_times--) vocab_jinja_write(rt, vocab_jinja_text(sequence));
        return vocab_jinja_as(sequence.kind, vocab_jinja_take_text(rt, start));
    }
    vocab_jinja_value *items = vocab_jinja_new_items(rt, n_times * sequence.n);
    for (size_t i = 0; i < n_times * sequence.n; i++) items[i] = sequence.items[i % sequence.n];
    return vocab_jinja_as(sequence.kind, vocab_jinja_list(items, n_times * sequence.n));
}

/* Python's format % values, for "%s", "%d" and "%%". */
static vocab_jinja_value interpolate(vocab_jinja_runtime *rt, vocab_str format, vocab_jinja_value given) {
    vocab_jinja_value values = given.kind == VOCAB_JINJA_TUPLE ? given : vocab_jinja_list(&given, 1);
    size_t start = rt->text->n, n_used = 0;
    vocab_jinja_spend(rt, format.n);
    for (size_t at = 0; at < format.n; at++) {
        if (format.at[at] != '%') {
            vocab_jinja_write(rt, vocab_str_slice(format, at, at + 1));
            continue;
        }
        char letter = ++at < format.n ? format.at[at] : '\0';
        const vocab_jinja_value *value = n_used < values.n ? &values.items[n_used] : NULL;
        if (letter == '%')
            vocab_jinja_write_text(rt, "%");
        else if (value && (letter == 's' || (letter == 'd' && value->kind == VOCAB_JINJA_INTEGER)))
            vocab_jinja_write_str(rt, values.items[n_used++]);
        else
            vocab_jinja_refuse(rt, "the format \"%.*s\" with these values", VOCAB_SHOWN(format));
    }
    if (n_used < values.n) vocab_jinja_refuse(rt, "more values than the format \"%.*s\" takes", VOCAB_SHOWN(format));
    return vocab_jinja_take_text(rt, start);
}

vocab_jinja_value vocab_jinja_compute(vocab_jinja_runtime *rt, const char *symbol, vocab_jinja_value a,
                                      vocab_jinja_value b) {
    unsigned sequences = VOCAB_JINJA_STRINGS | VOCAB_JINJA_ARRAYS;
    if (*symbol == '*' && symbol[1]) refuse_operands(rt, symbol, a, b);
    if (vocab_jinja_is(a, VOCAB_JINJA_NUMBERS) && vocab_jinja_is(b, VOCAB_JINJA_NUMBERS))
        return compute_numbers(rt, symbol, a, b);
    if (*symbol == '+' && vocab_jinja_is_string(a) && vocab_jinja_is_string(b)) return join_strings(rt, a, b);
    if (*symbol == '+' && a.kind == b.kind && vocab_jinja_is(a, VOCAB_JINJA_ARRAYS)) return join_arrays(rt, a, b);
    if (*symbol == '*' && vocab_jinja_is(a, sequences)) return repeat(rt, a, b);
    if (*symbol == '*' && vocab_jinja_is(b, sequences)) return repeat(rt, b, a);
    if (*symbol == '%' && a.kind == VOCAB_JINJA_STRING) return interpolate(rt, vocab_jinja_text(a), b);

    bool formats_markup = *symbol == '%' && a.kind == VOCAB_JINJA_MARKUP;
    bool subtracts_sets = *symbol == '-' && (a.kind == VOCAB_JINJA_VIEW || b.kind == VOCAB_JINJA_VIEW);
    if (formats_markup || subtracts_sets) refuse_operands(rt, symbol, a, b);
    if (a.kind == VOCAB_JINJA_UNDEFINED) vocab_jinja_cannot(rt, "compute with", a);
    if (b.kind == VOCAB_JINJA_UNDEFINED) vocab_jinja_cannot(rt, "compute with", b);
    vocab_jinja_fail(rt, "cannot apply `%s` to %s and %s", symbol, vocab_jinja_describe(a), vocab_jinja_describe(b));
}
