/* Encodes a record from one line of each aligned file, and from the corpus if there is one. A finding names the file of
 * its own field. A unit knows how many records precede it, so its places are final. */
#include "run/aligned/source.h"

#include "base/pipeline.h"
#include "encode/rollback.h"
#include "encode/snippets.h"
#include "run/aligned/line_cell.h"
#include "run/aligned/reader.h"
#include "run/late_columns.h"
#include "run/unread.h"
#include "validate/record.h"

typedef struct {
    vocab_record_reader reader;
    vocab_encoders_worker encoders;
    vocab_seen_columns seen_columns;
    vocab_cells cells;
    vocab_record of_corpus, of_line;
    vocab_place in_corpus;
    int64_t record;                    /* its index in the aligned files */
    vocab_str lines[VOCAB_MAX_FIELDS]; /* of each file, the unit's lines that are yet to be read */
    vocab_str taken[VOCAB_MAX_FIELDS]; /* by field, the current record's line */
} worker_state;

typedef struct {
    vocab_source base;
    vocab_source *of_corpus;
    vocab_corpus *corpus;
    vocab_run_context context;
    vocab_aligned_reader reader;
    size_t n_workers;
    vocab_aligned_reader_unit *units;
    worker_state *workers;
    vocab_part part;
    uint64_t n_all_bytes;
    uint64_t n_bytes_read, n_units_read; /* from the start of the files, whether skipped or not */
    uint64_t n_units_before;             /* the part's share */
    uint64_t n_units_to_skip;            /* of that share, which an earlier run has done */
} aligned_source;

/* Lines can be found only by counting, so a part reads its way to its share. A unit belongs to the part that has its
 * first byte. */
static vocab_status claim(vocab_source *base, size_t slot, bool *found, vocab_error *err) {
    aligned_source *source = (aligned_source *)base;
    while (!*source->reader.stopping) {
        int order = vocab_part_compare(source->part, source->n_bytes_read, source->n_all_bytes);
        *found = false;
        if (order <= 0) VOCAB_TRY(vocab_aligned_reader_next(&source->reader, &source->units[slot], found, err));
        if (!*found) return VOCAB_OK;
        source->n_bytes_read += source->units[slot].n_bytes;
        source->n_units_read++;
        if (order < 0)
            source->n_units_before++;
        else if (source->n_units_to_skip)
            source->n_units_to_skip--;
        else
            return VOCAB_OK;
    }
    return vocab_fail(err, VOCAB_ERR_STOPPED, "stopped");
}

static bool prefetch(vocab_source *base) {
    return vocab_prefetcher_step(((aligned_source *)base)->reader.chunker.prefetcher);
}

static vocab_status seek(vocab_source *base, vocab_part part, vocab_error *err) {
    aligned_source *source = (aligned_source *)base;
    (void)err;
    source->part = part;
    source->n_units_to_skip = base->resume_position.n_units;
    source->n_all_bytes = base->n_bytes;
    base->n_bytes /= VOCAB_MAX(part.count, 1);
    return VOCAB_OK;
}

static uint64_t describe(const vocab_source *base, vocab_strings *paths) {
    return vocab_corpus_describe(((const aligned_source *)base)->corpus, paths);
}

static vocab_place place_of(const vocab_corpus *corpus, const worker_state *worker, int field) {
    const char *file = field == VOCAB_NO_FIELD ? NULL : corpus->plan.sources[field].file;
    if (!file) return worker->in_corpus;
    return (vocab_place){.file = file, .record = worker->record, .line = worker->record + 1, .position = VOCAB_NOWHERE};
}

/* From here to add_records, false means that memory ran out. */
static bool encode_line(const vocab_corpus *corpus, worker_state *worker, size_t encoder, vocab_str line,
                        vocab_batch *batch) {
    size_t field = corpus->encoders.at[encoder].fields[0];
    vocab_record *record = &worker->of_line;
    record->source = line;
    record->line = batch->place.line;
    record->state = vocab_utf8_valid(line.at, line.n) ? VOCAB_RECORD_READ : VOCAB_RECORD_NOT_UTF8;
    if (record->state == VOCAB_RECORD_NOT_UTF8) {
        vocab_report_bad_utf8(record, (int)field, batch);
    } else {
        record->cells[0] = vocab_line_cell(line, corpus->plan.sources[field].encoding, &worker->cells);
        if (!record->cells[0] || !vocab_encoders_run_one(&corpus->encoders, &worker->encoders, encoder, record, batch))
            return false;
    }
    if (vocab_needs_snippets(batch)) vocab_snippets_from_source(batch, record);
    batch->entries[field].cell = NULL; /* the next line reuses its memory */
    worker->taken[field] = line;
    return true;
}

