/* The plan that the flags describe. */
#include "job/plan.h"

#include <stdio.h>

enum { LANE_CACHE_BYTES = 32 << 20, ALL_CACHE_BYTES = 1 << 30 };
enum { MAX_SEGMENTS = 1 << 16 }; /* no model's size, but a bound for storing them */

vocab_status vocab_plan_check(const vocab_job *job, vocab_error *err) {
    const vocab_setting *settings = job->settings;
    bool has_labels = settings[VOCAB_OPT_LABEL].is_given;
    if (!settings[VOCAB_OPT_EMBEDDING_SIZE].is_given)
        return vocab_fail(
            err, VOCAB_ERR_USAGE,
            "no size is known for input_ids; pass the rows of the model's embedding (vocab_size in its "
            "config) with --embedding-size. The vocab's own size would pass the very faults to be caught");
    if (has_labels && settings[VOCAB_OPT_NO_LABEL].is_given)
        return vocab_fail(err, VOCAB_ERR_USAGE, "--label and --no-label contradict each other");
    if (has_labels && !settings[VOCAB_OPT_HEAD_SIZE].is_given)
        return vocab_fail(err, VOCAB_ERR_USAGE,
                          "no size is known for labels; pass the rows of the model's head (its number of classes) with "
                          "--head-size");
    return VOCAB_OK;
}

static vocab_status check_ignore_index(const vocab_job *job, bool has_labels, vocab_error *err) {
    static const vocab_option_id option = VOCAB_OPT_IGNORE_INDEX;
    return has_labels ? VOCAB_OK
                      : vocab_job_forbid(job, &option, 1, "is for labels; name their column with --label", err);
}

static vocab_status load_tokenizer(vocab_plan *plan, const vocab_setting *settings, vocab_faults *faults,
                                   vocab_error *err) {
    vocab_tokenizer_options options = {
        .no_special_tokens = settings[VOCAB_OPT_NO_SPECIAL_TOKENS].is_given,
        .specials_as_text = settings[VOCAB_OPT_SPECIALS_AS_TEXT].is_given,
        .lowercase = settings[VOCAB_OPT_LOWERCASE].is_given,
        .append_eos = settings[VOCAB_OPT_APPEND_EOS].is_given,
        .pairs = settings[VOCAB_OPT_TEXT_PAIR].is_given,
        .eos_token = settings[VOCAB_OPT_APPEND_EOS].text,
        .pattern = settings[VOCAB_OPT_PATTERN].text,
    };
    const char *path = settings[VOCAB_OPT_VOCAB].text;
    VOCAB_TRY(vocab_tokenizer_load(path, &options, &plan->tokenizer, err));
    const vocab_strings *conflicts = vocab_tokenizer_conflicts(plan->tokenizer);
    for (size_t i = 0; i < conflicts->n; i++)
        vocab_faults_add(faults, VOCAB_VOCAB_CONFLICT, VOCAB_NO_FIELD, vocab_whole_file(path), "%s", conflicts->at[i]);
    return VOCAB_OK;
}

static size_t cache_bytes(size_t n_lanes) {
    const char *off = getenv("VOCABC_NO_CACHE");
    return off && *off == '1' ? 0 : VOCAB_MIN(LANE_CACHE_BYTES, ALL_CACHE_BYTES / n_lanes);
}

/* Its fields are the ones added next. */
static vocab_encoder *add_encoder(vocab_plan *plan, const vocab_encoder_kind *kind) {
    vocab_encoder *encoder = &plan->encoders[plan->n_encoders++];
    *encoder = (vocab_encoder){.kind = kind, .field = plan->n_fields, .column_names = &plan->columns};
    return encoder;
}

static vocab_field *add_field(vocab_plan *plan, vocab_field field) {
    plan->fields[plan->n_fields] = field;
    return &plan->fields[plan->n_fields++];
}

