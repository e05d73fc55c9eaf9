#include "report/table.h"

#include "report/excerpt.h"

/* Replaces `cell`, and gives its width. Line 0 has the headings. */
static size_t format_cell(vocab_buf *cell, const vocab_text_table *table, size_t line, size_t column) {
    cell->n = 0;
    if (line)
        table->add_cell(cell, table->context, line - 1, column);
    else
        vocab_buf_add_text(cell, table->columns[column].heading);
    return vocab_display_width(vocab_buf_str(cell));
}

static void add_line(vocab_buf *out, vocab_buf *cell, const vocab_text_table *table, const uint64_t *widths,
                     size_t line) {
    for (size_t column = 0; column < table->n_columns; column++) {
        int n_spaces = (int)(widths[column] - format_cell(cell, table, line, column));
        bool is_text = table->columns[column].is_text, is_last = column + 1 == table->n_columns;
        vocab_buf_printf(out, "%*s", is_text ? 0 : n_spaces, "");
        vocab_buf_add_str(out, vocab_buf_str(cell));
        vocab_buf_printf(out, "%*s%s", is_text && !is_last ? n_spaces : 0, "", is_last ? "\n" : "  ");
    }
}

void vocab_text_table_add(vocab_buf *out, const vocab_text_table *table) {
    vocab_buf cell = {0};
    vocab_u64s widths = {0};
    for (size_t column = 0; column < table->n_columns; column++) {
        size_t widest = 0;
        for (size_t line = 0; line <= table->n_rows; line++) {
            size_t width = format_cell(&cell, table, line, column);
            widest = VOCAB_MAX(widest, width);
        }
        VOCAB_PUSH(&widths, widest);
    }
    for (size_t line = 0; line <= table->n_rows && !widths.failed; line++) add_line(out, &cell, table, widths.at, line);
    out->failed |= cell.failed || widths.failed;
    free(cell.at);
    free(widths.at);
}
