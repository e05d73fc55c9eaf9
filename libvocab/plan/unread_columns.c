#include "plan/unread_columns.h"

#include <fnmatch.h>

#include "formats/text/syntax.h"
#include "plan/loaded_columns.h"
#include "schema/columns.h"

enum { MOST_COLUMNS_SAMPLED = 32 };

/* A struct counts as read with its member, and a member with its struct. */
static bool is_read(const vocab_schema_probe *probe, const vocab_column_names *read, const char *name) {
    bool is_table = vocab_schema_probe_is_table(probe);
    for (size_t i = 0; i < read->n; i++) {
        const char *wanted = read->names[i];
        bool is_other_spelling = vocab_column_is_within(name, wanted) || vocab_column_is_within(wanted, name) ||
                                 (is_table && vocab_column_is_called(name, wanted));
        if (!strcmp(name, wanted) || (is_other_spelling && !vocab_strings_has(&probe->names, wanted))) return true;
    }
    return false;
}

static bool matches(const char *name, const char *pattern) {
    return !fnmatch(pattern, name, FNM_CASEFOLD);
}

static bool reads_labels(const vocab_run_state *state) {
    return vocab_has_labels(state->fields, state->n_fields);
}

/* No model takes a column of tags under that name, so beside labels it is left over. */
static bool is_named_like_ids(const char *name, const vocab_run_context *context) {
    bool is_declined = context->job->settings[VOCAB_OPT_NO_LABEL].is_given &&
                       (vocab_column_is_called(name, "label") || vocab_column_is_called(name, "labels") ||
                        vocab_column_is_called(name, "label_ids"));
    if (is_declined || vocab_column_is_harmless(name)) return false;
    bool goes_with_ids = matches(name, "*_mask") || matches(name, "*_masks") || matches(name, "*_positions") ||
                         matches(name, "input_ids_*");
    return matches(name, "*_ids") || matches(name, "*label*") ||
           (matches(name, "*_tags") && !reads_labels(context->state)) ||
           (goes_with_ids && context->state->request.is_tokenized);
}

/* Preference pairs train a classifier of one row with no label. */
static bool has_no_labels(const vocab_run_context *context) {
    const vocab_run_state *state = context->state;
    for (size_t i = 0; i < state->n_fields; i++)
        if (state->fields[i].preference) return false;
    return !reads_labels(state) && !context->job->settings[VOCAB_OPT_NO_LABEL].is_given;
}

static bool needs_labels(const vocab_run_context *context) {
    const vocab_model *model = &context->sizes->model;
    bool needs_targets = context->state->request.is_tokenized && model->shape == VOCAB_MODEL_ENCODER_DECODER;
    return needs_targets || model->is_classifier || model->objective == VOCAB_OBJECTIVE_MULTIPLE_CHOICE ||
           model->objective == VOCAB_OBJECTIVE_QUESTION_ANSWERING;
}

/* Most classifiers start as a pretrained encoder's folder, which names no class head. A live model has its head. */
static bool may_become_classifier(const vocab_run_context *context) {
    const vocab_model *model = &context->sizes->model;
    const vocab_request *request = &context->state->request;
    return model->shape == VOCAB_MODEL_ENCODER && model->library == VOCAB_LIBRARY_TRANSFORMERS && !request->is_live &&
           !request->plan && !request->head_size && has_no_labels(context);
}

/* Beside ids, tags are as likely left over from the dataset that gave the text. */
static bool is_named_like_classes(const char *name, const vocab_request *request) {
    static const char *const names[] = {"target",    "targets",  "y",       "class",  "rating", "stars",
                                        "sentiment", "polarity", "emotion", "intent", "*label*"};
    for (size_t i = 0; i < VOCAB_COUNT(names); i++)
        if (matches(name, names[i])) return true;
    return matches(name, "*_tags") && !request->is_tokenized;
}

/* Given no `bbox`, a layout model runs on boxes of zeros. */
static bool may_hide_boxes(const char *name, const vocab_run_context *context) {
    const vocab_run_state *state = context->state;
    return context->sizes->model.boxes.n && state->request.is_tokenized && matches(name, "*box*") &&
           vocab_find_field(state->fields, state->n_fields, "bbox") == VOCAB_NO_FIELD;
}

static void report(const vocab_schema_probe *probe, const char *name, bool holds_integers, bool is_error,
                   vocab_faults *faults) {
    vocab_place file = vocab_whole_file(vocab_input_name(&probe->inputs->at[probe->input]));
    vocab_example_describe(vocab_faults_count_as(faults, VOCAB_UNCHECKED_COLUMN, is_error, VOCAB_NO_FIELD, file),
                           "\"%.*s\" %s", VOCAB_SHOWN(vocab_str_of(name)),
                           holds_integers ? "holds integers, and was not read" : "was not read");
}

