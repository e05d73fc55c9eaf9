/* Ids are borrowed where Arrow's type has their width. Offsets and labels are made anew. */
#include "formats/arrow/rows.h"

#include <errno.h>

#include "formats/nested.h"

enum { ALIGNMENT = 8 };

static vocab_arrow_type type_of(const vocab_field *field) {
    if (field->type == VOCAB_VALUES_FLOATS) return VOCAB_ARROW_FLOAT32;
    return field->role == VOCAB_ROLE_LABEL ? VOCAB_ARROW_INT64 : VOCAB_ARROW_INT32;
}

/* What these two add to `room` must have been reserved, so that earlier columns do not move. */
static const int32_t *add_offsets(const vocab_u32s *lengths, vocab_buf *room) {
    const void *offsets = room->at + room->n;
    uint32_t end = 0;
    vocab_buf_add_u32(room, 0);
    for (size_t i = 0; i < lengths->n; i++) vocab_buf_add_u32(room, end += vocab_length(lengths->at[i]));
    if (room->n % ALIGNMENT) vocab_buf_add_u32(room, 0);
    return offsets;
}

static vocab_arrow_column lay_out(const vocab_field *field, const vocab_field_data *column, bool is_nested,
                                  vocab_buf *room) {
    vocab_arrow_column out = {.name = field->name,
                              .type = type_of(field),
                              .values = column->values.at ? column->values.at : (void *)room->at};
    if (is_nested) {
        out.offsets = add_offsets(&column[1].lengths, room);
        out.inner_offsets = add_offsets(&column[1].values, room);
    } else if (!vocab_field_data_is_scalar(column)) {
        out.offsets = add_offsets(&column->lengths, room);
    }
    if (out.type != VOCAB_ARROW_INT64) return out;
    out.values = room->at + room->n;
    vocab_integers_store(room, VOCAB_INT64, column->values.at, column->values.n);
    return out;
}

vocab_status vocab_arrow_rows_lay_out(vocab_arrow_rows *rows, const vocab_export_plan *plan,
                                      const vocab_field_data *data, vocab_buf *room, vocab_error *err) {
    size_t n_rows = data->lengths.n, n_bytes = 0;
    for (size_t i = 0; i < plan->n_fields; i++) {
        if (data[i].values.n > INT32_MAX)
            return vocab_fail(err, VOCAB_ERR_LIMIT, "a run of records has 2^31 ids or more, which no Arrow list holds");
        n_bytes += 4 * n_rows + 8 * data[i].values.n + 2 * ALIGNMENT;
    }
    room->n = 0;
    if (!VOCAB_RESERVE(room, n_bytes)) return vocab_fail_memory(err);
    rows->table = (vocab_arrow_table){.columns = rows->columns, .n_rows = n_rows, .fingerprint = plan->vocab.text};
    for (size_t i = 0; i < plan->n_fields; i++) {
        bool is_nested = vocab_field_is_nested(plan->fields, plan->n_fields, i);
        if (is_nested) VOCAB_TRY(vocab_check_nesting(&plan->fields[i], &data[i], err));
        rows->columns[rows->table.n_columns++] = lay_out(&plan->fields[i], &data[i], is_nested, room);
        i += is_nested;
    }
    return VOCAB_OK;
}

bool vocab_arrow_append(void *out, const char *bytes, size_t n_bytes) {
    vocab_buf_add(out, bytes, n_bytes);
    return true;
}

vocab_status vocab_arrow_check_written(int code, const char *problem, const vocab_buf *out, vocab_error *err) {
    if (code == ENOMEM || out->failed) return vocab_fail_memory(err);
    return code || !out->n ? vocab_fail(err, VOCAB_ERR_IO, "Arrow cannot write the records: %s", problem) : VOCAB_OK;
}
