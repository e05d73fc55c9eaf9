/* A value becomes the cells that its JSON would: a struct is an object, and a number is spelled out. */
#include "formats/arrow/cells.h"

#include <math.h>

#include "formats/arrow/schema.h"

/* A cell counts as four bytes toward a record's limit, as in vocab_arrow_decoded_bytes. */
enum { MAX_CELLS = VOCAB_MAX_RECORD_BYTES / 4 };

/* Builds one column's cells. Texts are copied, because the tokenizer reads VOCAB_PADDING bytes past a text, and each
 * ends in NUL. The buffer moves as it grows, so the cells' pointers are set last. */
typedef struct {
    vocab_record_reader *reader;
    vocab_column_state *state;
    const char *name;
    vocab_record *record;
    bool holds_numbers, is_tensor, has_floats, is_in_struct;
} builder;

static bool is_record_valid(const builder *b) {
    return b->record->state == VOCAB_RECORD_READ;
}

static void add_cell(builder *b, vocab_json_type type, vocab_str text) {
    vocab_column_state *state = b->state;
    if (state->text.n + text.n >= VOCAB_MAX_RECORD_BYTES || state->cells.n >= MAX_CELLS) {
        vocab_records_refuse(b->reader, b->record, "\"%s\" reaches the limit of 1 GiB for a record", b->name);
        return;
    }
    VOCAB_PUSH(&state->cells, (vocab_cell){.type = type, .n = text.n});
    vocab_buf_add_str(&state->text, text);
    VOCAB_PUSH(&state->text, '\0');
    if (state->cells.failed || state->text.failed) b->record->state = VOCAB_RECORD_NO_MEMORY;
}

static void add_cell_cstr(builder *b, vocab_json_type type, const char *text) {
    add_cell(b, type, vocab_str_of(text));
}

static bool is_nested(const vocab_cell *cell) {
    return cell->type == VOCAB_JSON_ARRAY || cell->type == VOCAB_JSON_OBJECT;
}

static void point_to_texts(vocab_column_state *state) {
    const char *text = state->text.at;
    for (size_t i = 0; i < state->cells.n; i++) {
        vocab_cell *cell = &state->cells.at[i];
        cell->text = text;
        text += 1 + (is_nested(cell) ? 0 : cell->n);
    }
}

static void refuse_damaged(builder *b) {
    vocab_records_refuse(b->reader, b->record, "\"%s\" points outside its data", b->name);
    b->record->state = VOCAB_RECORD_DAMAGED;
}

/* ---- Single values ---- */

static void add_text(builder *b, vocab_str text) {
    if (vocab_utf8_valid(text.at, text.n)) {
        add_cell(b, VOCAB_JSON_STRING, text);
    } else {
        b->record->state = VOCAB_RECORD_NOT_UTF8;
        b->record->source = text;
    }
}

static bool is_binary(vocab_arrow_array array) {
    return strpbrk(array.schema->format, "zZ"); /* Arrow's formats z, Z and vz */
}

/* Binary values inside a struct or a list of numbers need not be UTF-8: they may be images, which are only counted. */
static bool may_be_any_bytes(const builder *b, vocab_arrow_array array) {
    bool is_inside = b->state->cells.n > 0;
    return is_binary(array) && is_inside && (b->is_in_struct || b->holds_numbers);
}

/* datasets stores values of mixed types as JSON, as it does with messages of which only some have tool calls. The
 * parser takes only containers, so the text is put in a list. */
static void add_json(builder *b, vocab_str text) {
    vocab_buf *list = &b->reader->copy;
    vocab_json_parser **parser = &b->state->json;
    vocab_json_result parsed = {.outcome = VOCAB_JSON_NO_MEMORY};
    list->n = 0;
    VOCAB_PUSH(list, '[');
    vocab_buf_add_str(list, text);
    VOCAB_PUSH(list, ']');
    text = vocab_buf_terminated(list);
    if (!list->failed && (*parser || (*parser = vocab_json_parser_new())))
        parsed = vocab_json_parse(*parser, text.at, text.n);
    if (parsed.outcome || parsed.root->n != 1) {
        vocab_records_refuse(b->reader, b->record, "\"%s\" is of the type JSON, and holds none", b->name);
        if (parsed.outcome == VOCAB_JSON_NO_MEMORY) b->record->state = VOCAB_RECORD_NO_MEMORY;
        return;
    }
    for (const vocab_json *value = parsed.root + 1; value < vocab_json_next(parsed.root); value++) {
        add_cell(b, value->type, is_nested(value) ? vocab_str_of("") : (vocab_str){value->text, value->n});
        if (!is_record_valid(b)) return;
        b->state->cells.at[b->state->cells.n - 1] = *value;
    }
}

