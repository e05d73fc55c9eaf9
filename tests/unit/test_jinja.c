/* What templates give, and how they fail. tests/pytorch/test_jinja.py compares many more with transformers. */
#include "jinja/jinja.h"
#include "tests/unit/unit.h"

enum { NOT_COMPILED = -1 };

static const char variables[] =
    "{\"m\": [{\"role\": \"user\", \"n\": 1, \"role\": \"\\u00a0é\\u001f\"}, {\"items\": 1.0}],"
    " \"big\": 12345678901234567890, \"small\": -9223372036854775808}";

/* Gives the outcome, and puts the text or the error in out->text. */
static int render(vocab_jinja_renderer *renderer, vocab_str source, vocab_jinja_output *out) {
    vocab_json_file json = {0};
    vocab_arena arena = {0};
    vocab_jinja_value dict = {0};
    vocab_jinja_template *template;
    vocab_error err;
    vocab_buf_add_text(&json.text, variables);
    vocab_buf_terminated(&json.text);
    assert_false(vocab_json_file_parse(&json, &err) || vocab_jinja_from_json(&arena, json.root, &dict, &err));
    vocab_jinja_compile(source, "t", &template, &err);
    int outcome = template ? (int)vocab_jinja_render(renderer, template, dict, out, &err) : NOT_COMPILED;
    if (outcome) {
        out->text.n = 0;
        vocab_buf_add_text(&out->text, err.text);
    }
    vocab_buf_terminated(&out->text);
    vocab_jinja_template_free(template);
    vocab_arena_free(&arena);
    vocab_json_file_free(&json);
    return outcome;
}

/* All the cases share one renderer, so each also shows that the one before left nothing behind. */
static void check(void **state, const char *source, int outcome, const char *text) {
    vocab_jinja_output out = {0};
    int got = render(*state, vocab_str_of(source), &out);
    assert_string_equal(out.text.at, text);
    assert_int_equal(got, outcome);
    VOCAB_RELEASE(&out.text);
    VOCAB_RELEASE(&out.generation);
}

static void gives_pythons_text(void **state) {
    static const char *const cases[][2] = {
        {"", ""},
        {"a\r\n  {% if m %}\r\n b {# c #}\n{%- endif %}\n\n", "a\n b "},
        {"{{ m[0].role | trim }}{{ m[0].role[1] }}{{ m[0].role | length }}", "éé3"},
        {"{{ m }}", "[{'role': '\\xa0é\\x1f', 'n': 1}, {'items': 1.0}]"},
        {"{{ [1e16, 0.0001, 1e-5, 7 / 2, -7 // 2, -7 % 2, big, small] | tojson }}",
         "[1e+16, 0.0001, 1e-05, 3.5, -4, 1, 12345678901234567890, -9223372036854775808]"},
        {"{{ {'b': [], 'a': ['é']} | tojson(true, 1, sort_keys=true) }}",
         "{\n \"a\": [\n  \"\\u00e9\"\n ],\n \"b\": []\n}"},
        {"{{ m[1]['items'] }} {{ m[1].items is number }} {{ none is iterable }}", "1.0 False False"},
        {"{{ '<' + '<' | safe + '\"' }}", "&lt;<&#34;"},
        {"{% set a = 0 %}{% for i in [1, 2] %}{{ a }}{% set a = i %}{{ a }}{% endfor %}{{ a }}", "01020"},
        {"{% set ns = namespace(n=0) %}{% for i in 'abc' if ns.n < 2 %}{% set ns.n = ns.n + 1 %}{{ i }}{% endfor %}",
         "ab"},
        {"{% macro f(n) %}{% set a = n %}{{ f(n - 1) if n }}{{ a }}{% endmacro %}{{ f(2) }}", "012"},
        {"{{ m | selectattr('n', 'defined') | map(attribute='n') | join }}{{ 'b A c'.split() | sort | last }}", "1c"},
        {"{% if false %}{{ m | wordcount }}{{ 'a'.zfill(2) }}{% endif %}", ""},
        {" {% raw %}\n{{ a }}{% if %}\n {% endraw %}\n{{ '%s: %d%%' % ([none], 7) }}", "\n{{ a }}{% if %}\n[None]: 7%"},
        {"{{ \"it's gpt4o\".title() }} {{ 'éab'.find('b') }} {{ 'aab'.removeprefix('a') }}", "It'S Gpt4O 2 ab"},
        {"{{ strftime_now('%a %-d %b %Y') }}", "Wed 4 Sep 2024"},
    };
    for (size_t i = 0; i < VOCAB_COUNT(cases); i++) check(state, cases[i][0], VOCAB_JINJA_RENDERED, cases[i][1]);
}

