/* A corpus as a source: a unit is a chunk of records. */
#include "base/pipeline.h"
#include "encode/rollback.h"
#include "encode/snippets.h"
#include "formats/chunker.h"
#include "io/path.h"
#include "options/repairs.h"
#include "plan/fix_snippets.h"
#include "plan/loaded_columns.h"
#include "run/aligned/source.h"
#include "run/corpus.h"
#include "run/fingerprint_check.h"
#include "run/late_columns.h"
#include "run/load_failures.h"
#include "run/unread.h"
#include "validate/dtypes.h"

typedef struct {
    vocab_chunk chunk;
    uint64_t number; /* among the chunks that were claimed */
    uint64_t n_records, n_lines;
    bool has_offenders;
    const char *unchecked_meaning; /* of a file's first chunk: static text, or NULL */
    const char *tidied;            /* that of its first record that has one; or NULL */
    int64_t tidied_line;
} slot_state;

typedef struct {
    vocab_record_reader reader;
    vocab_encoders_worker encoders;
    vocab_loader_batches loader_batches;
} worker_state;

typedef struct {
    vocab_source base;
    vocab_run_context context;
    vocab_corpus corpus;
    vocab_chunker chunker;
    slot_state *slots;
    worker_state *workers;
    vocab_loader_needs loader_needs;
    uint64_t n_claimed, n_passed; /* of chunks; the latter are those up to the last that was located */
    const char *suspect;          /* the first headerless file with ids out of range, which may have another dtype */
} corpus_source;

static bool is_running(void *context) {
    return !*((corpus_source *)context)->context.stopping;
}

static vocab_status claim(vocab_source *base, size_t slot, bool *found, vocab_error *err) {
    corpus_source *source = (corpus_source *)base;
    source->slots[slot].number = source->n_claimed++;
    return vocab_chunker_next(&source->chunker, &source->slots[slot].chunk, found, err);
}

static bool prefetch(vocab_source *base) {
    return vocab_prefetcher_step(((corpus_source *)base)->chunker.prefetcher);
}

/* ---- Records ---- */

/* Each returns false when out of memory. */
static bool add_record(const vocab_encoders *encoders, worker_state *worker, const vocab_record *record,
                       vocab_batch *batch) {
    return record->state == VOCAB_RECORD_READ ? vocab_encoders_run(encoders, &worker->encoders, record, batch)
                                              : vocab_report_unread_record(record, batch);
}

static bool add_records(const corpus_source *source, worker_state *worker, slot_state *unit, vocab_batch *batch) {
    const vocab_encoders *encoders = &source->corpus.encoders;
    const vocab_corpus *loaded = vocab_is_loaded_by_datasets(&source->context) ? &source->corpus : NULL;
    bool needs_rollback = vocab_rollback_is_needed(&batch->handling), is_done = false;
    unit->tidied = NULL;
    vocab_loader_batches_open(&worker->loader_batches, &unit->chunk, loaded);
    for (vocab_record record; !is_done && vocab_records_take(&worker->reader, &record);) {
        batch->place.line = record.line ? record.line : VOCAB_NOWHERE;
        vocab_loader_batches_add(&worker->loader_batches, &record);
        if (record.tidied && !unit->tidied) {
            unit->tidied = record.tidied;
            unit->tidied_line = record.line;
        }
        if (needs_rollback) vocab_rollback_begin(batch);
        if (!add_record(encoders, worker, &record, batch)) return false;
        if (vocab_needs_snippets(batch)) vocab_snippets_from_source(batch, &record);
        if (needs_rollback) is_done = vocab_rollback_end(batch) && batch->handling.fails_fast;
        batch->place.record += record.state != VOCAB_RECORD_BLANK;
    }
    vocab_rollback_finish(batch);
    vocab_loader_batches_close(&worker->loader_batches, &worker->reader);
    return true;
}

/* In a file with no records, a place is an index into all its ids. */
static void count_from_file_start(const vocab_chunk *chunk, vocab_faults *faults) {
    for (vocab_fault *fault = faults->at; fault && fault < faults->at + faults->n; fault++) {
        for (vocab_example *example = fault->examples; example < fault->examples + fault->n_examples; example++) {
            example->place.record = VOCAB_NOWHERE;
            if (example->place.position != VOCAB_NOWHERE) example->place.position += chunk->tokens.first_id;
        }
    }
}

