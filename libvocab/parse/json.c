/* Looking values up in parsed JSON, and quoting strings. */
#include "parse/json.h"

#include <locale.h>
#include <utf8proc.h>

#include "base/escape.h"

static bool ends_item(char c) {
    return (unsigned char)c <= ' ' || c == ',' || c == ']';
}

vocab_json vocab_json_take_lazy_item(const char **text) {
    const char *start = *text;
    while (ends_item(*start)) start++;
    for (*text = start; !ends_item(**text);) ++*text;
    vocab_json item = {.text = start, .n = *text - start, .type = VOCAB_JSON_NUMBER};
    if (*start == 'n') item.type = VOCAB_JSON_NULL;
    if (*start == 't') item.type = VOCAB_JSON_TRUE;
    if (*start == 'f') item.type = VOCAB_JSON_FALSE;
    return item;
}

const vocab_json *vocab_json_find(const vocab_json *object, vocab_str key) {
    const vocab_json *found = NULL;
    if (!vocab_json_is(object, VOCAB_JSON_OBJECT)) return NULL;
    VOCAB_JSON_KEYS(name, object) {
        if (name->type == VOCAB_JSON_STRING && vocab_str_equal(vocab_json_string(name), key)) found = name + 1;
    }
    return found;
}

bool vocab_json_flag(const vocab_json *object, const char *key, bool by_default) {
    const vocab_json *value = vocab_json_get(object, key);
    return vocab_json_is(value, VOCAB_JSON_TRUE) || (by_default && !vocab_json_is(value, VOCAB_JSON_FALSE));
}

bool vocab_json_u64(const vocab_json *value, uint64_t max, uint64_t *out) {
    *out = 0;
    if (!vocab_json_is(value, VOCAB_JSON_NUMBER) || value->n > 19) return false;
    for (size_t i = 0; i < value->n; i++) {
        if (value->text[i] < '0' || value->text[i] > '9') return false;
        *out = *out * 10 + (value->text[i] - '0');
    }
    return *out <= max;
}

double vocab_json_double(const vocab_json *number) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); /* a static object: this cannot fail */
    double value = strtod_l(number->text, NULL, plain);
    freelocale(plain);
    return value;
}

const char *vocab_json_describe(const vocab_json *value) {
    static const char *const names[] = {
        [VOCAB_JSON_NULL] = "null",       [VOCAB_JSON_FALSE] = "false",
        [VOCAB_JSON_TRUE] = "true",       [VOCAB_JSON_NUMBER] = "a number",
        [VOCAB_JSON_STRING] = "a string", [VOCAB_JSON_SURROGATE_STRING] = "a string that is not Unicode",
        [VOCAB_JSON_ARRAY] = "a list",    [VOCAB_JSON_OBJECT] = "an object",
    };
    return value ? names[value->type] : "missing";
}

vocab_status vocab_json_file_parse(vocab_json_file *file, vocab_error *err) {
    if (!(file->parser = vocab_json_parser_new())) return vocab_fail_memory(err);
    vocab_str text = vocab_str_without_bom(vocab_buf_str(&file->text));
    vocab_json_result result = vocab_json_parse(file->parser, text.at, text.n);
    if (result.outcome == VOCAB_JSON_NO_MEMORY) return vocab_fail_memory(err);
    if (result.outcome) return vocab_fail(err, VOCAB_ERR_FORMAT, "not valid JSON: %s", result.problem);
    file->root = result.root;
    return VOCAB_OK;
}

vocab_status vocab_json_file_parse_copy(vocab_json_file *file, vocab_str text, vocab_error *err) {
    vocab_buf_add_str(&file->text, text);
    vocab_buf_terminated(&file->text);
    return file->text.failed ? vocab_fail_memory(err) : vocab_json_file_parse(file, err);
}

void vocab_json_file_free(vocab_json_file *file) {
    free(file->text.at);
    vocab_json_parser_free(file->parser);
    *file = (vocab_json_file){0};
}

void vocab_json_add_string(vocab_buf *out, vocab_str text) {
    VOCAB_PUSH(out, '"');
    while (text.n) {
        int32_t c;
        utf8proc_ssize_t n_bytes = utf8proc_iterate((const uint8_t *)text.at, text.n, &c);
        if (n_bytes <= 0)
            vocab_buf_printf(out, "\\\\x%02x", (uint8_t)*text.at);
        else if (c == '"' || c == '\\' || c == '\n')
            vocab_buf_printf(out, "\\%c", c == '\n' ? 'n' : c);
        else if (vocab_disturbs_a_line(c)) /* more than JSON demands: terminals and line splitters act on them */
            vocab_buf_printf(out, "\\u%04x", (unsigned)c);
        else
            vocab_buf_add(out, text.at, n_bytes);
        text = vocab_str_from(text, n_bytes > 0 ? n_bytes : 1);
    }
    VOCAB_PUSH(out, '"');
}

void vocab_json_add_text(vocab_buf *out, const char *text) {
    if (text)
        vocab_json_add_string(out, vocab_str_of(text));
    else
        vocab_buf_add_text(out, "null");
}
