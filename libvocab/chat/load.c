#include "chat/load.h"

#include "chat/probe.h"
#include "chat/templates.h"
#include "tokenizer/load/side_files.h"

/* ---- Templates ---- */

/* `vocab_dir` is NULL for a vocab that has no side files. */
static vocab_status load_templates(vocab_chat_format *format, const vocab_chat_options *options, const char *vocab_dir,
                                   vocab_error *err) {
    const char *dirs[] = {vocab_dir, options->model_folder}, *searched = "the vocab";
    if (options->template_file) VOCAB_TRY(vocab_templates_read(format, searched = options->template_file, err));
    for (size_t i = 0; i < VOCAB_COUNT(dirs) && !options->template_file && !format->plain.compiled; i++)
        if (dirs[i]) VOCAB_TRY(vocab_templates_find(format, searched = dirs[i], err));
    if (format->plain.compiled) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE,
                      "the corpus holds chats, and %s has no %schat template; pass the file of one with "
                      "--chat-template, such as the chat_template.jinja of the model's instruction-tuned version",
                      searched, format->for_tools.compiled ? "default " : "");
}

/* ---- Variables ---- */

static vocab_status add_assignment(vocab_chat_format *format, const char *text, vocab_error *err) {
    const char *equals = strchr(text, '=');
    vocab_jinja_value value;
    if (!equals) return vocab_fail(err, VOCAB_ERR_USAGE, "it is no NAME=JSON, such as enable_thinking=false");
    vocab_str name = vocab_store_copy(&format->store, vocab_str_trim((vocab_str){text, equals - text}, " "));
    bool is_json = vocab_store_parse(&format->store, vocab_str_of(equals + 1), &value);
    if (format->store.arena.failed) return vocab_fail_memory(err);
    if (!is_json)
        return vocab_fail(err, VOCAB_ERR_USAGE,
                          "its value is no JSON; write true, false and null so, and text as '%.*s=\"text\"'",
                          VOCAB_SHOWN(name));
    if (vocab_chat_is_reserved(name)) return vocab_fail(err, VOCAB_ERR_USAGE, "vocabc sets that variable itself");
    if (!vocab_chat_format_reads(format, name.at))
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s never reads that variable", format->plain.path.at);
    vocab_jinja_values_add(&format->variables, name, value);
    return VOCAB_OK;
}

/* The last for a name wins, as with any flag. */
static vocab_status add_assignments(vocab_chat_format *format, const vocab_strings *assignments, vocab_error *err) {
    for (size_t i = assignments->n; i--;) {
        vocab_error cause;
        vocab_status rc = add_assignment(format, assignments->at[i], &cause);
        if (rc) return vocab_fail(err, rc, "--template-var %.60s: %s", assignments->at[i], cause.text);
    }
    return VOCAB_OK;
}

static void add_token(vocab_chat_format *format, vocab_str key, vocab_str token) {
    vocab_value_store *store = &format->store;
    if (token.n)
        vocab_jinja_values_add(&format->variables, vocab_store_copy(store, key),
                               vocab_jinja_string(vocab_store_copy(store, token)));
}

static void add_named_tokens(vocab_chat_format *format, const vocab_side_files *side, const vocab_json *file) {
    const vocab_json *extra = vocab_json_get(file, "extra_special_tokens");
    if (vocab_json_is(extra, VOCAB_JSON_OBJECT)) {
        VOCAB_JSON_KEYS(key, extra) add_token(format, vocab_json_string(key), vocab_json_string(key + 1));
    }
    VOCAB_JSON_KEYS(key, file) {
        if (!vocab_str_ends(vocab_json_string(key), vocab_str_of("_token"))) continue;
        vocab_str name = vocab_store_copy(&format->store, vocab_json_string(key));
        add_token(format, name, vocab_side_token(side, name.at, ""));
    }
}

