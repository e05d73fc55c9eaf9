/* Evaluating expressions. */
#include "jinja/python/access.h"
#include "jinja/python/arithmetic.h"
#include "jinja/python/compare.h"
#include "jinja/python/str.h"
#include "jinja/render/interpreter.h"

static vocab_jinja_value evaluate_list(vocab_jinja_renderer *r, const vocab_node *node) {
    vocab_jinja_items items = {0};
    for (const vocab_node *item = node->operands; item; item = item->next)
        vocab_jinja_push(&r->rt, &items, vocab_jinja_evaluate(r, item));
    return vocab_jinja_list_of(items);
}

static vocab_jinja_value evaluate_dict(vocab_jinja_renderer *r, const vocab_node *node) {
    vocab_jinja_value given = evaluate_list(r, node);
    vocab_jinja_items entries = {0};
    for (size_t i = 0; i < given.n; i += 2) vocab_jinja_put(&r->rt, &entries, given.items[i], given.items[i + 1]);
    return vocab_jinja_dict_of(entries);
}

vocab_jinja_value vocab_jinja_evaluate_member(vocab_jinja_renderer *r, vocab_jinja_value subject,
                                              const vocab_node *node) {
    vocab_str name = {node->name.text, node->name.n};
    if (subject.kind == VOCAB_JINJA_LOOP) return vocab_jinja_loop_attribute(r, subject, name);
    vocab_jinja_value dict = subject.kind == VOCAB_JINJA_NAMESPACE ? vocab_jinja_namespace_dict(subject) : subject;
    if (node->kind != VOCAB_NODE_KEY || dict.kind != VOCAB_JINJA_DICT)
        return vocab_jinja_attribute(&r->rt, subject, name);
    r->rt.n_steps_left -= dict.n / 4;
    const vocab_jinja_value *found = vocab_jinja_find(dict, name);
    return found ? *found : vocab_jinja_undefined(name);
}

/* Writes a sum of plain strings, and says so. Any other sum is put in *sum. */
static bool write_sum(vocab_jinja_renderer *r, const vocab_node *node, vocab_jinja_value *sum) {
    size_t start = r->rt.text->n;
    const vocab_node *operand = node->operands;
    for (; (*sum = vocab_jinja_evaluate(r, operand)).kind == VOCAB_JINJA_STRING; operand = operand->next) {
        vocab_jinja_write(&r->rt, vocab_jinja_text(*sum));
        if (!operand->next) return true;
    }
    if (operand != node->operands) *sum = vocab_jinja_compute(&r->rt, "+", vocab_jinja_take_text(&r->rt, start), *sum);
    while ((operand = operand->next)) *sum = vocab_jinja_compute(&r->rt, "+", *sum, vocab_jinja_evaluate(r, operand));
    return false;
}

void vocab_jinja_print(vocab_jinja_renderer *r, const vocab_node *node) {
    vocab_jinja_value value;
    if (node->kind == VOCAB_NODE_CONCAT) {
        for (const vocab_node *operand = node->operands; operand; operand = operand->next)
            vocab_jinja_print(r, operand);
        return;
    }
    if (node->kind != VOCAB_NODE_SUM)
        value = vocab_jinja_evaluate(r, node);
    else if (write_sum(r, node, &value))
        return;
    vocab_jinja_write_str(&r->rt, value);
}

/* For the nodes whose string is built at the end of the text. */
static vocab_jinja_value evaluate_by_writing(vocab_jinja_renderer *r, const vocab_node *node) {
    size_t start = r->rt.text->n;
    vocab_jinja_value sum;
    if (node->kind == VOCAB_NODE_SUM && !write_sum(r, node, &sum)) return sum;
    if (node->kind == VOCAB_NODE_CONCAT) vocab_jinja_print(r, node);
    if (node->kind == VOCAB_NODE_CAPTURE) {
        vocab_jinja_execute(r, node->body);
        r->rt.line = node->line;
    }
    return vocab_jinja_take_text(&r->rt, start);
}