/* For a model that lacks its labels, any column may hold them. Those of integers come first, as the likeliest. */
static vocab_status report_left_out(const vocab_schema_probe *probe, size_t first, const vocab_run_context *context,
                                    vocab_error *err) {
    vocab_run_state *state = context->state;
    const vocab_strings *names = &state->columns_left_out;
    bool may_hide_labels = state->request.lacks_labels, is_other[MOST_COLUMNS_SAMPLED] = {0};
    for (size_t i = first, n_sampled = 0; i < names->n; i++) {
        const char *name = names->at[i];
        vocab_column_sample sample = {.is_integer = true};
        bool may_be_classes =
            !may_hide_labels && may_become_classifier(context) && is_named_like_classes(name, &state->request);
        state->request.may_lack_labels |= may_be_classes;
        if (may_be_classes || may_hide_boxes(name, context)) {
            report(probe, name, false, true, &state->faults);
            continue;
        }
        if (may_hide_labels ? vocab_column_is_harmless(name) : !is_named_like_ids(name, context)) continue;
        if (n_sampled++ < MOST_COLUMNS_SAMPLED) VOCAB_TRY(vocab_schema_probe_sample(probe, name, &sample, err));
        bool may_crash = state->request.is_tokenized && (matches(name, "*_ids") || matches(name, "input_ids_*"));
        if (sample.is_integer || (may_hide_labels && i >= MOST_COLUMNS_SAMPLED))
            report(probe, name, sample.is_integer, may_hide_labels || may_crash, &state->faults);
        else if (may_hide_labels)
            is_other[i] = true;
    }
    for (size_t i = 0; i < MOST_COLUMNS_SAMPLED; i++)
        if (is_other[i]) report(probe, names->at[i], false, true, &state->faults);
    return VOCAB_OK;
}

/* Rows of ids go to the model as they are, so it would return no loss. Text may yet be given its labels. */
static vocab_status require_labels(const vocab_schema_probe *probe, const vocab_run_context *context,
                                   vocab_error *err) {
    const vocab_run_state *state = context->state;
    if (!probe->is_known || !state->request.is_tokenized || state->request.plan || context->command == VOCAB_VERIFY ||
        !state->request.lacks_labels || vocab_faults_find(&state->faults, VOCAB_UNCHECKED_COLUMN))
        return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE,
                      "the model needs labels, and %s has none; keep their column when you tokenize, or pass "
                      "--no-label if the data is not for training or the collator makes them",
                      vocab_input_name(&probe->inputs->at[probe->input]));
}

/* Lists and judges those of an input's columns that no earlier input has. */
static vocab_status add_columns(const vocab_schema_probe *probe, const vocab_column_names *read,
                                const vocab_run_context *context, vocab_error *err) {
    vocab_run_state *state = context->state;
    size_t n_judged = state->columns_left_out.n;
    for (size_t i = 0; i < probe->names.n; i++) {
        const char *name = probe->names.at[i];
        vocab_strings_add_once(is_read(probe, read, name) ? &state->columns_read : &state->columns_left_out,
                               vocab_str_of(name));
    }
    if (state->columns_read.failed || state->columns_left_out.failed) return vocab_fail_memory(err);
    return report_left_out(probe, n_judged, context, err);
}

/* Plain text and token files have one column, and a library gives all the files of a split the same. */
static bool may_have_other_columns(const vocab_input *input) {
    const vocab_corpus_format *format = input->format;
    return !input->continues_split && !(format && (format->layout || (format->syntax && format->syntax->only_column)));
}

static vocab_status add_later_columns(const vocab_schema_probe *first, const vocab_column_names *read,
                                      const vocab_run_context *context, vocab_error *err) {
    vocab_status rc = VOCAB_OK;
    for (size_t i = first->input + 1; !rc && i < first->inputs->n; i++) {
        const vocab_input *input = &first->inputs->at[i];
        if (!may_have_other_columns(input)) continue;
        if (input->is_pipe && !input->table) { /* its writer may wait until the inputs before it have been read */
            vocab_strings_take(&context->state->not_checked,
                               vocab_format("%s is a pipe, so it was not searched for columns that earlier files lack",
                                            vocab_input_name(input)));
            continue;
        }
        vocab_schema_probe later;
        rc = vocab_schema_probe_later(first, i, &later, err);
        if (!rc) rc = add_columns(&later, read, context, err);
        if (!rc) vocab_note_differing_columns(first, &later, context);
        vocab_schema_probe_free(&later);
    }
    return rc;
}

vocab_status vocab_report_unread_columns(const vocab_schema_probe *probe, const vocab_column_names *read,
                                         const vocab_run_context *context, vocab_error *err) {
    context->state->request.lacks_labels = has_no_labels(context) && needs_labels(context);
    VOCAB_TRY(add_columns(probe, read, context, err));
    VOCAB_TRY(add_later_columns(probe, read, context, err));
    return require_labels(probe, context, err);
}
