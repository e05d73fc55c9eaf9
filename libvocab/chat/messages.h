/* Reads a record's cells into what a template is given, and refuses malformed turns. */
#pragma once

#include "chat/chat.h"

/* A cell, which is NULL where the record lacks the column, and the column's name. */
typedef struct {
    const vocab_json *json;
    const char *column;
} vocab_chat_cell;

/* Takes the chat's tools and its template's keyword arguments, and picks the template. It precedes the calls below. */
bool vocab_chat_read_variables(vocab_chat *chat, vocab_chat_cell tools, vocab_chat_cell keywords);

/* Appends a list of messages, which may be held as a string of JSON. */
bool vocab_chat_read_messages(vocab_chat *chat, vocab_chat_cell cell, vocab_jinja_values *messages);

/* Whether the cell is a string. */
bool vocab_chat_read_text(vocab_chat *chat, vocab_chat_cell cell, vocab_str *text);

/* Appends the messages of several cells, of which the last is the answer. One that is a string is the user's turn or
 * the assistant's; of three, the second may hold an input, which follows the first after a blank line. */
bool vocab_chat_read_exchange(vocab_chat *chat, const vocab_chat_cell *cells, size_t n_cells,
                              vocab_jinja_values *messages, size_t *n_prompt_messages);

/* Puts the cell's text, if it has any, before messages that have no system message of their own. */
bool vocab_chat_add_system(vocab_chat *chat, vocab_chat_cell cell, vocab_jinja_values *messages);

vocab_jinja_value vocab_chat_make_message(vocab_chat *chat, vocab_str role, vocab_str content);

/* VOCAB_N_AUTHORS if the role is unknown, which no message that has been read is. */
vocab_author vocab_message_author(vocab_jinja_value message);

/* OpenAI's format leaves a turn out of the loss with "weight": 0. */
bool vocab_message_has_no_weight(vocab_jinja_value message);
