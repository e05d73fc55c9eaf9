/* An id's low byte is nearly random and its high bytes are not, so each byte gets a plane, and each plane a zstd block
 * with a Huffman table of its own. Text that repeats itself does better unsplit; only `small` has the time to try. */
#include "shard/codec.h"

#define ZSTD_STATIC_LINKING_ONLY /* for the name of one parameter */
#include <xxhash.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    MAX_BLOCK_BYTES = 4 * VOCAB_BLOCK_VALUES,
    MAX_FRAME_BYTES = MAX_BLOCK_BYTES + 1024,
    SMALL_ZSTD_LEVEL = 13, /* the lowest at which blocks this short match level 3 on a whole file of ids */
    STRIDE = 32,           /* at -O2, GCC vectorizes only a loop whose length is a known multiple of the vector's */
};

struct vocab_packer {
    ZSTD_CCtx *huffman, *thorough; /* the latter for `small` only */
    uint32_t marked[VOCAB_BLOCK_VALUES];
    uint8_t bytes[MAX_BLOCK_BYTES];
    char rival[MAX_FRAME_BYTES];
};

struct vocab_unpacker {
    ZSTD_DCtx *zstd;
    uint8_t bytes[MAX_BLOCK_BYTES];
};

static uint32_t all_ones(vocab_storage storage) {
    return ((uint64_t)1 << 8 * storage.width) - 1;
}

/* ---- Packing ---- */

/* A search for matches that gives up at once, which leaves only the Huffman coder. */
static ZSTD_CCtx *huffman_context(void) {
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    if (!zstd) return NULL;
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_strategy, ZSTD_fast);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_minMatch, 7);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_hashLog, 6);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_targetLength, 4096);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
    return zstd;
}

vocab_packer *vocab_packer_new(vocab_level level) {
    vocab_packer *packer = malloc(sizeof *packer);
    if (!packer) return NULL;
    packer->huffman = huffman_context();
    packer->thorough = level == VOCAB_LEVEL_SMALL ? ZSTD_createCCtx() : NULL;
    if (packer->thorough) ZSTD_CCtx_setParameter(packer->thorough, ZSTD_c_compressionLevel, SMALL_ZSTD_LEVEL);
    if (packer->huffman && (packer->thorough || level == VOCAB_LEVEL_FAST)) return packer;
    vocab_packer_free(packer);
    return NULL;
}

void vocab_packer_free(vocab_packer *packer) {
    if (!packer) return;
    ZSTD_freeCCtx(packer->huffman);
    ZSTD_freeCCtx(packer->thorough);
    free(packer);
}

static void take_plane(const uint32_t *restrict values, size_t n_values, unsigned shift, uint8_t *restrict plane) {
    size_t i = 0;
    for (; i + STRIDE <= n_values; i += STRIDE)
        for (size_t k = 0; k < STRIDE; k++) plane[i + k] = values[i + k] >> shift;
    for (; i < n_values; i++) plane[i] = values[i] >> shift;
}

static void lay_out(vocab_codec codec, const uint32_t *values, size_t n_values, size_t width, uint8_t *bytes) {
    if (codec == VOCAB_CODEC_PLANES)
        for (size_t byte = 0; byte < width; byte++) take_plane(values, n_values, 8 * byte, bytes + byte * n_values);
    else /* each store's spare bytes are overwritten by the next */
        for (size_t i = 0; i < n_values; i++) memcpy(bytes + i * width, &values[i], sizeof *values);
}

/* Gives the frame's size, or a zstd error. */
static size_t compress(ZSTD_CCtx *zstd, vocab_codec codec, const uint8_t *bytes, size_t n_values, size_t width,
                       char *frame) {
    size_t n_bytes = n_values * width, step = codec == VOCAB_CODEC_PLANES ? n_values : n_bytes;
    ZSTD_outBuffer out = {frame, MAX_FRAME_BYTES, 0};
    size_t result = ZSTD_CCtx_setPledgedSrcSize(zstd, n_bytes);
    for (size_t done = 0; !result && done < n_bytes; done += step) {
        ZSTD_inBuffer in = {bytes + done, step, 0};
        result = ZSTD_compressStream2(zstd, &out, &in, done + step < n_bytes ? ZSTD_e_flush : ZSTD_e_end);
    }
    if (!result) return out.pos;
    return ZSTD_isError(result) ? result : (size_t)-ZSTD_error_dstSize_tooSmall;
}

static vocab_status check_zstd(size_t result, vocab_error *err) {
    if (!ZSTD_isError(result)) return VOCAB_OK;
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) return vocab_fail_memory(err);
    return vocab_fail(err, VOCAB_ERR_INTERNAL, "zstd could not compress a block: %s", ZSTD_getErrorName(result));
}

