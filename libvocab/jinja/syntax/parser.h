/* A recursive-descent parser, with Jinja's grammar. This has what its two halves share. */
#pragma once

#include "jinja/syntax/lexer.h"
#include "jinja/syntax/tree.h"

typedef struct {
    vocab_jinja_runtime *rt;
    const vocab_jinja_token *token; /* the next to be taken */
} vocab_jinja_parser;

/* Whether the token is that name or symbol. */
static inline bool vocab_jinja_token_is(const vocab_jinja_token *token, const char *text) {
    return (token->kind == VOCAB_JINJA_TOKEN_NAME || token->kind == VOCAB_JINJA_TOKEN_SYMBOL) &&
           vocab_str_is(vocab_jinja_text(token->value), text);
}

/* Each takes a token. */
const vocab_jinja_token *vocab_jinja_advance(vocab_jinja_parser *p);
bool vocab_jinja_accept(vocab_jinja_parser *p, const char *text);
void vocab_jinja_expect(vocab_jinja_parser *p, const char *text);
vocab_jinja_value vocab_jinja_expect_name(vocab_jinja_parser *p);

_Noreturn void vocab_jinja_expected(vocab_jinja_parser *p, const char *what);

/* A copy in the arena, on the line of the last token taken unless it has a line. */
vocab_node *vocab_jinja_new_node(vocab_jinja_parser *p, vocab_node node);

/* Puts a node at *end, the end of a list, and gives the new end. */
static inline vocab_node **vocab_jinja_append(vocab_node **end, vocab_node *node) {
    *end = node;
    return &node->next;
}

/* ---- expressions.c ---- */

typedef vocab_node *vocab_jinja_parse_fn(vocab_jinja_parser *p);

vocab_node *vocab_jinja_parse_expression(vocab_jinja_parser *p);
vocab_node *vocab_jinja_parse_or(vocab_jinja_parser *p); /* an expression that stops before `if` */

/* One item, or a tuple of them without brackets. */
vocab_node *vocab_jinja_parse_tuple(vocab_jinja_parser *p, vocab_jinja_parse_fn *parse_item);

/* After a |. */
vocab_node *vocab_jinja_parse_filter(vocab_jinja_parser *p, vocab_node *subject);

/* ---- statements.c ---- */

/* All the tokens, as a scope. */
vocab_node *vocab_jinja_parse_template(vocab_jinja_parser *p);
