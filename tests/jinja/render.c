/* Renders templates for the comparison with jinja2. Each line of stdin is [TEMPLATE, VARIABLES...], and gives a line
 * for each VARIABLES: [OUTCOME, TEXT OR ERROR, [START, END]...]. The outcome is -1 if the template does not compile. */
#include <stdio.h>

#include "jinja/jinja.h"

static void print_result(int outcome, vocab_str text, const vocab_jinja_span *spans, size_t n_spans) {
    vocab_buf line = {0};
    vocab_buf_printf(&line, "[%d, ", outcome);
    vocab_json_add_string(&line, text);
    for (size_t i = 0; i < n_spans; i++) vocab_buf_printf(&line, ", [%zu, %zu]", spans[i].start, spans[i].end);
    printf("%s]\n", vocab_buf_terminated(&line).at);
    VOCAB_RELEASE(&line);
}

static void render_line(vocab_jinja_renderer *renderer, vocab_jinja_value line, vocab_jinja_output *out) {
    vocab_jinja_template *template;
    vocab_error err;
    vocab_jinja_compile(vocab_jinja_text(line.items[0]), "template", &template, &err);
    for (size_t i = 1; i < line.n; i++) {
        int outcome = template ? (int)vocab_jinja_render(renderer, template, line.items[i], out, &err) : -1;
        if (outcome)
            print_result(outcome, vocab_str_of(err.text), NULL, 0);
        else
            print_result(outcome, vocab_buf_str(&out->text), out->generation.at, out->generation.n);
    }
    vocab_jinja_template_free(template);
}

int main(void) {
    vocab_jinja_renderer *renderer = vocab_jinja_renderer_new(&(struct tm){.tm_year = 124, .tm_mon = 8, .tm_mday = 4});
    vocab_jinja_output out = {0};
    vocab_arena arena = {0};
    char *text = NULL;
    size_t capacity = 0;
    for (ssize_t n_bytes; (n_bytes = getline(&text, &capacity, stdin)) > 0; vocab_arena_reuse(&arena)) {
        vocab_json_file file = {0};
        vocab_jinja_value line;
        vocab_error err;
        vocab_buf_add(&file.text, text, n_bytes);
        vocab_buf_terminated(&file.text);
        if (vocab_json_file_parse(&file, &err) || vocab_jinja_from_json(&arena, file.root, &line, &err)) {
            fprintf(stderr, "%s\n", err.text);
            exit(2);
        }
        render_line(renderer, line, &out);
        vocab_json_file_free(&file);
    }
    free(text);
    vocab_arena_free(&arena);
    VOCAB_RELEASE(&out.text);
    VOCAB_RELEASE(&out.generation);
    vocab_jinja_renderer_free(renderer);
    return 0;
}