static void read_column(vocab_plan *plan, vocab_encoder *encoder, const char *name, const char *flag) {
    encoder->columns[encoder->n_columns++] = plan->columns.n;
    plan->column_flags[plan->columns.n] = flag;
    plan->is_needed[plan->columns.n] = encoder->kind != &vocab_encode_absence;
    plan->columns.holds_numbers[plan->columns.n] = encoder->kind != &vocab_encode_subwords;
    plan->columns.names[plan->columns.n++] = name;
}

/* ---- Text ---- */

static void add_text(vocab_plan *plan, const vocab_job *job, size_t n_lanes) {
    const char *text = job->settings[VOCAB_OPT_TEXT].text, *pair = job->settings[VOCAB_OPT_TEXT_PAIR].text;
    vocab_encoder *encoder = add_encoder(plan, &vocab_encode_subwords);
    encoder->tokenizer = plan->tokenizer;
    encoder->n_cache_bytes = cache_bytes(n_lanes);
    read_column(plan, encoder, text ? text : "text", "--text");
    vocab_field *ids =
        add_field(plan, (vocab_field){.name = "input_ids", .tokens = vocab_tokenizer_tokens(plan->tokenizer)});
    vocab_job_text_table(job, job->settings[VOCAB_OPT_LABEL].is_given, &ids->table);
    if (!pair) return;
    read_column(plan, encoder, pair, "--text-pair");
    vocab_table segments = {.n_rows = vocab_tokenizer_segments(plan->tokenizer), .name = "segment table"};
    add_field(plan, (vocab_field){.name = "token_type_ids", .table = segments});
}

static void add_labels(vocab_plan *plan, const vocab_job *job, const char *name, const char *column, const char *flag) {
    vocab_encoder *encoder = add_encoder(plan, &vocab_encode_ids);
    encoder->ignore_index = job->settings[VOCAB_OPT_IGNORE_INDEX].number;
    read_column(plan, encoder, column, flag);
    vocab_field *field = add_field(plan, (vocab_field){.role = VOCAB_ROLE_LABEL});
    snprintf(field->name, sizeof field->name, "%s", name);
    vocab_job_label_table(job, &field->table);
}

vocab_status vocab_plan_text(vocab_plan *plan, const vocab_job *job, size_t n_lanes, vocab_faults *faults,
                             vocab_error *err) {
    const char *label = job->settings[VOCAB_OPT_LABEL].text;
    if (!job->settings[VOCAB_OPT_VOCAB].is_given)
        return vocab_fail(err, VOCAB_ERR_USAGE, "no vocab is known; pass the model's with --vocab");
    VOCAB_TRY(check_ignore_index(job, label, err));
    VOCAB_TRY(load_tokenizer(plan, job->settings, faults, err));
    add_text(plan, job, n_lanes);
    if (label) add_labels(plan, job, "labels", label, "--label");
    return VOCAB_OK;
}

/* ---- Ids ---- */

typedef enum { TOKENS, LABELS, SEGMENTS, MASK } id_kind;

static const struct {
    const char *name;
    id_kind kind;
} id_columns[] = {{"input_ids", TOKENS},         {"labels", LABELS},           {"label", LABELS},
                  {"decoder_input_ids", TOKENS}, {"token_type_ids", SEGMENTS}, {"attention_mask", MASK}};

vocab_column_names vocab_id_columns(void) {
    vocab_column_names columns = {0};
    for (; columns.n < VOCAB_COUNT(id_columns); columns.n++) {
        columns.names[columns.n] = id_columns[columns.n].name;
        columns.holds_numbers[columns.n] = true;
    }
    return columns;
}

static void add_input_ids(vocab_plan *plan, const vocab_job *job, const char *name, id_kind kind, bool has_labels) {
    vocab_encoder *encoder = add_encoder(plan, &vocab_encode_ids);
    encoder->takes_booleans = kind == MASK;
    read_column(plan, encoder, name, NULL);
    vocab_field *field = add_field(plan, (vocab_field){0});
    snprintf(field->name, sizeof field->name, "%s", name);
    if (kind == MASK) field->table = (vocab_table){2, "mask", "its definition", false};
    if (kind == SEGMENTS) field->table = (vocab_table){MAX_SEGMENTS, "segment table", "", false};
    if (kind == TOKENS) vocab_job_text_table(job, has_labels, &field->table);
    if (kind == TOKENS && plan->tokenizer) field->tokens = vocab_tokenizer_tokens(plan->tokenizer);
}

