/* An export's records as the plug-in takes them. Inputs are int32 and labels int64, as the datasets library makes them.
 */
#pragma once

#include "formats/arrow/plugin.h"
#include "formats/export.h"

typedef struct {
    vocab_arrow_table table;
    vocab_arrow_column columns[VOCAB_MAX_FIELDS];
} vocab_arrow_rows;

/* `data` has an item for each of the plan's fields. The rows point into it, and into `room`, which is overwritten. */
vocab_status vocab_arrow_rows_lay_out(vocab_arrow_rows *rows, const vocab_export_plan *plan,
                                      const vocab_field_data *data, vocab_buf *room, vocab_error *err);

/* A vocab_write_fn that appends to a vocab_buf. */
bool vocab_arrow_append(void *out, const char *bytes, size_t n_bytes);

/* The status of a plug-in's call that has appended to `out`. */
vocab_status vocab_arrow_check_written(int code, const char *problem, const vocab_buf *out, vocab_error *err);
