/* Finds what the model must emit for one assistant turn, in the context that it will have at inference. */
#pragma once

#include "chat/chat.h"

/* Sets `out` to the chat up to the end of the stop token of the turn at that index, and *target to what the model
 * emits of that. `scratch` is overwritten. */
bool vocab_turn_render(vocab_chat *chat, vocab_jinja_value messages, size_t index, vocab_jinja_output *out,
                       vocab_jinja_span *target, vocab_jinja_output *scratch);

/* Reports a chat whose text does not start with `prompt`, which is its history with the generation prompt. It is an
 * error if they part inside the history, and otherwise a warning. `scratch` is overwritten, and may hold `prompt`. */
bool vocab_check_prompt(vocab_chat *chat, vocab_jinja_value history, vocab_str prompt, vocab_str answered,
                        vocab_jinja_output *scratch);

/* The bytes of the whole characters that both texts start with. */
size_t vocab_common_prefix(vocab_str first, vocab_str second);
