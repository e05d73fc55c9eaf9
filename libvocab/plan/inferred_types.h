/* load_dataset gives each column of a CSV or of JSON the type that it has in the first batch, and fails if a later
 * value cannot be cast to that. */
#pragma once

#include "formats/chunk.h"

static inline bool vocab_loader_infers_types(const vocab_corpus_format *format) {
    return format == &vocab_format_jsonl || format == &vocab_format_json || vocab_format_is_delimited(format);
}

typedef enum { VOCAB_NO_BATCH, VOCAB_FIRST_BATCH, VOCAB_LATER_BATCH } vocab_loader_batch;

enum { VOCAB_FIRST_JSON_BYTES = 10 << 20, VOCAB_FIRST_CSV_ROWS = 10000 }; /* load_dataset's `chunksize` */

/* For a chunk's record, where `first` is the input that load_dataset starts with, or NULL. None in other formats. A
 * JSON array is one batch, however long. */
static inline vocab_loader_batch vocab_loader_batch_of(const vocab_input *first, const vocab_chunk *chunk,
                                                       uint64_t record) {
    const vocab_corpus_format *format = chunk->input->format;
    bool is_first = chunk->input == first;
    if (!first || format != first->format || !vocab_loader_infers_types(format)) return VOCAB_NO_BATCH;
    if (format == &vocab_format_jsonl)
        is_first &= chunk->text.offset < VOCAB_FIRST_JSON_BYTES;
    else if (vocab_format_is_delimited(format))
        is_first &= chunk->text.n_rows_before + record < VOCAB_FIRST_CSV_ROWS;
    return is_first ? VOCAB_FIRST_BATCH : VOCAB_LATER_BATCH;
}

/* One value's type. A column's values make a set of these bits, which is empty if the column is absent. */
typedef enum {
    VOCAB_INFERS_NULL = 1 << 0,
    VOCAB_INFERS_NAN = 1 << 1, /* what pandas makes of a missing value in a CSV */
    VOCAB_INFERS_INTEGER = 1 << 2,
    VOCAB_INFERS_WHOLE_FLOAT = 1 << 3, /* it makes a column one of floats, but can be cast to an integer */
    VOCAB_INFERS_FLOAT = 1 << 4,
    VOCAB_INFERS_BOOLEAN = 1 << 5,
    VOCAB_INFERS_TIMESTAMP = 1 << 6, /* what Arrow makes of a JSON string that is an ISO 8601 date */
    VOCAB_INFERS_TEXT = 1 << 7,
    VOCAB_INFERS_LIST = 1 << 8,
    VOCAB_INFERS_OBJECT = 1 << 9,

    VOCAB_INFERS_MISSING = VOCAB_INFERS_NULL | VOCAB_INFERS_NAN,
    VOCAB_INFERS_NUMBERS = VOCAB_INFERS_INTEGER | VOCAB_INFERS_WHOLE_FLOAT | VOCAB_INFERS_FLOAT,
    VOCAB_INFERS_NESTED = VOCAB_INFERS_LIST | VOCAB_INFERS_OBJECT,
} vocab_inferred_type;

vocab_inferred_type vocab_infer_json_type(const vocab_cell *value);
vocab_inferred_type vocab_infer_csv_type(vocab_str cell);

/* Whether a column has values, and all that are not missing have one of the `wanted` types. */
static inline bool vocab_infers_only(unsigned types, unsigned wanted) {
    return types & wanted && !(types & ~(wanted | VOCAB_INFERS_MISSING));
}

/* The types that later values may have, in a column whose first batch has these. */
unsigned vocab_castable_types(unsigned first_types);
