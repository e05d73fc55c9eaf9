/* Each question reads an input's first chunk anew, since a columnar file gives only the columns that are asked for. */
#include "plan/schema_probe.h"

#include <inttypes.h>

#include "encode/cells.h"
#include "encode/numbers.h"
#include "formats/chunker.h"
#include "formats/registry.h"
#include "plan/inferred_types.h"

enum { N_RECORDS_NAMING_COLUMNS = 1000 }; /* where each record names its own */

void vocab_schema_probe_free(vocab_schema_probe *probe) {
    vocab_strings_free(&probe->names);
}

vocab_status vocab_fail_too_long(const vocab_chunk *chunk, uint64_t n_lines_before, vocab_error *err) {
    const vocab_corpus_format *format = chunk->input->format;
    if (vocab_is_unplaced(n_lines_before))
        return vocab_fail(err, VOCAB_ERR_LIMIT,
                          "%s: a line after byte %" PRIu64 " reaches the limit of 1 GiB for a record",
                          vocab_input_name(chunk->input), chunk->text.offset);
    bool is_line = format == &vocab_format_lines || format == &vocab_format_jsonl;
    return vocab_fail(err, VOCAB_ERR_LIMIT, "%s:%" PRIu64 ": the %s reaches the limit of 1 GiB for a record",
                      vocab_input_name(chunk->input), n_lines_before + 1, is_line ? "line" : "text that starts here");
}

/* Zeroed, it is empty. */
typedef struct {
    vocab_chunk chunk;
    vocab_record_reader reader;
} first_chunk;

static bool job_goes_on(void *job) {
    return vocab_job_goes_on(job);
}

static vocab_status read_first_chunk(const vocab_schema_probe *probe, size_t input, const vocab_column_names *columns,
                                     first_chunk *out, vocab_error *err) {
    vocab_chunker chunker = {
        .inputs = probe->inputs, .columns = columns, .keep_waiting = job_goes_on, .context = (void *)probe->job};
    VOCAB_TRY(vocab_chunker_peek(&chunker, input, &out->chunk, err));
    VOCAB_TRY(vocab_records_open(&out->reader, &out->chunk, columns, err));
    if (!out->chunk.is_too_long) return VOCAB_OK;
    for (vocab_record record; vocab_records_take(&out->reader, &record);) continue;
    return vocab_fail_too_long(&out->chunk, out->reader.n_lines, err);
}

static vocab_status rewind_chunk(first_chunk *s, vocab_error *err) {
    return vocab_records_open(&s->reader, &s->chunk, s->reader.columns, err);
}

static void free_chunk(first_chunk *s) {
    vocab_records_free(&s->reader);
    vocab_chunk_free(&s->chunk);
}

/* ---- Which columns ---- */

static vocab_status find_in(vocab_schema_probe *probe, first_chunk *s, size_t enough, vocab_columns_found *found,
                            vocab_error *err) {
    VOCAB_TRY(vocab_records_find_columns(&s->reader, 1, found, err));
    /* Labels may start only further on. */
    if (enough == SIZE_MAX || !found->has[enough] || memchr(found->has, true, enough)) {
        VOCAB_TRY(rewind_chunk(s, err));
        VOCAB_TRY(vocab_records_find_columns(&s->reader, SIZE_MAX, found, err));
    }
    if (!(probe->is_known = found->is_known)) return VOCAB_OK;
    VOCAB_TRY(rewind_chunk(s, err));
    return vocab_records_name_columns(&s->reader, N_RECORDS_NAMING_COLUMNS, &probe->names, err);
}

vocab_status vocab_schema_probe_find(vocab_schema_probe *probe, const vocab_column_names *columns, size_t enough,
                                     vocab_columns_found *found, vocab_error *err) {
    first_chunk s = {0};
    vocab_status rc = VOCAB_OK;
    *found = (vocab_columns_found){0};
    for (size_t i = 0; !rc && !probe->is_known && i < probe->inputs->n; i++) {
        probe->input = i;
        if (!(rc = read_first_chunk(probe, i, columns, &s, err))) rc = find_in(probe, &s, enough, found, err);
    }
    free_chunk(&s);
    return rc;
}

/* The later inputs share one allowance of records, so that a corpus of many small files is not parsed twice. */
vocab_status vocab_schema_probe_later(const vocab_schema_probe *first, size_t input, vocab_schema_probe *out,
                                      vocab_error *err) {
    const vocab_column_names none = {0};
    size_t n_records = N_RECORDS_NAMING_COLUMNS / first->inputs->n + 1;
    first_chunk s = {0};
    *out = (vocab_schema_probe){.job = first->job, .inputs = first->inputs, .input = input};
    vocab_status rc = read_first_chunk(out, input, &none, &s, err);
    if (!rc) rc = vocab_records_name_columns(&s.reader, n_records, &out->names, err);
    out->is_known = out->names.n;
    free_chunk(&s);
    return rc;
}

bool vocab_schema_probe_is_table(const vocab_schema_probe *probe) {
    return vocab_format_is_delimited(vocab_schema_probe_input(probe)->format);
}

