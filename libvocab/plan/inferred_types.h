/* load_dataset gives each column of a CSV or of JSON the type that it has in the first batch, and fails if a later
 * value cannot be cast to that. */
#pragma once

#include "formats/format.h"

static inline bool vocab_format_is_json(const vocab_corpus_format *format) {
    return format == &vocab_format_jsonl || format == &vocab_format_json;
}

static inline bool vocab_loader_infers_types(const vocab_corpus_format *format) {
    return vocab_format_is_json(format) || vocab_format_is_delimited(format);
}

/* A value has one or two of these bits. A column has those of all its values, and none if it is absent. */
enum {
    VOCAB_INFERS_NULL = 1 << 0,
    VOCAB_INFERS_NAN = 1 << 1, /* what pandas makes of a missing value in a CSV */
    VOCAB_INFERS_INTEGER = 1 << 2,
    VOCAB_INFERS_NEGATIVE = 1 << 3,    /* an integer of a CSV, which rules out uint64 */
    VOCAB_INFERS_LARGE = 1 << 4,       /* an int64 past 2**53, which Arrow will not cast to a float */
    VOCAB_INFERS_UNSIGNED = 1 << 5,    /* an integer of a CSV that needs uint64 */
    VOCAB_INFERS_WHOLE_FLOAT = 1 << 6, /* it makes a column one of floats, but can be cast to an integer */
    VOCAB_INFERS_FLOAT = 1 << 7,
    VOCAB_INFERS_BOOLEAN = 1 << 8,
    VOCAB_INFERS_TIMESTAMP = 1 << 9, /* what Arrow makes of a JSON string that is an ISO 8601 date */
    VOCAB_INFERS_OVERFLOW = 1 << 10, /* beside another bit: an integer or a date that loads only among texts */
    VOCAB_INFERS_TEXT = 1 << 11,
    VOCAB_INFERS_LIST = 1 << 12,
    VOCAB_INFERS_OBJECT = 1 << 13,

    VOCAB_INFERS_MISSING = VOCAB_INFERS_NULL | VOCAB_INFERS_NAN,
    VOCAB_INFERS_INT64 = VOCAB_INFERS_INTEGER | VOCAB_INFERS_NEGATIVE | VOCAB_INFERS_LARGE,
    VOCAB_INFERS_FLOATS = VOCAB_INFERS_WHOLE_FLOAT | VOCAB_INFERS_FLOAT,
    VOCAB_INFERS_NUMBERS = VOCAB_INFERS_INT64 | VOCAB_INFERS_UNSIGNED | VOCAB_INFERS_FLOATS,
    VOCAB_INFERS_STRINGS = VOCAB_INFERS_TIMESTAMP | VOCAB_INFERS_TEXT,
    VOCAB_INFERS_NESTED = VOCAB_INFERS_LIST | VOCAB_INFERS_OBJECT,
};

enum { VOCAB_EXACT_DIGITS = 15 }; /* a float holds every integer of so many */

unsigned vocab_infer_json_type(const vocab_cell *value);
unsigned vocab_infer_csv_type(vocab_str cell);

/* Whether a string, as far as its ends show, is itself JSON. */
bool vocab_spells_json(vocab_str text);

/* Whether a column has values, and all that are not missing have one of the `wanted` types. */
static inline bool vocab_infers_only(unsigned types, unsigned wanted) {
    return types & wanted && !(types & ~(wanted | VOCAB_INFERS_MISSING | VOCAB_INFERS_OVERFLOW));
}

/* Whether there are two or more of numbers, booleans, strings, lists and objects. */
bool vocab_types_are_mixed(unsigned types);

/* What becomes of values that are read in one batch: beside a fraction, for one, a large integer is a float. */
unsigned vocab_promote_types(unsigned types, bool is_csv);

/* The types that later batches may have, in a column whose first batch has these. All are promoted. */
unsigned vocab_castable_types(unsigned first_types);
