#include "plan/file/field.h"

#include <stdio.h>

#include "plan/chats.h"
#include "plan/file/chats.h"
#include "plan/file/entries.h"
#include "schema/columns.h"

/* ---- The table ---- */

static bool is_head(vocab_table_kind kind) {
    return kind == VOCAB_TABLE_LM_HEAD || kind == VOCAB_TABLE_CLASS_HEAD || kind == VOCAB_TABLE_EITHER_HEAD;
}

/* The column that trainers know by the field's name, unless the plan gives the field another role. A plan that has all
 * its own sizes and no model may use any name freely. */
static const vocab_known_column *known_column_of(const vocab_field_spec *spec, const vocab_sizes *sizes) {
    const vocab_known_column *column = vocab_known_column_named(spec->name);
    if (spec->values[VOCAB_KEY_SIZE] && !vocab_sizes_has_any(sizes)) return NULL;
    return column && (!spec->values[VOCAB_KEY_ROLE] || spec->role == column->role) ? column : NULL;
}

static vocab_table_kind table_of(const vocab_field_spec *spec, const vocab_known_column *column) {
    if (spec->values[VOCAB_KEY_TABLE]) return spec->table;
    if (spec->encoding == VOCAB_AS_SEGMENTS) return VOCAB_TABLE_SEGMENTS;
    if (spec->encoding == VOCAB_AS_COMPLETION) return VOCAB_TABLE_LM_HEAD;
    if (spec->encoding == VOCAB_AS_ANSWERS) return VOCAB_TABLE_ANSWER_POSITIONS;
    if (spec->encoding == VOCAB_AS_ROW_LENGTHS) return VOCAB_TABLE_ROW_LENGTHS;
    if (spec->encoding == VOCAB_AS_FLOATS || spec->encoding == VOCAB_AS_CLASSES) return VOCAB_TABLE_CLASS_HEAD;
    if (column) return column->table;
    if (spec->values[VOCAB_KEY_SIZE]) return VOCAB_TABLE_GENERIC;
    if (spec->role == VOCAB_ROLE_LABEL) return VOCAB_TABLE_EITHER_HEAD;
    return vocab_encoding_tokenizes(spec->encoding) ? VOCAB_TABLE_EMBEDDING : VOCAB_TABLE_GENERIC;
}

static vocab_status set_table(const vocab_field_spec *spec, const vocab_sizes *sizes, vocab_field *field,
                              vocab_error *err) {
    const vocab_known_column *column = known_column_of(spec, sizes);
    vocab_table_kind kind = table_of(spec, column);
    bool may_be_either_role =
        kind == VOCAB_TABLE_GENERIC || (spec->encoding == VOCAB_AS_CLASSES && !spec->values[VOCAB_KEY_TABLE]);
    field->role = is_head(kind) || kind == VOCAB_TABLE_ANSWER_POSITIONS ? VOCAB_ROLE_LABEL : VOCAB_ROLE_INPUT;
    if (may_be_either_role) field->role = column ? column->role : spec->role;
    if (spec->values[VOCAB_KEY_ROLE] && spec->role != field->role)
        return vocab_spec_fail(spec, VOCAB_KEY_ROLE, err, "labels index a head, and inputs any other table");
    if (kind == VOCAB_TABLE_EITHER_HEAD && !vocab_encoding_is_integers(spec->encoding)) kind = VOCAB_TABLE_LM_HEAD;
    if (kind == VOCAB_TABLE_ROW_LENGTHS && spec->encoding != VOCAB_AS_ROW_LENGTHS)
        return vocab_spec_fail(spec, VOCAB_KEY_TABLE, err, "it comes with \"encode: row_lengths\"");
    if (kind == VOCAB_TABLE_ANSWER_POSITIONS && spec->encoding != VOCAB_AS_ANSWERS && spec->encoding != VOCAB_AS_IDS)
        return vocab_spec_fail(spec, VOCAB_KEY_ENCODE, err, "answer positions are \"ids\" or \"answers\"");
    field->table.kind = kind;
    field->preference = column && kind == column->table ? column->preference : VOCAB_NO_PREFERENCE;
    field->takes_models_task = kind == VOCAB_TABLE_EITHER_HEAD && spec->encoding == VOCAB_AS_IDS &&
                               !spec->values[VOCAB_KEY_FILE] && !spec->values[VOCAB_KEY_REMAP] &&
                               !spec->values[VOCAB_KEY_UNKNOWN];
    if (spec->encoding == VOCAB_AS_FLOATS) field->type = VOCAB_VALUES_FLOATS;
    field->side = spec->values[VOCAB_KEY_SIDE] ? spec->side : vocab_default_side(field);
    return VOCAB_OK;
}

/* ---- Sizes ---- */

