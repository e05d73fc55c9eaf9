/* Parsing expressions: a function for each level of precedence, from the tightest to the loosest. */
#include "jinja/python/access.h"
#include "jinja/python/compare.h"
#include "jinja/syntax/parser.h"

static bool sees(const vocab_jinja_parser *p, const char *text) {
    return vocab_jinja_token_is(p->token, text);
}

static vocab_node *wrap(vocab_jinja_parser *p, vocab_node_kind kind, vocab_node *subject) {
    return vocab_jinja_new_node(p, (vocab_node){.kind = kind, .subject = subject});
}

static vocab_node *constant(vocab_jinja_parser *p, vocab_jinja_value value) {
    return vocab_jinja_new_node(p, (vocab_node){.kind = VOCAB_NODE_CONSTANT, .value = value});
}

static vocab_node *parse_nested(vocab_jinja_parser *p, vocab_jinja_parse_fn *parse) {
    vocab_jinja_descend(p->rt);
    vocab_node *node = parse(p);
    vocab_jinja_ascend(p->rt);
    return node;
}

/* Items between commas, and the bracket that closes them. */
static vocab_node *parse_items(vocab_jinja_parser *p, vocab_jinja_parse_fn *parse_item, const char *close) {
    vocab_node *first = NULL, **end = &first;
    while (!sees(p, close)) {
        for (*end = parse_item(p); *end;) end = &(*end)->next;
        if (!vocab_jinja_accept(p, ",")) break;
    }
    vocab_jinja_expect(p, close);
    return first;
}

static vocab_node *parse_key_and_value(vocab_jinja_parser *p) {
    vocab_node *key = vocab_jinja_parse_expression(p);
    vocab_jinja_expect(p, ":");
    key->next = vocab_jinja_parse_expression(p);
    return key;
}

static vocab_node *parse_container(vocab_jinja_parser *p, vocab_node_kind kind, const char *close) {
    vocab_node *items =
        parse_items(p, kind == VOCAB_NODE_DICT ? parse_key_and_value : vocab_jinja_parse_expression, close);
    return vocab_jinja_new_node(p, (vocab_node){.kind = kind, .operands = items});
}

static vocab_node *parse_primary(vocab_jinja_parser *p) {
    if (p->token->kind == VOCAB_JINJA_TOKEN_LITERAL) return constant(p, vocab_jinja_advance(p)->value);
    if (vocab_jinja_accept(p, "true") || vocab_jinja_accept(p, "True")) return constant(p, vocab_jinja_bool(true));
    if (vocab_jinja_accept(p, "false") || vocab_jinja_accept(p, "False")) return constant(p, vocab_jinja_bool(false));
    if (vocab_jinja_accept(p, "none") || vocab_jinja_accept(p, "None")) return constant(p, vocab_jinja_none());
    if (p->token->kind == VOCAB_JINJA_TOKEN_NAME)
        return vocab_jinja_new_node(p, (vocab_node){.kind = VOCAB_NODE_VARIABLE, .name = vocab_jinja_expect_name(p)});
    if (vocab_jinja_accept(p, "[")) return parse_container(p, VOCAB_NODE_LIST, "]");
    if (vocab_jinja_accept(p, "{")) return parse_container(p, VOCAB_NODE_DICT, "}");
    if (!vocab_jinja_accept(p, "(")) vocab_jinja_expected(p, "an expression");
    vocab_node *inside =
        sees(p, ")") ? wrap(p, VOCAB_NODE_TUPLE, NULL) : vocab_jinja_parse_tuple(p, vocab_jinja_parse_expression);
    vocab_jinja_expect(p, ")");
    return inside;
}

