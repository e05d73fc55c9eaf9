/* Encoders turn a record's cells into fields. To add one, write its file and use it in job/plan.c. */
#pragma once

#include "corpus/record.h"
#include "encode/batch.h"

typedef struct vocab_encoder vocab_encoder;

typedef struct {
    /* Makes one thread's state, or NULL when out of memory. An encoder that needs none leaves both hooks NULL. */
    void *(*lane_new)(const vocab_encoder *encoder);
    void (*lane_free)(void *lane);

    /* Appends one record to each of its fields, through the gate. What is wrong with the record goes to the batch's
     * faults. Returns false only when out of memory. */
    bool (*encode)(const vocab_encoder *encoder, void *lane, const vocab_record *record, vocab_batch *batch);
} vocab_encoder_kind;

struct vocab_encoder {
    const vocab_encoder_kind *kind;
    size_t field;                 /* the first that it fills */
    size_t columns[2], n_columns; /* the cells that it reads */
    const vocab_column_names *column_names;

    const vocab_tokenizer *tokenizer; /* subwords */
    size_t n_cache_bytes;             /* subwords, for each thread */
    int64_t ignore_index;             /* ids, if they are labels */
    bool takes_booleans;              /* ids */
};

/* A text into a field of token ids. A pair of texts also fills the next field, with segment ids. */
extern const vocab_encoder_kind vocab_encode_subwords;

/* Whole numbers as they are: a list of them or, for a label, one alone. */
extern const vocab_encoder_kind vocab_encode_ids;

/* Fills no field, and refuses a record that has the column: its ids would go unchecked. */
extern const vocab_encoder_kind vocab_encode_absence;
