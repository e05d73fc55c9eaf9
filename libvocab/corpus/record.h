/* What a corpus format gives: a record, with a cell for each column that the plan reads. */
#pragma once

#include "base/json.h"
#include "base/limits.h"

/* Cells have the shapes of JSON values in every format, so an encoder is written once. */
typedef vocab_json vocab_cell;

typedef struct {
    const char *names[VOCAB_MAX_FIELDS];
    size_t n;
} vocab_column_names;

typedef enum {
    VOCAB_RECORD_READ,
    VOCAB_RECORD_BLANK, /* a line, but no record */
    VOCAB_RECORD_MALFORMED,
    VOCAB_RECORD_NOT_UTF8,
    VOCAB_RECORD_NO_MEMORY,
} vocab_record_state;

/* Valid until its reader reads again. Text cells are followed by VOCAB_PADDING readable bytes. */
typedef struct {
    vocab_record_state state;
    const char *problem;                       /* static text, for a record that could not be read */
    const vocab_cell *cells[VOCAB_MAX_FIELDS]; /* NULL where the record lacks the column */
    const vocab_cell *whole;                   /* an object of all its columns, for messages */
} vocab_record;

/* One thread's state, for every format. */
typedef struct {
    const vocab_column_names *columns;
    vocab_json_parser *json;
    vocab_cell plain_text[3];
} vocab_record_reader;

/* A format that holds a record a line. To add one, write its file and list it in formats.c. */
typedef struct {
    const char *name;        /* as --format spells it */
    const char *suffixes[4]; /* ended by NULL */
    /* The line comes without its ending, and is followed by that ending or NUL, then padding. */
    void (*read_line)(vocab_record_reader *reader, vocab_str line, vocab_record *out);
} vocab_corpus_format;

extern const vocab_corpus_format vocab_format_jsonl, vocab_format_text;

/* Points the record's cells at the members of an object. */
static inline void vocab_record_select(const vocab_record_reader *reader, const vocab_cell *object, vocab_record *out) {
    out->state = VOCAB_RECORD_READ;
    out->whole = object;
    for (size_t i = 0; i < reader->columns->n; i++) out->cells[i] = vocab_json_get(object, reader->columns->names[i]);
}
