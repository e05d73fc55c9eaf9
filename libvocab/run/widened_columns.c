#include "run/widened_columns.h"

/* Objects whose keys are none, or differ within the first batch, are kept as JSON, and so take anything. */
static bool is_kept_as_json(const vocab_seen_column *column) {
    size_t n_keys = 0;
    for (size_t i = 0; i < column->members.n; i++) n_keys += column->members.at[i].first_types != 0;
    return !column->fewest_keys || column->fewest_keys < n_keys;
}

static bool widens(const vocab_seen_column *column) {
    if (is_kept_as_json(column)) return false;
    if (column->later_types & ~vocab_castable_types(column->first_types)) return true;
    bool has_unseen_keys = column->members.n > VOCAB_MOST_NESTED_KEYS;
    if (has_unseen_keys && column->later_types & VOCAB_INFERS_OBJECT) return true;
    bool is_nested = vocab_infers_only(column->first_types, VOCAB_INFERS_LIST) ||
                     vocab_infers_only(column->first_types, VOCAB_INFERS_OBJECT);
    for (size_t i = 0; is_nested && i < column->members.n; i++)
        if (widens(&column->members.at[i])) return true;
    return false;
}

/* By name, since the order depends on the threads. */
const vocab_seen_column *vocab_find_widened_column(const vocab_seen_columns *seen) {
    const vocab_seen_column *first = NULL;
    for (size_t i = 0; i < seen->columns.n; i++) {
        const vocab_seen_column *column = &seen->columns.at[i];
        if (!widens(column)) continue;
        if (!first || strcmp(vocab_buf_str(&column->name).at, vocab_buf_str(&first->name).at) < 0) first = column;
    }
    return first;
}
