/* The evidence that findings are made from: for each cause and field, a count and the first places. */
#pragma once

#include "base/buf.h"

typedef enum {
    VOCAB_ID_RANGE,
    VOCAB_UNKNOWN_SYMBOL,
    VOCAB_BAD_LABEL,
    VOCAB_BAD_RECORD,
    VOCAB_BAD_UTF8,
    VOCAB_EMPTY,
    VOCAB_DAMAGED,
    VOCAB_WIDTH_TOO_SMALL,
    VOCAB_SKIPPED_SYMBOL,
    VOCAB_UNICODE_VERSION,
    VOCAB_VOCAB_CONFLICT,
    VOCAB_WIDER_DTYPE,
    VOCAB_NO_SEPARATOR,
} vocab_code;

static inline bool vocab_code_is_error(vocab_code code) {
    return code < VOCAB_SKIPPED_SYMBOL;
}

enum { VOCAB_MAX_EXAMPLES = 5, VOCAB_NO_FIELD = -1, VOCAB_NOWHERE = -1 };

/* Records and positions count from 0, lines from 1. A part that does not apply is VOCAB_NOWHERE. */
typedef struct {
    const char *file;
    int64_t record, line, position;
} vocab_place;

static inline vocab_place vocab_whole_file(const char *file) {
    return (vocab_place){file, VOCAB_NOWHERE, VOCAB_NOWHERE, VOCAB_NOWHERE};
}

typedef struct {
    vocab_place place;
    char id[64];      /* a JSON number, since a label may not fit any integer type; or empty */
    char detail[256]; /* what is wrong here; may hold users' text */
} vocab_example;

typedef struct {
    vocab_code code;
    int field;
    uint64_t count;
    size_t n_examples;
    vocab_example examples[VOCAB_MAX_EXAMPLES];
} vocab_fault;

typedef VOCAB_VEC(vocab_fault) vocab_faults;

/* Counts one occurrence. Returns its example, to be filled in, if it is among the first; else NULL. */
vocab_example *vocab_faults_count(vocab_faults *faults, vocab_code code, int field, vocab_place place);

/* Counts one occurrence, and describes it if it is among the first. */
void vocab_faults_add(vocab_faults *faults, vocab_code code, int field, vocab_place place, const char *format, ...)
    VOCAB_PRINTF(5);

/* Adds the faults of a later unit, whose places count from the given record and line. */
void vocab_faults_extend(vocab_faults *faults, const vocab_faults *later, uint64_t n_records_before,
                         uint64_t n_lines_before);

/* The first of that code, or NULL. */
const vocab_fault *vocab_faults_find(const vocab_faults *faults, vocab_code code);

/* The error that was met first, or NULL. */
const vocab_fault *vocab_faults_first_error(const vocab_faults *faults);
