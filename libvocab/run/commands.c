/* compile, check, verify and export: one run, with different sources and sinks. */
#include "run/commands.h"

#include "checkpoint/earlier_date.h"
#include "options/job_provenance.h"
#include "options/repairs.h"
#include "run/destinations.h"
#include "shard/folder.h"
#include "validate/static_checks.h"

static bool compiles_part(const vocab_command_run *c) {
    return c->kind->command & (VOCAB_COMPILE | VOCAB_MIX) && c->run->state.part.count;
}

/* ---- Opening ---- */

static vocab_status check_part(const vocab_run *run, vocab_error *err) {
    if (run->source->has_pipe)
        return vocab_fail(err, VOCAB_ERR_USAGE, "--part needs files: a pipe or a stream cannot be shared out");
    return vocab_job_forbid(run->job, &(vocab_option_id){VOCAB_OPT_BAD_RECORDS}, 1,
                            "goes to `vocabc merge`: a part cannot know its records' numbers, and keeps them for it",
                            err);
}

/* Opens every file that the run reads: the model, the vocab, the plan and the inputs. */
static vocab_status open_inputs(const vocab_command_run *c, vocab_error *err) {
    vocab_run *run = c->run;
    vocab_run_context context = {.job = run->job,
                                 .sizes = &run->sizes,
                                 .command = c->kind->command,
                                 .n_workers = run->n_workers,
                                 .stopping = &run->stopping,
                                 .state = &run->state};
    run->state.policy = vocab_job_handling(run->job).policy;
    run->state.part = vocab_job_part(run->job);
    VOCAB_TRY(vocab_sizes_load(&run->sizes, run->job, err));
    run->state.request = vocab_request_of(run->job, &run->sizes);
    vocab_job_provenance(run->job, c->kind->command, &run->state.provenance);
    VOCAB_TRY(c->kind->open_source(&context, &run->source, err));
    if (vocab_provenance_failed(&run->state.provenance)) return vocab_fail_memory(err);
    if (compiles_part(c)) VOCAB_TRY(check_part(run, err));
    VOCAB_TRY(vocab_check_repairs(run->job, &run->state, err));
    vocab_check_model(&run->state, &run->sizes);
    /* Now, since a fault that went missing would make this another job in the eyes of --resume. */
    return run->state.faults.failed || run->state.not_checked.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

static vocab_status open_and_guard_inputs(const vocab_command_run *c, vocab_error *err) {
    vocab_file_log files_read = {0}, *outer_log = vocab_file_log_reads(&files_read);
    vocab_status rc = open_inputs(c, err);
    vocab_file_log_reads(outer_log);
    if (!rc) rc = vocab_check_none_overwritten(c->run->job, c->kind->command, &files_read, err);
    free(files_read.at);
    return rc;
}

/* For a chat template that asks for a date, where the job gives none. */
static vocab_status settle_date(const vocab_command_run *c, vocab_error *err) {
    vocab_run_state *state = &c->run->state;
    if (!state->request.date || c->run->job->settings[VOCAB_OPT_DATE].is_given || !c->kind->open_sink) return VOCAB_OK;
    VOCAB_TRY(vocab_take_earlier_date(c->run->job, &state->request.date, err));
    vocab_provenance_add_option(&state->provenance, "date", vocab_date_format(state->request.date).text);
    return vocab_provenance_failed(&state->provenance) ? vocab_fail_memory(err) : VOCAB_OK;
}

static vocab_status stamp_inputs(vocab_command_run *c, vocab_error *err) {
    const vocab_source *source = c->run->source;
    c->inputs.has_pipe = source->has_pipe;
    c->inputs.plan_digest = source->kind->describe(source, &c->inputs.files.paths);
    return vocab_stamps_take(&c->inputs.files, err);
}

static vocab_status open_histograms(const vocab_command_run *c, vocab_error *err) {
    vocab_run *run = c->run;
    const vocab_run_state *state = &run->state;
    uint64_t n_bytes = run->source->n_bytes;
    /* A corpus gives the size of the whole until it is told its share. Rounding up keeps a known size from being 0. */
    if (compiles_part(c)) n_bytes = (n_bytes + state->part.count - 1) / state->part.count;
    VOCAB_TRY(vocab_device_open(run->job->settings[VOCAB_OPT_DEVICE].number, n_bytes, &run->device, err));
    return vocab_field_histograms_open(&run->histograms, run->device, state->fields, state->n_fields, run->n_workers,
                                       err);
}

static vocab_status open_outputs(vocab_command_run *c, vocab_error *err) {
    vocab_run *run = c->run;
    vocab_sink_options options = {.job = run->job,
                                  .n_workers = run->n_workers,
                                  .fields = run->state.fields,
                                  .n_fields = run->state.n_fields,
                                  .provenance = &run->state.provenance,
                                  .faults = &run->state.faults};
    /* Only damage leaves no field, and that is refused. */
    if (c->kind->open_sink && options.n_fields) VOCAB_TRY(c->kind->open_sink(c, &options, err));
    /* After the sink has its lock, so as not to empty the list of a run that is going. */
    VOCAB_TRY(vocab_bad_list_open(&run->bad_list, run->job, err));
    run->checkpoints.run.bad_records = run->bad_list.file;
    return VOCAB_OK;
}

vocab_status vocab_command_open_input(vocab_command_run *c, vocab_error *err) {
    const vocab_job *job = c->run->job;
    VOCAB_TRY(vocab_job_check_options(job, c->kind->command, err));
    if (c->kind->open_sink && !job->settings[VOCAB_OPT_OUTPUT].is_given)
        return vocab_fail(err, VOCAB_ERR_USAGE, "no output was given; %s", c->kind->no_output_advice);
    VOCAB_TRY(vocab_check_destinations(job, c->kind->command, err));
    return open_and_guard_inputs(c, err);
}

vocab_status vocab_command_open_output(vocab_command_run *c, vocab_error *err) {
    VOCAB_TRY(settle_date(c, err));
    VOCAB_TRY(stamp_inputs(c, err));
    VOCAB_TRY(open_histograms(c, err));
    return open_outputs(c, err);
}

/* ---- Ending ---- */

static vocab_status finish_part(vocab_run *run, vocab_report *report, vocab_error *err) {
    vocab_part_outcome outcome = {.is_refused = !vocab_report_ok(report),
                                  .used_gpu = vocab_device_uses_gpu(run->device)};
    const vocab_manifest *manifest = vocab_writer_manifest(run->sink->writer);
    vocab_strings_take(&report->not_checked,
                       strdup("this is one part, so what needs the whole corpus is left to merge"));
    if (report->not_checked.failed) return vocab_fail_memory(err);
    VOCAB_TRY(vocab_checkpoints_finish_part(&run->checkpoints, outcome, err));
    if (outcome.is_refused) return VOCAB_OK;
    report->n_shards = manifest->shards.n;
    report->n_output_bytes = vocab_manifest_bytes(manifest);
    return (report->output = strdup(vocab_staging_path(run->sink->staging))) ? VOCAB_OK : vocab_fail_memory(err);
}

static vocab_status finish_run(const vocab_command_run *c, vocab_report *report, vocab_error *err) {
    vocab_run *run = c->run;
    vocab_staging *staging = run->sink ? run->sink->staging : NULL;
    bool has_changed, fits = vocab_report_ok(report);
    vocab_status rc = vocab_stamps_check(&c->inputs.files, &has_changed, err);
    if (staging && has_changed) vocab_staging_keep(staging, false);
    if (rc || !run->sink) return rc;
    if (compiles_part(c)) return finish_part(run, report, err);
    if (staging && !fits) vocab_staging_keep(staging, false);
    if (!fits) return VOCAB_OK;
    if (!(report->output = strdup(run->job->settings[VOCAB_OPT_OUTPUT].text))) return vocab_fail_memory(err);
    return run->sink->kind->publish(run->sink, &run->histograms, report, err);
}

vocab_status vocab_command_execute(vocab_command_run *c, vocab_report **out, vocab_error *err) {
    VOCAB_TRY(vocab_run_scan(c->run, err));
    VOCAB_TRY(vocab_run_report(c->run, c->kind->command, out, err));
    return finish_run(c, *out, err);
}

void vocab_command_close(vocab_command_run *c) {
    vocab_run_free(c->run);
    vocab_stamps_free(&c->inputs.files);
}

static vocab_status run_command(const vocab_job *job, const vocab_command_kind *kind, vocab_report **out,
                                vocab_error *err) {
    vocab_command_run c = {.kind = kind, .run = vocab_run_new(job)};
    vocab_report *report = NULL;
    *out = NULL;
    if (!c.run) return vocab_fail_memory(err);
    vocab_status rc = vocab_command_open_input(&c, err);
    if (!rc) rc = vocab_command_open_output(&c, err);
    if (!rc) rc = vocab_command_execute(&c, &report, err);
    if (rc) vocab_checkpoints_explain(&c.run->checkpoints, err);
    if (rc) vocab_report_free(report);
    if (!rc) *out = report;
    vocab_command_close(&c);
    return rc;
}

/* ---- The commands ---- */

vocab_status vocab_command_open_shards(vocab_command_run *c, vocab_sink_options *options, vocab_error *err) {
    vocab_run *run = c->run;
    const vocab_setting *settings = run->job->settings;
    bool may_replace = false;
    if (settings[VOCAB_OPT_FORCE].is_given || settings[VOCAB_OPT_RESUME].is_given)
        VOCAB_TRY(vocab_folder_has(settings[VOCAB_OPT_OUTPUT].text, VOCAB_MANIFEST_NAME, &may_replace, err));
    if (may_replace) VOCAB_TRY(vocab_job_digest(run->job, &c->inputs, &run->state, &options->job_digest, err));
    VOCAB_TRY(vocab_shard_sink_open(options, &run->sink, err));
    run->checkpoints.run = (vocab_checkpointed_run){.job = run->job,
                                                    .inputs = &c->inputs,
                                                    .state = &run->state,
                                                    .histograms = &run->histograms,
                                                    .restored = &run->restored,
                                                    .staging = run->sink->staging,
                                                    .writer = run->sink->writer,
                                                    .position = &run->source->resume_position,
                                                    .n_position_bytes = sizeof run->source->resume_position};
    return VOCAB_OK;
}

vocab_status vocab_compile(const vocab_job *job, vocab_report **out, vocab_error *err) {
    static const vocab_command_kind kind = {.command = VOCAB_COMPILE,
                                            .open_source = vocab_corpus_source_open,
                                            .open_sink = vocab_command_open_shards,
                                            .no_output_advice = "name a folder with -o, or use check to write none"};
    return run_command(job, &kind, out, err);
}

vocab_status vocab_check(const vocab_job *job, vocab_report **out, vocab_error *err) {
    static const vocab_command_kind kind = {.command = VOCAB_CHECK, .open_source = vocab_corpus_source_open};
    return run_command(job, &kind, out, err);
}

static vocab_status open_folders_or_token_files(const vocab_run_context *context, vocab_source **out,
                                                vocab_error *err) {
    static const vocab_option_id for_files[] = {VOCAB_OPT_LABEL,    VOCAB_OPT_NO_LABEL, VOCAB_OPT_IGNORE_INDEX,
                                                VOCAB_OPT_TASK,     VOCAB_OPT_CLASSES,  VOCAB_OPT_TRUNCATE,
                                                VOCAB_OPT_DROP_BAD, VOCAB_OPT_FORMAT,   VOCAB_OPT_ENCODING,
                                                VOCAB_OPT_SPLIT,    VOCAB_OPT_DTYPE,    VOCAB_OPT_PLAN};
    const vocab_job *job = context->job;
    bool is_compiled;
    if (!job->inputs.n)
        return vocab_fail(err, VOCAB_ERR_USAGE, "no folder or file was given; name compiled shards, or token files");
    VOCAB_TRY(vocab_folder_is_output(job->inputs.at[0], &is_compiled, err));
    if (!is_compiled) VOCAB_TRY(vocab_folder_has_splits(job->inputs.at[0], &is_compiled, err));
    if (!is_compiled) return vocab_corpus_source_open(context, out, err);
    VOCAB_TRY(vocab_job_forbid(job, for_files, VOCAB_COUNT(for_files), "does not apply to a compiled folder", err));
    if (job->settings[VOCAB_OPT_PATTERN].is_given && !job->settings[VOCAB_OPT_VOCAB].is_given)
        return vocab_fail(err, VOCAB_ERR_USAGE, "--pattern does not apply to a compiled folder");
    return vocab_shard_source_open(context, out, err);
}

vocab_status vocab_verify(const vocab_job *job, vocab_report **out, vocab_error *err) {
    static const vocab_command_kind kind = {.command = VOCAB_VERIFY, .open_source = open_folders_or_token_files};
    return run_command(job, &kind, out, err);
}

static vocab_status open_export_sink(vocab_command_run *c, vocab_sink_options *options, vocab_error *err) {
    vocab_source_totals totals;
    VOCAB_TRY(vocab_shard_source_totals(c->run->source, options->job, &totals, err));
    return vocab_export_sink_open(options, &totals, &c->run->sink, err);
}

vocab_status vocab_export(const vocab_job *job, vocab_report **out, vocab_error *err) {
    static const vocab_command_kind kind = {.command = VOCAB_EXPORT,
                                            .open_source = vocab_shard_source_open,
                                            .open_sink = open_export_sink,
                                            .no_output_advice = "name one with -o"};
    return run_command(job, &kind, out, err);
}
