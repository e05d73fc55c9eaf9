/* One render, from the caller's variables to the output. */
#include "jinja/render/interpreter.h"

typedef struct {
    vocab_jinja_renderer *renderer;
    const vocab_jinja_template *template;
    vocab_jinja_value variables;
} rendering;

vocab_jinja_renderer *vocab_jinja_renderer_new(const struct tm *now) {
    vocab_jinja_renderer *renderer = calloc(1, sizeof *renderer);
    if (!renderer) return NULL;
    renderer->rt.now = *now;
    timegm(&renderer->rt.now); /* fills in the day of the week and of the year */
    return renderer;
}

void vocab_jinja_renderer_free(vocab_jinja_renderer *renderer) {
    if (renderer) vocab_arena_free(&renderer->rt.arena);
    free(renderer);
}

static vocab_jinja_value find_input(const vocab_jinja_binding *input, vocab_jinja_value variables) {
    const vocab_jinja_value *given = vocab_jinja_find(variables, input->name);
    if (given) return *given;
    if (input->global) return (vocab_jinja_value){.kind = VOCAB_JINJA_FUNCTION, .object = (void *)input->global};
    return vocab_jinja_undefined(input->name);
}

static void render(void *context) {
    const rendering *job = context;
    vocab_jinja_renderer *r = job->renderer;
    vocab_jinja_grow_text(&r->rt, 0); /* so that even an empty text has padding */
    r->slots = vocab_jinja_new_items(&r->rt, job->template->n_slots);
    for (const vocab_jinja_binding *input = job->template->inputs; input; input = input->next)
        r->slots[input->slot] = find_input(input, job->variables);
    vocab_jinja_execute(r, job->template->root);
}

vocab_jinja_outcome vocab_jinja_render(vocab_jinja_renderer *renderer, const vocab_jinja_template *template,
                                       vocab_jinja_value variables, vocab_jinja_output *out, vocab_error *err) {
    VOCAB_REUSE(&out->text);
    VOCAB_REUSE(&out->generation);
    vocab_arena_reuse(&renderer->rt.arena);
    renderer->rt.text = &out->text;
    renderer->rt.path = template->path;
    renderer->rt.err = err;
    renderer->out = out;
    renderer->n_calls = 0;
    return vocab_jinja_try(&renderer->rt, render, &(rendering){renderer, template, variables});
}
