/* Asks the plug-in or the table's owner for batches, and counts what comes. */
#include "formats/arrow/stream.h"

#include <errno.h>
#include <inttypes.h>

#include "formats/arrow/ipc_checks.h"
#include "formats/arrow/schema.h"

/* Parquet does not say how large rows are once decoded: a few bytes may repeat a long text any number of times. So each
 * batch is sized by the one before it, and has so few rows that a sudden run of long ones does little harm. One batch
 * about fills a chunk, since Arrow grows and copies its buffers anew for each. */
enum { BATCH_BYTES = 960 << 10, MAX_BATCH_ROWS = 256, MAX_GROWTH = 4, ROWS_WITHOUT_COLUMNS = 1 << 15 };

static void drop_schema(vocab_stream_schema *shared) {
    if (!shared || --shared->n_holders) return;
    if (shared->schema.release) shared->schema.release(&shared->schema);
    for (size_t i = 0; i < VOCAB_MAX_FIELDS; i++) free(shared->paths[i].at);
    free(shared);
}

void vocab_record_batch_drop(vocab_record_batch *batch) {
    if (!batch || --batch->n_holders) return;
    if (batch->data.release) batch->data.release(&batch->data);
    drop_schema(batch->shared);
    free(batch);
}

static bool has_format(const vocab_batch_stream *stream, vocab_arrow_format format) {
    return stream->file && stream->file->format == format;
}

static vocab_status fail_stream(vocab_batch_stream *stream, int code, vocab_error *err) {
    const char *problem = stream->batches.get_last_error(&stream->batches);
    return vocab_columnar_fail(stream->input, &stream->source, code, problem, err);
}

/* ---- Opening ---- */

static bool keep_name(void *names, const char *name, size_t n_bytes) {
    vocab_buf_add(names, name, n_bytes);
    vocab_buf_add(names, "", 1);
    return true;
}

static int open_table(vocab_batch_stream *stream, char *problem) {
    const vocab_held_table *table = stream->input->table;
    stream->table_request = (vocab_arrow_file){.path = stream->input->path,
                                               .columns = stream->columns->names,
                                               .n_columns = stream->columns->n,
                                               .on_name = keep_name,
                                               .context = &stream->names};
    return table->open(table->context, &stream->table_request, &stream->batches, problem);
}

static int open_file(vocab_batch_stream *stream, size_t segment, char *problem) {
    const vocab_columnar_file *file = stream->file;
    bool is_parquet = file->format == VOCAB_ARROW_PARQUET;
    vocab_arrow_select_columns(&file->schema, stream->columns, is_parquet, &stream->selected);
    if (stream->selected.failed) return ENOMEM;
    vocab_columnar_source_start(&stream->source, file);
    stream->request = (vocab_arrow_request){.source = &stream->source.source,
                                            .handle = file->footer.handle,
                                            .columns = (const int32_t *)stream->selected.at,
                                            .n_columns = stream->selected.n,
                                            .max_rows = stream->selected.n ? 1 : ROWS_WITHOUT_COLUMNS,
                                            .n_values = &stream->n_group_values};
    if (is_parquet) {
        stream->request.row_group = file->row_groups.at[segment];
        stream->n_rows_left = stream->n_group_rows = file->footer.group_rows[stream->request.row_group];
    }
    return file->plugin->read(&stream->request, &stream->batches, problem);
}

static vocab_status start_batches(vocab_batch_stream *stream, size_t segment, vocab_error *err) {
    char problem[VOCAB_ARROW_PROBLEM_BYTES] = "";
    vocab_stream_schema *shared = stream->shared = calloc(1, sizeof *shared);
    if (!shared) return vocab_fail_memory(err);
    shared->n_holders = 1;
    stream->n_rows_left = -1;
    errno = 0;
    int code = stream->file ? open_file(stream, segment, problem) : open_table(stream, problem);
    if (code || !stream->batches.release)
        return vocab_columnar_fail(stream->input, &stream->source, code, problem, err);
    code = stream->batches.get_schema(&stream->batches, &shared->schema);
    if (code || !shared->schema.release) return fail_stream(stream, code, err);
    for (size_t i = 0; i < stream->columns->n; i++) {
        vocab_arrow_find_column(&shared->schema, stream->columns->names[i], &shared->paths[i]);
        if (shared->paths[i].failed) return vocab_fail_memory(err);
    }
    return VOCAB_OK;
}

