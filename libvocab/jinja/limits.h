/* A template comes with a model, and is not trusted. docs/reference/limits.md states these bounds on it. */
#pragma once

enum {
    VOCAB_JINJA_MAX_SOURCE_BYTES = 1 << 20,
    VOCAB_JINJA_MAX_VARIABLES = 4096,
    VOCAB_JINJA_MAX_KEYS = 10000, /* of a JSON object, since dicts are searched from the start */

    /* For one render. */
    VOCAB_JINJA_MAX_STEPS = 50 * 1000 * 1000,
    VOCAB_JINJA_MAX_BYTES = 256 << 20, /* of its text, and again of the values that it makes */
    VOCAB_JINJA_MAX_CALLS = 64,        /* of macros inside each other */
};
