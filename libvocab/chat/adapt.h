/* Gives a message the form that its template takes, as an inference server does before it renders one. */
#pragma once

#include "chat/chat.h"

/* Joins parts of text for a template that reads only strings, gives it tool arguments as an object or a string and an
 * empty content where it needs those, and drops an empty list of calls. With --train-on all, which promises
 * transformers' own ids, it only warns. The column and the index name the message. */
bool vocab_adapt_message(vocab_chat *chat, const char *column, size_t index, vocab_author author,
                         vocab_jinja_value *message);

/* A tool, or a call of one, has its name and arguments either under "function" or at its top. */
static inline vocab_jinja_value vocab_function_of(vocab_jinja_value call) {
    vocab_jinja_value function = vocab_jinja_member(call, "function");
    return function.kind == VOCAB_JINJA_DICT ? function : call;
}

/* Tells a list of parts from a tool's result that happens to be a list. */
static inline bool vocab_is_list_of_parts(vocab_jinja_value content) {
    if (content.kind != VOCAB_JINJA_LIST || !content.n) return false;
    vocab_str type = vocab_jinja_text(vocab_jinja_member(content.items[0], "type"));
    return vocab_str_is(type, "text") || vocab_str_starts(type, vocab_str_of("image"));
}