/* Replaces the frame if a real search for matches, in the unsplit values, makes a smaller one. */
static vocab_status try_harder(vocab_packer *packer, size_t width, const uint32_t *values, vocab_block *block,
                               char *frame, vocab_error *err) {
    lay_out(VOCAB_CODEC_RAW, values, block->n_values, width, packer->bytes);
    size_t n_bytes = compress(packer->thorough, VOCAB_CODEC_RAW, packer->bytes, block->n_values, width, packer->rival);
    if (ZSTD_isError(n_bytes) || n_bytes >= block->n_bytes) return check_zstd(n_bytes, err);
    memcpy(frame, packer->rival, n_bytes);
    block->n_bytes = n_bytes;
    block->codec = VOCAB_CODEC_RAW;
    return VOCAB_OK;
}

vocab_status vocab_block_pack(vocab_packer *packer, vocab_storage storage, const uint32_t *values, vocab_block *block,
                              vocab_buf *out, vocab_error *err) {
    if (!VOCAB_RESERVE(out, MAX_FRAME_BYTES)) return vocab_fail_memory(err);
    char *frame = out->at + out->n;
    if (storage.has_ignore) {
        for (size_t i = 0; i < block->n_values; i++)
            packer->marked[i] = (int32_t)values[i] == VOCAB_IGNORE ? UINT32_MAX : values[i];
        values = packer->marked;
    }
    block->codec = VOCAB_CODEC_PLANES;
    lay_out(block->codec, values, block->n_values, storage.width, packer->bytes);
    size_t n_bytes = compress(packer->huffman, block->codec, packer->bytes, block->n_values, storage.width, frame);
    VOCAB_TRY(check_zstd(n_bytes, err));
    block->n_bytes = n_bytes;
    if (packer->thorough) VOCAB_TRY(try_harder(packer, storage.width, values, block, frame, err));
    block->checksum = XXH3_64bits(frame, block->n_bytes);
    out->n += block->n_bytes;
    return VOCAB_OK;
}

/* ---- Unpacking ---- */

vocab_unpacker *vocab_unpacker_new(void) {
    vocab_unpacker *unpacker = calloc(1, sizeof *unpacker);
    if (unpacker && (unpacker->zstd = ZSTD_createDCtx())) return unpacker;
    free(unpacker);
    return NULL;
}

void vocab_unpacker_free(vocab_unpacker *unpacker) {
    if (unpacker) ZSTD_freeDCtx(unpacker->zstd);
    free(unpacker);
}

static void add_plane(const uint8_t *restrict plane, size_t n_values, unsigned shift, uint32_t *restrict values) {
    size_t i = 0;
    for (; i + STRIDE <= n_values; i += STRIDE)
        for (size_t k = 0; k < STRIDE; k++) values[i + k] |= (uint32_t)plane[i + k] << shift;
    for (; i < n_values; i++) values[i] |= (uint32_t)plane[i] << shift;
}

static void gather(vocab_codec codec, const uint8_t *bytes, size_t n_values, vocab_storage storage, uint32_t *values) {
    if (codec == VOCAB_CODEC_RAW) {
        for (size_t i = 0; i < n_values; i++) values[i] = vocab_load_u32(bytes + i * storage.width) & all_ones(storage);
        return;
    }
    memset(values, 0, n_values * sizeof *values);
    for (size_t byte = 0; byte < storage.width; byte++) add_plane(bytes + byte * n_values, n_values, 8 * byte, values);
}

vocab_status vocab_block_unpack(vocab_unpacker *unpacker, vocab_storage storage, const vocab_block *block,
                                const char *frame, uint32_t *values, vocab_error *err) {
    if (XXH3_64bits(frame, block->n_bytes) != block->checksum)
        return vocab_fail(err, VOCAB_ERR_DAMAGED, "a block fails its checksum");
    size_t n_bytes = ZSTD_decompressDCtx(unpacker->zstd, unpacker->bytes, MAX_BLOCK_BYTES, frame, block->n_bytes);
    if (n_bytes != (size_t)block->n_values * storage.width)
        return vocab_fail(err, VOCAB_ERR_DAMAGED, "a block does not decompress to the size in the index");
    gather(block->codec, unpacker->bytes, block->n_values, storage, values);
    for (size_t i = 0; storage.has_ignore && i < block->n_values; i++)
        if (values[i] == all_ones(storage)) values[i] = (uint32_t)VOCAB_IGNORE;
    return VOCAB_OK;
}