bool vocab_schema_probe_has(const vocab_schema_probe *probe, const char *name) {
    bool is_table = probe->is_known && vocab_schema_probe_is_table(probe);
    for (size_t i = 0; i < probe->names.n; i++)
        if (vocab_column_is_within(probe->names.at[i], name) ||
            (is_table && vocab_column_is_called(probe->names.at[i], name)))
            return true;
    return false;
}

/* ---- What they hold ---- */

/* `items` is NULL unless the cell is a list, which then has some. */
static void sample_first_value(const vocab_cell *cell, const vocab_items *items, vocab_column_sample *sample) {
    vocab_items outer, row;
    int64_t id;
    if (items) {
        outer = *items;
        cell = vocab_items_take(&outer);
        sample->is_nested = vocab_items_open_cell(&row, cell, NULL);
        if (sample->is_nested && row.n) cell = vocab_items_take(&row);
    }
    sample->is_integer = cell->type == VOCAB_JSON_NUMBER && vocab_number_is_whole(cell, &id);
}

static bool holds_float(const vocab_cell *cell, vocab_items *items) {
    if (!items) return vocab_is_written_as_float(cell);
    while (!items->packed && items->n_taken < items->n)
        if (vocab_is_written_as_float(vocab_items_take(items))) return true;
    return false;
}

static unsigned infer_type(const vocab_cell *cell, bool is_list, bool is_table) {
    if (is_list) return VOCAB_INFERS_LIST;
    return is_table && cell->type == VOCAB_JSON_STRING ? vocab_infer_csv_type(vocab_json_string(cell))
                                                       : vocab_infer_json_type(cell);
}

/* An empty list gives the shape, and leaves the rest to a later record. */
static void sample_cell(const vocab_record *record, size_t column, bool is_table, vocab_column_sample *sample) {
    const vocab_cell *cell = record->cells[column];
    if (!vocab_json_is_set(cell) || (cell->type == VOCAB_JSON_STRING && !cell->n)) return;
    vocab_items list, *items = vocab_items_open(&list, record, column) ? &list : NULL;
    size_t n_values = items ? items->n : 1;
    sample->types |= infer_type(cell, items, is_table);
    if (!sample->shape) sample->shape = items ? VOCAB_LISTS : VOCAB_SCALARS;
    if (n_values && !sample->longest) sample_first_value(cell, items, sample);
    sample->longest = VOCAB_MAX(sample->longest, n_values);
    sample->has_floats = sample->has_floats || record->float_columns >> column & 1 || holds_float(cell, items);
}

static vocab_status sample_records(vocab_record_reader *reader, vocab_column_sample *samples, vocab_error *err) {
    bool is_table = vocab_format_is_delimited(reader->chunk->input->format);
    for (vocab_record record; vocab_records_take(reader, &record);) {
        if (record.state == VOCAB_RECORD_NO_MEMORY) return vocab_fail_memory(err);
        bool are_all_texts = record.state == VOCAB_RECORD_READ;
        for (size_t i = 0; record.state == VOCAB_RECORD_READ && i < reader->columns->n; i++) {
            sample_cell(&record, i, is_table, &samples[i]);
            are_all_texts &= samples[i].shape == VOCAB_SCALARS && samples[i].types & VOCAB_INFERS_TEXT;
        }
        if (are_all_texts) break; /* no later value makes such a column one of numbers */
    }
    return VOCAB_OK;
}

vocab_status vocab_schema_probe_sample_all(const vocab_schema_probe *probe, vocab_column_names columns,
                                           vocab_column_sample *samples, vocab_error *err) {
    first_chunk s = {0};
    for (size_t i = 0; i < columns.n; i++) {
        columns.holds_numbers[i] = true;
        samples[i] = (vocab_column_sample){0};
    }
    bool has_only_read_columns = probe->chunk && probe->chunk->input->table;
    if (!probe->is_known || !columns.n || has_only_read_columns) return VOCAB_OK;
    vocab_status rc = probe->chunk ? vocab_records_open(&s.reader, probe->chunk, &columns, err)
                                   : read_first_chunk(probe, probe->input, &columns, &s, err);
    if (!rc) rc = sample_records(&s.reader, samples, err);
    free_chunk(&s);
    return rc;
}

vocab_status vocab_schema_probe_tensor(const vocab_schema_probe *probe, const char *name, vocab_tensor_shape *shape,
                                       vocab_error *err) {
    const vocab_column_names columns = {.names = {name}, .is_tensor = {true}, .n = 1};
    first_chunk s = {0};
    vocab_status rc = read_first_chunk(probe, probe->input, &columns, &s, err);
    *shape = (vocab_tensor_shape){0};
    for (vocab_record record; !rc && !shape->n_axes && vocab_records_take(&s.reader, &record);) {
        if (record.state == VOCAB_RECORD_NO_MEMORY) rc = vocab_fail_memory(err);
        if (record.state == VOCAB_RECORD_READ) *shape = vocab_tensor_shape_of(record.cells[0]);
    }
    free_chunk(&s);
    return rc;
}
