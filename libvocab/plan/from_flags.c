/* A corpus that has input_ids is read as ids, since those are what a trainer will see. */
#include "plan/from_flags.h"

#include <inttypes.h>

#include "plan/bind_corpus.h"
#include "plan/chats.h"
#include "plan/finish.h"
#include "plan/flags/planner.h"
#include "schema/columns.h"

static const char *text_column(const vocab_job *job) {
    const char *words = job->settings[VOCAB_OPT_WORDS].text, *text = job->settings[VOCAB_OPT_TEXT].text;
    return words ? words : text ? text : "text";
}

vocab_column_names vocab_columns_sought_by_flags(const vocab_job *job) {
    const vocab_setting *settings = job->settings;
    const char *names[] = {text_column(job),
                           settings[VOCAB_OPT_TEXT_PAIR].text,
                           settings[VOCAB_OPT_TARGET].text,
                           settings[VOCAB_OPT_LABEL].text,
                           settings[VOCAB_OPT_MESSAGES].text,
                           "input_ids",
                           "messages",
                           "instruction",
                           "prompt",
                           "chosen",
                           "label",
                           "labels"};
    vocab_column_names sought = {0};
    for (size_t i = 0; i < VOCAB_COUNT(names); i++)
        if (names[i]) sought.names[sought.n++] = names[i];
    return sought;
}

/* ---- Which columns to read ---- */

static vocab_status check_rival_flags(const vocab_planner *p, vocab_error *err) {
    static const vocab_option_id rivals[][2] = {
        {VOCAB_OPT_LABEL, VOCAB_OPT_NO_LABEL},     {VOCAB_OPT_LABEL, VOCAB_OPT_TARGET},
        {VOCAB_OPT_WORDS, VOCAB_OPT_TEXT},         {VOCAB_OPT_WORDS, VOCAB_OPT_TARGET},
        {VOCAB_OPT_WORDS, VOCAB_OPT_TEXT_PAIR},    {VOCAB_OPT_ANSWERS, VOCAB_OPT_TARGET},
        {VOCAB_OPT_ANSWERS, VOCAB_OPT_LABEL},      {VOCAB_OPT_MESSAGES, VOCAB_OPT_TEXT},
        {VOCAB_OPT_MESSAGES, VOCAB_OPT_TEXT_PAIR}, {VOCAB_OPT_MESSAGES, VOCAB_OPT_WORDS},
        {VOCAB_OPT_MESSAGES, VOCAB_OPT_TARGET},    {VOCAB_OPT_MESSAGES, VOCAB_OPT_ANSWERS},
        {VOCAB_OPT_MESSAGES, VOCAB_OPT_LABEL},
    };
    for (size_t i = 0; i < VOCAB_COUNT(rivals); i++)
        if (vocab_planner_is_given(p, rivals[i][0]) && vocab_planner_is_given(p, rivals[i][1]))
            return vocab_fail(err, VOCAB_ERR_USAGE, "--%s and --%s contradict each other",
                              vocab_option_at(rivals[i][0])->name, vocab_option_at(rivals[i][1])->name);
    return VOCAB_OK;
}

static bool names_text(const vocab_planner *p) {
    return p->text || p->pair || p->words || p->chats.columns->name;
}

static vocab_status find_columns(vocab_planner *p, vocab_error *err) {
    vocab_column_names *sought = &p->sought;
    for (const vocab_known_column *column; (column = vocab_known_column_at(sought->n)); sought->n++) {
        sought->names[sought->n] = column->name;
        sought->holds_numbers[sought->n] = true;
    }
    sought->names[sought->n++] = text_column(p->context->job);
    size_t enough = p->context->sizes->model_name ? SIZE_MAX : sought->n - 1;
    return vocab_schema_probe_find(p->probe, sought, enough, &p->found, err);
}

/* For a corpus with neither text nor ids, whose format or columns leave no doubt of its task. */
static vocab_status take_implied_columns(vocab_planner *p, vocab_error *err) {
    if (names_text(p) || !p->probe->is_known || vocab_planner_has_token_ids(p) || vocab_planner_has(p, "text"))
        return VOCAB_OK;
    const vocab_input *input = &p->probe->inputs->at[p->probe->input];
    if (input->format && input->format->implied.words && !p->target) {
        p->words = input->format->implied.words;
    } else if (vocab_schema_probe_has(p->probe, "question") && vocab_schema_probe_has(p->probe, "context") &&
               vocab_schema_probe_has(p->probe, "answers") && !p->target && !p->label) {
        p->text = "question";
        p->pair = "context";
        p->answers = p->answers ? p->answers : "answers";
    } else if (!p->target && !p->label && !p->answers && p->context->command != VOCAB_VERIFY) {
        return vocab_planner_find_chats(p, err);
    }
    return VOCAB_OK;
}

