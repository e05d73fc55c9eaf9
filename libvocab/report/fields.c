/* The table of fields. A bound or a size that is not known shows as "-" in text, and as null in JSON. */
#include <inttypes.h>

#include "parse/json.h"
#include "report/statistics.h"
#include "report/table.h"

typedef enum { NAME, IDS, IGNORED, MIN, MAX, LONGEST, SIZE, SIZE_FROM, N_COLUMNS } column;

typedef struct {
    const vocab_field *fields;
    const vocab_field_stats *stats;
} table_content;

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

static void add_cell(vocab_buf *cell, const void *context, size_t row, size_t which) {
    const table_content *content = context;
    const vocab_field *field = &content->fields[row];
    const vocab_field_stats *stats = &content->stats[row];
    switch (which) {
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
    default: vocab_buf_add_escaped(cell, vocab_str_of(field->table.origin ? field->table.size_from : "-"));
    }
}

void vocab_fields_add_table(vocab_buf *out, const vocab_field *fields, const vocab_field_stats *stats,
                            size_t n_fields) {
    static const vocab_table_column columns[N_COLUMNS] = {
        [NAME] = {.heading = "field", .is_text = true},
        [IDS] = {.heading = "ids"},
        [IGNORED] = {.heading = "ignored"},
        [MIN] = {.heading = "min"},
        [MAX] = {.heading = "max"},
        [LONGEST] = {.heading = "longest"},
        [SIZE] = {.heading = "size"},
        [SIZE_FROM] = {.heading = "size from", .is_text = true},
    };
    table_content content = {.fields = fields, .stats = stats};
    vocab_text_table table = {
        .columns = columns, .n_columns = N_COLUMNS, .n_rows = n_fields, .add_cell = add_cell, .context = &content};
    vocab_text_table_add(out, &table);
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
