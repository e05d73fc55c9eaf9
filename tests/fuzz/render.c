/* A chat template must give sound text or a placed error, and the same again from a renderer that has been used. */
#include "io/file.h"
#include "jinja/jinja.h"
#include "tests/fuzz/fuzzer.h"

static void require_placed(const vocab_error *err) {
    require(err->code == VOCAB_ERR_FORMAT && vocab_str_starts(vocab_str_of(err->text), vocab_str_of("t:")), err->text);
}

static void compare_renders(const vocab_jinja_template *template, vocab_jinja_value variables) {
    vocab_jinja_renderer *renderer = vocab_jinja_renderer_new(&(struct tm){.tm_mday = 1});
    vocab_jinja_output first = {0}, second = {0};
    vocab_error err;
    vocab_jinja_outcome outcome = vocab_jinja_render(renderer, template, variables, &first, &err);
    if (outcome) require_placed(&err);
    if (outcome != VOCAB_JINJA_PAST_LIMIT) { /* which takes long */
        require(vocab_jinja_render(renderer, template, variables, &second, &err) == outcome &&
                    vocab_str_equal(vocab_buf_str(&first.text), vocab_buf_str(&second.text)),
                "two renders differ");
    }
    require(vocab_utf8_valid(first.text.at, first.text.n), "the text is not UTF-8");
    for (size_t i = 0; i < first.generation.n; i++)
        require(first.generation.at[i].end <= first.text.n, "a generation span ends past the text");
    free(first.text.at);
    free(first.generation.at);
    free(second.text.at);
    free(second.generation.at);
    vocab_jinja_renderer_free(renderer);
}

void render_twice(char **words) {
    vocab_buf source = {0};
    vocab_json_file json = {0};
    vocab_arena arena = {0};
    vocab_jinja_template *template = NULL;
    vocab_jinja_value variables;
    vocab_error err;
    if (!vocab_file_read(words[0], &source, &err) && vocab_jinja_compile(vocab_buf_str(&source), "t", &template, &err))
        require_placed(&err);
    if (template && !vocab_file_read(words[1], &json.text, &err) && !vocab_json_file_parse(&json, &err) &&
        !vocab_jinja_from_json(&arena, json.root, &variables, &err))
        compare_renders(template, variables);
    vocab_jinja_template_free(template);
    vocab_arena_free(&arena);
    vocab_json_file_free(&json);
    free(source.at);
}
