#include "chat/messages.h"

#include "chat/adapt.h"

typedef struct {
    const char *name;
    vocab_author author;
} role;

static const role roles[] = {
    {"user", VOCAB_BY_USER},        {"assistant", VOCAB_BY_ASSISTANT}, {"system", VOCAB_BY_SYSTEM},
    {"developer", VOCAB_BY_SYSTEM}, {"tool", VOCAB_BY_TOOL},           {"function", VOCAB_BY_TOOL},
    {"ipython", VOCAB_BY_TOOL},     {"environment", VOCAB_BY_TOOL},    {"observation", VOCAB_BY_TOOL},
};

vocab_author vocab_message_author(vocab_jinja_value message) {
    vocab_str name = vocab_jinja_text(vocab_jinja_member(message, "role"));
    for (size_t i = 0; i < VOCAB_COUNT(roles); i++)
        if (vocab_str_is(name, roles[i].name)) return roles[i].author;
    return VOCAB_N_AUTHORS;
}

/* ---- Cells ---- */

static bool is_blank(vocab_chat_cell cell) {
    return !vocab_json_is_set(cell.json) || (cell.json->type == VOCAB_JSON_STRING && !cell.json->n);
}

static bool refuse_cell(vocab_chat *chat, vocab_chat_cell cell, const char *wanted) {
    if (!cell.json) return vocab_chat_report(chat, VOCAB_BAD_RECORD, "\"%s\" is missing", cell.column);
    return vocab_chat_report(chat, VOCAB_BAD_RECORD, "\"%s\" is %s, not %s", cell.column,
                             vocab_json_describe(cell.json), wanted);
}

static bool refuse_surrogate(vocab_chat *chat, vocab_chat_cell cell) {
    return vocab_chat_report(chat, VOCAB_BAD_UTF8, "\"%s\" holds a lone surrogate, or bytes that are not UTF-8",
                             cell.column);
}

bool vocab_chat_read_text(vocab_chat *chat, vocab_chat_cell cell, vocab_str *text) {
    *text = vocab_json_string(cell.json);
    if (vocab_json_is(cell.json, VOCAB_JSON_SURROGATE_STRING)) return refuse_surrogate(chat, cell);
    return vocab_json_is(cell.json, VOCAB_JSON_STRING) || refuse_cell(chat, cell, "a string");
}

static bool refuse_container(vocab_chat *chat, vocab_chat_cell cell, const vocab_error *err) {
    for (const vocab_json *value = cell.json; value < vocab_json_next(cell.json); value++)
        if (value->type == VOCAB_JSON_SURROGATE_STRING) return refuse_surrogate(chat, cell);
    return vocab_chat_report(chat, VOCAB_BAD_RECORD, "in \"%s\", %s", cell.column, err->text);
}

/* Tables often hold a list or an object as a string of JSON, since their columns need one type. */
static bool read_container(vocab_chat *chat, vocab_chat_cell cell, vocab_jinja_kind kind, vocab_jinja_value *out) {
    vocab_error err;
    *out = (vocab_jinja_value){0};
    if (vocab_json_is(cell.json, VOCAB_JSON_STRING)) {
        if (!vocab_store_parse(&chat->store, vocab_json_string(cell.json), out))
            return vocab_chat_report(chat, VOCAB_BAD_RECORD,
                                     "\"%s\" is a string that is no JSON; write it with json.dumps", cell.column);
    } else if (cell.json && vocab_jinja_from_json(&chat->store.arena, cell.json, out, &err)) {
        return refuse_container(chat, cell, &err);
    }
    if (out->kind != kind) return refuse_cell(chat, cell, kind == VOCAB_JINJA_LIST ? "a list" : "an object");
    vocab_chat_scan(chat, cell.column, *out);
    return true;
}

/* ---- Variables ---- */

static bool read_keywords(vocab_chat *chat, vocab_chat_cell cell) {
    vocab_jinja_value keywords;
    if (!read_container(chat, cell, VOCAB_JINJA_DICT, &keywords)) return false;
    for (size_t i = 0; i < keywords.n; i++) {
        vocab_str name = vocab_jinja_text(keywords.items[2 * i]);
        if (vocab_chat_is_reserved(name))
            return vocab_chat_report(chat, VOCAB_BAD_RECORD, "\"%s\" may not set %.*s", cell.column, VOCAB_SHOWN(name));
        vocab_chat_add_variable(chat, name, keywords.items[2 * i + 1]);
    }
    return true;
}

/* An empty list is none, as in TRL. */
static bool read_tools(vocab_chat *chat, vocab_chat_cell cell) {
    vocab_jinja_value tools;
    if (!read_container(chat, cell, VOCAB_JINJA_LIST, &tools)) return false;
    for (size_t i = 0; i < tools.n; i++)
        if (tools.items[i].kind != VOCAB_JINJA_DICT)
            return vocab_chat_report(chat, VOCAB_BAD_RECORD, "%s[%zu] is no object", cell.column, i);
    if (tools.n) vocab_chat_add_variable(chat, vocab_str_of("tools"), tools);
    return true;
}

