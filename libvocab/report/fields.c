/* The table of fields. A bound or a size that is not known shows as "-" in text, and as null in JSON. */
#include <inttypes.h>

#include "parse/json.h"
#include "report/excerpt.h"
#include "report/statistics.h"

typedef enum { NAME, IDS, IGNORED, MIN, MAX, LONGEST, SIZE, SIZE_FROM, N_COLUMNS } column;

static const char *const headings[] = {"field", "ids", "ignored", "min", "max", "longest", "size", "size from"};

/* A bound is unknown if there are no ids, or if it is a label that was past 64 bits. */
static void add_bound(vocab_buf *out, int64_t bound, const char *unknown) {
    if (bound == INT64_MAX || bound == INT64_MIN)
        vocab_buf_add_text(out, unknown);
    else
        vocab_buf_printf(out, "%" PRId64, bound);
}

static void add_size(vocab_buf *out, const vocab_table *table, const char *unknown) {
    add_bound(out, table->origin ? table->n_rows : INT64_MAX, unknown);
}

/* Replaces `cell`. A NULL field gives the heading. */
static void format_cell(vocab_buf *cell, column which, const vocab_field *field, const vocab_field_stats *stats) {
    cell->n = 0;
    switch (field ? which : N_COLUMNS) {
    case NAME: vocab_buf_add_escaped(cell, vocab_str_of(field->name)); break;
    case IDS: vocab_buf_add_count(cell, stats->n_ids, NULL); break;
    case IGNORED: vocab_buf_add_count(cell, stats->n_ignored, NULL); break;
    case MIN: add_bound(cell, stats->min, "-"); break;
    case MAX: add_bound(cell, stats->max, "-"); break;
    case LONGEST:
        if (stats->n_ids && !stats->longest)
            vocab_buf_add_text(cell, "-");
        else
            vocab_buf_add_count(cell, stats->longest, NULL);
        break;
    case SIZE: add_size(cell, &field->table, "-"); break;
    case SIZE_FROM:
        vocab_buf_add_escaped(cell, vocab_str_of(field->table.origin ? field->table.size_from : "-"));
        break;
    case N_COLUMNS: vocab_buf_add_text(cell, headings[which]);
    }
}

static void add_row(vocab_buf *out, vocab_buf *cell, const int *widths, const vocab_field *field,
                    const vocab_field_stats *stats) {
    for (column which = 0; which < N_COLUMNS; which++) {
        format_cell(cell, which, field, stats);
        int n_spaces = widths[which] - (int)vocab_display_width(vocab_buf_str(cell));
        bool aligns_right = which != NAME && which != SIZE_FROM;
        vocab_buf_printf(out, "%*s", aligns_right ? n_spaces : 0, "");
        vocab_buf_add_str(out, vocab_buf_str(cell));
        vocab_buf_printf(out, "%*s%s", which == NAME ? n_spaces : 0, "", which == SIZE_FROM ? "\n" : "  ");
    }
}

void vocab_fields_add_table(vocab_buf *out, const vocab_field *fields, const vocab_field_stats *stats,
                            size_t n_fields) {
    vocab_buf cell = {0};
    int widths[N_COLUMNS];
    for (column which = 0; which < N_COLUMNS; which++) {
        widths[which] = strlen(headings[which]);
        for (size_t i = 0; i < n_fields; i++) {
            format_cell(&cell, which, &fields[i], &stats[i]);
            widths[which] = VOCAB_MAX(widths[which], (int)vocab_display_width(vocab_buf_str(&cell)));
        }
    }
    add_row(out, &cell, widths, NULL, NULL);
    for (size_t i = 0; i < n_fields; i++) add_row(out, &cell, widths, &fields[i], &stats[i]);
    out->failed |= cell.failed;
    free(cell.at);
}

void vocab_field_open_json(vocab_buf *out, const vocab_field *field, const vocab_field_stats *stats) {
    vocab_json_add_text(out, field->name);
    vocab_buf_printf(out, ": {\"ids\": %" PRIu64 ", \"ignored\": %" PRIu64 ", \"min\": ", stats->n_ids,
                     stats->n_ignored);
    add_bound(out, stats->min, "null");
    vocab_buf_add_text(out, ", \"max\": ");
    add_bound(out, stats->max, "null");
    vocab_buf_printf(out, ", \"longest\": %" PRIu64 ", \"size\": ", stats->longest);
    add_size(out, &field->table, "null");
    vocab_buf_add_text(out, ", \"size_from\": ");
    vocab_json_add_text(out, field->table.origin ? field->table.size_from : NULL);
}
