/* `check` reads files that a trainer will then read as they stand, so a repair that it assumes is given as Python. */
#include "job/repairs.h"

#include <inttypes.h>

#include "job/values.h"

enum { MOST_CLASSES_SHOWN = 64 };

vocab_handling vocab_job_handling(const vocab_job *job) {
    const vocab_setting *settings = job->settings;
    return (vocab_handling){
        .policy = {settings[VOCAB_OPT_ALLOW].number, settings[VOCAB_OPT_STRICT].is_given},
        .truncates = settings[VOCAB_OPT_TRUNCATE].is_given,
        .drops = settings[VOCAB_OPT_DROP_BAD].is_given,
        .lists = settings[VOCAB_OPT_BAD_RECORDS].is_given,
        .fails_fast = settings[VOCAB_OPT_FAIL_FAST].is_given,
    };
}

vocab_status vocab_check_repairs(const vocab_job *job, const vocab_evidence *evidence, vocab_error *err) {
    vocab_handling handling = vocab_job_handling(job);
    bool has_limit = false;
    for (size_t i = 0; i < evidence->n_fields; i++) has_limit |= evidence->fields[i].limit.n_ids > 0;
    if (handling.truncates && !has_limit)
        return vocab_fail(err, VOCAB_ERR_USAGE, "--truncate has no length to cut to; give one with %s",
                          job->settings[VOCAB_OPT_PLAN].is_given ? "max_length in the plan" : "--max-length");
    if (job->settings[VOCAB_OPT_MAX_DROPPED].is_given && !handling.drops)
        return vocab_fail(err, VOCAB_ERR_USAGE, "--max-dropped is a limit for --drop-bad, which was not given");
    return VOCAB_OK;
}

void vocab_judge_dropped(const vocab_job *job, vocab_evidence *evidence) {
    const vocab_setting *most = &job->settings[VOCAB_OPT_MAX_DROPPED];
    if (!most->is_given || (evidence->part.count && strchr(most->text, '%'))) return;
    __uint128_t n_dropped = vocab_count_dropped(evidence), limit = most->number;
    bool is_past =
        strchr(most->text, '%') ? n_dropped * VOCAB_SHARE_SCALE > limit * evidence->n_records : n_dropped > limit;
    for (size_t i = 0; i < evidence->faults.n; i++)
        if (evidence->faults.at[i].code == VOCAB_DROPPED) evidence->faults.at[i].is_error = is_past;
}

void vocab_judge_empty(vocab_evidence *evidence) {
    if (evidence->n_records == vocab_count_dropped(evidence) &&
        !vocab_faults_first_error(&evidence->faults, evidence->policy))
        vocab_faults_add(&evidence->faults, VOCAB_EMPTY, VOCAB_NO_FIELD, vocab_whole_file(evidence->request.input),
                         "%s", evidence->n_records ? "every record was dropped" : "");
}

bool vocab_has_dropped_too_many(const vocab_job *job, const vocab_evidence *evidence) {
    const vocab_setting *most = &job->settings[VOCAB_OPT_MAX_DROPPED];
    return most->is_given && !strchr(most->text, '%') && vocab_count_dropped(evidence) > (uint64_t)most->number &&
           !(evidence->policy.allowed & vocab_code_bit(VOCAB_DROPPED));
}

/* ---- The same in Python ---- */

static void end_line(vocab_buf *line, vocab_evidence *evidence) {
    vocab_strings_take(&evidence->python, vocab_buf_finish(line));
}

static void add_dropping(const vocab_job *job, vocab_evidence *evidence) {
    const char *listed = job->settings[VOCAB_OPT_BAD_RECORDS].text;
    vocab_buf line = {0};
    vocab_buf_add_text(&line, "bad = {json.loads(line)[\"record\"] for line in open(");
    vocab_json_add_text(&line, listed ? listed : "bad.jsonl");
    vocab_buf_add_text(&line, listed ? ")}" : ")}  # as --bad-records bad.jsonl writes it");
    end_line(&line, evidence);
    vocab_buf_add_text(
        &line, "dataset = dataset.filter(lambda _, i: i not in bad, with_indices=True)  # for each file or split");
    end_line(&line, evidence);
}

static bool are_numbers(const vocab_classes *classes) {
    for (size_t i = 0; i < classes->by_key.n; i++)
        if (strspn(classes->by_key.at[i].key, "-0123456789") < strlen(classes->by_key.at[i].key)) return false;
    return classes->renumbers;
}

/* Keys are strings, so that 3 and "3" are one class there too. */
static void add_class_ids(vocab_buf *line, const vocab_classes *classes) {
    vocab_str name;
    for (size_t id = 0; id < classes->names.by_id.n; id++) {
        if (!vocab_tokens_get(&classes->names, id, &name)) continue;
        if (line->n && line->at[line->n - 1] != '{') vocab_buf_add_text(line, ", ");
        vocab_json_add_string(line, name);
        vocab_buf_printf(line, ": %zu", id);
    }
}

