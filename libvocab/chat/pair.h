/* Makes of a preference pair the three texts that TRL's DPOTrainer tokenizes. */
#pragma once

#include "chat/messages.h"

enum { VOCAB_CHOSEN, VOCAB_REJECTED, VOCAB_N_SIDES };

/* Zeroed, it is empty. It keeps its memory between pairs. */
typedef struct {
    /* Each is followed by VOCAB_PADDING readable bytes. */
    vocab_str prompt, wholes[VOCAB_N_SIDES]; /* the latter are the prompt with each side */
    bool is_rendered;                        /* so the texts have their special tokens already */

    vocab_jinja_values messages[VOCAB_N_SIDES];
    vocab_chat_record records[VOCAB_N_SIDES];
    vocab_jinja_output rendered_prompt, scratch;
} vocab_pair;

void vocab_pair_free(vocab_pair *pair);

/* The sides are both lists of messages, or both strings. With no prompt, that is the start that they share. */
bool vocab_pair_read(vocab_chat *chat, vocab_chat_cell prompt, const vocab_chat_cell sides[VOCAB_N_SIDES],
                     vocab_pair *pair);
