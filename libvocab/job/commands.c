/* compile, check and verify differ only in their source, and in whether they have a writer. */
#include "base/cpu.h"
#include "check/findings.h"
#include "job/run.h"

static size_t count_lanes(const vocab_job *job) {
    const vocab_setting *threads = &job->settings[VOCAB_OPT_THREADS];
    size_t n_lanes = threads->is_given ? (size_t)threads->number : vocab_cpu_count();
    return VOCAB_MIN(n_lanes, VOCAB_MAX_THREADS);
}

static vocab_status open_writer(vocab_run *run, vocab_error *err) {
    const vocab_setting *settings = run->job->settings;
    vocab_writer_options options = {
        .dir = settings[VOCAB_OPT_OUTPUT].text,
        .force = settings[VOCAB_OPT_FORCE].is_given,
        .n_shard_bytes = settings[VOCAB_OPT_SHARD_SIZE].number,
        .fields = run->evidence.fields,
        .n_fields = run->evidence.n_fields,
    };
    return vocab_writer_open(&options, &run->writer, err);
}

static vocab_status open_run(vocab_run *run, vocab_command command, vocab_source_opener *open_source,
                             vocab_error *err) {
    const vocab_job *job = run->job;
    vocab_evidence *evidence = &run->evidence;
    VOCAB_TRY(vocab_job_check_options(job, command, err));
    if (command == VOCAB_COMPILE && !job->settings[VOCAB_OPT_OUTPUT].is_given)
        return vocab_fail(err, VOCAB_ERR_USAGE,
                          "no output was given; name a folder with -o, or use check to write none");
    VOCAB_TRY(open_source(job, run->n_lanes, &run->stopping, evidence, &run->source, err));
    VOCAB_TRY(vocab_device_open(job->settings[VOCAB_OPT_DEVICE].number, run->source->n_bytes, &run->device, err));
    VOCAB_TRY(vocab_census_open(&run->census, run->device, evidence->fields, evidence->n_fields, run->n_lanes, err));
    return command == VOCAB_COMPILE ? open_writer(run, err) : VOCAB_OK;
}

static void close_run(vocab_run *run) {
    vocab_writer_free(run->writer);
    vocab_census_free(&run->census);
    vocab_device_free(run->device);
    if (run->source) run->source->kind->free(run->source);
    free(run->evidence.faults.at);
}

static vocab_status publish(vocab_run *run, vocab_report *report, vocab_error *err) {
    if (!(report->output = strdup(run->job->settings[VOCAB_OPT_OUTPUT].text))) return vocab_fail_memory(err);
    VOCAB_TRY(vocab_writer_publish(run->writer, run->evidence.stats, run->census.counts, err));
    const vocab_manifest *manifest = vocab_writer_manifest(run->writer);
    report->n_shards = manifest->shards.n;
    report->n_output_bytes = vocab_manifest_bytes(manifest);
    return VOCAB_OK;
}

static vocab_status run_command(const vocab_job *job, vocab_command command, vocab_source_opener *open_source,
                                vocab_report **out, vocab_error *err) {
    vocab_run run = {.job = job, .n_lanes = count_lanes(job)};
    vocab_report *report = NULL;
    vocab_status rc;
    *out = NULL;
    if ((rc = open_run(&run, command, open_source, err))) goto done;
    if ((rc = vocab_run_scan(&run, err))) goto done;
    if (!(report = vocab_report_from(&run.evidence, job->settings[VOCAB_OPT_HEAD_SIZE].is_given))) {
        rc = vocab_fail_memory(err);
        goto done;
    }
    report->command = command;
    report->device = vocab_device_name(run.device);
    if (run.writer && vocab_report_ok(report) && (rc = publish(&run, report, err))) goto done;
    *out = report;
    report = NULL;
done:
    vocab_report_free(report);
    close_run(&run);
    return rc;
}

vocab_status vocab_compile(const vocab_job *job, vocab_report **out, vocab_error *err) {
    return run_command(job, VOCAB_COMPILE, vocab_corpus_source_open, out, err);
}

vocab_status vocab_check(const vocab_job *job, vocab_report **out, vocab_error *err) {
    return run_command(job, VOCAB_CHECK, vocab_corpus_source_open, out, err);
}

vocab_status vocab_verify(const vocab_job *job, vocab_report **out, vocab_error *err) {
    return run_command(job, VOCAB_VERIFY, vocab_shard_source_open, out, err);
}
