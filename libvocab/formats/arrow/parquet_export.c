/* One Parquet file. The plug-in encodes its row groups one after another, and gives their bytes in order. */
#include "formats/arrow/rows.h"

enum { ROW_GROUP_VALUES = 1 << 22 }; /* fewer would swell the footer, which every reader parses whole */

typedef struct {
    const vocab_arrow_plugin *plugin;
    void *writer; /* the plug-in's */
    vocab_field_data row_group[VOCAB_MAX_FIELDS];
    size_t n_values; /* in the row group, with one for each of its lengths */
    vocab_buf room, encoded;
    char problem[VOCAB_ARROW_PROBLEM_BYTES];
} parquet_file;

static vocab_status start(vocab_export_plan *plan, vocab_error *err) {
    parquet_file *file = plan->state = calloc(1, sizeof *file);
    return file ? vocab_arrow_plugin_load("--format parquet", &file->plugin, err) : vocab_fail_memory(err);
}

/* Takes the code of the plug-in's call that has encoded them. */
static vocab_status write_encoded(vocab_export_plan *plan, int code, vocab_error *err) {
    parquet_file *file = plan->state;
    VOCAB_TRY(vocab_arrow_check_written(code, file->problem, &file->encoded, err));
    VOCAB_TRY(vocab_file_set_write(&plan->files, 0, plan->n_data_bytes, &file->encoded, err));
    plan->n_data_bytes += file->encoded.n;
    file->encoded.n = 0;
    return VOCAB_OK;
}

static vocab_status write_row_group(vocab_export_plan *plan, vocab_error *err) {
    parquet_file *file = plan->state;
    vocab_arrow_rows rows;
    VOCAB_TRY(vocab_arrow_rows_lay_out(&rows, plan, file->row_group, &file->room, err));
    int code =
        file->plugin->write_row_group(&file->writer, rows.table, vocab_arrow_append, &file->encoded, file->problem);
    for (size_t i = 0; i < plan->n_fields; i++) file->row_group[i].values.n = file->row_group[i].lengths.n = 0;
    file->n_values = 0;
    return write_encoded(plan, code, err);
}

static bool extend(vocab_u32s *to, const vocab_u32s *from) {
    if (!VOCAB_RESERVE(to, from->n)) return false;
    if (from->n) memcpy(to->at + to->n, from->at, from->n * sizeof *from->at);
    to->n += from->n;
    return true;
}

static vocab_status append(vocab_export_plan *plan, const vocab_export_batch *batch, vocab_error *err) {
    parquet_file *file = plan->state;
    if (file->n_values >= ROW_GROUP_VALUES) VOCAB_TRY(write_row_group(plan, err));
    for (size_t i = 0; i < plan->n_fields; i++) {
        const vocab_field_data *column = &batch->columns[i];
        if (!extend(&file->row_group[i].values, &column->values) ||
            !extend(&file->row_group[i].lengths, &column->lengths))
            return vocab_fail_memory(err);
        file->n_values += column->values.n + column->lengths.n;
    }
    return VOCAB_OK;
}

static int close_writer(parquet_file *file) {
    int code = file->plugin->close_writer(file->writer, file->problem);
    file->writer = NULL;
    return code;
}

static vocab_status finish(vocab_export_plan *plan, vocab_buf *scratch, vocab_error *err) {
    (void)scratch;
    VOCAB_TRY(write_row_group(plan, err));
    return write_encoded(plan, close_writer(plan->state), err);
}

static void free_state(void *state) {
    parquet_file *file = state;
    if (file->writer) close_writer(file);
    for (size_t i = 0; i < VOCAB_MAX_FIELDS; i++) vocab_field_data_free(&file->row_group[i]);
    free(file->room.at);
    free(file->encoded.at);
    free(file);
}

const vocab_export_format vocab_export_parquet = {.name = "parquet",
                                                  .files = {""},
                                                  .is_read_by_trl = true,
                                                  .start = start,
                                                  .append = append,
                                                  .finish = finish,
                                                  .free_state = free_state};
