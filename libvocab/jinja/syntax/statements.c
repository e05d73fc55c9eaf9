/* Parsing statements. Each function starts after its tag's name, and stops before the last `%}`. */
#include "base/words.h"
#include "jinja/syntax/parser.h"

static vocab_node *parse_statements(vocab_jinja_parser *p);

/* From the `%}` that opens a body to the `{%` of the tag that ends it. */
static vocab_node *parse_body(vocab_jinja_parser *p) {
    vocab_jinja_accept(p, ":");
    vocab_jinja_expect(p, "%}");
    vocab_jinja_descend(p->rt);
    vocab_node *body = parse_statements(p);
    vocab_jinja_ascend(p->rt);
    vocab_jinja_accept(p, "{%");
    return body;
}

static vocab_node *scope(vocab_jinja_parser *p, vocab_node parts) {
    parts.kind = VOCAB_NODE_SCOPE;
    return vocab_jinja_new_node(p, parts);
}

static vocab_node *parse_variable(vocab_jinja_parser *p) {
    if (vocab_words_have("true false none True False None", vocab_jinja_text(p->token->value)))
        vocab_jinja_expected(p, "a variable");
    return vocab_jinja_new_node(p, (vocab_node){.kind = VOCAB_NODE_VARIABLE, .name = vocab_jinja_expect_name(p)});
}

/* A variable, or a tuple of targets in brackets. */
static vocab_node *parse_target(vocab_jinja_parser *p) {
    if (!vocab_jinja_accept(p, "(")) return parse_variable(p);
    vocab_jinja_descend(p->rt);
    vocab_node *target = vocab_jinja_parse_tuple(p, parse_target);
    vocab_jinja_ascend(p->rt);
    vocab_jinja_expect(p, ")");
    return target;
}

static void parse_if(vocab_jinja_parser *p, vocab_node *node) {
    for (;; node = node->otherwise) {
        node->condition = vocab_jinja_parse_tuple(p, vocab_jinja_parse_or);
        node->body = parse_body(p);
        if (!vocab_jinja_accept(p, "elif")) break;
        node->otherwise = vocab_jinja_new_node(p, (vocab_node){.kind = VOCAB_NODE_IF});
    }
    if (vocab_jinja_accept(p, "else")) node->otherwise = parse_body(p);
    vocab_jinja_expect(p, "endif");
}

static void parse_for(vocab_jinja_parser *p, vocab_node *node) {
    vocab_jinja_parser at_target = *p;
    node->body = scope(p, (vocab_node){.target = vocab_jinja_parse_tuple(p, parse_target)});
    vocab_jinja_expect(p, "in");
    node->subject = vocab_jinja_parse_tuple(p, vocab_jinja_parse_or);
    if (vocab_jinja_accept(p, "if")) {
        /* The condition has variables of its own, since `loop.last` tests the next item while the body runs. */
        node->condition = scope(p, (vocab_node){.target = vocab_jinja_parse_tuple(&at_target, parse_target)});
        node->condition->subject = vocab_jinja_parse_expression(p);
    }
    if (vocab_jinja_accept(p, "recursive")) vocab_jinja_refuse(p->rt, "a recursive loop");
    node->body->body = parse_body(p);
    if (vocab_jinja_accept(p, "else")) node->otherwise = scope(p, (vocab_node){.body = parse_body(p)});
    vocab_jinja_expect(p, "endfor");
}

/* Filters, and then the body whose text they take. */
static vocab_node *parse_filtered_body(vocab_jinja_parser *p, bool starts_with_filter, const char *end_tag) {
    vocab_node *capture = vocab_jinja_new_node(p, (vocab_node){.kind = VOCAB_NODE_CAPTURE});
    vocab_node *filtered = starts_with_filter ? vocab_jinja_parse_filter(p, capture) : capture;
    while (vocab_jinja_accept(p, "|")) filtered = vocab_jinja_parse_filter(p, filtered);
    capture->body = parse_body(p);
    vocab_jinja_expect(p, end_tag);
    return scope(p, (vocab_node){.subject = filtered});
}

static void parse_set(vocab_jinja_parser *p, vocab_node *node) {
    node->target = vocab_jinja_parse_tuple(p, parse_target);
    if (node->target->kind == VOCAB_NODE_VARIABLE && vocab_jinja_accept(p, "."))
        node->target = vocab_jinja_new_node(
            p, (vocab_node){.kind = VOCAB_NODE_ATTRIBUTE, .subject = node->target, .name = vocab_jinja_expect_name(p)});
    node->subject = vocab_jinja_accept(p, "=") ? vocab_jinja_parse_tuple(p, vocab_jinja_parse_expression)
                                               : parse_filtered_body(p, false, "endset");
}

