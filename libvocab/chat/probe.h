/* Templates differ in the forms that they take, and most print or drop any other form without an error. Rendering a few
 * made-up chats shows which they take. */
#pragma once

#include "chat/format.h"

/* Sets what each of the format's templates reads and needs. Fails if one passes its limits on the shortest chat. */
vocab_status vocab_chat_probe(vocab_chat_format *format, vocab_error *err);
