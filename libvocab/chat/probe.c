#include "chat/probe.h"

#include "chat/chat.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define PARTS "[{\"type\": \"text\", \"text\": \"PROBE\"}]"
#define MESSAGE(role, content) "{\"role\": \"" role "\", \"content\": " content "}"
#define QUESTION MESSAGE("user", "\"Why?\"")
#define CALLS(arguments)                                                                                               \
    "\"tool_calls\": [{\"id\": \"call00001\", \"type\": \"function\", "                                                \
    "\"function\": {\"name\": \"f\", \"arguments\": " arguments "}}]"
#define CALL(arguments) "{\"role\": \"assistant\", \"content\": \"\", " CALLS(arguments) "}"
#define RESULT "{\"role\": \"tool\", \"name\": \"f\", \"tool_call_id\": \"call00001\", \"content\": " PARTS "}"
/* NOLINTEND(bugprone-macro-parentheses) */

static const char *const with_parts[VOCAB_N_AUTHORS] = {
    [VOCAB_BY_SYSTEM] = "[" MESSAGE("system", PARTS) ", " QUESTION "]",
    [VOCAB_BY_USER] = "[" MESSAGE("user", PARTS) "]",
    [VOCAB_BY_ASSISTANT] = "[" QUESTION ", " MESSAGE("assistant", PARTS) "]",
    [VOCAB_BY_TOOL] = "[" QUESTION ", " CALL("{}") ", " RESULT "]",
};
static const char with_object[] = "[" QUESTION ", " CALL("{\"PROBE\": \"x\"}") "]";
static const char with_string[] = "[" QUESTION ", " CALL("\"{\\\"PROBE\\\": \\\"x\\\"}\"") "]";
static const char without_content[] = "[" QUESTION ", {\"role\": \"assistant\", " CALLS("{}") "}]";

/* Empty if the template raises. */
static vocab_str render(vocab_chat *chat, const char *json, vocab_jinja_output *out) {
    vocab_jinja_value messages;
    bool is_done =
        vocab_store_parse(&chat->store, vocab_str_of(json), &messages) && vocab_chat_try_render(chat, messages, out);
    return is_done ? vocab_store_copy(&chat->store, vocab_buf_str(&out->text)) : vocab_str_of("");
}

/* Whether the text has the probe's word as content, and not inside a printed list or dict. */
static bool shows_bare_word(vocab_str text) {
    return strstr(text.at, "PROBE") && !strstr(text.at, "'PROBE'") && !strstr(text.at, "\"text\": \"PROBE\"");
}

/* A template that loops without end would otherwise take its time again for each record. */
static vocab_status check_ends(vocab_chat *chat, vocab_jinja_output *out, vocab_error *err) {
    vocab_jinja_value messages;
    if (!vocab_store_parse(&chat->store, vocab_str_of("[" QUESTION "]"), &messages)) return vocab_fail_memory(err);
    return vocab_chat_run_template(chat, messages, VOCAB_WITH_GENERATION_PROMPT, out, err) == VOCAB_JINJA_PAST_LIMIT
               ? VOCAB_ERR_FORMAT
               : VOCAB_OK;
}

static vocab_arguments_form find_arguments_form(vocab_chat *chat, vocab_jinja_output *out) {
    vocab_str of_object = render(chat, with_object, out), of_string = render(chat, with_string, out);
    if (vocab_str_equal(of_object, of_string)) return VOCAB_ARGUMENTS_EITHER;
    if (shows_bare_word(of_object)) return VOCAB_ARGUMENTS_OBJECT;
    return !of_object.n && shows_bare_word(of_string) ? VOCAB_ARGUMENTS_STRING : VOCAB_ARGUMENTS_EITHER;
}

static vocab_status probe(vocab_chat *chat, vocab_chat_template *template, vocab_jinja_output *out, vocab_error *err) {
    if (!template->compiled) return VOCAB_OK;
    chat->template = template;
    VOCAB_TRY(check_ends(chat, out, err));
    for (vocab_author author = 0; author < VOCAB_N_AUTHORS; author++)
        template->reads_parts[author] = shows_bare_word(render(chat, with_parts[author], out));
    template->needs_content = !render(chat, without_content, out).n;
    template->arguments = find_arguments_form(chat, out);
    return VOCAB_OK;
}

vocab_status vocab_chat_probe(vocab_chat_format *format, vocab_error *err) {
    vocab_chat chat = {0};
    vocab_faults faults = {0};
    vocab_jinja_output out = {0};
    vocab_chat_begin(&chat, &faults, vocab_whole_file(""));
    bool is_ready = vocab_chat_open(&chat, format) && vocab_chat_choose_template(&chat);
    vocab_status rc = is_ready ? probe(&chat, &format->plain, &out, err) : vocab_fail_memory(err);
    if (!rc) rc = probe(&chat, &format->for_tools, &out, err);
    if (faults.failed || chat.store.arena.failed) rc = vocab_fail_memory(err);
    vocab_chat_output_free(&out);
    vocab_chat_close(&chat);
    return rc;
}
