/* Lines can be paired only by counting, so this stage is serial; a corpus is parsed here, and again to be encoded. */
#include "job/plan_file/lockstep.h"

#include <inttypes.h>

#include "base/pipeline.h"

static bool is_running(void *step) {
    return !*((vocab_lockstep *)step)->stopping;
}

vocab_status vocab_lockstep_open(vocab_lockstep *step, vocab_corpus *corpus, const vocab_run_context *context,
                                 vocab_error *err) {
    const vocab_plan_file *file = corpus->plan.file;
    step->stopping = context->stopping;
    step->cutter = (vocab_cutter){
        .inputs = &corpus->inputs, .columns = &corpus->plan.columns, .keep_waiting = is_running, .context = step};
    if (!(step->chunks = calloc(vocab_pipeline_slots(context->n_lanes) + 1, sizeof *step->chunks)))
        return vocab_fail_memory(err);
    step->n_chunks = vocab_pipeline_slots(context->n_lanes) + 1;
    for (const vocab_planned_field *field = file->fields; field < file->fields + file->spec.n_fields; field++) {
        if (!*field->file.text) continue;
        vocab_status rc = vocab_line_feed_open(&step->feeds[step->n_feeds++], field->file.text, &corpus->reading, err);
        VOCAB_TRY(vocab_spec_blame(field->spec, VOCAB_KEY_FILE, rc, err));
    }
    return VOCAB_OK;
}

void vocab_lockstep_free(vocab_lockstep *step) {
    for (size_t i = 0; i < step->n_feeds; i++) vocab_line_feed_free(&step->feeds[i]);
    for (size_t i = 0; i < step->n_chunks; i++) vocab_chunk_free(&step->chunks[i]);
    free(step->chunks);
    vocab_records_free(&step->scout);
    vocab_cutter_free(&step->cutter);
}

uint64_t vocab_lockstep_size(const vocab_lockstep *step) {
    uint64_t n_bytes = vocab_inputs_size(step->cutter.inputs);
    if (step->cutter.inputs->n && !n_bytes) return 0;
    for (size_t i = 0; i < step->n_feeds; i++) {
        if (step->feeds[i].input.is_pipe) return 0;
        n_bytes += step->feeds[i].input.n_bytes;
    }
    return n_bytes;
}

/* ---- The corpus ---- */

static bool has_corpus(const vocab_lockstep *step) {
    return step->cutter.inputs->n;
}

static vocab_status enter_chunk(vocab_lockstep *step, bool *found, vocab_error *err) {
    vocab_chunk *chunk = &step->chunks[step->n_chunks_cut++ % step->n_chunks];
    VOCAB_TRY(vocab_cutter_next(&step->cutter, chunk, found, err));
    if (!*found) return VOCAB_OK;
    VOCAB_TRY(vocab_chunk_load(chunk, err));
    if (chunk->is_flat)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s marks no records, so no file can be read in step with it",
                          vocab_input_name(chunk->input));
    step->n_file_lines += step->scout.n_lines;
    if (chunk->is_first && !chunk->input->continues_split) step->n_file_records = step->n_file_lines = 0;
    step->is_in_chunk = true;
    step->is_corpus_damaged |= chunk->halt.code != VOCAB_OK;
    return vocab_records_open(&step->scout, chunk, step->cutter.columns, err);
}

static vocab_status place_in_corpus(vocab_lockstep *step, vocab_lockstep_unit *unit, bool *found, vocab_error *err) {
    if ((unit->opens_chunk = !step->is_in_chunk)) VOCAB_TRY(enter_chunk(step, found, err));
    if (!*found) return VOCAB_OK;
    unit->chunk = step->scout.chunk;
    unit->n_bytes = unit->opens_chunk ? unit->chunk->n_bytes : 0;
    unit->start = vocab_records_tell(&step->scout);
    unit->n_records_before = step->n_file_records;
    unit->n_lines_before = step->n_file_lines;
    return VOCAB_OK;
}

/* Says whether the chunk had one more. */
static bool pass_record(vocab_lockstep *step) {
    vocab_record record;
    step->is_in_chunk = vocab_records_take_counted(&step->scout, &record);
    step->n_corpus_records += step->is_in_chunk;
    step->n_file_records += step->is_in_chunk;
    return step->is_in_chunk;
}

/* ---- The files ---- */