static bool encode_fields(const vocab_corpus *corpus, worker_state *worker, vocab_batch *batch) {
    vocab_str *lines = worker->lines;
    vocab_batch_start_record(batch);
    for (size_t i = 0; i < corpus->encoders.n; i++) {
        size_t field = corpus->encoders.at[i].fields[0];
        batch->place = place_of(corpus, worker, (int)field);
        if (corpus->plan.sources[field].file) {
            if (!encode_line(corpus, worker, i, vocab_str_without_cr(vocab_str_take_line(lines++)), batch))
                return false;
        } else if (worker->of_corpus.state == VOCAB_RECORD_READ) {
            if (!vocab_encoders_run_one(&corpus->encoders, &worker->encoders, i, &worker->of_corpus, batch))
                return false;
        }
    }
    return true;
}

static void check_fields(const vocab_corpus *corpus, worker_state *worker, vocab_batch *batch) {
    for (size_t i = 0; i < batch->n_fields; i++) {
        batch->place = place_of(corpus, worker, (int)i);
        vocab_check_entry(batch, i);
        worker->of_line.source = worker->taken[i];
        if (corpus->plan.sources[i].file && vocab_needs_snippets(batch))
            vocab_snippets_from_source(batch, &worker->of_line);
    }
    batch->place = worker->in_corpus;
    if (vocab_needs_snippets(batch)) vocab_snippets_from_source(batch, &worker->of_corpus);
}

static bool take_from_corpus(const vocab_aligned_reader_unit *unit, worker_state *worker, vocab_batch *batch) {
    if (!vocab_records_take_counted(&worker->reader, &worker->of_corpus))
        return false; /* not expected: the records were counted */
    int64_t line = worker->of_corpus.line;
    worker->in_corpus.line = line ? line + (int64_t)unit->n_lines_before : VOCAB_NOWHERE;
    batch->place = worker->in_corpus;
    vocab_seen_columns_add(&worker->seen_columns, &worker->of_corpus);
    return vocab_report_unread_record(&worker->of_corpus, batch);
}

static bool add_records(const vocab_corpus *corpus, const vocab_aligned_reader_unit *unit, worker_state *worker,
                        vocab_batch *batch) {
    bool needs_rollback = vocab_rollback_is_needed(&batch->handling), is_done = false;
    for (size_t i = 0; i < corpus->plan_file->n_files; i++) worker->lines[i] = vocab_buf_str(&unit->lines[i]);
    worker->record = (int64_t)unit->first_record;
    for (uint64_t n = unit->n_records; n && !is_done; n--, worker->record++, worker->in_corpus.record++) {
        if (needs_rollback) vocab_rollback_begin(batch);
        if (unit->counted && !take_from_corpus(unit, worker, batch)) return false;
        if (!encode_fields(corpus, worker, batch)) return false;
        check_fields(corpus, worker, batch);
        const vocab_fault *error = needs_rollback ? vocab_rollback_error(batch) : NULL;
        if (!error) continue;
        batch->place = place_of(corpus, worker, error->field);
        is_done = vocab_rollback_end(batch) && batch->handling.fails_fast;
    }
    vocab_rollback_finish(batch);
    return true;
}

static vocab_status enter_corpus(const vocab_corpus *corpus, const vocab_aligned_reader_unit *unit,
                                 worker_state *worker, vocab_batch *batch, vocab_error *err) {
    const vocab_chunk *chunk = &unit->counted->chunk;
    const char *file = chunk->input->split ? chunk->input->split : vocab_input_name(chunk->input);
    if (chunk->read_error.code)
        vocab_report_read_error(chunk, unit->n_lines_before, &batch->faults);
    else if (chunk->is_first && !unit->n_before_in_chunk)
        VOCAB_TRY(vocab_corpus_check_columns(corpus, &worker->reader, chunk, &batch->faults, err));
    VOCAB_TRY(vocab_records_open(&worker->reader, chunk, &corpus->encoders.columns, err));
    vocab_seen_columns_open(&worker->seen_columns, chunk);
    VOCAB_TRY(vocab_counted_seek(unit->counted, unit->n_before_in_chunk, &worker->reader, err));
    worker->in_corpus = (vocab_place){
        .file = file, .record = (int64_t)unit->n_records_before, .line = VOCAB_NOWHERE, .position = VOCAB_NOWHERE};
    return VOCAB_OK;
}