static vocab_node *parse_argument(vocab_jinja_parser *p) {
    if (vocab_jinja_accept(p, "*")) vocab_jinja_refuse(p->rt, "unpacking arguments with `*`");
    if (vocab_jinja_accept(p, "**")) return wrap(p, VOCAB_NODE_KEYWORDS, vocab_jinja_parse_expression(p));
    if (!vocab_jinja_token_is(p->token->next, "=")) return vocab_jinja_parse_expression(p);
    vocab_jinja_value name = vocab_jinja_expect_name(p);
    vocab_jinja_advance(p);
    vocab_node *keyword = wrap(p, VOCAB_NODE_KEYWORD, vocab_jinja_parse_expression(p));
    keyword->name = name;
    return keyword;
}

/* After a (. */
static vocab_node *parse_arguments(vocab_jinja_parser *p) {
    vocab_node *first = parse_items(p, parse_argument, ")");
    for (const vocab_node *one = first; one && one->next; one = one->next) {
        bool is_named = one->next->kind == VOCAB_NODE_KEYWORD || one->next->kind == VOCAB_NODE_KEYWORDS;
        if (one->kind == VOCAB_NODE_KEYWORDS || (one->kind == VOCAB_NODE_KEYWORD && !is_named))
            vocab_jinja_fail(p->rt, "the arguments of a call are out of order");
    }
    return first;
}

static vocab_node *parse_call(vocab_jinja_parser *p, vocab_node *callee) {
    vocab_node *call = wrap(p, VOCAB_NODE_CALL, callee);
    if (callee->kind == VOCAB_NODE_ATTRIBUTE)
        call->builtin = vocab_jinja_find_builtin(vocab_jinja_methods, vocab_jinja_text(callee->name));
    call->operands = parse_arguments(p);
    return call;
}

static vocab_node *member(vocab_jinja_parser *p, vocab_node_kind kind, vocab_node *subject, vocab_node *key) {
    bool is_name = key->kind == VOCAB_NODE_CONSTANT && key->value.kind == VOCAB_JINJA_STRING;
    if (is_name && vocab_jinja_is_plain_key(vocab_jinja_text(key->value))) kind = VOCAB_NODE_KEY;
    vocab_node *node = wrap(p, kind, subject);
    if (kind == VOCAB_NODE_ITEM)
        node->operands = key;
    else
        node->name = key->value;
    return node;
}

static vocab_node *parse_dot(vocab_jinja_parser *p, vocab_node *subject) {
    if (p->token->value.kind == VOCAB_JINJA_INTEGER) return member(p, VOCAB_NODE_ITEM, subject, parse_primary(p));
    return member(p, VOCAB_NODE_ATTRIBUTE, subject, constant(p, vocab_jinja_expect_name(p)));
}

static vocab_node *parse_bound(vocab_jinja_parser *p) {
    return sees(p, ":") || sees(p, "]") ? constant(p, vocab_jinja_none()) : vocab_jinja_parse_expression(p);
}

static vocab_node *parse_subscript(vocab_jinja_parser *p, vocab_node *subject) {
    vocab_node *first = sees(p, "]") ? NULL : parse_bound(p);
    if (!first || sees(p, ",")) vocab_jinja_refuse(p->rt, "a tuple as a subscript");
    if (vocab_jinja_accept(p, "]")) return member(p, VOCAB_NODE_ITEM, subject, first);
    vocab_jinja_expect(p, ":");
    first->next = parse_bound(p);
    first->next->next = vocab_jinja_accept(p, ":") ? parse_bound(p) : constant(p, vocab_jinja_none());
    vocab_jinja_expect(p, "]");
    return vocab_jinja_new_node(p, (vocab_node){.kind = VOCAB_NODE_SLICE, .subject = subject, .operands = first});
}

static vocab_node *parse_postfixes(vocab_jinja_parser *p, vocab_node *node) {
    for (;;) {
        if (vocab_jinja_accept(p, "."))
            node = parse_dot(p, node);
        else if (vocab_jinja_accept(p, "["))
            node = parse_subscript(p, node);
        else if (vocab_jinja_accept(p, "("))
            node = parse_call(p, node);
        else
            return node;
    }
}