static bool chain_holds(vocab_jinja_renderer *r, const vocab_node *node) {
    vocab_jinja_value left = vocab_jinja_evaluate(r, node->subject);
    for (const vocab_node *comparison = node->operands; comparison; comparison = comparison->next) {
        vocab_jinja_value right = vocab_jinja_evaluate(r, comparison->subject);
        if (!vocab_jinja_compare(&r->rt, comparison->value.integer, left, right)) return false;
        left = right;
    }
    return true;
}

bool vocab_jinja_holds(vocab_jinja_renderer *r, const vocab_node *node) {
    switch (node->kind) {
    case VOCAB_NODE_COMPARE: return chain_holds(r, node);
    case VOCAB_NODE_NOT: return !vocab_jinja_holds(r, node->subject);
    case VOCAB_NODE_AND:
    case VOCAB_NODE_OR: {
        bool decides = node->kind == VOCAB_NODE_OR;
        for (const vocab_node *operand = node->operands; operand; operand = operand->next)
            if (vocab_jinja_holds(r, operand) == decides) return decides;
        return !decides;
    }
    default: return vocab_jinja_truth(vocab_jinja_evaluate(r, node));
    }
}

/* `and` and `or` give the operand that decides them. */
static vocab_jinja_value deciding_operand(vocab_jinja_renderer *r, const vocab_node *node) {
    for (const vocab_node *operand = node->operands;; operand = operand->next) {
        vocab_jinja_value value = vocab_jinja_evaluate(r, operand);
        if (!operand->next || vocab_jinja_truth(value) == (node->kind == VOCAB_NODE_OR)) return value;
    }
}

/* For the nodes that start by evaluating their subject. */
static vocab_jinja_value operate_on(vocab_jinja_renderer *r, const vocab_node *node, vocab_jinja_value subject) {
    vocab_jinja_runtime *rt = &r->rt;
    switch (node->kind) {
    case VOCAB_NODE_ITEM: return vocab_jinja_item(rt, subject, vocab_jinja_evaluate(r, node->operands));
    case VOCAB_NODE_SLICE: return vocab_jinja_slice(rt, subject, evaluate_list(r, node).items);
    case VOCAB_NODE_ARITHMETIC:
        return vocab_jinja_compute(rt, node->name.text, subject, vocab_jinja_evaluate(r, node->operands));
    case VOCAB_NODE_SIGN:
        if (!vocab_jinja_is(subject, VOCAB_JINJA_NUMBERS)) vocab_jinja_cannot(rt, "put a sign on", subject);
        return vocab_jinja_compute(rt, "*", subject, node->value);
    default: return vocab_jinja_evaluate_member(r, subject, node);
    }
}

vocab_jinja_value vocab_jinja_evaluate_operation(vocab_jinja_renderer *r, const vocab_node *node) {
    switch (node->kind) {
    case VOCAB_NODE_LIST: return evaluate_list(r, node);
    case VOCAB_NODE_TUPLE: return vocab_jinja_as(VOCAB_JINJA_TUPLE, evaluate_list(r, node));
    case VOCAB_NODE_DICT: return evaluate_dict(r, node);
    case VOCAB_NODE_CALL: return vocab_jinja_evaluate_call(r, node);
    case VOCAB_NODE_FILTER:
    case VOCAB_NODE_TEST: return vocab_jinja_evaluate_filter_or_test(r, node);
    case VOCAB_NODE_SUM:
    case VOCAB_NODE_CONCAT:
    case VOCAB_NODE_CAPTURE: return evaluate_by_writing(r, node);
    case VOCAB_NODE_COMPARE:
    case VOCAB_NODE_NOT: return vocab_jinja_bool(vocab_jinja_holds(r, node));
    case VOCAB_NODE_AND:
    case VOCAB_NODE_OR: return deciding_operand(r, node);
    case VOCAB_NODE_CONDITIONAL:
        return vocab_jinja_evaluate(r, vocab_jinja_holds(r, node->condition) ? node->subject : node->otherwise);
    case VOCAB_NODE_SCOPE: vocab_jinja_enter(r, node); return vocab_jinja_evaluate(r, node->subject);
    default: return operate_on(r, node, vocab_jinja_evaluate(r, node->subject));
    }
}