/* transformers' special_tokens_map. With no config, the vocab's own file says which tokens start and end a text. */
static void add_special_tokens(vocab_chat_format *format, const vocab_side_files *side,
                               const vocab_declared_tokens *declared) {
    for (size_t role = 0; role < VOCAB_N_ROLES; role++)
        add_token(format, vocab_str_of(vocab_role_keys[role]), vocab_side_token(side, vocab_role_keys[role], ""));
    if (side->config.root) add_named_tokens(format, side, side->config.root);
    if (side->special_tokens.root) add_named_tokens(format, side, side->special_tokens.root);
    for (size_t i = 0; !side->config.root && i < declared->n; i++)
        add_token(format, vocab_str_of(declared->at[i].key), vocab_chat_token(format, declared->at[i].id));
}

static vocab_status read_side_files(vocab_chat_format *format, const vocab_tokenizer *tokenizer, const char *dir,
                                    vocab_error *err) {
    vocab_side_files side = {0};
    bool follows_transformers = vocab_tokenizer_origin(tokenizer)->follows_transformers;
    vocab_status rc = dir ? vocab_side_files_read(&side, dir, follows_transformers, err) : VOCAB_OK;
    if (!rc && follows_transformers) vocab_side_files_follow_transformers(&side);
    if (!rc) add_special_tokens(format, &side, vocab_tokenizer_declared(tokenizer));
    format->sanitizes = vocab_json_flag(side.config.root, "sanitize_control_tokens", false);
    vocab_side_files_free(&side);
    return rc;
}

/* ---- Control tokens ---- */

/* A sanitizing tokenizer also counts the added tokens that its template writes, such as <think>. */
static bool is_control_token(const vocab_chat_format *format, uint32_t id) {
    uint32_t flags = format->tokens->by_id.at[id].flags;
    if (flags & VOCAB_TOKEN_SPECIAL) return true;
    if (!format->sanitizes || !(flags & VOCAB_TOKEN_ADDED)) return false;
    vocab_str text = vocab_chat_token(format, id), source = format->plain.source;
    return vocab_strip(text).n && source.at && vocab_jinja_search(source, text);
}

static vocab_status list_control_tokens(vocab_chat_format *format, vocab_error *err) {
    vocab_trie_keys keys = {0};
    for (uint32_t id = 0; id < format->tokens->by_id.n; id++)
        if (is_control_token(format, id) || vocab_is_end_id(&format->stops, id))
            VOCAB_PUSH(&keys, (vocab_trie_key){.text = vocab_chat_token(format, id), .value = id});
    return vocab_trie_build(&format->control_tokens, &keys, err);
}

vocab_status vocab_chat_format_load(vocab_chat_format *format, const vocab_chat_options *options, vocab_error *err) {
    const vocab_origin *origin = vocab_tokenizer_origin(options->tokenizer);
    vocab_path folder = vocab_path_folder(origin->path);
    const char *vocab_dir = origin->takes_side_files ? folder.text : NULL;
    format->tokens = vocab_tokenizer_tokens(options->tokenizer);
    format->stops = options->stops;
    format->train_on = options->train_on;
    format->date = options->date;
    if (options->needs_template) VOCAB_TRY(load_templates(format, options, vocab_dir, err));
    VOCAB_TRY(add_assignments(format, options->assignments, err));
    VOCAB_TRY(read_side_files(format, options->tokenizer, vocab_dir, err));
    vocab_jinja_values_add(&format->variables, vocab_str_of("tools"), vocab_jinja_none());
    vocab_jinja_values_add(&format->variables, vocab_str_of("documents"), vocab_jinja_none());
    if (format->variables.failed || format->store.arena.failed) return vocab_fail_memory(err);
    VOCAB_TRY(list_control_tokens(format, err));
    VOCAB_TRY(vocab_jinja_compile(vocab_str_of("{{ value | tojson }}"), "arguments", &format->to_json, err));
    return vocab_chat_probe(format, err);
}
