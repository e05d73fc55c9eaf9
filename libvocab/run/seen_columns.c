#include "run/seen_columns.h"

#include "encode/cells.h"
#include "tokenizer/bytes16.h"

/* Gives NULL when out of memory. */
static vocab_seen_column *add_member(vocab_seen_columns *seen, vocab_seen_members *members, vocab_str name) {
    seen->columns.failed |= !VOCAB_RESERVE(members, 1);
    if (members->failed) return NULL;
    vocab_seen_column *column = &members->at[members->n++];
    *column = (vocab_seen_column){.fewest_keys = SIZE_MAX};
    vocab_buf_add_str(&column->name, name);
    vocab_buf_terminated(&column->name);
    seen->columns.failed |= column->name.failed;
    return column;
}

/* Records mostly have their keys in one order, so the search starts at *next, past the one before. The name is
 * padded, unless it is empty. */
static inline vocab_seen_column *find_or_add(vocab_seen_columns *seen, vocab_seen_members *members, vocab_str name,
                                             size_t *next) {
    for (size_t n_left = members->n; n_left; n_left--) {
        if (*next == members->n) *next = 0;
        vocab_seen_column *column = &members->at[(*next)++];
        if (column->name.n == name.n && (!name.n || vocab_padded_starts(column->name.at, name))) return column;
    }
    return add_member(seen, members, name);
}

/* ---- Records ---- */

typedef struct {
    vocab_seen_columns *seen;
    vocab_loader_batch batch;
    bool repeats_key;
} record_walk;

static void add_members(record_walk *walk, vocab_seen_column *column, const vocab_cell *nested);

/* Beside text, a timestamp changes no type. */
static inline void add_value(record_walk *walk, vocab_seen_column *column, const vocab_cell *value) {
    if (value->type == VOCAB_JSON_STRING && column->types & VOCAB_INFERS_TEXT) return;
    column->types |= vocab_infer_json_type(value);
    if (value->type == VOCAB_JSON_OBJECT || value->type == VOCAB_JSON_ARRAY) add_members(walk, column, value);
}

/* For a chat's contents, which may be strings in some messages and lists in others. */
static void note_spelling(vocab_seen_column *column, const vocab_cell *value) {
    if (value->type == VOCAB_JSON_STRING && !column->spells_json)
        column->spells_json = vocab_spells_json(vocab_json_string(value));
}

static void add_keys(record_walk *walk, vocab_seen_members *members, const vocab_cell *object) {
    size_t next = 0;
    uint64_t number = ++walk->seen->n_objects;
    size_t most = members == &walk->seen->columns ? VOCAB_MAX_KEYS : VOCAB_MOST_NESTED_KEYS;
    VOCAB_JSON_KEYS(key, object) {
        if (members->n > most) return;
        vocab_seen_column *member = find_or_add(walk->seen, members, vocab_json_string(key), &next);
        if (!member) return;
        if (!walk->batch) continue;
        walk->repeats_key |= member->last_object == number;
        member->last_object = number;
        if (members != &walk->seen->columns) note_spelling(member, key + 1);
        add_value(walk, member, key + 1);
    }
}

/* Lists of ids or features are long, so one pass over their text shows that the first item's type stands for all.
 * Beside a fraction, other numbers change no type. */
static bool holds_one_kind_of_number(const vocab_cell *list) {
    const vocab_cell *first = list + 1;
    if (!list->n_inside || first->type != VOCAB_JSON_NUMBER) return false;
    bool is_fraction = vocab_infer_json_type(first) == VOCAB_INFERS_FLOAT;
    if (first->text[strspn(first->text, is_fraction ? "0123456789-, .eE" : "0123456789-, ")] != ']') return false;
    uint32_t longest = 0;
    for (size_t i = 0; !is_fraction && i < list->n; i++) longest = VOCAB_MAX(longest, first[i].n);
    return longest <= VOCAB_EXACT_DIGITS;
}

static void add_items(record_walk *walk, vocab_seen_column *column, const vocab_cell *list) {
    vocab_items items;
    vocab_items_open_cell(&items, list, NULL);
    if (!items.n) column->types |= VOCAB_INFERS_NULL;
    if (holds_one_kind_of_number(list)) items.n = 1;
    while (items.n_taken < items.n) add_value(walk, column, vocab_items_take(&items));
}

