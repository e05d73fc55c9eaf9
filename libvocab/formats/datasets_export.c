/* A folder that datasets.load_from_disk opens: an Arrow IPC stream of record batches, and two JSON files. */
#include <inttypes.h>

#include "formats/arrow/rows.h"
#include "formats/datasets.h"

#define DATA_NAME "data-00000-of-00001.arrow"

enum { DATA, STATE, INFO };

static vocab_status load_plugin(const vocab_arrow_plugin **plugin, vocab_error *err) {
    return vocab_arrow_plugin_load("--format arrow", plugin, err);
}

static vocab_status start(vocab_export_plan *plan, vocab_error *err) {
    const vocab_arrow_plugin *plugin;
    (void)plan;
    return load_plugin(&plugin, err);
}

/* `out` comes empty. */
static vocab_status encode(const vocab_export_plan *plan, vocab_export_batch *batch, bool schema_only, vocab_buf *out,
                           vocab_error *err) {
    const vocab_arrow_plugin *plugin;
    vocab_arrow_rows rows;
    char problem[VOCAB_ARROW_PROBLEM_BYTES] = "";
    VOCAB_TRY(load_plugin(&plugin, err));
    VOCAB_REUSE(&batch->scratch);
    VOCAB_TRY(vocab_arrow_rows_lay_out(&rows, plan, batch->columns, &batch->scratch, err));
    int code = plugin->encode(rows.table, schema_only, vocab_arrow_append, out, problem);
    return vocab_arrow_check_written(code, problem, out, err);
}

static vocab_status pack(const vocab_export_plan *plan, vocab_export_batch *batch, vocab_error *err) {
    return encode(plan, batch, false, &batch->data, err);
}

static vocab_status add_schema(const vocab_export_plan *plan, vocab_export_batch *first, vocab_buf *out,
                               vocab_error *err) {
    return encode(plan, first, true, out, err);
}

static vocab_status finish(vocab_export_plan *plan, vocab_buf *text, vocab_error *err) {
    vocab_buf_add(text, "\xff\xff\xff\xff\0\0\0\0", 8);
    VOCAB_TRY(vocab_file_set_write(&plan->files, DATA, plan->n_data_bytes, text, err));
    text->n = 0;
    vocab_buf_printf(text,
                     "{\n  \"_data_files\": [{\"filename\": \"" DATA_NAME "\"}],\n  \"_fingerprint\": \"%016" PRIx64
                     "\",\n  \"_format_columns\": null,\n  \"_format_kwargs\": {},\n  \"_format_type\": null,\n"
                     "  \"_output_all_columns\": false,\n  \"_split\": null\n}\n",
                     plan->fingerprint);
    VOCAB_TRY(vocab_file_set_write(&plan->files, STATE, 0, text, err));
    text->n = 0;
    vocab_buf_add_text(text, "{}\n"); /* the features follow from the schema */
    return vocab_file_set_write(&plan->files, INFO, 0, text, err);
}

const vocab_export_format vocab_export_arrow = {.name = "arrow",
                                                .files = {DATA_NAME, VOCAB_DATASETS_STATE, VOCAB_DATASETS_INFO},
                                                .is_folder = true,
                                                .is_read_by_trl = true,
                                                .start = start,
                                                .pack = pack,
                                                .add_header = add_schema,
                                                .finish = finish};
