/* A corpus that has input_ids is read as ids, since those are what a trainer will see. That takes a look at its start
 * before there is a plan. */
#include "job/corpus.h"

#include <inttypes.h>

#include "check/dtypes.h"
#include "corpus/formats.h"

static const char *text_column(const vocab_job *job) {
    const char *given = job->settings[VOCAB_OPT_TEXT].text;
    return given ? given : "text";
}

static vocab_status set_reading(vocab_reading *reading, const vocab_run_context *context, vocab_error *err) {
    static const vocab_corpus_format *const by_records[] = {&vocab_format_lines, &vocab_format_paragraphs,
                                                            &vocab_format_whole_files};
    const vocab_setting *settings = context->job->settings;
    const char *sought[] = {text_column(context->job), settings[VOCAB_OPT_TEXT_PAIR].text,
                            settings[VOCAB_OPT_LABEL].text, "input_ids"};
    for (size_t i = 0; i < VOCAB_COUNT(sought); i++)
        if (sought[i]) reading->sought.names[reading->sought.n++] = sought[i];
    if (settings[VOCAB_OPT_RECORDS].is_given) reading->plain = by_records[settings[VOCAB_OPT_RECORDS].number];
    reading->encoding = settings[VOCAB_OPT_ENCODING].text;
    reading->split = settings[VOCAB_OPT_SPLIT].text;
    reading->needs_one_split = context->command == VOCAB_COMPILE;
    reading->dtype = vocab_job_dtype(context->job);
    const char *format = settings[VOCAB_OPT_FORMAT].text;
    return format ? vocab_format_named(format, &reading->format, err) : VOCAB_OK;
}

vocab_status vocab_fail_too_long(const vocab_chunk *chunk, uint64_t n_lines_before, vocab_error *err) {
    const vocab_corpus_format *format = chunk->input->format;
    bool is_line = format == &vocab_format_lines || format == &vocab_format_jsonl;
    return vocab_fail(err, VOCAB_ERR_LIMIT, "%s:%" PRIu64 ": the %s reaches the limit of 1 GiB for a record",
                      vocab_input_name(chunk->input), n_lines_before + 1, is_line ? "line" : "text that starts here");
}

/* ---- Choosing the plan ---- */

static bool job_goes_on(void *job) {
    return vocab_job_goes_on(job);
}

static vocab_status look_at(const vocab_cutter *cutter, size_t input, vocab_record_reader *reader, vocab_chunk *chunk,
                            vocab_columns_found *found, vocab_error *err) {
    VOCAB_TRY(vocab_cutter_peek(cutter, input, chunk, err));
    VOCAB_TRY(vocab_records_open(reader, chunk, cutter->columns, err));
    *found = vocab_records_find_columns(reader, 1);
    /* Text, which is the last column, needs no closer look. Ids may have labels only further on. */
    if (found->has[0] || !found->has[cutter->columns->n - 1]) {
        VOCAB_TRY(vocab_records_open(reader, chunk, cutter->columns, err));
        *found = vocab_records_find_columns(reader, SIZE_MAX);
    }
    if (!chunk->is_too_long) return VOCAB_OK;
    for (vocab_record record; vocab_records_take(reader, &record);) continue;
    return vocab_fail_too_long(chunk, reader->n_lines, err);
}

/* In the first input that shows its columns. */
static vocab_status find_columns(vocab_corpus *corpus, const vocab_job *job, const vocab_column_names *columns,
                                 vocab_columns_found *found, vocab_error *err) {
    vocab_cutter cutter = {
        .inputs = &corpus->inputs, .columns = columns, .keep_waiting = job_goes_on, .context = (void *)job};
    vocab_record_reader reader = {0};
    vocab_chunk chunk = {0};
    vocab_status rc = VOCAB_OK;
    for (size_t i = 0; !rc && !found->is_known && i < corpus->inputs.n; i++)
        rc = look_at(&cutter, i, &reader, &chunk, found, err);
    vocab_records_free(&reader);
    vocab_chunk_free(&chunk);
    return rc;
}

static void note_ids_plan(const vocab_plan *plan, vocab_dtype stored, bool has_text, vocab_strings *notes) {
    if (has_text)
        vocab_strings_take(notes, strdup("the corpus has input_ids, so its text was not read; --text text reads that"));
    if (!plan->tokenizer && stored.width && !vocab_dtype_holds(stored, plan->fields->table.n_rows))
        vocab_strings_take(notes, vocab_format("%s is too small for the table, and with no --vocab it is not known "
                                               "whether ids wrapped",
                                               vocab_dtype_name(stored)));
}

