/* A table for a terminal, with a line of headings and columns as wide as their cells. */
#pragma once

#include "base/buf.h"

typedef struct {
    const char *heading;
    bool is_text; /* and so aligned left; numbers are aligned right */
} vocab_table_column;

typedef struct {
    const vocab_table_column *columns;
    size_t n_columns, n_rows;
    void (*add_cell)(vocab_buf *cell, const void *context, size_t row, size_t column); /* escapes users' text */
    const void *context;
} vocab_text_table;

void vocab_text_table_add(vocab_buf *out, const vocab_text_table *table);
