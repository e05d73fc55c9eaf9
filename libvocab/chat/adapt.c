#include "chat/adapt.h"

typedef struct {
    vocab_chat *chat;
    const char *column;
    size_t index;
    vocab_jinja_value *message;
} adapter;

/* --train-on all promises the ids of transformers, which converts nothing. */
static bool may_change(const adapter *a, const char *misread) {
    if (a->chat->format->train_on != VOCAB_TRAIN_ON_ALL) return true;
    return vocab_chat_report(a->chat, VOCAB_DROPPED_CONTENT, "%s[%zu] has %s, which the template misreads", a->column,
                             a->index, misread);
}

static bool join_parts(const adapter *a, vocab_jinja_value parts) {
    vocab_value_store *store = &a->chat->store;
    size_t n_bytes = 0;
    if (!may_change(a, "a list of parts")) return true;
    for (size_t i = 0; i < parts.n; i++) {
        vocab_str type = vocab_jinja_text(vocab_jinja_member(parts.items[i], "type"));
        if (!vocab_str_is(type, "text"))
            return vocab_chat_report(a->chat, VOCAB_BAD_RECORD,
                                     "%s[%zu] has a part of type \"%.*s\", and the template reads only text", a->column,
                                     a->index, VOCAB_SHOWN(type));
        n_bytes += vocab_jinja_member(parts.items[i], "text").n;
    }
    char *joined = vocab_arena_take(&store->arena, n_bytes + 1), *end = joined;
    for (size_t i = 0; joined && i < parts.n; i++) {
        vocab_str text = vocab_jinja_text(vocab_jinja_member(parts.items[i], "text"));
        end = mempcpy(end, text.at, text.n);
    }
    if (joined)
        *a->message = vocab_store_set(store, *a->message, "content", vocab_jinja_string((vocab_str){joined, n_bytes}));
    return true;
}

/* An empty string stands for no arguments. */
static bool parse_arguments(const adapter *a, vocab_jinja_value *arguments) {
    vocab_str text = vocab_jinja_text(*arguments);
    if (!may_change(a, "tool arguments in a string")) return true;
    *arguments = vocab_jinja_dict(NULL, 0);
    if ((text.n && !vocab_store_parse(&a->chat->store, text, arguments)) || arguments->kind != VOCAB_JINJA_DICT)
        return vocab_chat_report(a->chat, VOCAB_BAD_RECORD, "%s[%zu] has tool arguments that are no JSON object",
                                 a->column, a->index);
    vocab_chat_scan(a->chat, a->column, *arguments);
    return true;
}

static bool write_arguments(const adapter *a, vocab_jinja_value *arguments) {
    vocab_chat *chat = a->chat;
    vocab_jinja_value variables[] = {vocab_jinja_literal("value"), *arguments};
    vocab_jinja_output json = {0};
    vocab_error err;
    if (!may_change(a, "tool arguments in an object")) return true;
    vocab_jinja_outcome outcome =
        vocab_jinja_render(chat->renderer, chat->format->to_json, vocab_jinja_dict(variables, 1), &json, &err);
    if (!outcome) *arguments = vocab_jinja_string(vocab_store_copy(&chat->store, vocab_buf_str(&json.text)));
    vocab_chat_output_free(&json);
    chat->faults->failed |= outcome == VOCAB_JINJA_NO_MEMORY;
    return !outcome || vocab_chat_report(chat, VOCAB_BAD_RECORD, "%s[%zu]: %s", a->column, a->index, err.text);
}

static bool adapt_call(const adapter *a, vocab_jinja_value *call) {
    vocab_value_store *store = &a->chat->store;
    vocab_jinja_value function = vocab_function_of(*call), arguments = vocab_jinja_member(function, "arguments");
    bool needs_object = a->chat->template->arguments == VOCAB_ARGUMENTS_OBJECT;
    if (arguments.kind != (needs_object ? VOCAB_JINJA_STRING : VOCAB_JINJA_DICT)) return true;
    if (!(needs_object ? parse_arguments : write_arguments)(a, &arguments)) return false;
    vocab_jinja_value changed = vocab_store_set(store, function, "arguments", arguments);
    *call = function.items == call->items ? changed : vocab_store_set(store, *call, "function", changed);
    return true;
}

static bool adapt_calls(const adapter *a, vocab_jinja_value given) {
    vocab_value_store *store = &a->chat->store;
    vocab_jinja_value *each, calls = vocab_store_clone(store, given, &each);
    for (size_t i = 0; i < calls.n; i++)
        if (!adapt_call(a, &each[i])) return false;
    *a->message = vocab_store_set(store, *a->message, "tool_calls", calls);
    return true;
}

/* Some templates ask only whether the key is there, and then write a call in place of the content. */
static void drop_empty_calls(const adapter *a, const vocab_jinja_value *calls) {
    if (a->chat->format->train_on == VOCAB_TRAIN_ON_ALL) return;
    size_t at = calls - 1 - a->message->items;
    vocab_jinja_value *entries;
    *a->message = vocab_store_clone(&a->chat->store, *a->message, &entries);
    if (entries) memmove(entries + at, entries + at + 2, (2 * (size_t)--a->message->n - at) * sizeof *entries);
}

bool vocab_adapt_message(vocab_chat *chat, const char *column, size_t index, vocab_author author,
                         vocab_jinja_value *message) {
    const adapter a = {.chat = chat, .column = column, .index = index, .message = message};
    vocab_jinja_value content = vocab_jinja_member(*message, "content");
    bool has_parts = author == VOCAB_BY_TOOL ? vocab_is_list_of_parts(content) : content.kind == VOCAB_JINJA_LIST;
    if (has_parts && !chat->template->reads_parts[author] && !join_parts(&a, content)) return false;
    if (!content.kind && chat->template->needs_content && may_change(&a, "no content"))
        *message = vocab_store_set(&chat->store, *message, "content", vocab_jinja_literal(""));
    const vocab_jinja_value *calls = vocab_jinja_find(*message, vocab_str_of("tool_calls"));
    if (calls && !calls->n) drop_empty_calls(&a, calls);
    return !calls || !calls->n || chat->template->arguments == VOCAB_ARGUMENTS_EITHER || adapt_calls(&a, *calls);
}
