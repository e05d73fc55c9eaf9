/* Folders of MosaicML's streaming library (MDS) and of litdata, whose index.json lists their shards. */
#pragma once

#include "formats/samples/shard.h"

/* Zeroed, it is empty. */
typedef struct {
    const char *dir;
    const vocab_reading *reading;
    const vocab_corpus_format *format;      /* NULL if the folder is of neither library */
    VOCAB_VEC(vocab_sample_shard *) shards; /* the caller takes one by setting it to NULL */
} vocab_sample_index;

/* Set `dir` and `reading` first. Free the index even if this fails. */
vocab_status vocab_sample_index_read(vocab_sample_index *index, vocab_error *err);
void vocab_sample_index_free(vocab_sample_index *index);
