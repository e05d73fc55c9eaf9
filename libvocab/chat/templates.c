#include "chat/templates.h"

#include "io/file.h"

static vocab_status compile(vocab_chat_format *format, vocab_chat_template *out, vocab_str source, const char *path,
                            vocab_error *err) {
    if (!vocab_utf8_valid(source.at, source.n)) return vocab_fail(err, VOCAB_ERR_FORMAT, "%s is not UTF-8", path);
    vocab_jinja_template_free(out->compiled);
    *out = (vocab_chat_template){.path = vocab_store_copy(&format->store, vocab_str_of(path)),
                                 .source = vocab_store_copy(&format->store, source)};
    return vocab_jinja_compile(source, path, &out->compiled, err);
}

/* In a model's own file, transformers takes a byte order mark for text, and so every prompt will have it. */
static vocab_status read_jinja(vocab_chat_format *format, vocab_chat_template *out, const char *path, bool is_models,
                               vocab_error *err) {
    vocab_buf text = {0};
    vocab_status rc = vocab_file_read(path, &text, err);
    vocab_str source = vocab_buf_str(&text);
    if (!rc) rc = compile(format, out, is_models ? source : vocab_str_without_bom(source), path, err);
    free(text.at);
    return rc;
}

/* transformers uses a template of any other name only when it is asked for. */
static vocab_status take_named(vocab_chat_format *format, vocab_str name, const vocab_json *source, const char *path,
                               vocab_error *err) {
    bool is_plain = vocab_str_is(name, "default");
    if (!is_plain && !vocab_str_is(name, "tool_use")) return VOCAB_OK;
    if (!vocab_json_is(source, VOCAB_JSON_STRING))
        return vocab_fail(err, VOCAB_ERR_FORMAT, "%s: its chat template is %s", path, vocab_json_describe(source));
    return compile(format, is_plain ? &format->plain : &format->for_tools, vocab_json_string(source), path, err);
}

/* The value is one template, a list of named ones, or a map of them. */
static vocab_status take_json(vocab_chat_format *format, const vocab_json *value, const char *path, vocab_error *err) {
    if (vocab_json_is(value, VOCAB_JSON_ARRAY)) {
        VOCAB_JSON_ITEMS(item, value) {
            vocab_str name = vocab_json_string(vocab_json_get(item, "name"));
            VOCAB_TRY(take_named(format, name, vocab_json_get(item, "template"), path, err));
        }
    } else if (vocab_json_is(value, VOCAB_JSON_OBJECT)) {
        VOCAB_JSON_KEYS(name, value) VOCAB_TRY(take_named(format, vocab_json_string(name), name + 1, path, err));
    } else if (vocab_json_is_set(value)) {
        return take_named(format, vocab_str_of("default"), value, path, err);
    }
    return VOCAB_OK;
}

static vocab_status read_json(vocab_chat_format *format, const char *path, vocab_error *err) {
    vocab_json_file file = {0};
    vocab_status rc = vocab_file_read(path, &file.text, err);
    if (!rc && (rc = vocab_json_file_parse(&file, err))) vocab_error_prefix(err, path);
    if (!rc) rc = take_json(format, vocab_json_get(file.root, "chat_template"), path, err);
    vocab_json_file_free(&file);
    return rc;
}

vocab_status vocab_templates_read(vocab_chat_format *format, const char *path, vocab_error *err) {
    if (vocab_path_has_suffix(path, ".json")) return read_json(format, path, err);
    return read_jinja(format, &format->plain, path, false, err);
}

static vocab_status read_if_there(vocab_chat_format *format, vocab_chat_template *out, const char *dir,
                                  const char *name, vocab_error *err) {
    vocab_path path;
    bool exists;
    VOCAB_TRY(vocab_path_join(&path, dir, name, err));
    VOCAB_TRY(vocab_path_find(path.text, &exists, err));
    if (!exists) return VOCAB_OK;
    return vocab_path_has_suffix(name, ".json") ? read_json(format, path.text, err)
                                                : read_jinja(format, out, path.text, true, err);
}

vocab_status vocab_templates_find(vocab_chat_format *format, const char *dir, vocab_error *err) {
    static const char *const older_files[] = {"tokenizer_config.json", "chat_template.json"};
    VOCAB_TRY(read_if_there(format, &format->plain, dir, "chat_template.jinja", err));
    VOCAB_TRY(read_if_there(format, &format->plain, dir, "additional_chat_templates/default.jinja", err));
    VOCAB_TRY(read_if_there(format, &format->for_tools, dir, "additional_chat_templates/tool_use.jinja", err));
    for (size_t i = 0; i < VOCAB_COUNT(older_files) && !format->plain.compiled && !format->for_tools.compiled; i++)
        VOCAB_TRY(read_if_there(format, &format->plain, dir, older_files[i], err));
    return VOCAB_OK;
}
