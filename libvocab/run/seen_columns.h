/* The columns that one thread has met in text, or late in a table in memory. A thread takes its chunks in order, so it
 * never misses a name's first record. */
#pragma once

#include "formats/chunk.h"
#include "plan/inferred_types.h"

/* Objects with more different keys than this are followed no further, since those of a mapping would fill the memory.
 */
enum { VOCAB_MOST_NESTED_KEYS = 256 };

/* Types are inferred only for a batch. */
typedef enum { VOCAB_NO_BATCH, VOCAB_FIRST_BATCH, VOCAB_LATER_BATCH } vocab_loader_batch;

typedef struct vocab_seen_column vocab_seen_column;
typedef VOCAB_VEC(vocab_seen_column) vocab_seen_members;

/* Or a key within a column, or the items of a list, which have no name. */
struct vocab_seen_column {
    vocab_buf name;
    unsigned types;                    /* VOCAB_INFERS_ bits, in load_dataset's current batch */
    unsigned first_types, later_types; /* those of its first batch, and of the others, which are promoted */
    size_t fewest_keys;                /* of an object in the first batch */
    bool spells_json;                  /* for a key within a column: some string of it is itself JSON */
    uint64_t last_object;              /* the number of the last that had this key */
    vocab_seen_members members;
};

/* Zeroed, it is empty. */
typedef struct {
    vocab_seen_members columns;
    vocab_u32s header; /* for each name in the current chunk's, its index among those */
    size_t n_judged;   /* by run/late_columns.h */
    uint64_t n_objects;
    vocab_loader_batch batch; /* of the next record */
} vocab_seen_columns;

/* Before a chunk's records: adds the names in its header. */
void vocab_seen_columns_open(vocab_seen_columns *seen, const vocab_chunk *chunk);

/* Adds the keys of a JSON record. In a batch, also adds the types of any record's values, and marks the record as
 * tidied if it repeats a key. */
void vocab_seen_columns_add(vocab_seen_columns *seen, vocab_record *record);

/* Moves each column's types to those of the first or the later batches. */
void vocab_seen_columns_end_batch(vocab_seen_columns *seen, bool is_csv);

/* Adds what another thread has seen. */
void vocab_seen_columns_merge(vocab_seen_columns *seen, const vocab_seen_columns *other);

void vocab_seen_columns_free(vocab_seen_columns *seen);