vocab_status vocab_batch_stream_open(vocab_batch_stream *stream, const vocab_segment *segment, vocab_error *err) {
    const vocab_columnar_file *file = stream->file = segment->file;
    stream->input = segment->input;
    stream->columns = segment->columns;
    stream->is_peek = segment->is_peek;
    bool is_empty = has_format(stream, VOCAB_ARROW_PARQUET) && !file->row_groups.n;
    if (!is_empty) VOCAB_TRY(start_batches(stream, segment->index, err));
    if (file) vocab_arrow_name_columns(&file->schema, &stream->names);
    const struct ArrowSchema *schema = file ? &file->schema : &stream->shared->schema;
    stream->metadata = vocab_arrow_metadata(schema, "huggingface");
    stream->fingerprint = vocab_export_fingerprint_parse(vocab_arrow_metadata(schema, VOCAB_FINGERPRINT_KEY));
    for (size_t i = 0; i < stream->columns->n; i++) {
        const char *name = stream->columns->names[i];
        const struct ArrowSchema *column = vocab_arrow_find_column(schema, name, NULL);
        if (!column) continue;
        stream->found_columns |= (uint64_t)1 << i;
        /* A peek also looks at columns that the run will not read. */
        if (!segment->is_peek) VOCAB_TRY(vocab_arrow_check_type(column, stream->input->path, name, err));
    }
    return stream->names.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

void vocab_batch_stream_close(vocab_batch_stream *stream) {
    vocab_record_batch_drop(stream->batch);
    if (stream->batches.release) stream->batches.release(&stream->batches);
    drop_schema(stream->shared);
    free(stream->selected.at);
    free(stream->names.at);
}

/* ---- Batches ---- */

/* At the stream's end, the batch has no data. */
static vocab_status fetch(vocab_batch_stream *stream, vocab_error *err) {
    vocab_record_batch_drop(stream->batch);
    vocab_record_batch *batch = stream->batch = malloc(sizeof *batch);
    if (!batch) return vocab_fail_memory(err);
    *batch = (vocab_record_batch){.shared = stream->shared, .n_holders = 1};
    stream->shared->n_holders++;
    errno = 0;
    int code = stream->batches.get_next(&stream->batches, &batch->data);
    /* A Python callback that lacks the memory even to start returns any value, which must not pass for the end. */
    if (code || (!batch->data.release && errno == ENOMEM)) return fail_stream(stream, code, err);
    stream->n_batches += batch->data.release != NULL;
    return VOCAB_OK;
}

static vocab_status finish(vocab_batch_stream *stream, uint64_t last_end, vocab_error *err) {
    vocab_record_batch_drop(stream->batch);
    stream->batch = NULL;
    if (stream->n_rows_left > 0)
        return vocab_fail_corrupt(err, "row group %" PRId32 " has %" PRId64 " rows, but the footer says %" PRId64,
                                  stream->request.row_group, stream->n_group_rows - stream->n_rows_left,
                                  stream->n_group_rows);
    stream->n_rows_left = 0;
    if (!has_format(stream, VOCAB_ARROW_IPC_STREAM)) return VOCAB_OK;
    return vocab_ipc_check_end(stream->file->bytes, stream->input->n_bytes, last_end, stream->source.position, err);
}

static int64_t next_batch_rows(const vocab_batch_stream *stream) {
    uint64_t n_rows = stream->batch->data.length, n_row_bytes = stream->n_decoded_bytes / n_rows;
    uint64_t wanted = VOCAB_MIN(BATCH_BYTES / n_row_bytes, (uint64_t)MAX_BATCH_ROWS);
    /* Arrow copies a dictionary into each batch, which takes quadratic time unless the batch is as large. */
    uint64_t n_dictionary_bytes = vocab_arrow_dictionary_bytes(vocab_record_batch_array(stream->batch));
    wanted = VOCAB_MAX(wanted, n_dictionary_bytes / n_row_bytes);
    return VOCAB_MAX(VOCAB_MIN(wanted, MAX_GROWTH * n_rows), 1u);
}

/* No checksum covers a page's header, and a count there that is too low cuts a list short without losing a row. A peek
 * may read types that cannot be counted. */
static vocab_status count_values(vocab_batch_stream *stream, vocab_error *err) {
    if (stream->is_peek) return VOCAB_OK;
    stream->n_values +=
        vocab_arrow_parquet_values(vocab_record_batch_array(stream->batch), 0, stream->batch->data.length);
    if (stream->n_rows_left || stream->n_values == stream->n_group_values) return VOCAB_OK;
    return vocab_fail_corrupt(
        err, "row group %" PRId32 " has %" PRId64 " values in the columns that are read, but the footer says %" PRId64,
        stream->request.row_group, stream->n_values, stream->n_group_values);
}

vocab_status vocab_batch_stream_next(vocab_batch_stream *stream, vocab_error *err) {
    do {
        uint64_t last_end = stream->source.position;
        VOCAB_TRY(fetch(stream, err));
        if (!stream->batch->data.release) return finish(stream, last_end, err);
    } while (!stream->batch->data.length);
    int64_t n_rows = stream->batch->data.length;
    stream->n_decoded_bytes = vocab_arrow_decoded_bytes(vocab_record_batch_array(stream->batch), 0, n_rows);
    if (!has_format(stream, VOCAB_ARROW_PARQUET)) return VOCAB_OK;
    if (n_rows > stream->n_rows_left)
        return vocab_fail_corrupt(err, "row group %" PRId32 " has more rows than the footer says",
                                  stream->request.row_group);
    stream->n_rows_left -= n_rows;
    stream->request.max_rows = next_batch_rows(stream);
    return count_values(stream, err);
}

double vocab_batch_stream_progress(const vocab_batch_stream *stream) {
    if (!stream->file || !stream->n_rows_left) return 1;
    if (has_format(stream, VOCAB_ARROW_PARQUET)) return 1 - (double)stream->n_rows_left / stream->n_group_rows;
    if (has_format(stream, VOCAB_ARROW_IPC_FILE)) return (double)stream->n_batches / stream->file->footer.n_groups;
    return (double)stream->source.position / stream->input->n_bytes;
}