static void add_new_ids(const vocab_job *job, const vocab_classes *classes, vocab_evidence *evidence) {
    vocab_buf line = {0};
    vocab_buf_add_text(&line, "ids = {");
    if (evidence->repairs & VOCAB_REPAIR_CLASSES && !classes->renumbers)
        vocab_buf_add_text(&line, "**model.config.label2id");
    else if (evidence->repairs & VOCAB_REPAIR_CLASSES && classes->by_key.n > MOST_CLASSES_SHOWN)
        vocab_buf_add_text(&line, "**{str(name): i for i, name in enumerate(classes)}");
    else if (evidence->repairs & VOCAB_REPAIR_CLASSES)
        add_class_ids(&line, classes);
    if (evidence->repairs & VOCAB_REPAIR_IGNORE_INDEX)
        vocab_buf_printf(&line, "%s\"%" PRId64 "\": -100", evidence->repairs & VOCAB_REPAIR_CLASSES ? ", " : "",
                         job->settings[VOCAB_OPT_IGNORE_INDEX].number);
    VOCAB_PUSH(&line, '}');
    end_line(&line, evidence);
}

static void add_renumbering(const vocab_plan *plan, const vocab_encoder *encoder, vocab_evidence *evidence) {
    size_t last = encoder->n_columns - 1;
    const char *column = encoder->column_names->names[encoder->columns[last]];
    const vocab_field_stats *stats = &evidence->stats[encoder->field + last];
    bool is_list = stats->longest > 1 || last;
    bool is_numeric = !(evidence->repairs & VOCAB_REPAIR_CLASSES) || are_numbers(&plan->classes);
    vocab_buf line = {0};
    vocab_buf_add_text(&line, "dataset = dataset.map(lambda value: {");
    vocab_json_add_text(&line, column);
    const char *x = is_list ? "x" : "value";
    vocab_buf_printf(&line, is_numeric ? ": %sids.get(str(int(%s)), %s)%s}" : ": %sids.get(str(%s), %s)%s}",
                     is_list ? "[" : "", x, x, is_list ? " for x in value]" : "");
    vocab_buf_add_text(&line, ", input_columns=");
    vocab_json_add_text(&line, column);
    VOCAB_PUSH(&line, ')');
    end_line(&line, evidence);
}

static bool reads_label_numbers(const vocab_plan *plan, const vocab_encoder *encoder) {
    if (encoder->kind == &vocab_encode_tagged) return encoder->n_columns == 2;
    return encoder->kind == &vocab_encode_ids &&
           (encoder->classes || plan->fields[encoder->field].role == VOCAB_ROLE_LABEL);
}

static void add_truncating(vocab_evidence *evidence) {
    for (const vocab_fault *fault = evidence->faults.at; fault < evidence->faults.at + evidence->faults.n; fault++)
        if (fault->code == VOCAB_TRUNCATED)
            vocab_strings_take(&evidence->python,
                               vocab_format("tokenizer(%s..., truncation=True, max_length=%" PRIu32 ")",
                                            fault->field ? "text_target=" : "",
                                            evidence->fields[fault->field].limit.n_ids));
}

/* For a plan file, whose loader is the user's own. */
static void add_slicing(vocab_evidence *evidence) {
    for (const vocab_fault *fault = evidence->faults.at; fault < evidence->faults.at + evidence->faults.n; fault++) {
        if (fault->code != VOCAB_TRUNCATED) continue;
        const vocab_field *field = &evidence->fields[fault->field];
        vocab_strings_take(&evidence->python,
                           vocab_format("ids = ids[:%" PRIu32 "]  # where the loader makes the field %s",
                                        field->limit.n_ids, field->name));
    }
}

void vocab_warn_if_repaired(const vocab_job *job, const vocab_plan *plan, vocab_evidence *evidence, const char *path) {
    static const struct {
        unsigned repair;
        const char *detail;
    } details[] = {
        {VOCAB_REPAIR_DROPPED, "records were dropped"},
        {VOCAB_REPAIR_CLASSES, "labels were given new numbers"},
        {VOCAB_REPAIR_IGNORE_INDEX, "the ignore index was changed to -100"},
        {VOCAB_REPAIR_TRUNCATED, "records were truncated"},
    };
    if (plan->file) evidence->repairs &= ~VOCAB_REPAIR_CLASSES; /* a plan says that the loader numbers them */
    unsigned repairs = evidence->repairs;
    if (vocab_faults_first_error(&evidence->faults, evidence->policy)) return;
    for (size_t i = 0; i < VOCAB_COUNT(details); i++)
        if (repairs & details[i].repair)
            vocab_faults_add(&evidence->faults, VOCAB_FITS_ONLY_COMPILED, VOCAB_NO_FIELD, vocab_whole_file(path), "%s",
                             details[i].detail);
    if (repairs & VOCAB_REPAIR_DROPPED) add_dropping(job, evidence);
    if (repairs & (VOCAB_REPAIR_CLASSES | VOCAB_REPAIR_IGNORE_INDEX)) {
        add_new_ids(job, &plan->classes, evidence);
        for (const vocab_encoder *encoder = plan->encoders; encoder < plan->encoders + plan->n_encoders; encoder++)
            if (reads_label_numbers(plan, encoder)) add_renumbering(plan, encoder, evidence);
    }
    if (repairs & VOCAB_REPAIR_TRUNCATED) (plan->file ? add_slicing : add_truncating)(evidence);
}
