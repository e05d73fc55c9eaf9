/* Users' text in a command that they may paste. For Python, vocab_json_add_string gives a literal. */
#pragma once

#include "base/buf.h"

/* Adds one word, quoted if a shell would read anything in it. */
void vocab_buf_add_shell_word(vocab_buf *out, vocab_str word);
