/* A shard's bytes from start to end, decompressed and hashed. VOCAB_ERR_DAMAGED comes without the path. */
#pragma once

#include <xxhash.h>

#include "formats/samples/shard.h"
#include "io/decompress.h"
#include "io/file.h"

/* Zeroed, it is closed. */
typedef struct {
    const vocab_input *input;
    vocab_file *file;
    uint64_t n_bytes_read; /* of the file */
    const vocab_compression *compression;
    void *decoder;
    vocab_buf compressed;
    vocab_decoding decoding;
    XXH64_state_t *hash;
} vocab_sample_stream;

/* Close the stream even if this fails. */
vocab_status vocab_sample_stream_open(vocab_sample_stream *stream, const vocab_input *input, vocab_error *err);
void vocab_sample_stream_close(vocab_sample_stream *stream);

/* The rest of the file is compressed. */
vocab_status vocab_sample_stream_decompress(vocab_sample_stream *stream, vocab_error *err);

/* Appends exactly n_bytes. */
vocab_status vocab_sample_stream_read(vocab_sample_stream *stream, size_t n_bytes, vocab_buf *out, vocab_error *err);

/* Fails unless all has been read, and has the hash that the index gives. */
vocab_status vocab_sample_stream_finish(vocab_sample_stream *stream, vocab_error *err);