static vocab_node *parse_signed(vocab_jinja_parser *p) {
    int sign = vocab_jinja_accept(p, "-") ? -1 : vocab_jinja_accept(p, "+");
    if (!sign) return parse_postfixes(p, parse_primary(p));
    vocab_node *operand = parse_nested(p, parse_signed);
    if (operand->kind == VOCAB_NODE_CONSTANT && operand->value.kind == VOCAB_JINJA_INTEGER)
        return constant(p, vocab_jinja_integer(sign * operand->value.integer));
    return vocab_jinja_new_node(
        p, (vocab_node){.kind = VOCAB_NODE_SIGN, .value = vocab_jinja_integer(sign), .subject = operand});
}

vocab_node *vocab_jinja_parse_filter(vocab_jinja_parser *p, vocab_node *subject) {
    vocab_node *filter = wrap(p, VOCAB_NODE_FILTER, subject);
    filter->name = vocab_jinja_expect_name(p);
    filter->builtin = vocab_jinja_find_filter(vocab_jinja_text(filter->name));
    if (vocab_jinja_accept(p, "(")) filter->operands = parse_arguments(p);
    return filter;
}

/* A test may take one argument without brackets, as in `is equalto 3`. */
static bool sees_bare_argument(const vocab_jinja_parser *p) {
    if (p->token->kind == VOCAB_JINJA_TOKEN_NAME) return !sees(p, "else") && !sees(p, "or") && !sees(p, "and");
    return p->token->kind == VOCAB_JINJA_TOKEN_LITERAL || sees(p, "[") || sees(p, "{");
}

static vocab_node *parse_test(vocab_jinja_parser *p, vocab_node *subject) {
    bool is_negated = vocab_jinja_accept(p, "not");
    vocab_node *test = wrap(p, VOCAB_NODE_TEST, subject);
    test->name = vocab_jinja_expect_name(p);
    test->builtin = vocab_jinja_find_builtin(vocab_jinja_tests, vocab_jinja_text(test->name));
    if (sees(p, "is")) vocab_jinja_fail(p->rt, "tests cannot be chained with `is`");
    if (vocab_jinja_accept(p, "("))
        test->operands = parse_arguments(p);
    else if (sees_bare_argument(p))
        test->operands = parse_postfixes(p, parse_primary(p));
    return is_negated ? wrap(p, VOCAB_NODE_NOT, test) : test;
}

static vocab_node *parse_filtered(vocab_jinja_parser *p) {
    for (vocab_node *node = parse_signed(p);;) {
        if (vocab_jinja_accept(p, "|"))
            node = vocab_jinja_parse_filter(p, node);
        else if (vocab_jinja_accept(p, "is"))
            node = parse_test(p, node);
        else if (vocab_jinja_accept(p, "("))
            node = parse_call(p, node);
        else
            return node;
    }
}

/* The operator is next. */
static vocab_node *parse_arithmetic(vocab_jinja_parser *p, vocab_node *left, vocab_jinja_parse_fn *parse_right) {
    vocab_node *node = wrap(p, VOCAB_NODE_ARITHMETIC, left);
    node->name = vocab_jinja_advance(p)->value;
    node->operands = parse_right(p);
    return node;
}

/* A run of one operator is one node, which keeps the tree shallow and lets strings be joined in one pass. */
static vocab_node *parse_run(vocab_jinja_parser *p, vocab_node *first, const char *symbol, vocab_node_kind kind,
                             vocab_jinja_parse_fn *parse_operand) {
    if (!sees(p, symbol)) return first;
    for (vocab_node **end = &first->next; vocab_jinja_accept(p, symbol);)
        end = vocab_jinja_append(end, parse_operand(p));
    return vocab_jinja_new_node(p, (vocab_node){.kind = kind, .operands = first});
}

static vocab_node *parse_power(vocab_jinja_parser *p) {
    vocab_node *node = parse_filtered(p);
    while (sees(p, "**")) node = parse_arithmetic(p, node, parse_filtered);
    return node;
}