static void parse_filter_block(vocab_jinja_parser *p, vocab_node *node) {
    node->subject = parse_filtered_body(p, true, "endfilter");
}

static void parse_macro(vocab_jinja_parser *p, vocab_node *node) {
    node->target = parse_variable(p);
    vocab_jinja_expect(p, "(");
    vocab_node *parameters = NULL;
    bool needs_default = false;
    for (vocab_node **end = &parameters; !vocab_jinja_accept(p, ")");) {
        if (end != &parameters) vocab_jinja_expect(p, ",");
        vocab_node *parameter = parse_variable(p);
        end = vocab_jinja_append(end, parameter);
        if (!(needs_default |= vocab_jinja_token_is(p->token, "="))) continue;
        vocab_jinja_expect(p, "=");
        parameter->subject = vocab_jinja_parse_expression(p);
    }
    node->body = scope(p, (vocab_node){.target = parameters, .body = parse_body(p)});
    vocab_jinja_expect(p, "endmacro");
}

static void parse_generation(vocab_jinja_parser *p, vocab_node *node) {
    node->body = scope(p, (vocab_node){.body = parse_body(p)});
    vocab_jinja_expect(p, "endgeneration");
}

static const struct {
    const char *name;
    vocab_node_kind kind;
    void (*parse)(vocab_jinja_parser *p, vocab_node *node);
} tags[] = {
    {"if", VOCAB_NODE_IF, parse_if},          {"for", VOCAB_NODE_FOR, parse_for},
    {"set", VOCAB_NODE_SET, parse_set},       {"filter", VOCAB_NODE_FILTER_BLOCK, parse_filter_block},
    {"macro", VOCAB_NODE_MACRO, parse_macro}, {"generation", VOCAB_NODE_GENERATION, parse_generation},
    {"break", VOCAB_NODE_BREAK, NULL},        {"continue", VOCAB_NODE_CONTINUE, NULL},
};

static vocab_node *parse_tag(vocab_jinja_parser *p) {
    vocab_str name = vocab_jinja_text(vocab_jinja_expect_name(p));
    for (size_t i = 0; i < VOCAB_COUNT(tags); i++) {
        if (!vocab_str_is(name, tags[i].name)) continue;
        vocab_node *node = vocab_jinja_new_node(p, (vocab_node){.kind = tags[i].kind});
        if (tags[i].parse) tags[i].parse(p, node);
        vocab_jinja_expect(p, "%}");
        return node;
    }
    vocab_jinja_refuse(p->rt, "the statement `%.*s`", VOCAB_SHOWN(name));
}

static vocab_node *parse_statement(vocab_jinja_parser *p) {
    const vocab_jinja_token *first = vocab_jinja_advance(p);
    if (vocab_jinja_token_is(first, "{%")) return parse_tag(p);
    vocab_node *print = vocab_jinja_new_node(p, (vocab_node){.kind = VOCAB_NODE_PRINT});
    if (first->kind == VOCAB_JINJA_TOKEN_TEXT) {
        print->subject = vocab_jinja_new_node(p, (vocab_node){.kind = VOCAB_NODE_CONSTANT, .value = first->value});
    } else {
        print->subject = vocab_jinja_parse_tuple(p, vocab_jinja_parse_expression);
        vocab_jinja_expect(p, "}}");
    }
    return print;
}

static bool sees_end_of_body(const vocab_jinja_parser *p) {
    const vocab_jinja_token *name = p->token->next;
    if (!vocab_jinja_token_is(p->token, "{%")) return p->token->kind == VOCAB_JINJA_TOKEN_END;
    return vocab_jinja_token_is(name, "elif") || vocab_jinja_token_is(name, "else") ||
           vocab_str_starts(vocab_jinja_text(name->value), vocab_str_of("end"));
}

static vocab_node *parse_statements(vocab_jinja_parser *p) {
    vocab_node *first = NULL;
    for (vocab_node **end = &first; !sees_end_of_body(p);) end = vocab_jinja_append(end, parse_statement(p));
    return first;
}

vocab_node *vocab_jinja_parse_template(vocab_jinja_parser *p) {
    vocab_node *body = parse_statements(p);
    if (vocab_jinja_accept(p, "{%")) vocab_jinja_expected(p, "a tag that opens a block");
    return scope(p, (vocab_node){.body = body});
}
