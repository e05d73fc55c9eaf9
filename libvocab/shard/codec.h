/* One block of values to one zstd frame, and back. A packer or an unpacker serves one thread at a time. */
#pragma once

#include "shard/format.h"

typedef enum { VOCAB_LEVEL_FAST, VOCAB_LEVEL_SMALL } vocab_level;

typedef struct vocab_packer vocab_packer;

vocab_packer *vocab_packer_new(vocab_level level); /* NULL when out of memory */
void vocab_packer_free(vocab_packer *packer);

/* A block's frame may depend on the blocks packed since this, and on no others. All of them have one storage. */
void vocab_packer_start_stream(vocab_packer *packer);

/* Appends the frame for block->n_values values, which must fit the storage. Sets the block's size, codec and
 * checksum. */
vocab_status vocab_block_pack(vocab_packer *packer, vocab_storage storage, const uint32_t *values, vocab_block *block,
                              vocab_buf *out, vocab_error *err);

typedef struct vocab_unpacker vocab_unpacker;

vocab_unpacker *vocab_unpacker_new(void); /* NULL when out of memory */
void vocab_unpacker_free(vocab_unpacker *unpacker);

/* Fills values[block->n_values] from the frame, once its checksum has passed. */
vocab_status vocab_block_unpack(vocab_unpacker *unpacker, vocab_storage storage, const vocab_block *block,
                                const char *frame, uint32_t *values, vocab_error *err);
