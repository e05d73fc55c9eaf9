/* A corpus as a source: a unit is a chunk of lines. */
#include <inttypes.h>
#include <utf8proc.h>

#include "base/pipeline.h"
#include "corpus/chunks.h"
#include "corpus/formats.h"
#include "job/plan.h"
#include "job/source.h"

enum { MAX_COLUMNS_SHOWN = 20 };

typedef struct {
    vocab_chunk chunk;
    uint64_t n_records, n_lines;
} slot_state;

typedef struct {
    vocab_record_reader reader;
    vocab_plan_lane encoders;
} lane_state;

typedef struct {
    vocab_source base;
    vocab_plan plan;
    vocab_inputs inputs;
    vocab_cutter cutter;
    const char *first_path; /* as the user gave it */
    size_t n_lanes;
    slot_state *slots;
    lane_state *lanes;
    uint64_t n_records, n_lines; /* located so far in the current file */
} corpus_source;

static vocab_status claim(vocab_source *base, size_t slot, bool *found, vocab_error *err) {
    corpus_source *source = (corpus_source *)base;
    return vocab_cutter_next(&source->cutter, &source->slots[slot].chunk, found, err);
}

/* ---- Columns ---- */

static vocab_status fail_column(const vocab_plan *plan, size_t column, const vocab_input *input,
                                const vocab_cell *object, vocab_error *err) {
    vocab_buf names = {0};
    size_t n_names = 0;
    VOCAB_JSON_KEYS(key, object) {
        if (n_names++ < MAX_COLUMNS_SHOWN)
            vocab_buf_printf(&names, "%s\"%.*s\"", names.n ? ", " : "", VOCAB_SHOWN(vocab_json_string(key)));
    }
    if (n_names > MAX_COLUMNS_SHOWN) vocab_buf_printf(&names, " and %zu more", n_names - MAX_COLUMNS_SHOWN);
    vocab_str list = n_names ? vocab_buf_str(&names) : vocab_str_of("none");
    vocab_error_set(err, VOCAB_ERR_USAGE, "%s has no column \"%s\" for %s; %s has %.*s", vocab_input_name(input),
                    plan->columns.names[column], plan->column_flags[column],
                    input->format == &vocab_format_text ? "plain text" : "its first record", (int)list.n, list.at);
    free(names.at);
    return VOCAB_ERR_USAGE;
}

static bool next_sound_record(vocab_record_reader *reader, const vocab_input *input, vocab_str *lines,
                              vocab_record *record) {
    while (lines->n) {
        input->format->read_line(reader, vocab_str_without_cr(vocab_str_take_line(lines)), record);
        if (record->state == VOCAB_RECORD_READ) return true;
    }
    return false;
}

/* A column that no record at the start of a file has is a wrong flag, and not a million bad records. */
static vocab_status check_columns(const vocab_plan *plan, vocab_record_reader *reader, const vocab_chunk *chunk,
                                  vocab_error *err) {
    vocab_record record;
    for (size_t column = 0; column < plan->columns.n; column++) {
        bool is_found = false;
        vocab_str lines = chunk->lines, again = chunk->lines;
        while (!is_found && next_sound_record(reader, chunk->input, &lines, &record)) is_found = record.cells[column];
        if (!is_found && next_sound_record(reader, chunk->input, &again, &record))
            return fail_column(plan, column, chunk->input, record.whole, err);
    }
    return VOCAB_OK;
}

/* ---- Records ---- */

static void report_bad_utf8(vocab_str line, vocab_batch *batch) {
    const uint8_t *bytes = (const uint8_t *)line.at;
    size_t at = 0;
    int32_t c;
    for (utf8proc_ssize_t n_bytes; (n_bytes = utf8proc_iterate(bytes + at, line.n - at, &c)) > 0;) at += n_bytes;
    if (vocab_str_starts(line, vocab_str_of("\xFF\xFE")) || vocab_str_starts(line, vocab_str_of("\xFE\xFF")))
        vocab_faults_add(&batch->faults, VOCAB_BAD_UTF8, VOCAB_NO_FIELD, batch->place,
                         "it starts with the byte order mark of UTF-16");
    else
        vocab_faults_add(&batch->faults, VOCAB_BAD_UTF8, VOCAB_NO_FIELD, batch->place, "byte %zu of the line is 0x%02X",
                         at + 1, bytes[at]);
}

/* Returns false when out of memory. */
static bool add_line(const vocab_plan *plan, lane_state *lane, const vocab_input *input, vocab_str line,
                     vocab_batch *batch) {
    vocab_record record;
    input->format->read_line(&lane->reader, line, &record);
    batch->place.line++;
    switch (record.state) {
    case VOCAB_RECORD_BLANK: return true;
    case VOCAB_RECORD_NO_MEMORY: return false;
    case VOCAB_RECORD_NOT_UTF8: report_bad_utf8(line, batch); break;
    case VOCAB_RECORD_MALFORMED:
        vocab_faults_add(&batch->faults, VOCAB_BAD_RECORD, VOCAB_NO_FIELD, batch->place, "%s", record.problem);
        break;
    case VOCAB_RECORD_READ:
        if (!vocab_plan_encode(plan, &lane->encoders, &record, batch)) return false;
    }
    batch->place.record++;
    return true;
}

