/* How one job writes its chats: the model's templates, their variables, and the tokens that end a turn. */
#pragma once

#include "base/date.h"
#include "chat/values.h"
#include "jinja/jinja.h"
#include "schema/field.h"
#include "tokenizer/trie.h"

typedef enum { VOCAB_TRAIN_ON_ASSISTANT, VOCAB_TRAIN_ON_LAST, VOCAB_TRAIN_ON_ALL } vocab_train_on;

typedef enum { VOCAB_BY_SYSTEM, VOCAB_BY_USER, VOCAB_BY_ASSISTANT, VOCAB_BY_TOOL, VOCAB_N_AUTHORS } vocab_author;

/* What a tool call's arguments must be. Datasets hold them as an object, or as a string of JSON. */
typedef enum { VOCAB_ARGUMENTS_EITHER, VOCAB_ARGUMENTS_OBJECT, VOCAB_ARGUMENTS_STRING } vocab_arguments_form;

/* Zeroed, there is none. */
typedef struct {
    vocab_jinja_template *compiled;
    vocab_str path, source;

    /* What chat/probe.h has found. */
    bool reads_parts[VOCAB_N_AUTHORS]; /* content that is a list of parts */
    bool needs_content;                /* even beside tool calls, where OpenAI's format has null */
    vocab_arguments_form arguments;
} vocab_chat_template;

/* It never changes once it is loaded, so threads share it. Zeroed, it is empty. */
typedef struct {
    vocab_chat_template plain, for_tools; /* the second only where a model ships one by the name "tool_use" */
    vocab_jinja_template *to_json; /* writes the variable `value`, for templates that need arguments in a string */
    vocab_jinja_values variables;  /* keys and values; the first of two equal keys counts */
    const vocab_date *date;        /* what strftime_now sees; it is read when a thread starts */
    vocab_train_on train_on;

    const vocab_tokens *tokens;
    vocab_model_ids stops;
    vocab_trie control_tokens; /* to their ids: the stop tokens, and those that no message should spell */
    bool sanitizes;            /* transformers would encode those in a message as plain text */

    vocab_value_store store;
} vocab_chat_format;

void vocab_chat_format_free(vocab_chat_format *format);

/* Whether a template may read the variable or call the function. */
bool vocab_chat_format_reads(const vocab_chat_format *format, const char *name);

/* Covers all but the date. */
void vocab_chat_format_digest(const vocab_chat_format *format, uint64_t *digest);

static inline vocab_str vocab_chat_token(const vocab_chat_format *format, uint32_t id) {
    vocab_str text;
    return vocab_tokens_get(format->tokens, id, &text) ? text : vocab_str_of("");
}

/* These are set for each rendering, so neither a flag nor a record may give them. */
static inline bool vocab_chat_is_reserved(vocab_str name) {
    return vocab_str_is(name, "messages") || vocab_str_is(name, "add_generation_prompt");
}
