#include "plan/file/from_file.h"

#include "plan/bind_corpus.h"
#include "plan/chats.h"
#include "plan/file/audit.h"
#include "plan/file/chats.h"
#include "plan/file/field.h"
#include "plan/finish.h"
#include "plan/vocabs.h"

/* ---- Stating the plan ---- */

static vocab_status forbid_column_flags(const vocab_job *job, vocab_error *err) {
    static const vocab_option_id replaced[] = {
        VOCAB_OPT_TEXT,  VOCAB_OPT_TEXT_PAIR, VOCAB_OPT_WORDS,    VOCAB_OPT_TARGET,  VOCAB_OPT_ANSWERS,
        VOCAB_OPT_LABEL, VOCAB_OPT_TASK,      VOCAB_OPT_NO_LABEL, VOCAB_OPT_CLASSES, VOCAB_OPT_MESSAGES};
    return vocab_job_forbid(job, replaced, VOCAB_COUNT(replaced),
                            "cannot be used with --plan, which gives every column and what it holds", err);
}

static vocab_status forbid_idle_flags(const vocab_job *job, const vocab_plan *plan, vocab_error *err) {
    static const vocab_option_id for_subwords[] = {VOCAB_OPT_NO_SPECIAL_TOKENS, VOCAB_OPT_APPEND_EOS,
                                                   VOCAB_OPT_SPECIALS_AS_TEXT, VOCAB_OPT_LOWERCASE, VOCAB_OPT_PATTERN};
    static const vocab_option_id for_corpus[] = {VOCAB_OPT_FORMAT, VOCAB_OPT_RECORDS, VOCAB_OPT_SPLIT, VOCAB_OPT_DTYPE};
    static const vocab_option_id for_labels = VOCAB_OPT_IGNORE_INDEX;
    bool tokenizes = false, has_labels = false;
    for (size_t i = 0; i < plan->n_fields; i++) {
        tokenizes |= vocab_encoding_tokenizes(plan->sources[i].encoding);
        has_labels |= plan->fields[i].role == VOCAB_ROLE_LABEL && vocab_encoding_is_integers(plan->sources[i].encoding);
    }
    if (!tokenizes)
        VOCAB_TRY(vocab_job_forbid(job, for_subwords, VOCAB_COUNT(for_subwords),
                                   "is for fields with \"encode: subword\", and the plan has none", err));
    if (!has_labels)
        VOCAB_TRY(vocab_job_forbid(job, &for_labels, 1,
                                   "is for ids or classes with \"role: label\", and the plan has none", err));
    if (job->inputs.n) return VOCAB_OK;
    return vocab_job_forbid(job, for_corpus, VOCAB_COUNT(for_corpus), "is for a corpus, and none was given", err);
}

static vocab_status check_corpus(const vocab_plan_file *file, const vocab_run_context *context, vocab_error *err) {
    const vocab_strings *inputs = &context->job->inputs;
    bool reads_columns = file->n_files < file->spec.n_fields;
    context->state->has_no_corpus = reads_columns && !inputs->n;
    if (!reads_columns && inputs->n)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s would not be read: every field of the plan has a file of its own",
                          inputs->at[0]);
    if (context->state->has_no_corpus && context->command != VOCAB_CHECK)
        return vocab_fail(err, VOCAB_ERR_USAGE, "no corpus was given for the plan's columns; name a file or a folder");
    return VOCAB_OK;
}

vocab_status vocab_plan_from_file(vocab_plan *plan, vocab_plan_file *file, const vocab_run_context *context,
                                  vocab_error *err) {
    VOCAB_TRY(forbid_column_flags(context->job, err));
    VOCAB_TRY(vocab_plan_spec_read(context->job->settings[VOCAB_OPT_PLAN].text, &file->spec, err));
    VOCAB_TRY(vocab_chat_fields_check(&file->spec, err));
    for (size_t i = 0; i < file->spec.n_fields; i++) {
        file->fields[i].spec = &file->spec.fields[i];
        VOCAB_TRY(vocab_plan_add_planned_field(plan, &file->fields[i], context, err));
        file->n_files += plan->sources[i].file != NULL;
    }
    VOCAB_TRY(forbid_idle_flags(context->job, plan, err));
    return check_corpus(file, context, err);
}

/* ---- Binding it ---- */

static bool lacks_limit(const vocab_field *field, const vocab_sizes *sizes) {
    bool is_left_to_plan =
        field->table.kind == VOCAB_TABLE_GENERIC || (vocab_field_is_tokens(field) && !sizes->model_name);
    return is_left_to_plan && !field->limit.n_ids && field->alignment.kind != VOCAB_ALIGNED;
}

static vocab_status note_unchecked_lengths(const vocab_plan *plan, const vocab_run_context *context, vocab_error *err) {
    vocab_buf names = {0};
    for (size_t i = 0; i < plan->n_fields; i++)
        if (lacks_limit(&plan->fields[i], context->sizes))
            vocab_buf_printf(&names, "%s%s", names.n ? ", " : "", plan->fields[i].name);
    if (names.n && !context->state->has_no_corpus)
        vocab_strings_take(&context->state->not_checked,
                           vocab_format("the plan has no max_length for %s, so those lengths "
                                        "were not checked",
                                        vocab_buf_terminated(&names).at));
    free(names.at);
    return names.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

static vocab_status load_own_vocab(vocab_plan *plan, vocab_planned_field *planned, size_t index,
                                   const vocab_run_context *context, vocab_error *err) {
    const vocab_field *field = &plan->fields[index];
    VOCAB_TRY(vocab_planned_load(planned, plan, index, context, err));
    VOCAB_TRY(vocab_planned_audit(planned, index, context->state, err));
    if (!field->tokens || field->role != VOCAB_ROLE_INPUT || !vocab_field_is_tokens(field)) return VOCAB_OK;
    return vocab_compare_with_model_vocab(field->tokens, planned->vocab_file.text, index, context, err);
}

vocab_status vocab_plan_file_bind(vocab_plan *plan, vocab_plan_file *file, const vocab_run_context *context,
                                  const vocab_schema_probe *probe, vocab_error *err) {
    const vocab_setting *settings = context->job->settings;
    VOCAB_TRY(vocab_plan_bind_to_corpus(plan, context, probe, &(int){0}, err));
    VOCAB_TRY(
        vocab_check_sizes_are_used(plan->fields, plan->n_fields, context->sizes, settings[VOCAB_OPT_PLAN].text, err));
    for (size_t i = 0; i < plan->n_fields; i++) VOCAB_TRY(load_own_vocab(plan, &file->fields[i], i, context, err));
    VOCAB_TRY(vocab_plan_finish(plan, context, err));
    VOCAB_TRY(vocab_plan_load_chat_format(plan, context, probe, err));
    if (settings[VOCAB_OPT_VOCAB].is_given && !plan->tokenizer)
        return vocab_fail(err, VOCAB_ERR_USAGE,
                          "--vocab is for a field of tokens with no vocab of its own, and the plan has none");
    return note_unchecked_lengths(plan, context, err);
}

void vocab_plan_file_free(vocab_plan_file *file) {
    for (size_t i = 0; i < file->spec.n_fields; i++) vocab_planned_free(&file->fields[i]);
    vocab_document_free(&file->spec.document);
}
