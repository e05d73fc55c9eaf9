/* One thread's work on one chat at a time. Calls that return a bool report to `faults` why it is false; when memory
 * runs out they set faults->failed. */
#pragma once

#include "chat/format.h"
#include "diagnostics/faults.h"

typedef struct {
    const vocab_chat_format *format;
    vocab_jinja_renderer *renderer;

    /* Of the current chat. */
    vocab_faults *faults;
    vocab_place place;
    vocab_codes reported;
    vocab_value_store store;
    const vocab_chat_template *template;
    vocab_jinja_values variables;
    bool spells_control_token;
} vocab_chat;

/* Fills in a zeroed chat, which is to be closed even if this fails for lack of memory. */
bool vocab_chat_open(vocab_chat *chat, const vocab_chat_format *format);
void vocab_chat_close(vocab_chat *chat);

/* Forgets the chat before, and all values that were made for it. */
void vocab_chat_begin(vocab_chat *chat, vocab_faults *faults, vocab_place place);

/* Gives the template a variable, which outranks the format's and any that is added later. */
void vocab_chat_add_variable(vocab_chat *chat, vocab_str name, vocab_jinja_value value);

/* Adds the format's variables, and picks the template. Call it once, before rendering. */
bool vocab_chat_choose_template(vocab_chat *chat);

static inline vocab_jinja_value vocab_chat_variable(const vocab_chat *chat, const char *name) {
    return vocab_jinja_member(vocab_jinja_dict(chat->variables.at, chat->variables.n / 2), name);
}

/* Counts a finding, but each code only once for a chat. Returns false. */
bool vocab_chat_report(vocab_chat *chat, vocab_code code, const char *format, ...) VOCAB_PRINTF(3);

/* Reports the first special token that the value's strings spell. They must be followed by VOCAB_PADDING bytes. */
void vocab_chat_scan(vocab_chat *chat, const char *column, vocab_jinja_value value);

typedef enum { VOCAB_NO_GENERATION_PROMPT, VOCAB_WITH_GENERATION_PROMPT } vocab_prompting;

/* transformers' apply_chat_template, for a list of messages. It reports no finding. */
vocab_jinja_outcome vocab_chat_run_template(vocab_chat *chat, vocab_jinja_value messages, vocab_prompting prompting,
                                            vocab_jinja_output *out, vocab_error *err);

/* The same for the record's own messages, on which a failure is a finding. */
bool vocab_chat_render(vocab_chat *chat, vocab_jinja_value messages, vocab_prompting prompting,
                       vocab_jinja_output *out);

/* The same for made-up messages, with no generation prompt. */
static inline bool vocab_chat_try_render(vocab_chat *chat, vocab_jinja_value messages, vocab_jinja_output *out) {
    vocab_error ignored;
    return vocab_chat_run_template(chat, messages, VOCAB_NO_GENERATION_PROMPT, out, &ignored) == VOCAB_JINJA_RENDERED;
}

static inline void vocab_chat_output_free(vocab_jinja_output *output) {
    VOCAB_RELEASE(&output->text);
    VOCAB_RELEASE(&output->generation);
}

/* A text to train on. */
typedef struct {
    vocab_jinja_output output; /* its `generation` has the targets, in order */
    size_t n_messages;         /* that it was rendered from */
} vocab_chat_record;
