/* What a corpus format gives: a record, with a cell for each column that the plan reads. */
#pragma once

#include "base/integers.h"
#include "base/limits.h"
#include "parse/json.h"

/* Cells have the shapes of JSON values in every format, so an encoder is written once. */
typedef vocab_json vocab_cell;

typedef struct {
    const char *names[VOCAB_MAX_FIELDS];
    bool holds_numbers[VOCAB_MAX_FIELDS]; /* else text. Lists of numbers must be read with vocab_items */
    bool is_tensor[VOCAB_MAX_FIELDS];     /* so a reader may give a list of finite floats with its length alone */
    size_t n;
} vocab_column_names;

enum { VOCAB_ARROW_LONGEST_LINE = 1000000 }; /* of JSON, in pyarrow 27; earlier releases take several megabytes */

typedef enum {
    VOCAB_RECORD_READ,
    VOCAB_RECORD_BLANK, /* a line, but no record */
    VOCAB_RECORD_MALFORMED,
    VOCAB_RECORD_NOT_UTF8,
    VOCAB_RECORD_DAMAGED,
    VOCAB_RECORD_NO_MEMORY,
} vocab_record_state;

/* Valid until its reader reads again. Text cells are followed by VOCAB_PADDING readable bytes. */
typedef struct {
    vocab_record_state state;
    const char *problem; /* why it is malformed or damaged */
    const char *tidied;  /* static text on what was forgiven that `datasets` would misread; or NULL */
    vocab_str source;    /* the text that it was read from, or the part that is not UTF-8 */
    int64_t line;        /* on which that starts, from 1 in its chunk; 0 if there are none */
    const vocab_cell *cells[VOCAB_MAX_FIELDS]; /* NULL where the record lacks the column */
    const vocab_cell *whole;                   /* an object of all its columns, if no header names them */
    unsigned json_extensions;                  /* of `whole`: VOCAB_JSON_HAS_ bits */
    const vocab_str *row;                      /* of a CSV: the text of each cell, read or not */
    uint64_t float_columns;                    /* a bit for each whose numbers are stored as floats, whole or not */

    /* NULL, or an entry for each column. An entry with a dtype has the items of that column's list, as the file stores
     * them, and the cell is then an empty list. Only columns that hold numbers are packed. */
    const vocab_integers *packed;
} vocab_record;

/* A column's list of integers as it is stored; or NULL, if its cell has the items. */
static inline const vocab_integers *vocab_record_packed(const vocab_record *record, size_t column) {
    return record->packed && record->packed[column].dtype.width ? &record->packed[column] : NULL;
}
