/* Finds a shard's blocks without holding its index, since the indexes of a terabyte of ids would take gigabytes in each
 * of a trainer's workers. The map keeps a summary of each page of the index, and reads that page again. */
#pragma once

#include "io/file.h"
#include "shard/format.h"

/* A record's length, or a value. */
typedef struct {
    size_t field;
    vocab_stream stream;
    uint64_t index;
    bool is_by_value; /* for a length: `index` is that of one of its record's values */
} vocab_item;

typedef struct {
    vocab_block block;
    uint64_t offset;      /* of its frame */
    uint64_t first_item;  /* in its stream */
    uint64_t first_value; /* of a block of lengths: where the values of its first record start */
} vocab_block_place;

static inline bool vocab_place_holds(const vocab_block_place *place, vocab_item item) {
    if (place->block.field != item.field || place->block.stream != item.stream) return false;
    return item.is_by_value ? item.index - place->first_value < place->block.total
                            : item.index - place->first_item < place->block.n_values;
}

/* Zeroed, it is empty. */
typedef struct {
    uint64_t *summaries; /* to be freed */
    size_t n_blocks, n_fields;
    uint64_t entries_offset;
} vocab_block_map;

/* From an index that has passed its checks. VOCAB_ERR_DAMAGED comes without the path, in both. */
vocab_status vocab_block_map_make(vocab_block_map *map, const vocab_layout *layout, const vocab_blocks *index,
                                  vocab_error *err);

/* Finds the block of one of the shard's items. Overwrites `scratch`. */
vocab_status vocab_block_map_find(const vocab_block_map *map, const vocab_file *opened, vocab_item item,
                                  vocab_buf *scratch, vocab_block_place *out, vocab_error *err);

/* Among n rising numbers that start with 0 and lie `stride` apart, the last that is at most `wanted`. */
size_t vocab_last_at_most(const uint64_t *numbers, size_t n, size_t stride, uint64_t wanted);