static vocab_status read_size(const vocab_field_spec *spec, vocab_plan_key key, vocab_size *out, vocab_error *err) {
    const vocab_value *value = spec->values[key];
    int64_t number = value->integer;
    if (value->kind != VOCAB_VALUE_INTEGER && !vocab_entry_number(value->text, &number))
        return vocab_spec_blame(spec, key, vocab_reference_size(value->text.at, spec->dir, out, err), err);
    if (number < 1 || number > VOCAB_MAX_ROWS)
        return vocab_spec_fail(spec, key, err, "it is %.*s, but must be from 1 to 16,777,216",
                               VOCAB_SHOWN(value->text));
    out->n = number;
    snprintf(out->from, sizeof out->from, value->line ? "%s:%u" : "%s", spec->plan, (unsigned)value->line);
    return VOCAB_OK;
}

static bool can_be_sized_by_job(const vocab_field *field, const vocab_sizes *sizes) {
    if (is_head(field->table.kind)) return field->role == VOCAB_ROLE_LABEL && (sizes->model_name || sizes->head.n);
    if (field->table.kind == VOCAB_TABLE_EMBEDDING) return sizes->model_name || sizes->embedding.n;
    return field->table.kind != VOCAB_TABLE_GENERIC;
}

static vocab_status set_sizes(const vocab_field_spec *spec, const vocab_sizes *sizes, vocab_field *field,
                              vocab_error *err) {
    vocab_size size = {0};
    if (spec->values[VOCAB_KEY_SIZE]) {
        VOCAB_TRY(read_size(spec, VOCAB_KEY_SIZE, &size, err));
        field->table.n_rows = size.n;
        field->table.origin = VOCAB_SIZE_FROM_PLAN;
        snprintf(field->table.size_from, sizeof field->table.size_from, "%s", size.from);
    } else if (!can_be_sized_by_job(field, sizes)) {
        return vocab_spec_fail(
            spec, VOCAB_KEY_SIZE, err,
            "it is missing; give the rows of the model's table, as a number or as FILE#PATH, or give "
            "its kind as \"table\" and pass --model. The vocab's own size would pass the very "
            "faults to be caught");
    }
    if (!spec->values[VOCAB_KEY_MAX_LENGTH]) return VOCAB_OK;
    VOCAB_TRY(read_size(spec, VOCAB_KEY_MAX_LENGTH, &size, err));
    field->limit = (vocab_length_limit){.n_ids = size.n, .is_hard = true};
    snprintf(field->limit.from, sizeof field->limit.from, "%s", size.from);
    return VOCAB_OK;
}

/* ---- Alignment ---- */

static int last_encoded_as(const vocab_plan *plan, vocab_encoding encoding) {
    for (size_t i = plan->n_fields; i--;)
        if (plan->sources[i].encoding == encoding) return (int)i;
    return VOCAB_NO_FIELD;
}

static size_t count_made_with(const vocab_plan *plan, size_t text, vocab_encoding encoding) {
    size_t count = 0;
    for (size_t i = text + 1; i < plan->n_fields; i++)
        count += plan->sources[i].encoding == encoding && plan->fields[i].alignment.with == text;
    return count;
}

/* A text gives one completion; a pair gives its segments, and the start and the end of an answer. */
static bool can_give(const vocab_plan *plan, int index, vocab_encoding encoding) {
    if (index == VOCAB_NO_FIELD) return false;
    const vocab_field_source *text = &plan->sources[index];
    return text->encoding == VOCAB_AS_SUBWORD && !text->file && !text->separator &&
           text->n_columns == (encoding == VOCAB_AS_COMPLETION ? 1 : 2) &&
           count_made_with(plan, index, encoding) < (encoding == VOCAB_AS_ANSWERS ? 2 : 1);
}

static vocab_status check_row_lengths(const vocab_field_spec *spec, const vocab_plan *plan, vocab_error *err) {
    size_t rows = plan->n_fields - 1;
    if (plan->n_fields && plan->sources[rows].encoding == VOCAB_AS_IDS && !plan->sources[rows].file &&
        plan->fields[rows].role == VOCAB_ROLE_INPUT)
        return VOCAB_OK;
    return vocab_spec_fail(spec, VOCAB_KEY_ENCODE, err,
                           "it must come right after an input with \"encode: ids\" and a column");
}