static vocab_status choose_plan(vocab_corpus *corpus, const vocab_run_context *context, vocab_error *err) {
    const vocab_job *job = context->job;
    const vocab_setting *settings = job->settings;
    vocab_evidence *evidence = context->evidence;
    vocab_column_names columns = vocab_id_columns();
    vocab_columns_found found = {0};
    bool is_verify = context->command == VOCAB_VERIFY;
    size_t text = columns.n;
    columns.names[columns.n++] = text_column(job);
    if (!settings[VOCAB_OPT_TEXT].is_given && !settings[VOCAB_OPT_TEXT_PAIR].is_given) {
        VOCAB_TRY(find_columns(corpus, job, &columns, &found, err));
        /* If no input shows its columns the run will be refused, and the lack of a vocab need not hide why. */
        corpus->is_tokenized = is_verify || found.has[0] || (!found.is_known && !settings[VOCAB_OPT_VOCAB].is_given);
    }
    if (!corpus->is_tokenized) return vocab_plan_text(&corpus->plan, job, context->n_lanes, &evidence->faults, err);
    if (!found.has[0]) found = (vocab_columns_found){0}; /* the run will say that, and not ask for other sizes */
    VOCAB_TRY(vocab_plan_ids(&corpus->plan, job, found.has, &evidence->faults, err));
    note_ids_plan(&corpus->plan, found.dtypes[0], found.has[text] && !is_verify, &evidence->not_checked);
    return VOCAB_OK;
}

vocab_status vocab_corpus_open(vocab_corpus *corpus, const vocab_run_context *context, vocab_error *err) {
    VOCAB_TRY(set_reading(&corpus->reading, context, err));
    VOCAB_TRY(vocab_inputs_list(&corpus->inputs, &context->job->inputs, &corpus->reading, err));
    VOCAB_TRY(vocab_plan_check(context->job, err));
    return choose_plan(corpus, context, err);
}

void vocab_corpus_free(vocab_corpus *corpus) {
    vocab_inputs_free(&corpus->inputs);
    vocab_plan_free(&corpus->plan);
}

/* ---- Each file against the plan ---- */

static vocab_status fail_column(const vocab_plan *plan, size_t column, vocab_record_reader *reader, vocab_error *err) {
    const vocab_chunk *chunk = reader->chunk;
    const char *flag = plan->column_flags[column];
    vocab_buf names = {0};
    VOCAB_TRY(vocab_records_open(reader, chunk, &plan->columns, err));
    vocab_records_list_columns(reader, &names);
    if (!flag && !column) vocab_buf_add_text(&names, ". For text, use compile or check, with --text");
    vocab_error_set(err, VOCAB_ERR_USAGE, "%s has no column \"%s\"%s%s; %s", vocab_input_name(chunk->input),
                    plan->columns.names[column], flag ? " for " : "", flag ? flag : "",
                    vocab_buf_terminated(&names).at);
    free(names.at);
    return VOCAB_ERR_USAGE;
}

/* A column that no record at the start of a file has is a wrong flag, and not a million bad records. */
vocab_status vocab_corpus_check_columns(const vocab_corpus *corpus, vocab_record_reader *reader,
                                        const vocab_chunk *chunk, vocab_faults *faults, vocab_error *err) {
    const vocab_plan *plan = &corpus->plan;
    const char *file = vocab_input_name(chunk->input);
    VOCAB_TRY(vocab_records_open(reader, chunk, &plan->columns, err));
    vocab_columns_found found = vocab_records_find_columns(reader, SIZE_MAX);
    for (size_t i = 0; found.is_known && i < plan->columns.n; i++)
        if (plan->is_needed[i] && !found.has[i]) return fail_column(plan, i, reader, err);
    for (const vocab_encoder *encoder = plan->encoders; encoder < plan->encoders + plan->n_encoders; encoder++)
        if (encoder->kind == &vocab_encode_ids)
            vocab_check_width(faults, plan->fields, encoder->field, found.dtypes[encoder->columns[0]], file);
    if (chunk->is_headerless) {
        vocab_dtype dtype = chunk->tokens.dtype;
        vocab_check_halves(faults, (vocab_integers){chunk->storage.at, chunk->storage.n / dtype.width, dtype}, file);
    }
    return VOCAB_OK;
}
