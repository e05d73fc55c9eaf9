#include "chat/chat.h"

#include <stdarg.h>
#include <stdio.h>

#include "io/path.h"
#include "tokenizer/remarks.h"

enum { MESSAGES = 1, ADD_GENERATION_PROMPT = 3 }; /* where their values lie among the variables */

bool vocab_chat_open(vocab_chat *chat, const vocab_chat_format *format) {
    struct tm now = vocab_date_midnight(*format->date);
    chat->format = format;
    return (chat->renderer = vocab_jinja_renderer_new(&now));
}

void vocab_chat_close(vocab_chat *chat) {
    vocab_jinja_renderer_free(chat->renderer);
    vocab_store_free(&chat->store);
    free(chat->variables.at);
}

void vocab_chat_begin(vocab_chat *chat, vocab_faults *faults, vocab_place place) {
    chat->faults = faults;
    chat->place = place;
    chat->reported = 0;
    chat->spells_control_token = false;
    chat->variables.n = 0;
    vocab_arena_reuse(&chat->store.arena);
    vocab_chat_add_variable(chat, vocab_str_of("messages"), vocab_jinja_none());
    vocab_chat_add_variable(chat, vocab_str_of("add_generation_prompt"), vocab_jinja_none());
}

void vocab_chat_add_variable(vocab_chat *chat, vocab_str name, vocab_jinja_value value) {
    vocab_jinja_values_add(&chat->variables, name, value);
}

bool vocab_chat_choose_template(vocab_chat *chat) {
    const vocab_chat_format *format = chat->format;
    for (size_t i = 0; i < format->variables.n; i++) VOCAB_PUSH(&chat->variables, format->variables.at[i]);
    if ((chat->faults->failed |= chat->variables.failed)) return false;
    bool is_for_tools = format->for_tools.compiled && vocab_chat_variable(chat, "tools").kind != VOCAB_JINJA_NONE;
    chat->template = is_for_tools ? &format->for_tools : &format->plain;
    return true;
}

/* ---- Findings ---- */

static vocab_example *count_once(vocab_chat *chat, vocab_code code, bool is_error) {
    if (chat->reported & vocab_code_bit(code)) return NULL;
    chat->reported |= vocab_code_bit(code);
    return vocab_faults_count_as(chat->faults, code, is_error, VOCAB_NO_FIELD, chat->place);
}

bool vocab_chat_report(vocab_chat *chat, vocab_code code, const char *format, ...) {
    chat->faults->failed |= chat->store.arena.failed;
    vocab_example *example = count_once(chat, code, vocab_code_is_error(code));
    if (!example) return false;
    va_list args;
    va_start(args, format);
    vsnprintf(example->detail, sizeof example->detail, format, args);
    va_end(args);
    return false;
}

/* Where the tokenizer sanitizes, its ids for this chat would not be ours, so that is an error. */
static void report_spelling(vocab_chat *chat, const char *column, vocab_str text, vocab_stretch at, uint32_t id) {
    const vocab_chat_format *format = chat->format;
    if (!format->sanitizes && !(format->tokens->by_id.at[id].flags & VOCAB_TOKEN_SPECIAL)) return;
    vocab_example *example = count_once(chat, VOCAB_SPECIAL_IN_TEXT, format->sanitizes);
    if (!example) return;
    vocab_example_set_id(example, id);
    vocab_example_describe(example, "\"%s\" spells \"%.*s\"", column, VOCAB_SHOWN(vocab_chat_token(format, id)));
    vocab_snippet_set(&example->snippet, VOCAB_SNIPPET_TEXT, text, at.start, at.start + at.n);
}

void vocab_chat_scan(vocab_chat *chat, const char *column, vocab_jinja_value value) {
    const vocab_trie *trie = &chat->format->control_tokens;
    vocab_str text = vocab_jinja_text(value);
    for (size_t i = 0; i < vocab_jinja_n_inside(value); i++) vocab_chat_scan(chat, column, value.items[i]);
    for (size_t at = 0; text.n && (at = vocab_prefilter_find(&trie->starts, text, at)) < text.n; at++) {
        uint32_t id;
        size_t n_bytes = vocab_trie_longest(trie, trie->root, vocab_str_from(text, at), &id);
        if (!n_bytes) continue;
        chat->spells_control_token = true;
        report_spelling(chat, column, text, (vocab_stretch){at, n_bytes}, id);
    }
}

/* ---- Rendering ---- */

vocab_jinja_outcome vocab_chat_run_template(vocab_chat *chat, vocab_jinja_value messages, vocab_prompting prompting,
                                            vocab_jinja_output *out, vocab_error *err) {
    vocab_jinja_value *variables = chat->variables.at;
    variables[MESSAGES] = messages;
    variables[ADD_GENERATION_PROMPT] = vocab_jinja_bool(prompting == VOCAB_WITH_GENERATION_PROMPT);
    vocab_jinja_outcome outcome = vocab_jinja_render(chat->renderer, chat->template->compiled,
                                                     vocab_jinja_dict(variables, chat->variables.n / 2), out, err);
    chat->faults->failed |= outcome == VOCAB_JINJA_NO_MEMORY || chat->store.arena.failed;
    return outcome;
}

bool vocab_chat_render(vocab_chat *chat, vocab_jinja_value messages, vocab_prompting prompting,
                       vocab_jinja_output *out) {
    vocab_error err;
    if (vocab_chat_run_template(chat, messages, prompting, out, &err) == VOCAB_JINJA_RENDERED) return true;
    /* The folder of a cached model would leave no room for the cause. */
    const char *path = chat->template->path.at;
    size_t n_folder_bytes = vocab_path_name(path) - path;
    return vocab_chat_report(chat, VOCAB_TEMPLATE_ERROR, "%s",
                             err.text + (strncmp(err.text, path, n_folder_bytes) ? 0 : n_folder_bytes));
}
