/* The words for ids that do not fit. Ids and sizes have no separators, so that they can be pasted into a config. */
#include <inttypes.h>

#include "check/advice.h"

static bool is_head(const vocab_table *table) {
    return !strcmp(table->name, "head");
}

static const char *size_flag(const vocab_table *table) {
    return is_head(table) ? "--head-size" : "--embedding-size";
}

static void state_problem(vocab_finding *finding, const vocab_field *field) {
    const char *id = finding->examples[0].at.id;
    uint32_t n_rows = field->table.n_rows;
    vocab_buf_printf(&finding->message, "%s%s%s does not fit the %s of %" PRIu32 " row%s",
                     field->role == VOCAB_ROLE_LABEL ? "label"
                     : field->tokens                 ? "token id"
                                                     : "id",
                     *id ? " " : "", id, field->table.name, n_rows, n_rows == 1 ? "" : "s");
}

static void note_extent(vocab_finding *finding, const vocab_field *field, const vocab_field_stats *stats) {
    vocab_buf note = {0};
    vocab_buf_add_count(&note, finding->count, NULL);
    vocab_buf_add_text(&note, " of ");
    vocab_buf_add_count(&note, stats->n_ids, "id");
    vocab_buf_printf(&note, " in %s %s out of range", field->name, finding->count == 1 ? "is" : "are");
    if (stats->min < 0 && stats->min != INT64_MIN) vocab_buf_printf(&note, "; the smallest is %" PRId64, stats->min);
    if (stats->max >= field->table.n_rows && stats->max != INT64_MAX)
        vocab_buf_printf(&note, "; the largest is %" PRId64, stats->max);
    vocab_strings_take(&finding->notes, vocab_buf_finish(&note));
}

static void note_sizes(vocab_finding *finding, const vocab_field *field) {
    const vocab_table *table = &field->table;
    vocab_buf note = {0};
    vocab_buf_printf(&note, "%s %s the size, so the last valid id is %" PRIu32,
                     *table->size_from ? table->size_from : "vocabc", *table->size_from ? "sets" : "only bounds",
                     table->n_rows - 1);
    if (field->tokens) vocab_buf_printf(&note, "; the whole vocab takes %zu rows", field->tokens->by_id.n);
    vocab_strings_take(&finding->notes, vocab_buf_finish(&note));
}

static void advise_growing(vocab_finding *finding, const vocab_table *table) {
    vocab_buf_printf(&finding->help, "grow the model's %s to at least %" PRIu32 " rows and pass %s %" PRIu32,
                     table->name, finding->needs, size_flag(table), finding->needs);
}

static void help_labels(vocab_finding *finding, const vocab_field *field, const vocab_field_stats *stats) {
    vocab_buf *help = &finding->help;
    bool is_negative = stats->min < 0, is_large = stats->max >= field->table.n_rows;
    if (is_negative && stats->min >= INT32_MIN)
        vocab_buf_printf(help, "if %" PRId64 " means \"no label\", pass --ignore-index=%" PRId64 "; %s", stats->min,
                         stats->min, is_large ? "also, " : "if not, ");
    vocab_buf_printf(help, "number the classes from 0 to %" PRIu32, field->table.n_rows - 1);
    if (!finding->needs) return;
    vocab_buf_add_text(help, ", or ");
    advise_growing(finding, &field->table);
}

static void help_other_dtype(vocab_finding *finding, vocab_dtype dtype) {
    const char *quote = dtype.is_big_endian ? "'" : "";
    finding->hint = "other-dtype";
    vocab_buf_printf(&finding->help, "read as %s, the file's ids fit; if it was written so, pass --dtype %s%s%s",
                     vocab_dtype_name(dtype), quote, vocab_dtype_name(dtype), quote);
}

static void help_inputs(vocab_finding *finding, const vocab_field *field, const vocab_field_stats *stats) {
    if (!is_head(&field->table) && strcmp(field->table.name, "embedding") != 0) {
        vocab_buf_printf(&finding->help, "mend the step that made %s", field->name);
        return;
    }
    if (stats->min < 0) vocab_buf_add_text(&finding->help, "pad or mask inputs with a token, never with a negative id");
    if (stats->max < field->table.n_rows) return;
    if (stats->min < 0) vocab_buf_add_text(&finding->help, "; also, ");
    if (finding->needs) {
        advise_growing(finding, &field->table);
        vocab_buf_add_text(&finding->help, ", or ");
    }
    vocab_buf_add_text(&finding->help, "use the vocab that the model was trained with");
    if (is_head(&field->table))
        vocab_strings_take(&finding->notes,
                           strdup("with no labels the text is its own target; a classifier's head needs --label"));
}

void vocab_advise_range(vocab_finding *finding, const vocab_evidence *evidence) {
    const vocab_field *field = &evidence->fields[finding->field];
    const vocab_field_stats *stats = &evidence->stats[finding->field];
    if (stats->max >= field->table.n_rows && stats->max < VOCAB_MAX_ROWS) finding->needs = stats->max + 1;
    state_problem(finding, field);
    note_extent(finding, field, stats);
    note_sizes(finding, field);
    if (field->role == VOCAB_ROLE_LABEL)
        help_labels(finding, field, stats);
    else if (evidence->other_dtype.width)
        help_other_dtype(finding, evidence->other_dtype);
    else
        help_inputs(finding, field, stats);
}
