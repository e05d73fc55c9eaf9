/* A shard of MosaicML's streaming library, or a chunk of litdata, as its folder's index.json describes it. Both hold a
 * u32 count of samples, a u32 offset for each sample and for the end, and then the samples. A sample has a u32 size for
 * each column whose size is not fixed, and then the columns. */
#pragma once

#include "formats/fingerprint.h"
#include "formats/format.h"

#define VOCAB_SAMPLES_INDEX "index.json"

typedef enum {
    VOCAB_SAMPLE_UNREAD,  /* text, pictures and so on */
    VOCAB_SAMPLE_SCALAR,  /* one number */
    VOCAB_SAMPLE_ARRAY,   /* bare numbers */
    VOCAB_SAMPLE_NDARRAY, /* MDS's: a byte for the type if the column has none, the shape, and the numbers */
} vocab_sample_kind;

typedef struct {
    char name[64];
    char encoding[32]; /* as the index spells it */
    vocab_sample_kind kind;
    vocab_dtype dtype; /* of floats, only the width */
    bool has_floats;
    uint32_t n_fixed_bytes; /* or 0 */
} vocab_sample_column;

/* One block of memory. */
typedef struct vocab_sample_shard {
    char file[256]; /* from the index's folder */
    uint64_t n_samples;
    bool is_compressed; /* the whole file */
    bool is_bare;       /* a sample is its one column, with no size before it */
    bool has_hash;
    uint64_t hash; /* XXH64 of the file, decompressed */
    vocab_export_fingerprint fingerprint;
    size_t n_columns;
    vocab_sample_column columns[];
} vocab_sample_shard;

/* Its index among the columns, or -1. */
static inline int vocab_sample_column_named(const vocab_sample_shard *shard, const char *name) {
    for (size_t i = 0; i < shard->n_columns; i++)
        if (!strcmp(shard->columns[i].name, name)) return (int)i;
    return -1;
}