static void take_implied_label(vocab_planner *p) {
    const vocab_corpus_format *format = p->probe->is_known ? p->probe->inputs->at[p->probe->input].format : NULL;
    if (p->words && format && !p->label && !vocab_planner_is_given(p, VOCAB_OPT_NO_LABEL))
        p->label = format->implied.label;
}

/* ---- Which kind of plan ---- */

/* Speech and vision models have token ids only on their decoder's side, or in their labels. One with a decoder may
 * also be given plain text for it. */
static bool has_no_text_input(const vocab_planner *p) {
    if (names_text(p) || vocab_planner_has_token_ids(p)) return false;
    bool lacks_text = p->probe->is_known && !vocab_schema_probe_has(p->probe, "text");
    if (p->model->reads_no_text && (!p->model->embedding.n || lacks_text)) return true;
    bool has_other_input = p->model->reads_no_text || vocab_planner_find_tensor(p);
    bool has_labels = vocab_planner_has_label_column(p) && !vocab_planner_is_given(p, VOCAB_OPT_NO_LABEL);
    bool has_targets = has_labels || (p->target && p->model->reads_no_text);
    return has_other_input && has_targets && p->model->shape == VOCAB_MODEL_ENCODER_DECODER;
}

/* If no input shows its columns the run will be refused, and the lack of a vocab need not hide why. */
static bool is_tokenized(const vocab_planner *p) {
    if (names_text(p) || p->context->state->has_no_corpus) return false;
    if (p->context->command == VOCAB_VERIFY || vocab_planner_has_token_ids(p)) return true;
    return !p->found.is_known && !vocab_planner_is_given(p, VOCAB_OPT_VOCAB) && !p->target;
}

static vocab_status add_fields(vocab_planner *p, vocab_error *err) {
    const vocab_sizes *sizes = p->context->sizes;
    p->seeks_labels = !p->label && !p->target && !p->answers && !vocab_planner_is_given(p, VOCAB_OPT_NO_LABEL);
    if (p->chats.columns->name) return vocab_plan_chats(p, err);
    if (has_no_text_input(p)) return vocab_plan_no_text_input(p, err);
    if (is_tokenized(p)) return vocab_plan_tokenized(p, err);
    p->seeks_labels &= sizes->model_name && !vocab_sizes_is_decoder_only(sizes) && !vocab_sizes_is_live_lm(sizes);
    return vocab_plan_text(p, err);
}

/* ---- Binding it ---- */

/* An option that would have no effect on the bound plan's labels is refused. */
static vocab_status check_label_options(const vocab_planner *p, vocab_error *err) {
    static const vocab_option_id options[] = {VOCAB_OPT_IGNORE_INDEX, VOCAB_OPT_CLASSES, VOCAB_OPT_TASK};
    enum { N_FOR_CLASSES = 2 };
    bool reads_labels = false;
    for (size_t i = 0; i < p->plan->n_fields; i++) {
        vocab_encoding encoding = p->plan->sources[i].encoding;
        reads_labels |= p->plan->fields[i].role == VOCAB_ROLE_LABEL && !vocab_field_is_layout(&p->plan->fields[i]) &&
                        (encoding == VOCAB_AS_IDS || encoding == VOCAB_AS_FLOATS);
        if (encoding == VOCAB_AS_FLOATS)
            VOCAB_TRY(vocab_job_forbid(
                p->context->job, options, N_FOR_CLASSES,
                "is for classes, and these labels are floats; --task classes overrides the model", err));
    }
    if (reads_labels) return VOCAB_OK;
    return vocab_job_forbid(p->context->job, options, VOCAB_COUNT(options),
                            "is for labels; name their column with --label", err);
}

/* DataCollatorForSeq2Seq and DataCollatorWithPadding take `label` in place of `labels`, and then crash. */
static vocab_status check_rival_labels(const vocab_planner *p, vocab_error *err) {
    const vocab_field *targets = NULL, *classes = NULL;
    for (const vocab_field *field = p->plan->fields; field < p->plan->fields + p->plan->n_fields; field++) {
        if (field->role == VOCAB_ROLE_LABEL && vocab_field_is_tokens(field)) targets = field;
        if (field->role == VOCAB_ROLE_LABEL && vocab_field_is_classes(field)) classes = field;
    }
    if (!targets || !classes || !p->context->sizes->model_name) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE,
                      "the corpus has a class in \"%s\" beside the targets in \"%s\", and a collator may take either; "
                      "remove one column, or name the one that the trainer gets with --label",
                      classes->name, targets->name);
}