static vocab_status fill(vocab_source *base, size_t worker, size_t slot, vocab_batch *batch, vocab_error *err) {
    corpus_source *source = (corpus_source *)base;
    const vocab_encoders *encoders = &source->corpus.encoders;
    slot_state *unit = &source->slots[slot];
    vocab_chunk *chunk = &unit->chunk;
    vocab_record_reader *reader = &source->workers[worker].reader;
    const char *file = chunk->input->split ? chunk->input->split : vocab_input_name(chunk->input);
    VOCAB_TRY(vocab_chunk_load(chunk, err));
    if (chunk->read_error.code)
        vocab_report_read_error(chunk, 0, &batch->faults);
    else if (chunk->is_first)
        VOCAB_TRY(vocab_corpus_check_columns(&source->corpus, reader, chunk, &batch->faults, err));
    bool is_opening = chunk->is_first && !chunk->read_error.code;
    unit->unchecked_meaning =
        is_opening ? vocab_check_fingerprint(&source->corpus.plan, chunk, file, &batch->faults) : NULL;
    VOCAB_TRY(vocab_records_open(reader, chunk, &encoders->columns, err));
    batch->place = (vocab_place){.file = file, .position = VOCAB_NOWHERE};
    batch->is_flat = chunk->is_flat;
    batch->is_csv = vocab_format_is_delimited(chunk->input->format);
    if (chunk->is_flat && (batch->handling.drops || batch->handling.truncates))
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s marks no records, so none can be dropped or truncated", file);
    if (!add_records(source, &source->workers[worker], unit, batch)) return vocab_fail_memory(err);
    if (chunk->is_flat) {
        count_from_file_start(chunk, &batch->faults);
        count_from_file_start(chunk, &batch->monitor.unknown_samples);
    }
    unit->n_records = batch->place.record;
    unit->n_lines = reader->n_lines;
    unit->has_offenders = batch->stats[0].n_offenders;
    return vocab_judge_late_columns(&source->workers[worker].loader_batches.seen, chunk, &source->corpus,
                                    &source->context, batch, err);
}

/* A record of many mebibytes is followed by as many chunks inside it. If those held their slots until it was done, the
 * other threads would have none. */
static bool is_empty(const vocab_source *base, size_t slot) {
    const vocab_chunk *chunk = &((const corpus_source *)base)->slots[slot].chunk;
    return chunk->is_inside_line && !chunk->ends_segment;
}

/* ---- In order ---- */

static void note_caveats(const slot_state *unit, const vocab_run_context *context) {
    const vocab_chunk *chunk = &unit->chunk;
    vocab_run_state *state = context->state;
    const char *file = vocab_input_name(chunk->input);
    if (chunk->caveat) vocab_add_caveat(state, file, chunk->caveat);
    if (unit->unchecked_meaning && context->command == VOCAB_VERIFY)
        vocab_add_caveat(state, file, unit->unchecked_meaning);
    if (chunk->is_flat && state->fields->limit.n_ids)
        vocab_add_caveat(state, file, "it marks no records, so lengths were not checked");
}

static void note_loader_needs(const slot_state *unit, uint64_t n_lines_before, vocab_loader_needs *needs) {
    if (unit->chunk.is_first) vocab_note_loader_arguments(needs, &unit->chunk);
    if (!unit->tidied || needs->tidied) return;
    needs->tidied = unit->tidied;
    needs->tidied_place = vocab_whole_file(vocab_input_name(unit->chunk.input));
    if (unit->tidied_line) needs->tidied_place.line = n_lines_before + unit->tidied_line;
}

static vocab_chunker_position chunks_done(const vocab_resume_position *position) {
    return (vocab_chunker_position){
        .n_inputs = position->n_inputs, .n_segments = position->n_segments, .n_chunks = position->n_units};
}

static void move_resume_position(corpus_source *source, const slot_state *unit) {
    vocab_resume_position *position = &source->base.resume_position;
    vocab_chunker_position done = vocab_chunker_position_after(&source->chunker, &unit->chunk, chunks_done(position));
    position->n_inputs = done.n_inputs;
    position->n_segments = done.n_segments;
    position->n_units = done.n_chunks;
    position->n_records += unit->n_records;
    position->n_lines += unit->n_lines;
    position->start_check |= source->chunker.has_error_at_start; /* now, so that checkpoints keep it */
    position->had_read_error = unit->chunk.read_error.code != VOCAB_OK;
}

static vocab_status locate(vocab_source *base, size_t slot, vocab_unit_extent *extent, vocab_error *err) {
    corpus_source *source = (corpus_source *)base;
    const slot_state *unit = &source->slots[slot];
    const vocab_chunk *chunk = &unit->chunk;
    vocab_resume_position *position = &base->resume_position;
    if (chunk->is_first && !chunk->input->continues_split) position->n_records = position->n_lines = 0;
    if (chunk->is_first) note_caveats(unit, &source->context);
    if (vocab_is_loaded_by_datasets(&source->context))
        note_loader_needs(unit, position->n_lines, &source->loader_needs);
    if (chunk->is_headerless && unit->has_offenders && !source->suspect) source->suspect = chunk->input->path;
    uint64_t n_empty = unit->number - source->n_passed; /* just before it, and so in its segment */
    source->n_passed = unit->number + 1;
    position->n_units += n_empty;
    *extent = (vocab_unit_extent){.n_records = unit->n_records,
                                  .n_bytes = chunk->n_bytes + n_empty * VOCAB_CHUNK_BYTES,
                                  .n_records_before = position->n_records,
                                  .n_lines_before = position->n_lines};
    move_resume_position(source, unit);
    if (source->context.state->caveats.failed || vocab_loader_needs_failed(&source->loader_needs))
        return vocab_fail_memory(err);
    return chunk->is_too_long ? vocab_fail_too_long(chunk, position->n_lines, err) : VOCAB_OK;
}

