/* Collects the faults that checks find: for each code and field, a count and the first few examples. findings/ puts
 * them into words. */
#pragma once

#include "base/limits.h"
#include "diagnostics/codes.h"
#include "diagnostics/snippet.h"

/* What --allow and --strict make of a fault. Zeroed, it changes nothing. */
typedef struct {
    vocab_codes allowed;
    bool is_strict;
} vocab_policy;

enum { VOCAB_MAX_EXAMPLES = 5, VOCAB_NOWHERE = -1 };

/* Records and positions count from 0, lines from 1. A member that does not apply is VOCAB_NOWHERE. */
typedef struct {
    const char *file;
    int64_t record, line, position;
} vocab_place;

/* A --part that begins inside a file does not know how many records and lines precede it. It counts from this value,
 * which a merge replaces with the true offset. */
#define VOCAB_UNPLACED ((int64_t)1 << 62)

static inline bool vocab_is_unplaced(int64_t index) {
    return index >= VOCAB_UNPLACED;
}

static inline vocab_place vocab_whole_file(const char *file) {
    return (vocab_place){.file = file, .record = VOCAB_NOWHERE, .line = VOCAB_NOWHERE, .position = VOCAB_NOWHERE};
}

typedef struct {
    vocab_place place;
    char id[64];      /* a JSON number, since a label may not fit any integer type; or empty */
    char detail[256]; /* what is wrong here; may hold users' text */
    bool is_fraction; /* the value at fault is a number with a fractional part */
    bool is_settled;  /* its snippet is final */
    vocab_snippet snippet;
} vocab_example;

/* The example's id, clamped to 64 bits; 0 if it has none. */
static inline int64_t vocab_example_id(const vocab_example *example) {
    return strtoll(example->id, NULL, 10);
}

typedef struct {
    vocab_code code;
    int field;
    bool is_error; /* before --allow and --strict, which vocab_fault_refuses applies */
    uint64_t count;
    size_t n_examples;
    vocab_example examples[VOCAB_MAX_EXAMPLES];

    /* For encode/rollback.c: the counts before the current record, and the occurrences in dropped records. */
    uint64_t saved_count, n_dropped;
    size_t n_saved_examples;
} vocab_fault;

typedef VOCAB_VEC(vocab_fault) vocab_faults;

static inline bool vocab_fault_refuses(const vocab_fault *fault, vocab_policy policy) {
    return !(policy.allowed & vocab_code_bit(fault->code)) && (fault->is_error || policy.is_strict);
}

/* Counts one occurrence. Returns its example, to be filled in, if it is among the first; else NULL. */
vocab_example *vocab_faults_count(vocab_faults *faults, vocab_code code, int field, vocab_place place);

/* The same, with a severity in place of the code's default. */
vocab_example *vocab_faults_count_as(vocab_faults *faults, vocab_code code, bool is_error, int field,
                                     vocab_place place);

/* Each fills in a part of an example, and does nothing to NULL. */
void vocab_example_set_id(vocab_example *example, int64_t id);
void vocab_example_describe(vocab_example *example, const char *format, ...) VOCAB_PRINTF(2);

/* Counts one occurrence, and describes it if it is among the first. */
void vocab_faults_add(vocab_faults *faults, vocab_code code, int field, vocab_place place, const char *format, ...)
    VOCAB_PRINTF(5);

/* Adds the faults of a later unit, whose places count from the given record and line. */
void vocab_faults_extend(vocab_faults *faults, const vocab_faults *later, uint64_t n_records_before,
                         uint64_t n_lines_before);

/* The first fault with that code, or NULL. */
const vocab_fault *vocab_faults_find(const vocab_faults *faults, vocab_code code);

/* The error that was met first, or NULL. */
const vocab_fault *vocab_faults_first_error(const vocab_faults *faults, vocab_policy policy);
