/* A compiled folder's records, as JSON Lines or as text. */
#pragma once

#include "vocab.h"

typedef struct {
    bool decodes;             /* JSON has the tokens beside the ids */
    bool shows_text, colours; /* in place of JSON, text with its targets marked */
    uint64_t n_most_records;
} vocab_dump_options;

/* No id is written before its checksum has passed. */
vocab_status vocab_dump(const vocab_dataset *dataset, vocab_dump_options options, vocab_write_fn *write, void *context,
                        vocab_error *err);