static vocab_node *parse_product(vocab_jinja_parser *p) {
    vocab_node *node = parse_power(p);
    while (sees(p, "*") || sees(p, "/") || sees(p, "//") || sees(p, "%")) node = parse_arithmetic(p, node, parse_power);
    return node;
}

static vocab_node *parse_concat(vocab_jinja_parser *p) {
    return parse_run(p, parse_product(p), "~", VOCAB_NODE_CONCAT, parse_product);
}

static vocab_node *parse_sum(vocab_jinja_parser *p) {
    for (vocab_node *node = parse_concat(p);; node = parse_arithmetic(p, node, parse_concat)) {
        node = parse_run(p, node, "+", VOCAB_NODE_SUM, parse_concat);
        if (!sees(p, "-")) return node;
    }
}

/* NULL if no comparison is next. */
static vocab_node *parse_comparison(vocab_jinja_parser *p) {
    static const char *const symbols[] = {
        [VOCAB_JINJA_EQUAL] = "==",  [VOCAB_JINJA_NOT_EQUAL] = "!=",
        [VOCAB_JINJA_LESS] = "<",    [VOCAB_JINJA_LESS_OR_EQUAL] = "<=",
        [VOCAB_JINJA_GREATER] = ">", [VOCAB_JINJA_GREATER_OR_EQUAL] = ">=",
        [VOCAB_JINJA_IN] = "in",     [VOCAB_JINJA_NOT_IN] = "not",
    };
    for (size_t i = 0; i < VOCAB_COUNT(symbols); i++) {
        if (!vocab_jinja_accept(p, symbols[i])) continue;
        if (i == VOCAB_JINJA_NOT_IN) vocab_jinja_expect(p, "in");
        vocab_node *comparison = wrap(p, VOCAB_NODE_COMPARISON, parse_sum(p));
        comparison->value = vocab_jinja_integer(i);
        return comparison;
    }
    return NULL;
}

static vocab_node *parse_not(vocab_jinja_parser *p) {
    if (vocab_jinja_accept(p, "not")) return wrap(p, VOCAB_NODE_NOT, parse_nested(p, parse_not));
    vocab_node *subject = parse_sum(p), *first = NULL;
    for (vocab_node **end = &first; (*end = parse_comparison(p));) end = &(*end)->next;
    if (!first) return subject;
    return vocab_jinja_new_node(p, (vocab_node){.kind = VOCAB_NODE_COMPARE, .subject = subject, .operands = first});
}

static vocab_node *parse_and(vocab_jinja_parser *p) {
    return parse_run(p, parse_not(p), "and", VOCAB_NODE_AND, parse_not);
}

vocab_node *vocab_jinja_parse_or(vocab_jinja_parser *p) {
    return parse_run(p, parse_and(p), "or", VOCAB_NODE_OR, parse_and);
}

static vocab_node *parse_conditional(vocab_jinja_parser *p) {
    vocab_node *node = vocab_jinja_parse_or(p);
    while (vocab_jinja_accept(p, "if")) {
        node = wrap(p, VOCAB_NODE_CONDITIONAL, node);
        node->condition = vocab_jinja_parse_or(p);
        node->otherwise =
            vocab_jinja_accept(p, "else") ? vocab_jinja_parse_expression(p) : constant(p, (vocab_jinja_value){0});
    }
    return node;
}

vocab_node *vocab_jinja_parse_expression(vocab_jinja_parser *p) {
    return parse_nested(p, parse_conditional);
}

vocab_node *vocab_jinja_parse_tuple(vocab_jinja_parser *p, vocab_jinja_parse_fn *parse_item) {
    vocab_node *first = parse_item(p), **end = &first->next;
    if (!sees(p, ",")) return first;
    while (vocab_jinja_accept(p, ",") && !sees(p, ")") && !sees(p, "}}") && !sees(p, "%}"))
        end = vocab_jinja_append(end, parse_item(p));
    return vocab_jinja_new_node(p, (vocab_node){.kind = VOCAB_NODE_TUPLE, .operands = first});
}
