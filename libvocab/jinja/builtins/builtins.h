/* Filters, tests, methods and global functions. Each is a function and a row in its file's table. */
#pragma once

#include "jinja/python/types.h"

typedef struct {
    vocab_jinja_runtime *rt;
    vocab_jinja_value subject;     /* what is filtered or tested, or whose method this is */
    const vocab_jinja_value *args; /* one for each parameter, unless the builtin is variadic */
    size_t n_args;
    vocab_jinja_value keywords; /* a dict; only a variadic builtin sees any */
    int variant;                /* from the builtin's row */
} vocab_jinja_call;

typedef struct {
    const char *name;             /* "" if it cannot be given by name */
    vocab_jinja_value by_default; /* undefined if it must be given */
} vocab_jinja_parameter;

/* Defaults, for the tables. */
#define VOCAB_JINJA_OR_NONE .by_default = {.kind = VOCAB_JINJA_NONE}
#define VOCAB_JINJA_OR_FALSE .by_default = {.kind = VOCAB_JINJA_BOOL}
#define VOCAB_JINJA_OR_EMPTY .by_default = {.kind = VOCAB_JINJA_STRING, .text = ""}
#define VOCAB_JINJA_OR(number) .by_default = {.kind = VOCAB_JINJA_INTEGER, .integer = (number)}

enum { VOCAB_JINJA_MAX_PARAMETERS = 4 };

typedef struct {
    const char *name; /* NULL ends a table */
    vocab_jinja_value (*function)(const vocab_jinja_call *call);
    vocab_jinja_parameter parameters[VOCAB_JINJA_MAX_PARAMETERS];
    bool is_variadic;
    int variant;    /* for a function that serves several rows */
    unsigned kinds; /* those that have this method; or, for a test with no function, those that pass it */
} vocab_jinja_builtin;

extern const vocab_jinja_builtin vocab_jinja_scalar_filters[], vocab_jinja_sequence_filters[], vocab_jinja_tests[],
    vocab_jinja_methods[], vocab_jinja_globals[];

/* The names that Jinja has and we lack, as base/words.h lists them. */
extern const char vocab_jinja_other_filters[], vocab_jinja_other_tests[];

/* NULL if we have none of that name. */
const vocab_jinja_builtin *vocab_jinja_find_builtin(const vocab_jinja_builtin *table, vocab_str name);
const vocab_jinja_builtin *vocab_jinja_find_filter(vocab_str name);

/* Matches the arguments, as they were written, to the parameters, and calls it. */
vocab_jinja_value vocab_jinja_invoke(const vocab_jinja_builtin *builtin, const vocab_jinja_call *written);
