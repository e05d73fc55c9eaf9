/* How Arrow lays out arrays. Offsets and indexes come from a file, so each is checked before it is followed. */
#pragma once

#include "base/integers.h"
#include "formats/arrow/abi.h"

typedef enum {
    VOCAB_LAYOUT_UNREADABLE,
    VOCAB_LAYOUT_NULL,
    VOCAB_LAYOUT_BOOLEAN,
    VOCAB_LAYOUT_INTEGER,
    VOCAB_LAYOUT_FLOAT,
    VOCAB_LAYOUT_STRING, /* or binary, as is the next */
    VOCAB_LAYOUT_STRING_VIEW,
    VOCAB_LAYOUT_LIST,
    VOCAB_LAYOUT_LIST_VIEW,
    VOCAB_LAYOUT_STRUCT,
    VOCAB_LAYOUT_DICTIONARY,
    VOCAB_LAYOUT_DENSE_UNION,
} vocab_arrow_layout;

vocab_arrow_layout vocab_arrow_layout_of(const struct ArrowSchema *schema);

/* An array with its type; borrowed. */
typedef struct {
    const struct ArrowSchema *schema;
    const struct ArrowArray *data;
    vocab_arrow_layout layout;
} vocab_arrow_array;

static inline vocab_arrow_array vocab_arrow_array_of(const struct ArrowSchema *schema, const struct ArrowArray *data) {
    return (vocab_arrow_array){.schema = schema, .data = data, .layout = vocab_arrow_layout_of(schema)};
}

static inline vocab_arrow_array vocab_arrow_child(vocab_arrow_array parent, int64_t index) {
    return vocab_arrow_array_of(parent.schema->children[index], parent.data->children[index]);
}

static inline bool vocab_arrow_is_list(vocab_arrow_array array) {
    return array.layout == VOCAB_LAYOUT_LIST || array.layout == VOCAB_LAYOUT_LIST_VIEW;
}

/* Some rows of an array. */
typedef struct {
    vocab_arrow_array array;
    int64_t start, end;
} vocab_arrow_range;

/* ---- Values, each for arrays of its layout ---- */

bool vocab_arrow_is_null(vocab_arrow_array array, int64_t row);
bool vocab_arrow_boolean_at(vocab_arrow_array array, int64_t row);
double vocab_arrow_float_at(vocab_arrow_array array, int64_t row);

/* Whether it is a range of floats with no null, NaN or infinity. */
bool vocab_arrow_holds_finite_floats(vocab_arrow_range range);

/* All of its integers, or of a dictionary's indexes. */
vocab_integers vocab_arrow_integers(vocab_arrow_array array);

/* Both give false if the row points outside its data. The second finds the values that a row stands for: the items of a
 * list, the entry of a dictionary, or the member of a union. */
bool vocab_arrow_string_at(vocab_arrow_array array, int64_t row, vocab_str *out);
bool vocab_arrow_follow(vocab_arrow_array array, int64_t row, vocab_arrow_range *out);

/* ---- Sizes ---- */

/* The bytes of some rows with every dictionary entry and view written out, at four for each value besides its text. */
uint64_t vocab_arrow_decoded_bytes(vocab_arrow_array array, int64_t start, int64_t end);

/* The same for all dictionaries in an array, used or not. */
uint64_t vocab_arrow_dictionary_bytes(vocab_arrow_array array);

/* The values that Parquet stores for some rows, in all leaf columns. A null or an empty list takes one in each. */
int64_t vocab_arrow_parquet_values(vocab_arrow_array array, int64_t start, int64_t end);