bool vocab_chat_read_variables(vocab_chat *chat, vocab_chat_cell tools, vocab_chat_cell keywords) {
    return (is_blank(keywords) || read_keywords(chat, keywords)) && (is_blank(tools) || read_tools(chat, tools)) &&
           vocab_chat_choose_template(chat);
}

/* ---- One message ---- */

static vocab_jinja_value sharegpt_role(vocab_jinja_value from) {
    static const char *const names[][2] = {{"human", "user"}, {"gpt", "assistant"}, {"observation", "tool"}};
    for (size_t i = 0; i < VOCAB_COUNT(names); i++)
        if (vocab_str_is(vocab_jinja_text(from), names[i][0])) return vocab_jinja_literal(names[i][1]);
    return from;
}

/* Drops null members, as transformers does, and renames ShareGPT's. */
static vocab_jinja_value with_plain_keys(vocab_chat *chat, vocab_jinja_value message) {
    bool is_sharegpt = !vocab_jinja_is_string(vocab_jinja_member(message, "role"));
    vocab_jinja_value *kept, plain = vocab_store_clone(&chat->store, message, &kept);
    plain.n = 0;
    for (size_t i = 0; kept && i < message.n; i++) {
        vocab_jinja_value key = message.items[2 * i], value = message.items[2 * i + 1];
        if (value.kind == VOCAB_JINJA_NONE) continue;
        if (is_sharegpt && vocab_str_is(vocab_jinja_text(key), "from")) {
            key = vocab_jinja_literal("role");
            value = sharegpt_role(value);
        } else if (is_sharegpt && vocab_str_is(vocab_jinja_text(key), "value")) {
            key = vocab_jinja_literal("content");
        }
        *kept++ = key;
        *kept++ = value;
        plain.n++;
    }
    return plain;
}

/* transformers gives templates the reasoning under both of the names that they use. */
static vocab_jinja_value with_aliased_reasoning(vocab_chat *chat, vocab_jinja_value message) {
    vocab_jinja_value thinking = vocab_jinja_member(message, "thinking");
    vocab_jinja_value reasoning = vocab_jinja_member(message, "reasoning_content");
    if (!reasoning.kind) reasoning = thinking.kind ? thinking : vocab_jinja_member(message, "reasoning");
    if (!reasoning.kind) return message;
    if (!thinking.kind) message = vocab_store_set(&chat->store, message, "thinking", reasoning);
    return vocab_store_set(&chat->store, message, "reasoning_content", reasoning);
}

/* Each gives what is wrong, or NULL. A picture's or a sound's ids are known only to the model's processor. */
static const char *check_part(vocab_jinja_value part) {
    static const char *const media[] = {"image", "video", "audio", "input_image", "input_audio", "file"};
    vocab_str type = vocab_jinja_text(vocab_jinja_member(part, "type"));
    if (!type.n) return "has a part with no \"type\"";
    if (vocab_str_is(type, "text") && !vocab_jinja_is_string(vocab_jinja_member(part, "text")))
        return "has a part of text with no \"text\"";
    for (size_t i = 0; i < VOCAB_COUNT(media); i++)
        if (vocab_str_starts(type, vocab_str_of(media[i])))
            return "has a part that is no text; tokenize such chats with the model's processor";
    return NULL;
}

static const char *check_calls(vocab_jinja_value calls) {
    if (calls.kind && calls.kind != VOCAB_JINJA_LIST) return "has \"tool_calls\" that are no list";
    for (size_t i = 0; i < calls.n; i++)
        if (!vocab_jinja_text(vocab_jinja_member(vocab_function_of(calls.items[i]), "name")).n)
            return "has a tool call with no name";
    return NULL;
}

/* Booleans and floats count too, since a table's column has one type. */
static bool is_exactly(vocab_jinja_value value, int number) {
    if (value.kind == VOCAB_JINJA_FLOAT) return value.number == number;
    return (value.kind == VOCAB_JINJA_INTEGER || value.kind == VOCAB_JINJA_BOOL) && value.integer == number;
}

bool vocab_message_has_no_weight(vocab_jinja_value message) {
    return is_exactly(vocab_jinja_member(message, "weight"), 0);
}

/* A tool may give any JSON, and the assistant may only call one. */
static const char *check_message(vocab_jinja_value message, vocab_author author) {
    vocab_jinja_value content = vocab_jinja_member(message, "content");
    vocab_jinja_value calls = vocab_jinja_member(message, "tool_calls");
    vocab_jinja_value weight = vocab_jinja_member(message, "weight");
    if (author == VOCAB_BY_ASSISTANT && weight.kind && !is_exactly(weight, 0) && !is_exactly(weight, 1))
        return "has a \"weight\" that is not 0 or 1";
    if (vocab_jinja_member(message, "function_call").n && !calls.n)
        return "has a \"function_call\", which templates skip; put it in a list under \"tool_calls\"";
    const char *fault = check_calls(calls);
    if (fault || vocab_jinja_is_string(content)) return fault;
    if (!content.kind) return calls.n ? NULL : "has no content";
    if (author == VOCAB_BY_TOOL && !vocab_is_list_of_parts(content)) return NULL;
    if (content.kind != VOCAB_JINJA_LIST) return "has content that is no string and no list of parts";
    for (size_t i = 0; !fault && i < content.n; i++) fault = check_part(content.items[i]);
    return fault;
}