static vocab_status check_id_options(const vocab_job *job, const char *label_column, vocab_error *err) {
    static const vocab_option_id for_text[] = {VOCAB_OPT_NO_SPECIAL_TOKENS, VOCAB_OPT_APPEND_EOS,
                                               VOCAB_OPT_SPECIALS_AS_TEXT, VOCAB_OPT_LOWERCASE};
    VOCAB_TRY(vocab_job_forbid(job, for_text, VOCAB_COUNT(for_text),
                               "is for text, and the corpus has input_ids, which are taken as they are; to tokenize a "
                               "column instead, name it with --text",
                               err));
    if (!label_column || job->settings[VOCAB_OPT_HEAD_SIZE].is_given) return check_ignore_index(job, label_column, err);
    return vocab_fail(err, VOCAB_ERR_USAGE,
                      "no size is known for the corpus's column \"%s\"; pass the rows of the model's head with "
                      "--head-size, or leave the column out with --no-label",
                      label_column);
}

vocab_status vocab_plan_ids(vocab_plan *plan, const vocab_job *job, const bool *has, vocab_faults *faults,
                            vocab_error *err) {
    const char *named = job->settings[VOCAB_OPT_LABEL].text, *label_column = named;
    bool finds_labels = !named && !job->settings[VOCAB_OPT_NO_LABEL].is_given;
    for (size_t i = 0; finds_labels && !label_column && i < VOCAB_COUNT(id_columns); i++)
        if (has[i] && id_columns[i].kind == LABELS) label_column = id_columns[i].name;
    VOCAB_TRY(check_id_options(job, label_column, err));
    if (job->settings[VOCAB_OPT_VOCAB].is_given) VOCAB_TRY(load_tokenizer(plan, job->settings, faults, err));
    for (size_t i = 0; i < VOCAB_COUNT(id_columns); i++) {
        const char *name = id_columns[i].name;
        if (id_columns[i].kind == LABELS && !finds_labels) continue;
        if (i && !has[i])
            read_column(plan, add_encoder(plan, &vocab_encode_absence), name, NULL);
        else if (id_columns[i].kind == LABELS)
            add_labels(plan, job, name, name, NULL);
        else
            add_input_ids(plan, job, name, id_columns[i].kind, label_column);
    }
    if (named) add_labels(plan, job, "labels", named, "--label");
    return VOCAB_OK;
}

/* ---- Encoding ---- */

void vocab_plan_free(vocab_plan *plan) {
    vocab_tokenizer_free(plan->tokenizer);
}

/* Left until a thread has a record, so that a small input pays for no more caches than it uses. */
static bool prepare_lane(const vocab_plan *plan, vocab_plan_lane *lane) {
    for (size_t i = 0; i < plan->n_encoders; i++) {
        const vocab_encoder *encoder = &plan->encoders[i];
        if (encoder->kind->lane_new && !(lane->states[i] = encoder->kind->lane_new(encoder))) return false;
    }
    return lane->is_ready = true;
}

void vocab_plan_lane_free(const vocab_plan *plan, vocab_plan_lane *lane) {
    for (size_t i = 0; i < plan->n_encoders; i++)
        if (lane->states[i]) plan->encoders[i].kind->lane_free(lane->states[i]);
}

bool vocab_plan_encode(const vocab_plan *plan, vocab_plan_lane *lane, const vocab_record *record, vocab_batch *batch) {
    if (!lane->is_ready && !prepare_lane(plan, lane)) return false;
    for (size_t i = 0; i < plan->n_encoders; i++)
        if (!plan->encoders[i].kind->encode(&plan->encoders[i], lane->states[i], record, batch)) return false;
    return true;
}
