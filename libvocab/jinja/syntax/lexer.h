/* A template's text as tokens, with white space trimmed as trim_blocks and lstrip_blocks trim it. */
#pragma once

#include "jinja/runtime.h"

typedef enum {
    VOCAB_JINJA_TOKEN_END,
    VOCAB_JINJA_TOKEN_TEXT,   /* between tags */
    VOCAB_JINJA_TOKEN_SYMBOL, /* an operator or a bracket, or one of {{ }} {% %} */
    VOCAB_JINJA_TOKEN_NAME,
    VOCAB_JINJA_TOKEN_LITERAL, /* a number or a string */
} vocab_jinja_token_kind;

typedef struct vocab_jinja_token vocab_jinja_token;

struct vocab_jinja_token {
    vocab_jinja_token_kind kind;
    uint32_t line;
    vocab_jinja_value value; /* a string, but for a number */
    const vocab_jinja_token *next;
};

/* The tokens and their texts are in the arena. The last is an END, which is its own next. */
const vocab_jinja_token *vocab_jinja_lex(vocab_jinja_runtime *rt, vocab_str source);