/* Adds a line of every file, or of none. */
static vocab_status add_lines(vocab_lockstep *step, vocab_lockstep_unit *unit, vocab_error *err) {
    size_t n_before = unit->lines.n;
    for (size_t i = 0; i < step->n_feeds; i++) {
        vocab_str line;
        VOCAB_TRY(vocab_line_feed_take(&step->feeds[i], step->stopping, &line, err));
        if ((step->has_run_out = !line.at)) {
            unit->lines.n = n_before;
            return VOCAB_OK;
        }
        vocab_buf_add_str(&unit->lines, line);
        VOCAB_PUSH(&unit->lines, '\n');
    }
    unit->n_records++;
    return unit->lines.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

static void note_progress(vocab_lockstep *step, vocab_lockstep_unit *unit) {
    uint64_t n_bytes = 0;
    for (size_t i = 0; i < step->n_feeds; i++) n_bytes += vocab_line_feed_progress(&step->feeds[i]);
    unit->n_bytes += n_bytes - step->n_bytes_read;
    step->n_bytes_read = n_bytes;
    step->n_records += unit->n_records;
}

/* Once a file has run out, the corpus's records are only counted. */
vocab_status vocab_lockstep_next(vocab_lockstep *step, vocab_lockstep_unit *unit, bool *found, vocab_error *err) {
    VOCAB_REUSE(&unit->lines);
    *unit = (vocab_lockstep_unit){.lines = unit->lines, .first_record = step->n_records};
    *found = has_corpus(step) || !step->has_run_out;
    if (has_corpus(step)) VOCAB_TRY(place_in_corpus(step, unit, found, err));
    while (*found && unit->lines.n < VOCAB_CHUNK_BYTES && (has_corpus(step) ? pass_record(step) : !step->has_run_out))
        if (!step->has_run_out) VOCAB_TRY(add_lines(step, unit, err));
    if (unit->chunk && !step->is_in_chunk && unit->chunk->is_too_long)
        return vocab_fail_too_long(unit->chunk, step->n_file_lines + step->scout.n_lines, err);
    note_progress(step, unit);
    return VOCAB_OK;
}

/* ---- The end ---- */

static vocab_status drain(const vocab_lockstep *step, vocab_line_feed *feed, vocab_faults *faults, vocab_error *err) {
    for (vocab_str line = vocab_str_of(""); line.at;) VOCAB_TRY(vocab_line_feed_take(feed, step->stopping, &line, err));
    if (!feed->halt.code) return VOCAB_OK;
    vocab_place place = vocab_whole_file(feed->input.path);
    bool is_damage = feed->halt.code == VOCAB_ERR_DAMAGED;
    if (!is_damage) place.line = (int64_t)feed->n_lines + 1;
    vocab_faults_add(faults, is_damage ? VOCAB_DAMAGED : VOCAB_BAD_UTF8, VOCAB_NO_FIELD, place, "%s", feed->halt.text);
    return VOCAB_OK;
}

/* Against the corpus, or else the first file. */
static vocab_status compare_length(const vocab_lockstep *step, const vocab_line_feed *feed, vocab_evidence *evidence,
                                   vocab_error *err) {
    uint64_t n_wanted = has_corpus(step) ? step->n_corpus_records : step->feeds->n_lines;
    if (feed->n_lines == n_wanted) return VOCAB_OK;
    const vocab_line_feed *longer = feed->n_lines > n_wanted ? feed : has_corpus(step) ? NULL : step->feeds;
    vocab_buf text = {0};
    vocab_buf_add_text(&text, "it has ");
    vocab_buf_add_count(&text, feed->n_lines, "line");
    vocab_buf_printf(&text, ", but %s has ", has_corpus(step) ? "the corpus" : step->feeds->input.path);
    vocab_buf_add_count(&text, n_wanted, has_corpus(step) ? "record" : NULL);
    if (longer && longer->ends_in_blank) vocab_buf_add_text(&text, "; the longer one's last line is empty, and counts");
    vocab_faults_add(&evidence->faults, VOCAB_LENGTH_MISMATCH, VOCAB_NO_FIELD, vocab_whole_file(feed->input.path), "%s",
                     vocab_buf_terminated(&text).at);
    vocab_status rc = VOCAB_OK;
    if (evidence->policy.allowed & vocab_code_bit(VOCAB_LENGTH_MISMATCH))
        rc = vocab_fail(err, VOCAB_ERR_USAGE,
                        "%s: %s; --allow cannot excuse that, since some records would lack a field", feed->input.path,
                        vocab_buf_terminated(&text).at);
    free(text.at);
    return rc;
}

vocab_status vocab_lockstep_finish(vocab_lockstep *step, vocab_evidence *evidence, vocab_error *err) {
    bool is_damaged = step->is_corpus_damaged;
    for (size_t i = 0; i < step->n_feeds; i++) {
        VOCAB_TRY(drain(step, &step->feeds[i], &evidence->faults, err));
        is_damaged |= step->feeds[i].halt.code != VOCAB_OK;
    }
    for (size_t i = 0; !is_damaged && i < step->n_feeds; i++)
        VOCAB_TRY(compare_length(step, &step->feeds[i], evidence, err));
    return VOCAB_OK;
}