static vocab_status seek(vocab_source *base, vocab_part part, vocab_error *err) {
    corpus_source *source = (corpus_source *)base;
    vocab_chunker_position done = chunks_done(&base->resume_position);
    VOCAB_TRY(vocab_chunker_start(&source->chunker, part, done, source->context.n_workers, err));
    base->n_bytes = source->chunker.n_share_bytes;
    return VOCAB_OK;
}

static uint64_t describe(const vocab_source *base, vocab_strings *paths) {
    return vocab_corpus_describe(&((const corpus_source *)base)->corpus, paths);
}

static vocab_status warn_if_repaired(corpus_source *source, vocab_run_state *state, vocab_error *err) {
    vocab_loader_batches *batches = &source->workers[0].loader_batches;
    for (size_t i = 1; i < source->context.n_workers; i++)
        vocab_loader_batches_merge(batches, &source->workers[i].loader_batches);
    if (batches->seen.columns.failed) return vocab_fail_memory(err);
    bool is_one_load = source->corpus.first && vocab_is_loaded_by_datasets(&source->context) &&
                       !(state->repairs & VOCAB_REPAIR_OTHER_COLUMNS);
    if (is_one_load && !vocab_faults_first_error(&state->faults, state->policy))
        VOCAB_TRY(vocab_foresee_load_failures(batches, &source->corpus, &source->loader_needs, err));
    vocab_warn_if_repaired(source->context.job, &source->corpus.plan, &source->loader_needs, state,
                           state->request.input);
    return VOCAB_OK;
}

static vocab_status conclude(vocab_source *base, const vocab_field_histograms *histograms, vocab_run_state *state,
                             vocab_error *err) {
    corpus_source *source = (corpus_source *)base;
    (void)histograms;
    base->resume_position.start_check |= source->chunker.has_error_at_start;
    base->resume_position.end_check |= source->chunker.has_error_at_end;
    if (state->has_no_corpus) return VOCAB_OK;
    if (!state->part.count) vocab_judge_empty(state);
    if (source->context.command != VOCAB_COMPILE) VOCAB_TRY(warn_if_repaired(source, state, err));
    if (!source->suspect) return VOCAB_OK;
    return vocab_find_other_dtype(state, source->suspect, source->corpus.reading.dtype, err);
}

/* ---- Opening ---- */

static void free_source(vocab_source *base) {
    corpus_source *source = (corpus_source *)base;
    size_t n_workers = source->context.n_workers;
    for (size_t i = 0; i < vocab_pipeline_slots(n_workers); i++) vocab_chunk_free(&source->slots[i].chunk);
    for (size_t i = 0; i < n_workers; i++) {
        vocab_records_free(&source->workers[i].reader);
        vocab_seen_columns_free(&source->workers[i].loader_batches.seen);
        vocab_encoders_worker_free(&source->corpus.encoders, &source->workers[i].encoders);
    }
    free(source->slots);
    free(source->workers);
    vocab_loader_needs_free(&source->loader_needs);
    vocab_chunker_free(&source->chunker);
    vocab_corpus_free(&source->corpus);
    free(source);
}

vocab_status vocab_corpus_source_open(const vocab_run_context *context, vocab_source **out, vocab_error *err) {
    static const vocab_source_kind kind = {
        .claim = claim,
        .prefetch = prefetch,
        .fill = fill,
        .is_empty = is_empty,
        .locate = locate,
        .conclude = conclude,
        .free = free_source,
        .seek = seek,
        .describe = describe,
    };
    const vocab_setting *settings = context->job->settings;
    bool has_vocab = settings[VOCAB_OPT_VOCAB].is_given || settings[VOCAB_OPT_MODEL].is_given;
    bool needs_corpus = !settings[VOCAB_OPT_PLAN].is_given && !(context->command == VOCAB_CHECK && has_vocab);
    if (needs_corpus && !context->job->inputs.n)
        return vocab_fail(err, VOCAB_ERR_USAGE, "no corpus was given; name a file, a folder, or - for standard input");
    corpus_source *source = calloc(1, sizeof *source);
    if (!source) return vocab_fail_memory(err);
    vocab_corpus *corpus = &source->corpus;
    *out = &source->base;
    source->base.kind = &kind;
    source->chunker = (vocab_chunker){
        .inputs = &corpus->inputs, .columns = &corpus->encoders.columns, .keep_waiting = is_running, .context = source};
    source->slots = calloc(vocab_pipeline_slots(context->n_workers), sizeof *source->slots);
    source->workers = calloc(context->n_workers, sizeof *source->workers);
    if (!source->slots || !source->workers) return vocab_fail_memory(err);
    source->context = *context;
    VOCAB_TRY(vocab_corpus_open(corpus, context, err));
    source->base.n_bytes = vocab_inputs_size(&corpus->inputs);
    for (size_t i = 0; i < corpus->inputs.n; i++) source->base.has_pipe |= corpus->inputs.at[i].is_pipe;
    bool has_aligned_files = corpus->plan_file && corpus->plan_file->n_files && !context->state->has_no_corpus;
    return has_aligned_files ? vocab_aligned_source_wrap(out, corpus, context, err) : VOCAB_OK;
}
