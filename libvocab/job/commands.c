/* The commands differ only in their source and their sink. */
#include "base/cpu.h"
#include "job/fit.h"
#include "job/repairs.h"
#include "job/request.h"
#include "job/run.h"
#include "shard/folder.h"

typedef struct {
    vocab_command command;
    vocab_source_opener *open_source;
    vocab_sink_opener *open_sink; /* or NULL */
    const char *no_output;        /* the advice, if a sink has none */
} recipe;

static size_t count_lanes(const vocab_job *job) {
    const vocab_setting *threads = &job->settings[VOCAB_OPT_THREADS];
    size_t n_lanes = threads->is_given ? (size_t)threads->number : vocab_cpu_count();
    return VOCAB_MIN(n_lanes, VOCAB_MAX_THREADS);
}

static vocab_status open_run(vocab_run *run, const recipe *how, vocab_error *err) {
    const vocab_job *job = run->job;
    vocab_evidence *evidence = &run->evidence;
    vocab_run_context context = {job, &run->sizes, how->command, run->n_lanes, &run->stopping, evidence};
    VOCAB_TRY(vocab_job_check_options(job, how->command, err));
    if (how->open_sink && !job->settings[VOCAB_OPT_OUTPUT].is_given)
        return vocab_fail(err, VOCAB_ERR_USAGE, "no output was given; %s", how->no_output);
    evidence->policy = vocab_job_handling(job).policy;
    VOCAB_TRY(vocab_sizes_load(&run->sizes, job, err));
    evidence->request = vocab_request_of(job, &run->sizes);
    VOCAB_TRY(how->open_source(&context, &run->source, err));
    VOCAB_TRY(vocab_check_repairs(job, evidence, err));
    vocab_fit_model(&context);
    VOCAB_TRY(vocab_device_open(job->settings[VOCAB_OPT_DEVICE].number, run->source->n_bytes, &run->device, err));
    VOCAB_TRY(vocab_census_open(&run->census, run->device, evidence->fields, evidence->n_fields, run->n_lanes, err));
    VOCAB_TRY(vocab_bad_list_open(&run->bad_list, job, err));
    /* Only damage leaves no field, and that is refused. */
    return how->open_sink && evidence->n_fields ? how->open_sink(&context, run->source, &run->sink, err) : VOCAB_OK;
}

static void close_run(vocab_run *run) {
    if (run->sink) run->sink->kind->free(run->sink);
    vocab_census_free(&run->census);
    vocab_device_free(run->device);
    if (run->source) run->source->kind->free(run->source);
    free(run->evidence.faults.at);
    vocab_watch_clear(&run->evidence.watch, VOCAB_MAX_FIELDS);
    vocab_strings_free(&run->evidence.not_checked);
    vocab_strings_free(&run->evidence.python);
    vocab_bad_list_free(&run->bad_list);
    vocab_sizes_free(&run->sizes);
}

static vocab_status publish(vocab_run *run, vocab_report *report, vocab_error *err) {
    if (!(report->output = strdup(run->job->settings[VOCAB_OPT_OUTPUT].text))) return vocab_fail_memory(err);
    return run->sink->kind->publish(run->sink, &run->census, report, err);
}

static vocab_status run_command(const vocab_job *job, const recipe *how, vocab_report **out, vocab_error *err) {
    vocab_run run = {.job = job, .n_lanes = count_lanes(job)};
    vocab_report *report = NULL;
    vocab_status rc;
    *out = NULL;
    if ((rc = open_run(&run, how, err))) goto done;
    if ((rc = vocab_run_scan(&run, err))) goto done;
    if (!(report = vocab_report_from(&run.evidence))) {
        rc = vocab_fail_memory(err);
        goto done;
    }
    if (!(report->profiles = vocab_profiles_of(&run.census, report->stats))) {
        rc = vocab_fail_memory(err);
        goto done;
    }
    report->command = how->command;
    report->device = vocab_device_name(run.device);
    if (run.sink && vocab_report_ok(report) && (rc = publish(&run, report, err))) goto done;
    *out = report;
    report = NULL;
done:
    vocab_report_free(report);
    close_run(&run);
    return rc;
}

static vocab_status open_stored_ids(const vocab_run_context *context, vocab_source **out, vocab_error *err) {
    static const vocab_option_id for_others[] = {VOCAB_OPT_LABEL,    VOCAB_OPT_NO_LABEL, VOCAB_OPT_IGNORE_INDEX,
                                                 VOCAB_OPT_TASK,     VOCAB_OPT_CLASSES,  VOCAB_OPT_TRUNCATE,
                                                 VOCAB_OPT_DROP_BAD, VOCAB_OPT_FORMAT,   VOCAB_OPT_ENCODING,
                                                 VOCAB_OPT_SPLIT,    VOCAB_OPT_DTYPE,    VOCAB_OPT_PLAN};
    const vocab_job *job = context->job;
    if (!job->inputs.n)
        return vocab_fail(err, VOCAB_ERR_USAGE, "no folder or file was given; name compiled shards, or token files");
    if (!vocab_folder_is_ours(job->inputs.at[0])) return vocab_corpus_source_open(context, out, err);
    VOCAB_TRY(vocab_job_forbid(job, for_others, VOCAB_COUNT(for_others), "does not apply to a compiled folder", err));
    if (job->settings[VOCAB_OPT_PATTERN].is_given && !job->settings[VOCAB_OPT_VOCAB].is_given)
        return vocab_fail(err, VOCAB_ERR_USAGE, "--pattern does not apply to a compiled folder");
    return vocab_shard_source_open(context, out, err);
}

vocab_status vocab_compile(const vocab_job *job, vocab_report **out, vocab_error *err) {
    static const recipe how = {VOCAB_COMPILE, vocab_corpus_source_open, vocab_shard_sink_open,
                               "name a folder with -o, or use check to write none"};
    return run_command(job, &how, out, err);
}

vocab_status vocab_check(const vocab_job *job, vocab_report **out, vocab_error *err) {
    return run_command(job, &(recipe){.command = VOCAB_CHECK, .open_source = vocab_corpus_source_open}, out, err);
}

vocab_status vocab_verify(const vocab_job *job, vocab_report **out, vocab_error *err) {
    return run_command(job, &(recipe){.command = VOCAB_VERIFY, .open_source = open_stored_ids}, out, err);
}

vocab_status vocab_export(const vocab_job *job, vocab_report **out, vocab_error *err) {
    static const recipe how = {VOCAB_EXPORT, vocab_shard_source_open, vocab_export_sink_open, "name one with -o"};
    return run_command(job, &how, out, err);
}