static void errors_name_the_line_and_the_cause(void **state) {
    static const struct {
        const char *source;
        int outcome;
        const char *text;
    } cases[] = {
        {"\n{% include 'a' %}", NOT_COMPILED, "t:2: vocabc does not support the statement `include`"},
        {"{% if m -%}\n\n{% endfor %}", NOT_COMPILED, "t:3: expected `endif`, not `endfor`"},
        {"{% for a in m %}\n", NOT_COMPILED, "t:1: expected `endfor`, not the end of the template"},
        {"{{ 1 + -}}\n\n", NOT_COMPILED, "t:1: expected an expression, not `}}`"},
        {"\n{{ 'a }}\n\n", NOT_COMPILED, "t:2: a string is never closed"},
        {"\n\xff", NOT_COMPILED, "t:2: the template is not UTF-8"},
        {"{% macro f() %}\n{% generation %}{% endgeneration %}{% endmacro %}", NOT_COMPILED,
         "t:2: vocabc does not support `generation` inside a macro or a block"},
        {"\n{{ raise_exception('no\\n' ~ 1) }}", VOCAB_JINJA_RAISED, "t:2: the template raised: no\\n1"},
        {"{% macro f() %}\n{% endmacro %}\n{{ f() + m[1].role }}", VOCAB_JINJA_FAILED,
         "t:3: cannot compute with `role`, which is undefined"},
        {"{% if not m %}\n{% elif 'a' + none %}{% endif %}", VOCAB_JINJA_FAILED,
         "t:2: cannot apply `+` to a string and None"},
        {"{{ m | wordcount }}", VOCAB_JINJA_UNSUPPORTED, "t:1: vocabc does not support the filter `wordcount`"},
        {"{{ 'a'.zfill(2) }}", VOCAB_JINJA_UNSUPPORTED, "t:1: vocabc does not support this call of the method `zfill`"},
        {"{{ -small }}", VOCAB_JINJA_UNSUPPORTED, "t:1: vocabc does not support arithmetic past 64 bits"},
        {"{% set g = m | select %}{{ g | list }}{{ g | list }}", VOCAB_JINJA_UNSUPPORTED,
         "t:1: vocabc does not support a second pass over a generator"},
    };
    for (size_t i = 0; i < VOCAB_COUNT(cases); i++) check(state, cases[i].source, cases[i].outcome, cases[i].text);
}

#define PAST "t:1: the template goes past the limit of "

static void work_is_bounded(void **state) {
    static const char *const cases[][2] = {
        {"{% set a = range(99999) %}{% for i in a %}{{ a | first }}{% endfor %}", PAST "50000000 steps"},
        {"{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", PAST "64 nested calls of macros"},
        {"{{ [1, 2] * 9999999 }}", PAST "256 MiB of values"},
        {"{% set ns = namespace() %}{% for i in range(300) %}{% set ns.a = [ns.a] %}{% endfor %}{{ ns.a }}",
         PAST "256 levels of nesting"},
    };
    for (size_t i = 0; i < VOCAB_COUNT(cases); i++) check(state, cases[i][0], VOCAB_JINJA_PAST_LIMIT, cases[i][1]);
}

static void syntax_is_bounded(void **state) {
    /* The second and the fourth piece are repeated. */
    static const char *const cases[][5] = {
        {"{{ ", "(", "1", ")", " }}"},
        {"{{ ", "-", "m", "", " }}"},
        {"{{ ", "not ", "m", "", " }}"},
        {"{{ ", "", "m", ".a", " }}"},
        {"", "{% if m %}", "", "{% endif %}", ""},
        {"{% if m %}", "{% elif m %}", "", "", "{% endif %}"},
    };
    for (size_t i = 0; i < VOCAB_COUNT(cases); i++) {
        vocab_buf source = {0};
        for (size_t piece = 0; piece < VOCAB_COUNT(cases[i]); piece++)
            for (int n = piece % 2 ? 9999 : 1; n; n--) vocab_buf_add_text(&source, cases[i][piece]);
        check(state, vocab_buf_terminated(&source).at, NOT_COMPILED, PAST "256 levels of nesting");
        VOCAB_RELEASE(&source);
    }
}

static void recursion_from_deep_in_an_expression_fits_the_stack(void **state) {
    vocab_buf source = {0};
    vocab_buf_add_text(&source, "{% macro f(a) %}{{ ");
    for (int n = 0; n < 2 * 240; n++) vocab_buf_add_text(&source, n < 240 ? "f(" : ")");
    vocab_buf_add_text(&source, " }}{% endmacro %}{{ f() }}");
    check(state, vocab_buf_terminated(&source).at, VOCAB_JINJA_PAST_LIMIT, PAST "64 nested calls of macros");
    VOCAB_RELEASE(&source);
}

static void generation_spans_count_bytes(void **state) {
    vocab_jinja_output out = {0};
    const char *source = "{% for i in 'ab' %}é{% generation %}{{ i + '.' }}{% endgeneration %}{% endfor %}";
    assert_int_equal(render(*state, vocab_str_of(source), &out), VOCAB_JINJA_RENDERED);
    const vocab_jinja_span want[] = {{2, 4}, {6, 8}};
    assert_int_equal(out.generation.n, VOCAB_COUNT(want));
    assert_memory_equal(out.generation.at, want, sizeof want);
    VOCAB_RELEASE(&out.text);
    VOCAB_RELEASE(&out.generation);
}

static int set_up(void **state) {
    return !(*state = vocab_jinja_renderer_new(&(struct tm){.tm_year = 124, .tm_mon = 8, .tm_mday = 4}));
}

static int tear_down(void **state) {
    vocab_jinja_renderer_free(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_name_the_line_and_the_cause),
        cmocka_unit_test(work_is_bounded),
        cmocka_unit_test(syntax_is_bounded),
        cmocka_unit_test(recursion_from_deep_in_an_expression_fits_the_stack),
        cmocka_unit_test(gives_pythons_text),
        cmocka_unit_test(generation_spans_count_bytes),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
