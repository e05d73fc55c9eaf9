/* Loads a chat format from a model's files and a job's options. */
#pragma once

#include "chat/format.h"
#include "tokenizer/tokenizer.h"

typedef struct {
    const vocab_tokenizer *tokenizer;
    bool needs_template;
    const char *template_file;        /* in place of the model's; or NULL */
    const char *model_folder;         /* where to look if the tokenizer's has no template; or NULL */
    const vocab_strings *assignments; /* each NAME=JSON */
    vocab_model_ids stops;
    vocab_train_on train_on;
    const vocab_date *date;
} vocab_chat_options;

/* Fills in a zeroed format, which is to be freed even if this fails. It borrows the tokenizer and the date. */
vocab_status vocab_chat_format_load(vocab_chat_format *format, const vocab_chat_options *options, vocab_error *err);