static vocab_status fill(vocab_source *base, size_t worker_index, size_t slot, vocab_batch *batch, vocab_error *err) {
    aligned_source *source = (aligned_source *)base;
    vocab_aligned_reader_unit *unit = &source->units[slot];
    worker_state *worker = &source->workers[worker_index];
    worker->in_corpus = vocab_whole_file(source->reader.feeds->input.path);
    if (unit->counted) VOCAB_TRY(enter_corpus(source->corpus, unit, worker, batch, err));
    if (!add_records(source->corpus, unit, worker, batch)) return vocab_fail_memory(err);
    unit->n_records = worker->record - unit->first_record; /* fewer, if it failed fast */
    if (!unit->counted) return VOCAB_OK;
    return vocab_judge_late_columns(&worker->seen_columns, &unit->counted->chunk, source->corpus, &source->context,
                                    batch, err);
}

static vocab_status locate(vocab_source *base, size_t slot, vocab_unit_extent *extent, vocab_error *err) {
    const vocab_aligned_reader_unit *unit = &((aligned_source *)base)->units[slot];
    (void)err;
    base->resume_position.n_units++;
    *extent = (vocab_unit_extent){.n_records = unit->n_records, .n_bytes = unit->n_bytes};
    return VOCAB_OK;
}

static vocab_status conclude(vocab_source *base, const vocab_field_histograms *histograms, vocab_run_state *state,
                             vocab_error *err) {
    aligned_source *source = (aligned_source *)base;
    base->resume_position.start_check = source->n_units_before;
    base->resume_position.end_check = source->n_units_read;
    if (!state->is_partial && vocab_part_is_last(source->part))
        VOCAB_TRY(vocab_aligned_reader_finish(&source->reader, state, err));
    return source->of_corpus->kind->conclude(source->of_corpus, histograms, state, err);
}

static void free_source(vocab_source *base) {
    aligned_source *source = (aligned_source *)base;
    for (size_t i = 0; i < vocab_pipeline_slots(source->n_workers); i++)
        for (size_t k = 0; k < source->reader.n_feeds; k++) free(source->units[i].lines[k].at);
    for (worker_state *worker = source->workers; worker && worker < source->workers + source->n_workers; worker++) {
        vocab_records_free(&worker->reader);
        vocab_encoders_worker_free(&source->corpus->encoders, &worker->encoders);
        vocab_seen_columns_free(&worker->seen_columns);
        free(worker->cells.at);
    }
    free(source->units);
    free(source->workers);
    vocab_aligned_reader_free(&source->reader);
    source->of_corpus->kind->free(source->of_corpus);
    free(source);
}

vocab_status vocab_aligned_source_wrap(vocab_source **source, vocab_corpus *corpus, const vocab_run_context *context,
                                       vocab_error *err) {
    static const vocab_source_kind kind = {
        .claim = claim,
        .prefetch = prefetch,
        .fill = fill,
        .locate = locate,
        .conclude = conclude,
        .free = free_source,
        .seek = seek,
        .describe = describe,
    };
    aligned_source *aligned = calloc(1, sizeof *aligned);
    if (!aligned) return vocab_fail_memory(err);
    aligned->base.kind = &kind;
    aligned->of_corpus = *source;
    aligned->corpus = corpus;
    aligned->context = *context;
    *source = &aligned->base;
    aligned->units = calloc(vocab_pipeline_slots(context->n_workers), sizeof *aligned->units);
    aligned->workers = calloc(context->n_workers, sizeof *aligned->workers);
    if (!aligned->units || !aligned->workers) return vocab_fail_memory(err);
    aligned->n_workers = context->n_workers;
    VOCAB_TRY(vocab_aligned_reader_open(&aligned->reader, corpus, context, err));
    aligned->base.n_bytes = vocab_aligned_reader_size(&aligned->reader);
    aligned->base.has_pipe = aligned->of_corpus->has_pipe;
    for (size_t i = 0; i < aligned->reader.n_feeds; i++)
        aligned->base.has_pipe |= aligned->reader.feeds[i].input.is_pipe;
    return VOCAB_OK;
}
