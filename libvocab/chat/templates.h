/* Finds and compiles chat templates, wherever models keep them. */
#pragma once

#include "chat/format.h"

/* Takes those of a tokenizer's folder, in the order of precedence that transformers has. It may have none. */
vocab_status vocab_templates_find(vocab_chat_format *format, const char *dir, vocab_error *err);

/* Takes those of a file of Jinja, or of a JSON file with the key "chat_template". */
vocab_status vocab_templates_read(vocab_chat_format *format, const char *path, vocab_error *err);
