#include "plan/chats.h"

#include "chat/load.h"
#include "plan/finish.h"

void vocab_source_add_chat_columns(vocab_field_source *source) {
    source->columns[source->n_columns++] = (vocab_source_column){.name = "tools", .is_optional = true};
    source->columns[source->n_columns++] = (vocab_source_column){.name = "chat_template_kwargs", .is_optional = true};
}

/* A pair may be of plain strings. */
static vocab_status find_messages(const vocab_field_source *source, const vocab_schema_probe *probe, bool *has_messages,
                                  vocab_error *err) {
    *has_messages = source->encoding == VOCAB_AS_CHAT;
    for (size_t i = 0; !*has_messages && i + VOCAB_N_CHAT_COLUMNS < source->n_columns; i++) {
        vocab_column_sample sample;
        VOCAB_TRY(vocab_schema_probe_sample(probe, source->columns[i].name, &sample, err));
        *has_messages = sample.shape == VOCAB_LISTS;
    }
    return VOCAB_OK;
}

static vocab_status forbid_idle_flags(const vocab_job *job, vocab_encoding encoding, bool has_messages,
                                      vocab_error *err) {
    static const vocab_option_id for_templates[] = {VOCAB_OPT_CHAT_TEMPLATE, VOCAB_OPT_TEMPLATE_VAR, VOCAB_OPT_DATE};
    static const vocab_option_id for_masks[] = {VOCAB_OPT_TRAIN_ON, VOCAB_OPT_STOP_TOKEN};
    static const vocab_option_id for_texts[] = {VOCAB_OPT_NO_SPECIAL_TOKENS, VOCAB_OPT_APPEND_EOS,
                                                VOCAB_OPT_SPECIALS_AS_TEXT};
    if (!has_messages)
        VOCAB_TRY(vocab_job_forbid(job, for_templates, VOCAB_COUNT(for_templates),
                                   "is for chats, and no column is read as messages; name one with --messages", err));
    if (encoding != VOCAB_AS_CHAT)
        VOCAB_TRY(vocab_job_forbid(job, for_masks, VOCAB_COUNT(for_masks),
                                   "is for the labels of chats, and none are made; name their column with --messages",
                                   err));
    if (!vocab_encoding_renders(encoding)) return VOCAB_OK;
    return vocab_job_forbid(job, for_texts, VOCAB_COUNT(for_texts),
                            "is not for chats or preference pairs, whose special tokens the model decides", err);
}

static vocab_status name_stop_tokens(const vocab_strings *names, const vocab_tokens *tokens, vocab_model_ids *stops,
                                     vocab_error *err) {
    if (names->n > VOCAB_MAX_END_IDS)
        return vocab_fail(err, VOCAB_ERR_LIMIT, "--stop-token may be given at most %d times", VOCAB_MAX_END_IDS);
    for (stops->n_ends = 0; stops->n_ends < names->n; stops->n_ends++) {
        vocab_str name = vocab_str_of(names->at[stops->n_ends]);
        if ((stops->ends[stops->n_ends] = vocab_tokens_find(tokens, name)) == VOCAB_NO_ID)
            return vocab_fail(err, VOCAB_ERR_USAGE, "--stop-token: the vocab has no token \"%.*s\"", VOCAB_SHOWN(name));
    }
    return VOCAB_OK;
}

static vocab_status load(vocab_plan *plan, const vocab_run_context *context, bool has_messages, vocab_error *err) {
    const vocab_setting *settings = context->job->settings;
    const vocab_sizes *sizes = context->sizes;
    vocab_chat_options options = {.tokenizer = plan->sources->tokenizer,
                                  .needs_template = has_messages,
                                  .template_file = settings[VOCAB_OPT_CHAT_TEMPLATE].text,
                                  .model_folder = sizes->is_live ? NULL : sizes->model.folder,
                                  .assignments = &settings[VOCAB_OPT_TEMPLATE_VAR].texts,
                                  .train_on = settings[VOCAB_OPT_TRAIN_ON].number,
                                  .date = &context->state->request.date};
    vocab_find_end_ids(&options.stops, &sizes->model, options.tokenizer);
    if (settings[VOCAB_OPT_STOP_TOKEN].is_given)
        VOCAB_TRY(name_stop_tokens(&settings[VOCAB_OPT_STOP_TOKEN].texts, vocab_tokenizer_tokens(options.tokenizer),
                                   &options.stops, err));
    VOCAB_TRY(vocab_chat_format_load(&plan->chat_format, &options, err));
    if (vocab_chat_format_reads(&plan->chat_format, "strftime_now"))
        context->state->request.date =
            settings[VOCAB_OPT_DATE].is_given ? (vocab_date)settings[VOCAB_OPT_DATE].number : vocab_date_today();
    return VOCAB_OK;
}

static vocab_status check_end_token(const vocab_chat_format *format, vocab_error *err) {
    vocab_jinja_value variables = vocab_jinja_dict(format->variables.at, format->variables.n / 2);
    if (vocab_jinja_member(variables, "eos_token").kind) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE,
                      "each side of a pair must end with the end token, and the vocab has none; name it as eos_token "
                      "in tokenizer_config.json");
}

vocab_status vocab_plan_load_chat_format(vocab_plan *plan, const vocab_run_context *context,
                                         const vocab_schema_probe *probe, vocab_error *err) {
    vocab_encoding encoding = plan->sources->encoding;
    bool has_messages = false;
    if (vocab_encoding_renders(encoding)) VOCAB_TRY(find_messages(plan->sources, probe, &has_messages, err));
    VOCAB_TRY(forbid_idle_flags(context->job, encoding, has_messages, err));
    if (!vocab_encoding_renders(encoding)) return VOCAB_OK;
    VOCAB_TRY(load(plan, context, has_messages, err));
    if (encoding == VOCAB_AS_PREFERENCE) return has_messages ? VOCAB_OK : check_end_token(&plan->chat_format, err);
    plan->fields[1].model_ids = plan->chat_format.stops; /* so that no-end-token looks for these in the labels */
    if (context->command == VOCAB_CHECK)
        vocab_strings_take(&context->state->not_checked,
                           strdup("these are the labels that compile writes; a trainer that is given the chats "
                                  "themselves makes its own"));
    return VOCAB_OK;
}