static vocab_status fill(vocab_source *base, size_t lane, size_t slot, vocab_batch *batch, vocab_error *err) {
    corpus_source *source = (corpus_source *)base;
    slot_state *unit = &source->slots[slot];
    const vocab_input *input = unit->chunk.input;
    vocab_record_reader *reader = &source->lanes[lane].reader;
    reader->columns = &source->plan.columns;
    if (!reader->json && !(reader->json = vocab_json_parser_new())) return vocab_fail_memory(err);
    VOCAB_TRY(vocab_chunk_load(&unit->chunk, err));
    if (!unit->chunk.offset) VOCAB_TRY(check_columns(&source->plan, reader, &unit->chunk, err));
    batch->place = (vocab_place){.file = vocab_input_name(input), .position = VOCAB_NOWHERE};
    for (vocab_str lines = unit->chunk.lines; lines.n;) {
        vocab_str line = vocab_str_without_cr(vocab_str_take_line(&lines));
        if (!add_line(&source->plan, &source->lanes[lane], input, line, batch)) return vocab_fail_memory(err);
    }
    unit->n_records = batch->place.record;
    unit->n_lines = batch->place.line;
    return VOCAB_OK;
}

static vocab_status locate(vocab_source *base, size_t slot, vocab_span *span, vocab_error *err) {
    corpus_source *source = (corpus_source *)base;
    const slot_state *unit = &source->slots[slot];
    if (!unit->chunk.offset) source->n_records = source->n_lines = 0;
    *span = (vocab_span){unit->n_records, unit->chunk.n_bytes, source->n_records, source->n_lines};
    source->n_records += unit->n_records;
    source->n_lines += unit->n_lines;
    if (!unit->chunk.is_too_long) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_LIMIT, "%s:%" PRIu64 ": the line reaches the limit of 1 GiB for a record",
                      vocab_input_name(unit->chunk.input), source->n_lines + 1);
}

static void conclude(vocab_source *base, const vocab_census *census, vocab_evidence *evidence) {
    (void)census;
    if (!evidence->n_records)
        vocab_faults_count(&evidence->faults, VOCAB_EMPTY, VOCAB_NO_FIELD,
                           vocab_whole_file(((corpus_source *)base)->first_path));
}

/* ---- Opening ---- */

static void free_source(vocab_source *base) {
    corpus_source *source = (corpus_source *)base;
    for (size_t i = 0; i < vocab_pipeline_slots(source->n_lanes); i++) free(source->slots[i].chunk.storage.at);
    for (size_t i = 0; i < source->n_lanes; i++) {
        vocab_json_parser_free(source->lanes[i].reader.json);
        vocab_plan_lane_free(&source->plan, &source->lanes[i].encoders);
    }
    free(source->slots);
    free(source->lanes);
    vocab_cutter_free(&source->cutter);
    vocab_inputs_free(&source->inputs);
    vocab_plan_free(&source->plan);
    free(source);
}

static vocab_status list_inputs(corpus_source *source, const vocab_job *job, vocab_error *err) {
    const char *format_name = job->settings[VOCAB_OPT_FORMAT].text;
    const vocab_corpus_format *format = NULL;
    if (format_name) VOCAB_TRY(vocab_format_named(format_name, &format, err));
    for (size_t i = 0; i < job->inputs.n; i++)
        VOCAB_TRY(vocab_inputs_add(&source->inputs, job->inputs.at[i], format, err));
    source->first_path = vocab_input_name(&(vocab_input){.path = job->inputs.at[0]});
    source->base.n_bytes = vocab_inputs_size(&source->inputs);
    return VOCAB_OK;
}

vocab_status vocab_corpus_source_open(const vocab_job *job, size_t n_lanes, const atomic_bool *stopping,
                                      vocab_evidence *evidence, vocab_source **out, vocab_error *err) {
    static const vocab_source_kind kind = {claim, fill, locate, conclude, free_source};
    if (!job->inputs.n)
        return vocab_fail(err, VOCAB_ERR_USAGE, "no corpus was given; name a file, a folder, or - for standard input");
    VOCAB_TRY(vocab_plan_check(job, err));
    corpus_source *source = calloc(1, sizeof *source);
    if (!source) return vocab_fail_memory(err);
    *out = &source->base;
    source->base.kind = &kind;
    source->cutter = vocab_cutter_start(&source->inputs, stopping);
    source->slots = calloc(vocab_pipeline_slots(n_lanes), sizeof *source->slots);
    source->lanes = calloc(n_lanes, sizeof *source->lanes);
    if (!source->slots || !source->lanes) return vocab_fail_memory(err);
    source->n_lanes = n_lanes;
    VOCAB_TRY(list_inputs(source, job, err));
    VOCAB_TRY(vocab_plan_build(&source->plan, job, n_lanes, &evidence->faults, err));
    evidence->fields = source->plan.fields;
    evidence->n_fields = source->plan.n_fields;
    return VOCAB_OK;
}
