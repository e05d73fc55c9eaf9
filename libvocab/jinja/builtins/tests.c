/* The tests that follow `is`. Most ask only for the kind of a value. */
#include "jinja/builtins/builtins.h"
#include "jinja/python/arithmetic.h"
#include "jinja/python/compare.h"

static vocab_jinja_value compare(const vocab_jinja_call *call) {
    return vocab_jinja_bool(vocab_jinja_compare(call->rt, call->variant, call->subject, call->args[0]));
}

static vocab_jinja_value is_exactly(const vocab_jinja_call *call) {
    return vocab_jinja_bool(call->subject.kind == VOCAB_JINJA_BOOL && call->subject.integer == call->variant);
}

static vocab_jinja_value has_parity(const vocab_jinja_call *call) {
    vocab_jinja_value remainder = vocab_jinja_compute(call->rt, "%", call->subject, vocab_jinja_integer(2));
    return vocab_jinja_bool(remainder.integer == call->variant);
}

/* Only None, True and False are sure to be one object. */
static vocab_jinja_value is_same(const vocab_jinja_call *call) {
    vocab_jinja_value a = call->subject, b = call->args[0];
    if (a.kind != b.kind) return vocab_jinja_bool(false);
    if (a.kind != VOCAB_JINJA_NONE && a.kind != VOCAB_JINJA_BOOL)
        vocab_jinja_refuse(call->rt, "`sameas` on %s", vocab_jinja_describe(a));
    return vocab_jinja_bool(a.kind == VOCAB_JINJA_NONE || a.integer == b.integer);
}

enum {
    SEQUENCES = (VOCAB_JINJA_SIZED & ~VOCAB_JINJA_KIND(VIEW)) | VOCAB_JINJA_KIND(UNDEFINED),
    ITERABLES = SEQUENCES | VOCAB_JINJA_KIND(VIEW) | VOCAB_JINJA_KIND(GENERATOR) | VOCAB_JINJA_KIND(LOOP),
};

#define COMPARES(comparison) compare, .parameters = {{.name = ""}}, .variant = VOCAB_JINJA_##comparison

const vocab_jinja_builtin vocab_jinja_tests[] = {
    {"boolean", .kinds = VOCAB_JINJA_KIND(BOOL)},
    {"defined", .kinds = ~VOCAB_JINJA_KIND(UNDEFINED)},
    {"float", .kinds = VOCAB_JINJA_KIND(FLOAT)},
    {"integer", .kinds = VOCAB_JINJA_KIND(INTEGER) | VOCAB_JINJA_KIND(BIG_INTEGER)},
    {"iterable", .kinds = ITERABLES},
    {"mapping", .kinds = VOCAB_JINJA_KIND(DICT)},
    {"none", .kinds = VOCAB_JINJA_KIND(NONE)},
    {"number", .kinds = VOCAB_JINJA_NUMBERS},
    {"sequence", .kinds = SEQUENCES},
    {"string", .kinds = VOCAB_JINJA_STRINGS},
    {"undefined", .kinds = VOCAB_JINJA_KIND(UNDEFINED)},

    {"even", has_parity, .variant = 0},
    {"odd", has_parity, .variant = 1},
    {"false", is_exactly, .variant = false},
    {"true", is_exactly, .variant = true},
    {"sameas", is_same, .parameters = {{.name = "other"}}},

    {"in", COMPARES(IN)},
    {"==", COMPARES(EQUAL)},
    {"eq", COMPARES(EQUAL)},
    {"equalto", COMPARES(EQUAL)},
    {"!=", COMPARES(NOT_EQUAL)},
    {"ne", COMPARES(NOT_EQUAL)},
    {"<", COMPARES(LESS)},
    {"lt", COMPARES(LESS)},
    {"lessthan", COMPARES(LESS)},
    {"<=", COMPARES(LESS_OR_EQUAL)},
    {"le", COMPARES(LESS_OR_EQUAL)},
    {">", COMPARES(GREATER)},
    {"gt", COMPARES(GREATER)},
    {"greaterthan", COMPARES(GREATER)},
    {">=", COMPARES(GREATER_OR_EQUAL)},
    {"ge", COMPARES(GREATER_OR_EQUAL)},
    {0},
};
