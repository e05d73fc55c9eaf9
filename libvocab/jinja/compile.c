/* From a template's text to its tree. */
#include "base/unicode.h"
#include "jinja/syntax/parser.h"
#include "jinja/syntax/scopes.h"

typedef struct {
    vocab_jinja_runtime rt;
    vocab_str source;
    vocab_jinja_template *template;
} compilation;

static void require_utf8(vocab_jinja_runtime *rt, vocab_str rest) {
    for (; rest.n; rt->line++) {
        vocab_str line = vocab_str_take_line(&rest);
        if (!vocab_utf8_valid(line.at, line.n)) vocab_jinja_fail(rt, "the template is not UTF-8");
    }
    rt->line = 1;
}

static void compile(void *context) {
    compilation *c = context;
    vocab_jinja_runtime *rt = &c->rt;
    if (c->source.n > VOCAB_JINJA_MAX_SOURCE_BYTES)
        vocab_jinja_past_limit(rt, VOCAB_JINJA_MAX_SOURCE_BYTES >> 20, "MiB of source");
    require_utf8(rt, c->source);
    c->template = vocab_jinja_allocate(rt, sizeof *c->template);
    c->template->path = vocab_jinja_copy(rt, vocab_str_of(rt->path));
    c->template->root = vocab_jinja_parse_template(&(vocab_jinja_parser){rt, vocab_jinja_lex(rt, c->source)});
    vocab_jinja_resolve(rt, c->template);
}

vocab_status vocab_jinja_compile(vocab_str source, const char *path, vocab_jinja_template **out, vocab_error *err) {
    vocab_buf text = {0};
    compilation c = {.rt = {.text = &text, .path = path, .err = err}, .source = source};
    *out = NULL;
    vocab_unicode_init();
    vocab_jinja_outcome failure = vocab_jinja_try(&c.rt, compile, &c);
    VOCAB_RELEASE(&text);
    if (failure) {
        vocab_arena_free(&c.rt.arena);
        return err->code;
    }
    c.template->arena = c.rt.arena;
    *out = c.template;
    return VOCAB_OK;
}

void vocab_jinja_template_free(vocab_jinja_template *template) {
    if (!template) return;
    vocab_arena arena = template->arena; /* which holds the template */
    vocab_arena_free(&arena);
}

bool vocab_jinja_has_generation_tags(const vocab_jinja_template *template) {
    return template->has_generation_tags;
}

bool vocab_jinja_reads(const vocab_jinja_template *template, const char *name) {
    for (const vocab_jinja_binding *input = template->inputs; input; input = input->next)
        if (vocab_str_is(input->name, name)) return true;
    return false;
}
