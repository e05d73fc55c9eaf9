/* Warns of text that a chat has and its records lack, as when a template drops the system prompt. */
#pragma once

#include "chat/chat.h"

/* Set the first three, and zero the rest. Messages are best checked in order. */
typedef struct {
    vocab_chat *chat;
    const vocab_chat_record *records;
    size_t n_records;
    size_t record, offset; /* where the last text was found */
} vocab_content_search;

void vocab_check_tools_kept(vocab_content_search *search);

/* Reasoning counts only in a turn that is trained, since templates drop it from the context on purpose. A
 * trained turn that is only a call, which the template drops, is an error. */
void vocab_check_message_kept(vocab_content_search *search, vocab_jinja_value messages, size_t index, bool is_trained);
