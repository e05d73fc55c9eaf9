/* The stages of base/pipeline.h. All that depends on order happens in commit, so threads never change the result. */
#include "job/run.h"

#include "base/pipeline.h"
#include "check/findings.h"

typedef struct {
    vocab_batch batch;
    bool is_kept; /* goes to the sink */
    uint64_t n_ids_before[VOCAB_MAX_FIELDS];
} slot_state;

typedef struct {
    vocab_run *run;
    slot_state *slots;
    atomic_bool is_refused;
    char *_Atomic first_error;
    _Atomic uint64_t n_bytes_done, n_records_done;
} scan;

static vocab_status claim(void *context, size_t slot, bool *found, vocab_error *err) {
    vocab_source *source = ((scan *)context)->run->source;
    return source->kind->claim(source, slot, found, err);
}

static vocab_status work(void *context, size_t lane, size_t slot, vocab_error *err) {
    scan *s = context;
    vocab_run *run = s->run;
    slot_state *unit = &s->slots[slot];
    vocab_batch_reset(&unit->batch, run->evidence.fields, run->evidence.n_fields);
    VOCAB_TRY(run->source->kind->fill(run->source, lane, slot, &unit->batch, err));
    if (vocab_batch_failed(&unit->batch)) return vocab_fail_memory(err);
    unit->is_kept = run->sink && !s->is_refused &&
                    !vocab_faults_first_error(&unit->batch.faults, run->evidence.policy) &&
                    unit->batch.columns[0].lengths.n;
    return unit->is_kept ? run->sink->kind->prepare(run->sink, lane, slot, &unit->batch, err) : VOCAB_OK;
}

static void notice_refusal(scan *s) {
    const vocab_evidence *evidence = &s->run->evidence;
    if (s->is_refused || !vocab_faults_first_error(&evidence->faults, evidence->policy)) return;
    vocab_buf line = {0};
    vocab_describe_first_error(evidence, &line);
    s->first_error = vocab_buf_finish(&line);
    s->is_refused = true;
}

static vocab_status commit(void *context, size_t slot, bool *wants_checkpoint, vocab_error *err) {
    scan *s = context;
    vocab_run *run = s->run;
    vocab_evidence *evidence = &run->evidence;
    slot_state *unit = &s->slots[slot];
    vocab_span span;
    VOCAB_TRY(run->source->kind->locate(run->source, slot, &span, err));
    vocab_faults_extend(&evidence->faults, &unit->batch.faults, span.n_records_before, span.n_lines_before);
    if (evidence->faults.failed) return vocab_fail_memory(err);
    for (size_t i = 0; i < evidence->n_fields; i++) {
        unit->n_ids_before[i] = evidence->stats[i].n_ids;
        vocab_stats_extend(&evidence->stats[i], &unit->batch.stats[i]);
    }
    s->n_records_done = evidence->n_records += span.n_records;
    s->n_bytes_done += span.n_bytes;
    notice_refusal(s);
    unit->is_kept &= !s->is_refused;
    return unit->is_kept ? run->sink->kind->place(run->sink, slot, &span, wants_checkpoint, err) : VOCAB_OK;
}

static vocab_status finish(void *context, size_t lane, size_t slot, vocab_error *err) {
    scan *s = context;
    const slot_state *unit = &s->slots[slot];
    VOCAB_TRY(vocab_census_add(&s->run->census, lane, &unit->batch, unit->n_ids_before, err));
    return unit->is_kept ? s->run->sink->kind->write(s->run->sink, slot, err) : VOCAB_OK;
}

static vocab_status checkpoint(void *context, vocab_error *err) {
    vocab_run *run = ((scan *)context)->run;
    VOCAB_TRY(vocab_census_drain(&run->census, run->evidence.stats, err));
    return run->sink->kind->checkpoint(run->sink, err);
}

static bool tick(void *context) {
    scan *s = context;
    const vocab_job *job = s->run->job;
    vocab_progress progress = {s->n_bytes_done, s->run->source->n_bytes, s->n_records_done, s->first_error};
    return !job->on_progress || job->on_progress(job->progress_context, &progress);
}

static vocab_status scan_all(scan *s, vocab_error *err) {
    vocab_run *run = s->run;
    vocab_pipeline stages = {s, run->n_lanes, &run->stopping, claim, work, commit, finish, checkpoint, tick};
    for (size_t i = 0; i < run->evidence.n_fields; i++) run->evidence.stats[i] = VOCAB_NO_STATS;
    notice_refusal(s);
    VOCAB_TRY(vocab_pipeline_run(&stages, err));
    /* Ctrl-C also ends the program that feeds a pipe, and that must not pass for the end of the corpus. */
    if (!tick(s)) return vocab_fail(err, VOCAB_ERR_STOPPED, "stopped");
    VOCAB_TRY(vocab_census_drain(&run->census, run->evidence.stats, err));
    VOCAB_TRY(run->source->kind->conclude(run->source, &run->census, &run->evidence, err));
    return run->evidence.faults.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

vocab_status vocab_run_scan(vocab_run *run, vocab_error *err) {
    size_t n_slots = vocab_pipeline_slots(run->n_lanes);
    scan s = {.run = run, .slots = calloc(n_slots, sizeof *s.slots)};
    vocab_status rc = s.slots ? scan_all(&s, err) : vocab_fail_memory(err);
    for (size_t i = 0; s.slots && i < n_slots; i++) vocab_batch_free(&s.slots[i].batch);
    free(s.slots);
    free(s.first_error);
    return rc;
}