static bool read_message(vocab_chat *chat, const char *column, size_t index, vocab_jinja_value *message) {
    if (message->kind != VOCAB_JINJA_DICT)
        return vocab_chat_report(chat, VOCAB_BAD_RECORD, "%s[%zu] is no object", column, index);
    *message = with_aliased_reasoning(chat, with_plain_keys(chat, *message));
    vocab_str name = vocab_jinja_text(vocab_jinja_member(*message, "role"));
    vocab_author author = vocab_message_author(*message);
    if (name.n && author == VOCAB_N_AUTHORS)
        return vocab_chat_report(chat, VOCAB_BAD_RECORD,
                                 "%s[%zu] has the role \"%.*s\", and not system, user, assistant or tool", column,
                                 index, VOCAB_SHOWN(name));
    const char *fault = name.n ? check_message(*message, author) : "has no role";
    if (fault) return vocab_chat_report(chat, VOCAB_BAD_RECORD, "%s[%zu] %s", column, index, fault);
    return vocab_adapt_message(chat, column, index, author, message);
}

/* ---- Lists of messages ---- */

static bool append(vocab_chat *chat, vocab_jinja_values *messages, vocab_jinja_value message) {
    VOCAB_PUSH(messages, message);
    return !(chat->faults->failed |= messages->failed || chat->store.arena.failed);
}

bool vocab_chat_read_messages(vocab_chat *chat, vocab_chat_cell cell, vocab_jinja_values *messages) {
    vocab_jinja_value list;
    if (!read_container(chat, cell, VOCAB_JINJA_LIST, &list)) return false;
    if (!list.n) return vocab_chat_report(chat, VOCAB_BAD_RECORD, "\"%s\" has no messages", cell.column);
    for (size_t i = 0; i < list.n; i++) {
        vocab_jinja_value message = list.items[i];
        if (!read_message(chat, cell.column, i, &message) || !append(chat, messages, message)) return false;
    }
    return true;
}

vocab_jinja_value vocab_chat_make_message(vocab_chat *chat, vocab_str role_name, vocab_str content) {
    vocab_jinja_value entries[] = {vocab_jinja_literal("role"), vocab_jinja_string(role_name),
                                   vocab_jinja_literal("content"), vocab_jinja_string(content)};
    return vocab_store_clone(&chat->store, vocab_jinja_dict(entries, 2), &(vocab_jinja_value *){NULL});
}

static bool read_turn(vocab_chat *chat, vocab_chat_cell cell, vocab_chat_cell input, const char *role_name,
                      vocab_jinja_values *messages) {
    vocab_str text, more;
    if (vocab_json_is(cell.json, VOCAB_JSON_ARRAY) && is_blank(input))
        return vocab_chat_read_messages(chat, cell, messages);
    if (!vocab_chat_read_text(chat, cell, &text)) return false;
    vocab_chat_scan(chat, cell.column, vocab_jinja_string(text));
    if (!is_blank(input)) {
        if (!vocab_chat_read_text(chat, input, &more)) return false;
        vocab_chat_scan(chat, input.column, vocab_jinja_string(more));
        text = vocab_store_join(&chat->store, vocab_store_join(&chat->store, text, vocab_str_of("\n\n")), more);
    }
    return append(chat, messages, vocab_chat_make_message(chat, vocab_str_of(role_name), text));
}

bool vocab_chat_read_exchange(vocab_chat *chat, const vocab_chat_cell *cells, size_t n_cells,
                              vocab_jinja_values *messages, size_t *n_prompt_messages) {
    const vocab_chat_cell none = {0};
    if (!read_turn(chat, cells[0], n_cells == 3 ? cells[1] : none, "user", messages)) return false;
    *n_prompt_messages = messages->n;
    return read_turn(chat, cells[n_cells - 1], none, "assistant", messages);
}

bool vocab_chat_add_system(vocab_chat *chat, vocab_chat_cell cell, vocab_jinja_values *messages) {
    vocab_str text;
    if (is_blank(cell)) return true;
    if (!vocab_chat_read_text(chat, cell, &text)) return false;
    if (vocab_message_author(messages->at[0]) == VOCAB_BY_SYSTEM) {
        if (!vocab_str_equal(text, vocab_jinja_text(vocab_jinja_member(messages->at[0], "content"))))
            vocab_chat_report(chat, VOCAB_DROPPED_CONTENT, "\"%s\" gives way to the chat's own system message",
                              cell.column);
        return true;
    }
    vocab_chat_scan(chat, cell.column, vocab_jinja_string(text));
    vocab_jinja_value system = vocab_chat_make_message(chat, vocab_str_of("system"), text);
    if (!append(chat, messages, system)) return false;
    memmove(messages->at + 1, messages->at, (messages->n - 1) * sizeof system);
    messages->at[0] = system;
    return true;
}