/* A head for spans takes no other labels, and a class head takes no spans. --head-size stands for a new class head. */
static vocab_status check_spans_suit_head(const vocab_planner *p, vocab_error *err) {
    bool has_spans = vocab_find_field(p->plan->fields, p->plan->n_fields, "start_positions") != VOCAB_NO_FIELD;
    bool finds_spans = p->model->objective == VOCAB_OBJECTIVE_QUESTION_ANSWERING && !p->context->sizes->head.n;
    if (has_spans && p->model->is_classifier && !vocab_planner_has_label_column(p))
        return vocab_fail(err, VOCAB_ERR_USAGE,
                          "the corpus has answers' spans, but the model is a classifier; check it against the model "
                          "that is loaded for question answering");
    if (!finds_spans || has_spans || !vocab_has_labels(p->plan->fields, p->plan->n_fields)) return VOCAB_OK;
    return vocab_fail(
        err, VOCAB_ERR_USAGE,
        "a question-answering model takes start_positions and end_positions, and not the corpus's labels; "
        "if you load it with a class head, pass its number of classes with --head-size");
}

/* RewardTrainer refuses any other head, and cannot load a saved one with one row. */
static vocab_status check_pairs_suit_head(const vocab_planner *p, vocab_error *err) {
    const vocab_model *model = p->model;
    if (!p->plan->fields->preference || !model->is_classifier || model->has_default_classes || model->class_head.n < 2)
        return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE,
                      "preference pairs train a head of one row, but %s gives %" PRIu32
                      "; check them against the model that is loaded with num_labels=1",
                      model->class_head.from, model->class_head.n);
}

static vocab_status bind(const vocab_planner *p, vocab_error *err) {
    int unsized;
    vocab_status rc = vocab_plan_bind_to_corpus(p->plan, p->context, p->probe, &unsized, err);
    if (unsized == VOCAB_NO_FIELD || p->plan->fields[unsized].role != VOCAB_ROLE_LABEL) return rc;
    vocab_source_column column = p->plan->sources[unsized].columns[0];
    if (column.named_by) return rc;
    vocab_error cause = *err;
    return vocab_fail(err, rc, "%s, or leave the corpus's column \"%s\" out with --no-label", cause.text, column.name);
}

static vocab_status finish_ids(const vocab_planner *p, vocab_error *err) {
    vocab_strings *notes = &p->context->state->not_checked;
    vocab_dtype stored = p->found.dtypes[0]; /* of input_ids */
    if (vocab_planner_is_given(p, VOCAB_OPT_TRUNCATE) && !p->plan->tokenizer)
        return vocab_fail(err, VOCAB_ERR_USAGE,
                          "--truncate must know which ids are special; pass their vocab with --vocab");
    if (vocab_planner_has(p, "text") && vocab_planner_has_token_ids(p) && p->context->command != VOCAB_VERIFY)
        vocab_strings_take(notes, strdup("the corpus has input_ids, so its text was not read; --text text reads that"));
    if (!p->plan->tokenizer && stored.width && !vocab_dtype_holds(stored, p->plan->fields->table.n_rows))
        vocab_strings_take(notes, vocab_format("%s is too small for the table, and with no --vocab it is not known "
                                               "whether ids wrapped",
                                               vocab_dtype_name(stored)));
    return VOCAB_OK;
}

vocab_status vocab_plan_from_flags(vocab_plan *plan, const vocab_run_context *context, vocab_schema_probe *probe,
                                   vocab_error *err) {
    const vocab_setting *settings = context->job->settings;
    vocab_planner p = {
        .plan = plan,
        .context = context,
        .model = &context->sizes->model,
        .probe = probe,
        .text = settings[VOCAB_OPT_TEXT].text,
        .pair = settings[VOCAB_OPT_TEXT_PAIR].text,
        .words = settings[VOCAB_OPT_WORDS].text,
        .target = settings[VOCAB_OPT_TARGET].text,
        .answers = settings[VOCAB_OPT_ANSWERS].text,
        .label = settings[VOCAB_OPT_LABEL].text,
        .chats = {VOCAB_AS_CHAT, {{.name = settings[VOCAB_OPT_MESSAGES].text, .named_by = "--messages"}}}};
    VOCAB_TRY(check_rival_flags(&p, err));
    VOCAB_TRY(find_columns(&p, err));
    VOCAB_TRY(take_implied_columns(&p, err));
    take_implied_label(&p);
    VOCAB_TRY(vocab_planner_add_tensor(&p, err));
    VOCAB_TRY(add_fields(&p, err));
    VOCAB_TRY(check_spans_suit_head(&p, err));
    VOCAB_TRY(check_pairs_suit_head(&p, err));
    VOCAB_TRY(bind(&p, err));
    VOCAB_TRY(check_label_options(&p, err));
    VOCAB_TRY(check_rival_labels(&p, err));
    VOCAB_TRY(vocab_plan_finish(plan, context, err));
    VOCAB_TRY(vocab_plan_load_chat_format(plan, context, probe, err));
    return context->state->request.is_tokenized ? finish_ids(&p, err) : VOCAB_OK;
}