static void add_members(record_walk *walk, vocab_seen_column *column, const vocab_cell *nested) {
    if (nested->type == VOCAB_JSON_OBJECT) {
        if (walk->batch == VOCAB_FIRST_BATCH) column->fewest_keys = VOCAB_MIN(column->fewest_keys, nested->n);
        add_keys(walk, &column->members, nested);
    } else {
        vocab_seen_column *items = find_or_add(walk->seen, &column->members, vocab_str_of(""), &(size_t){0});
        if (items) add_items(walk, items, nested);
    }
}

static void add_row(vocab_seen_columns *seen, const vocab_record *record) {
    for (size_t i = 0; i < seen->header.n; i++) {
        vocab_seen_column *column = &seen->columns.at[seen->header.at[i]];
        if (!(column->types & VOCAB_INFERS_TEXT)) column->types |= vocab_infer_csv_type(record->row[i]);
    }
}

void vocab_seen_columns_add(vocab_seen_columns *seen, vocab_record *record) {
    record_walk walk = {.seen = seen, .batch = seen->batch};
    if (record->state != VOCAB_RECORD_READ) return;
    if (record->whole)
        add_keys(&walk, &seen->columns, record->whole);
    else if (seen->batch)
        add_row(seen, record);
    if (walk.repeats_key) record->tidied = "the last of two equal keys was read, on which datasets may fail";
}

static void end_batch(vocab_seen_members *members, vocab_loader_batch batch, bool is_csv) {
    for (size_t i = 0; i < members->n; i++) {
        vocab_seen_column *column = &members->at[i];
        if (!column->types) continue;
        unsigned promoted = vocab_promote_types(column->types, is_csv);
        if (batch == VOCAB_FIRST_BATCH) /* other threads may have more of it, which changes all but text */
            column->first_types |= column->types & VOCAB_INFERS_TEXT ? promoted : column->types;
        else
            column->later_types |= promoted;
        column->types = 0;
        end_batch(&column->members, batch, is_csv);
    }
}

void vocab_seen_columns_end_batch(vocab_seen_columns *seen, bool is_csv) {
    end_batch(&seen->columns, seen->batch, is_csv);
}

void vocab_seen_columns_open(vocab_seen_columns *seen, const vocab_chunk *chunk) {
    size_t next = 0;
    seen->header.n = 0;
    bool may_have_late_names = chunk->input->table && !chunk->is_first;
    if (chunk->input->container != &vocab_container_text && !may_have_late_names) return;
    for (vocab_str names = vocab_buf_str(&chunk->names); names.n && seen->columns.n <= VOCAB_MAX_KEYS;) {
        vocab_seen_column *column = find_or_add(seen, &seen->columns, vocab_take_name(&names), &next);
        if (!column) break;
        VOCAB_PUSH(&seen->header, column - seen->columns.at);
    }
    seen->columns.failed |= seen->header.failed;
}

/* ---- All threads' columns ---- */

static void merge_members(vocab_seen_columns *seen, vocab_seen_members *members, const vocab_seen_members *others) {
    for (size_t i = 0, next = 0; i < others->n; i++) {
        const vocab_seen_column *theirs = &others->at[i];
        vocab_seen_column *ours = find_or_add(seen, members, vocab_buf_str(&theirs->name), &next);
        if (!ours) return;
        ours->first_types |= theirs->first_types;
        ours->later_types |= theirs->later_types;
        ours->spells_json |= theirs->spells_json;
        ours->fewest_keys = VOCAB_MIN(ours->fewest_keys, theirs->fewest_keys);
        merge_members(seen, &ours->members, &theirs->members);
    }
}

void vocab_seen_columns_merge(vocab_seen_columns *seen, const vocab_seen_columns *other) {
    merge_members(seen, &seen->columns, &other->columns);
}

static void free_members(vocab_seen_members *members) {
    for (size_t i = 0; i < members->n; i++) {
        free(members->at[i].name.at);
        free_members(&members->at[i].members);
    }
    free(members->at);
}

void vocab_seen_columns_free(vocab_seen_columns *seen) {
    free_members(&seen->columns);
    free(seen->header.at);
}