static void add_string(builder *b, vocab_arrow_array array, int64_t row) {
    vocab_str text;
    if (!b->holds_numbers && !b->is_in_struct && is_binary(array))
        b->record->tidied = "bytes were read as text, though a tokenizer takes only strings";
    if (!vocab_arrow_string_at(array, row, &text))
        refuse_damaged(b);
    else if (vocab_str_is(vocab_arrow_metadata(array.schema, "ARROW:extension:name"), "arrow.json"))
        add_json(b, text);
    else if (may_be_any_bytes(b, array) && !vocab_utf8_valid(text.at, text.n))
        add_cell_cstr(b, VOCAB_JSON_SURROGATE_STRING, ""); /* an encoder that wants text refuses this type */
    else
        add_text(b, text);
}

static void add_integer(builder *b, vocab_arrow_array array, int64_t row) {
    char digits[24];
    vocab_integer_spell(vocab_arrow_integers(array), row, digits, sizeof digits);
    add_cell_cstr(b, VOCAB_JSON_NUMBER, digits);
}

static void add_float(builder *b, double value) {
    char digits[VOCAB_NUMBER_BYTES];
    vocab_float_spell(value, digits);
    /* A chat template prints 1.0 and 1 differently. Columns of numbers know their floats by `float_columns`. */
    if (!b->holds_numbers && isfinite(value) && !strpbrk(digits, ".e"))
        memcpy(digits + strlen(digits), ".0", sizeof ".0");
    b->has_floats = true;
    add_cell_cstr(b, VOCAB_JSON_NUMBER, digits);
}

/* ---- Nested values ---- */

static void add_value(builder *b, vocab_arrow_array array, int64_t row);

/* Completes the list or object in the cell `at`, once all inside it has been added. */
static void end_nested(builder *b, size_t at, int64_t n_members) {
    if (!is_record_valid(b)) return;
    b->state->cells.at[at].n = n_members;
    b->state->cells.at[at].n_inside = b->state->cells.n - at - 1;
}

static void add_list(builder *b, vocab_arrow_range items) {
    size_t at = b->state->cells.n;
    add_cell_cstr(b, VOCAB_JSON_ARRAY, "");
    if (b->is_tensor && vocab_arrow_holds_finite_floats(items))
        b->has_floats = true;
    else
        for (int64_t i = items.start; i < items.end && is_record_valid(b); i++) add_value(b, items.array, i);
    end_nested(b, at, items.end - items.start);
}

/* A struct has every key that any row has, so a null member stands for one that is absent. */
static void add_struct(builder *b, vocab_arrow_array array, int64_t row) {
    size_t at = b->state->cells.n;
    int64_t n_members = 0;
    bool was_in_struct = b->is_in_struct;
    b->is_in_struct = true;
    add_cell_cstr(b, VOCAB_JSON_OBJECT, "");
    for (int64_t i = 0; i < array.data->n_children && is_record_valid(b); i++) {
        vocab_arrow_array field = vocab_arrow_child(array, i);
        if (!b->holds_numbers && vocab_arrow_is_null(field, array.data->offset + row)) continue;
        add_text(b, vocab_str_of(field.schema->name ? field.schema->name : ""));
        if (is_record_valid(b)) add_value(b, field, array.data->offset + row);
        n_members++;
    }
    b->is_in_struct = was_in_struct;
    end_nested(b, at, n_members);
}

/* Adds a list's items, a dictionary's entry or a union's member, which another array holds. */
static void add_indirect_value(builder *b, vocab_arrow_array array, int64_t row) {
    vocab_arrow_range target;
    if (!vocab_arrow_follow(array, row, &target))
        refuse_damaged(b);
    else if (vocab_arrow_is_list(array))
        add_list(b, target);
    else
        add_value(b, target.array, target.start);
}

