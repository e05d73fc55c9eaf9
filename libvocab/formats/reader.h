/* Reads the records of a chunk, in any format. Each thread has a reader of its own. */
#pragma once

#include "formats/chunk.h"

enum { VOCAB_NO_COLUMN = -1 };

/* What is kept for one column of the plan. */
typedef struct {
    int64_t place; /* its index among the file's columns, if the file names them; or VOCAB_NO_COLUMN */
    vocab_json_parser *json;
    vocab_buf text;
    VOCAB_VEC(vocab_cell) cells;
    vocab_cell cell;
} vocab_column_state;

typedef struct {
    const vocab_json *article, *paragraph, *question;
} vocab_squad_question;

typedef VOCAB_VEC(vocab_squad_question) vocab_squad_questions;

/* Zeroed, it is empty. */
struct vocab_record_reader {
    const vocab_column_names *columns;
    const vocab_chunk *chunk;
    vocab_str rest;   /* of the chunk's text or ids */
    uint64_t n_taken; /* of its rows */
    uint64_t n_lines; /* passed so far */
    vocab_json_parser *json;
    vocab_buf copy;    /* of a record that had to be rewritten */
    vocab_str article; /* of SQuAD: the text that `questions` were parsed from */
    vocab_squad_questions questions;
    VOCAB_VEC(vocab_str) row; /* of a CSV */
    char problem[200];
    vocab_column_state states[VOCAB_MAX_FIELDS];
    vocab_integers packed[VOCAB_MAX_FIELDS];
};

/* Spells a float that a file stores in binary, for a cell. */
enum { VOCAB_NUMBER_BYTES = 32 };
void vocab_float_spell(double value, char digits[static VOCAB_NUMBER_BYTES]);

/* Goes to the start of a loaded chunk. */
vocab_status vocab_records_open(vocab_record_reader *reader, const vocab_chunk *chunk,
                                const vocab_column_names *columns, vocab_error *err);
void vocab_records_free(vocab_record_reader *reader);

/* Returns false at the chunk's end. */
static inline bool vocab_records_take(vocab_record_reader *reader, vocab_record *out) {
    out->line = 0;
    out->source.n = 0;
    out->tidied = NULL;
    out->packed = NULL;
    out->whole = NULL;
    out->float_columns = 0;
    return !reader->chunk->read_error.code && reader->chunk->input->container->next(reader, out);
}

/* The same, but passes over blank lines. */
static inline bool vocab_records_take_counted(vocab_record_reader *reader, vocab_record *out) {
    while (vocab_records_take(reader, out))
        if (out->state != VOCAB_RECORD_BLANK) return true;
    return false;
}

/* All that a container keeps between records, so that another reader of the same chunk can go on from there. */
typedef struct {
    vocab_str rest;
    uint64_t n_taken, n_lines;
} vocab_records_position;

static inline vocab_records_position vocab_records_tell(const vocab_record_reader *reader) {
    return (vocab_records_position){.rest = reader->rest, .n_taken = reader->n_taken, .n_lines = reader->n_lines};
}

static inline void vocab_records_seek(vocab_record_reader *reader, vocab_records_position position) {
    reader->rest = position.rest;
    reader->n_taken = position.n_taken;
    reader->n_lines = position.n_lines;
}

/* Which columns a chunk shows its file to have. */
typedef struct {
    bool is_known; /* not if it has neither a header nor a sound record */
    bool has[VOCAB_MAX_FIELDS];
    vocab_dtype dtypes[VOCAB_MAX_FIELDS]; /* of those that are stored as integers */
} vocab_columns_found;

/* The next three need a reader at the start of its chunk, and read on from there. */

/* Looks through at most n_most_records sound records. */
vocab_status vocab_records_find_columns(vocab_record_reader *reader, size_t n_most_records, vocab_columns_found *found,
                                        vocab_error *err);

/* Appends a list of the columns for a message, and suggests the nearest to the one that was wanted. */
vocab_status vocab_records_list_columns(vocab_record_reader *reader, const char *wanted, vocab_buf *out,
                                        vocab_error *err);

/* Appends the names of the file's columns; or, where each record names its own, those of the first records. */
vocab_status vocab_records_name_columns(vocab_record_reader *reader, size_t n_most_records, vocab_strings *out,
                                        vocab_error *err);

/* For a format with the one column `name`: the first finds the plan's columns of that name, and the second
 * gives them a record's cell. */
void vocab_records_place_only(vocab_record_reader *reader, const char *name);
void vocab_records_give_only(vocab_record_reader *reader, vocab_cell cell, vocab_record *out);

/* Marks a record as malformed. */
void vocab_records_refuse(vocab_record_reader *reader, vocab_record *out, const char *format, ...) VOCAB_PRINTF(3);
