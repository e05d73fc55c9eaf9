/* Walking a template's tree. Expressions, calls, loops and statements each have a file, and all call each other. */
#pragma once

#include "jinja/syntax/tree.h"

struct vocab_jinja_renderer {
    vocab_jinja_runtime rt;
    vocab_jinja_value *slots; /* every variable of every scope; a call saves and restores its macro's own */
    int n_calls;              /* of macros, that have not returned */
    vocab_jinja_output *out;
};

/* ---- expressions.c ---- */

vocab_jinja_value vocab_jinja_evaluate_operation(vocab_jinja_renderer *r, const vocab_node *node);

/* A leaf needs no call. */
static inline vocab_jinja_value vocab_jinja_evaluate(vocab_jinja_renderer *r, const vocab_node *node) {
    r->rt.n_steps_left--; /* the next statement checks */
    if (node->kind == VOCAB_NODE_CONSTANT) return node->value;
    return node->kind == VOCAB_NODE_VARIABLE ? r->slots[node->slot] : vocab_jinja_evaluate_operation(r, node);
}

/* These give what evaluating would, without making the value. */
bool vocab_jinja_holds(vocab_jinja_renderer *r, const vocab_node *node);
void vocab_jinja_print(vocab_jinja_renderer *r, const vocab_node *node);

/* The attribute that a KEY or an ATTRIBUTE node names. */
vocab_jinja_value vocab_jinja_evaluate_member(vocab_jinja_renderer *r, vocab_jinja_value subject,
                                              const vocab_node *node);

/* ---- calls.c ---- */

vocab_jinja_value vocab_jinja_evaluate_call(vocab_jinja_renderer *r, const vocab_node *node);
vocab_jinja_value vocab_jinja_evaluate_filter_or_test(vocab_jinja_renderer *r, const vocab_node *node);

/* ---- statements.c ---- */

typedef enum { VOCAB_JINJA_GO_ON, VOCAB_JINJA_BREAK, VOCAB_JINJA_CONTINUE } vocab_jinja_flow;

/* Runs a list of statements. */
vocab_jinja_flow vocab_jinja_execute(vocab_jinja_renderer *r, const vocab_node *statement);

void vocab_jinja_assign(vocab_jinja_renderer *r, const vocab_node *target, vocab_jinja_value value);

static inline void vocab_jinja_enter(vocab_jinja_renderer *r, const vocab_node *scope) {
    for (const vocab_jinja_binding *binding = scope->bindings; binding; binding = binding->next) {
        r->slots[binding->slot] = r->slots[binding->from];
        r->rt.n_steps_left--;
    }
}

/* ---- loops.c ---- */

void vocab_jinja_execute_for(vocab_jinja_renderer *r, const vocab_node *node);
vocab_jinja_value vocab_jinja_loop_attribute(vocab_jinja_renderer *r, vocab_jinja_value value, vocab_str name);
