/* The loss mask: makes of a chat the records to train on, each a text with its targets. docs/reference/chats.md states
 * the rule. */
#pragma once

#include "chat/chat.h"

/* Zeroed, it is empty. It keeps its memory between chats. */
typedef struct {
    VOCAB_VEC(vocab_chat_record) slots;
    size_t n; /* the first slots are the records, in the order of their last turns */
    vocab_jinja_output scratch;
} vocab_chat_records;

void vocab_chat_records_free(vocab_chat_records *records);

/* The messages before `first_trained` are context only. */
bool vocab_chat_mask(vocab_chat *chat, vocab_jinja_value messages, size_t first_trained, vocab_chat_records *records);
