/* Follows one thread's records through the batches in which load_dataset would read a CSV or JSON. */
#pragma once

#include "formats/reader.h"
#include "run/corpus.h"
#include "run/seen_columns.h"

/* What load_dataset takes from some corpora, and not from others. */
enum {
    /* A blank line, a stray carriage return or a later file's byte order mark: Arrow skips it, and ujson fails. */
    VOCAB_MET_STRAY_SPACE = 1 << 0,
    VOCAB_MET_UNSCANNED_KEYS = 1 << 1,  /* ujson cannot compare the first batch's keys, or an empty file comes first */
    VOCAB_MET_BLANK_START = 1 << 2,     /* a file before the first record, with only white space or [] */
    VOCAB_MET_ARRAY_AFTER_BOM = 1 << 3, /* in a later file, where it is taken for JSON lines */
    VOCAB_MET_LONG_RECORD = 1 << 4,     /* too long for Arrow once ujson has rewritten it */
    VOCAB_MET_PANDAS_BLOCKS = 1 << 5,   /* a batch of a wide CSV, whose blocks of rows pandas types apart */
    VOCAB_MET_ARROW_BLOCKS = 1 << 6,    /* JSON that may be long enough for Arrow to type it in several blocks */
    VOCAB_MET_ONE_FIRST_BLOCK = 1 << 7, /* a first batch of JSON lines so long that it is read as one block */
};

/* Zeroed, it is empty. */
typedef struct {
    vocab_seen_columns seen;
    unsigned met;             /* VOCAB_MET_ bits */
    size_t n_one_row_batches; /* which load_dataset joins before it casts them */

    /* Of the current chunk. */
    const vocab_corpus *corpus; /* NULL if load_dataset would not infer this chunk's types */
    bool is_csv;
    uint64_t row, block_end; /* the next record's number, and the first that is typed apart from the last */
} vocab_loader_batches;

enum { VOCAB_SHORT_RECORD_BYTES = VOCAB_ARROW_LONGEST_LINE / 4 }; /* escaping cannot make these too long */

/* Before a chunk's records. `corpus` is NULL if load_dataset will not read it. */
void vocab_loader_batches_open(vocab_loader_batches *batches, const vocab_chunk *chunk, const vocab_corpus *corpus);

/* Both are for vocab_loader_batches_add. */
void vocab_loader_batches_start_block(vocab_loader_batches *batches);
void vocab_loader_batches_measure(vocab_loader_batches *batches, vocab_str record);

static inline void vocab_loader_batches_add(vocab_loader_batches *batches, vocab_record *record) {
    if (record->state != VOCAB_RECORD_READ) return;
    if (batches->row == batches->block_end) vocab_loader_batches_start_block(batches);
    if (record->source.n > VOCAB_SHORT_RECORD_BYTES) vocab_loader_batches_measure(batches, record->source);
    batches->row++;
    vocab_seen_columns_add(&batches->seen, record);
}

/* After the reader's last record. */
void vocab_loader_batches_close(vocab_loader_batches *batches, const vocab_record_reader *reader);

/* Adds what another thread has met. */
void vocab_loader_batches_merge(vocab_loader_batches *batches, const vocab_loader_batches *other);