static vocab_status set_alignment(const vocab_field_spec *spec, const vocab_plan *plan, vocab_field *field,
                                  vocab_error *err) {
    const char *name = vocab_spec_text(spec, VOCAB_KEY_ALIGNED_WITH);
    bool needs_text = spec->encoding == VOCAB_AS_SEGMENTS || spec->encoding == VOCAB_AS_COMPLETION ||
                      spec->encoding == VOCAB_AS_ANSWERS;
    bool may_be_tags = field->role == VOCAB_ROLE_LABEL && vocab_encoding_is_integers(spec->encoding);
    int with = VOCAB_NO_FIELD;
    if (spec->encoding == VOCAB_AS_ROW_LENGTHS) return check_row_lengths(spec, plan, err);
    if (needs_text || may_be_tags) with = last_encoded_as(plan, needs_text ? VOCAB_AS_SUBWORD : VOCAB_AS_PRETOKENIZED);
    if (name && (with = vocab_find_field(plan->fields, plan->n_fields, name)) == VOCAB_NO_FIELD)
        return vocab_spec_fail(spec, VOCAB_KEY_ALIGNED_WITH, err, "no earlier field is called \"%.*s\"",
                               VOCAB_SHOWN(vocab_str_of(name)));
    if (needs_text && !can_give(plan, with, spec->encoding))
        return vocab_spec_fail(spec, VOCAB_KEY_ALIGNED_WITH, err,
                               "it needs an earlier field of its own with \"encode: subword\", %s, and no file or join",
                               spec->encoding == VOCAB_AS_COMPLETION ? "one column" : "two columns");
    if (with == VOCAB_NO_FIELD) return VOCAB_OK;
    if (plan->sources[with].encoding == VOCAB_AS_PRETOKENIZED && spec->values[VOCAB_KEY_FILE])
        return vocab_spec_fail(spec, VOCAB_KEY_FILE, err, "the tags of pretokenized words are a column of the corpus");
    if (may_be_tags && plan->sources[with].encoding == VOCAB_AS_PRETOKENIZED &&
        field->table.kind == VOCAB_TABLE_EITHER_HEAD)
        field->table.kind = VOCAB_TABLE_CLASS_HEAD;
    field->alignment = vocab_stated_alignment(field, with);
    return VOCAB_OK;
}

/* ---- The source ---- */

static void add_column(vocab_field_source *source, const char *name) {
    source->columns[source->n_columns++] = (vocab_source_column){.name = name, .named_by = "the plan"};
}

/* The others come with an earlier field, as the end of an answer does with its start. */
static bool reads_column(const vocab_field_spec *spec, const vocab_plan *plan, const vocab_field *field) {
    if (spec->encoding == VOCAB_AS_ANSWERS) return !count_made_with(plan, field->alignment.with, VOCAB_AS_ANSWERS);
    if (vocab_encoding_renders(spec->encoding)) return !plan->n_fields;
    return spec->encoding != VOCAB_AS_SEGMENTS && spec->encoding != VOCAB_AS_ROW_LENGTHS;
}

static vocab_status set_source(vocab_planned_field *planned, const vocab_plan *plan, const vocab_field *field,
                               vocab_field_source *source, vocab_error *err) {
    const vocab_field_spec *spec = planned->spec;
    const vocab_value *column = spec->values[VOCAB_KEY_COLUMN];
    *source = (vocab_field_source){
        .encoding = spec->encoding,
        .separator = spec->values[VOCAB_KEY_JOIN] ? &spec->values[VOCAB_KEY_JOIN]->text : NULL,
        .is_lenient = field->table.kind == VOCAB_TABLE_GENERIC || spec->encoding == VOCAB_AS_CLASSES,
        .has_own_vocab = spec->values[VOCAB_KEY_VOCAB],
    };
    if (vocab_value_is(column, VOCAB_VALUE_LIST)) {
        for (size_t i = 0; i < column->n_items; i++) add_column(source, column->items[i]->text.at);
    } else if (reads_column(spec, plan, field)) {
        add_column(source, column ? column->text.at : spec->name);
    }
    if (vocab_encoding_renders(spec->encoding) && source->n_columns) vocab_source_add_chat_columns(source);
    if (!spec->values[VOCAB_KEY_FILE]) return VOCAB_OK;
    source->file = planned->file.text;
    return vocab_reference_file(spec->values[VOCAB_KEY_FILE]->text, spec->dir, &planned->file, err);
}

vocab_status vocab_plan_add_planned_field(vocab_plan *plan, vocab_planned_field *planned,
                                          const vocab_run_context *context, vocab_error *err) {
    const vocab_field_spec *spec = planned->spec;
    bool has_jobs_vocab = context->sizes->model_name || context->job->settings[VOCAB_OPT_VOCAB].is_given;
    vocab_field field = {0};
    vocab_field_source source;
    snprintf(field.name, sizeof field.name, "%s", spec->name);
    VOCAB_TRY(set_table(spec, context->sizes, &field, err));
    if (vocab_encoding_renders(spec->encoding)) vocab_chat_field_set_part(spec, plan->n_fields, &field);
    VOCAB_TRY(set_sizes(spec, context->sizes, &field, err));
    if (vocab_encoding_tokenizes(spec->encoding) && !spec->values[VOCAB_KEY_VOCAB] && !has_jobs_vocab)
        return vocab_spec_fail_no_vocab(spec, err);
    VOCAB_TRY(set_alignment(spec, plan, &field, err));
    VOCAB_TRY(set_source(planned, plan, &field, &source, err));
    vocab_plan_add_field(plan, field, source);
    return VOCAB_OK;
}