static void add_value(builder *b, vocab_arrow_array array, int64_t row) {
    switch (vocab_arrow_is_null(array, row) ? VOCAB_LAYOUT_NULL : array.layout) {
    case VOCAB_LAYOUT_NULL: add_cell_cstr(b, VOCAB_JSON_NULL, ""); break;
    case VOCAB_LAYOUT_BOOLEAN:
        add_cell_cstr(b, vocab_arrow_boolean_at(array, row) ? VOCAB_JSON_TRUE : VOCAB_JSON_FALSE, "");
        break;
    case VOCAB_LAYOUT_INTEGER: add_integer(b, array, row); break;
    case VOCAB_LAYOUT_FLOAT: add_float(b, vocab_arrow_float_at(array, row)); break;
    case VOCAB_LAYOUT_STRING:
    case VOCAB_LAYOUT_STRING_VIEW: add_string(b, array, row); break;
    case VOCAB_LAYOUT_STRUCT: add_struct(b, array, row); break;
    case VOCAB_LAYOUT_LIST:
    case VOCAB_LAYOUT_LIST_VIEW:
    case VOCAB_LAYOUT_DICTIONARY:
    case VOCAB_LAYOUT_DENSE_UNION: add_indirect_value(b, array, row); break;
    case VOCAB_LAYOUT_UNREADABLE:
        vocab_records_refuse(b->reader, b->record, "\"%s\" is of a type that cannot be read", b->name);
        break;
    }
}

/* ---- Rows ---- */

/* The items of a list of integers with no null in it, as they are stored; or else none, with no type. */
static vocab_integers packed_list(vocab_arrow_array array, int64_t row) {
    vocab_integers none = {0};
    vocab_arrow_range items;
    if (!vocab_arrow_is_list(array) || vocab_arrow_is_null(array, row)) return none;
    if (!vocab_arrow_follow(array, row, &items) || items.array.layout != VOCAB_LAYOUT_INTEGER) return none;
    vocab_integers packed = vocab_arrow_integers(items.array);
    packed.at += items.start * packed.dtype.width;
    packed.n = items.end - items.start;
    if (packed.n * packed.dtype.width >= VOCAB_MAX_RECORD_BYTES) return none;
    for (int64_t i = items.start; items.array.data->null_count && i < items.end; i++)
        if (vocab_arrow_is_null(items.array, i)) return none;
    return packed;
}

static void read_column(vocab_record_reader *reader, size_t column, vocab_arrow_array array, int64_t row,
                        vocab_record *out) {
    vocab_column_state *state = &reader->states[column];
    builder b = {.reader = reader,
                 .state = state,
                 .name = reader->columns->names[column],
                 .record = out,
                 .holds_numbers = reader->columns->holds_numbers[column],
                 .is_tensor = reader->columns->is_tensor[column]};
    state->cells.n = state->text.n = 0;
    if (b.holds_numbers) reader->packed[column] = packed_list(array, row);
    if (reader->packed[column].dtype.width)
        add_cell_cstr(&b, VOCAB_JSON_ARRAY, "");
    else
        add_value(&b, array, row);
    if (is_record_valid(&b)) point_to_texts(state);
    out->cells[column] = state->cells.at;
    out->float_columns |= (uint64_t)b.has_floats << column;
}

void vocab_arrow_read_row(vocab_record_reader *reader, vocab_arrow_array batch, const vocab_u32s *paths, int64_t row,
                          vocab_record *out) {
    out->state = VOCAB_RECORD_READ;
    out->packed = reader->packed;
    for (size_t i = 0; i < reader->columns->n && out->state == VOCAB_RECORD_READ; i++) {
        vocab_arrow_array array = batch;
        int64_t at = row;
        /* A struct that is null stands for each field inside it. */
        for (size_t level = paths[i].n; level-- && !vocab_arrow_is_null(array, at);) {
            at += array.data->offset;
            array = vocab_arrow_child(array, paths[i].at[level]);
        }
        out->cells[i] = NULL;
        reader->packed[i] = (vocab_integers){0};
        if (paths[i].n) read_column(reader, i, array, at, out);
    }
}
