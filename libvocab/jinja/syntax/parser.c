/* Taking tokens, and making nodes. */
#include "jinja/syntax/parser.h"

const vocab_jinja_token *vocab_jinja_advance(vocab_jinja_parser *p) {
    const vocab_jinja_token *taken = p->token;
    p->rt->line = taken->line;
    p->token = taken->next;
    return taken;
}

bool vocab_jinja_accept(vocab_jinja_parser *p, const char *text) {
    return vocab_jinja_token_is(p->token, text) && vocab_jinja_advance(p);
}

void vocab_jinja_expected(vocab_jinja_parser *p, const char *what) {
    const vocab_jinja_token *found = p->token;
    /* A tag's end is on the line where the white space after it ends, so the token before it is the better guide. */
    if (!vocab_jinja_token_is(found, "}}") && !vocab_jinja_token_is(found, "%}")) p->rt->line = found->line;
    if (!vocab_jinja_is_string(found->value))
        vocab_jinja_fail(p->rt, "expected %s, not %s", what, found->kind ? "a number" : "the end of the template");
    vocab_jinja_fail(p->rt, "expected %s, not `%.*s`", what, VOCAB_SHOWN(vocab_jinja_text(found->value)));
}

void vocab_jinja_expect(vocab_jinja_parser *p, const char *text) {
    if (vocab_jinja_accept(p, text)) return;
    vocab_jinja_printf(p->rt, "`%s`", text);
    vocab_jinja_expected(p, vocab_jinja_take_text(p->rt, 0).text);
}

vocab_jinja_value vocab_jinja_expect_name(vocab_jinja_parser *p) {
    if (p->token->kind != VOCAB_JINJA_TOKEN_NAME) vocab_jinja_expected(p, "a name");
    return vocab_jinja_advance(p)->value;
}

vocab_node *vocab_jinja_new_node(vocab_jinja_parser *p, vocab_node node) {
    vocab_node *copy = vocab_jinja_allocate(p->rt, sizeof *copy);
    *copy = node;
    if (!copy->line) copy->line = p->rt->line;
    return copy;
}
