/* The index has a few bytes for each record of the sources: all that a mix needs to decide what goes where. */
#pragma once

#include "mix/schema.h"
#include "run/sink.h"

typedef enum {
    VOCAB_RECORD_TRAIN,
    VOCAB_RECORD_VALIDATION,
    VOCAB_RECORD_DUPLICATE,
    VOCAB_RECORD_EMPTY, /* a packed row has no sequence of length 0 */
} vocab_record_use;

typedef struct {
    uint32_t n_ids;
    uint32_t n_bytes; /* in a bucket */
    vocab_record_use use;
} vocab_indexed_record;

typedef VOCAB_VEC(vocab_indexed_record) vocab_record_index;

/* A sink that appends to `index` the n_records of the sources, and finds their duplicates. The options' faults get
 * any warning. It is never published. Sets *out even on failure, if there is something to free. */
vocab_status vocab_index_sink_open(const vocab_sink_options *options, const vocab_mix_schema *schema,
                                   uint64_t n_records, vocab_record_index *index, vocab_sink **out, vocab_error *err);
