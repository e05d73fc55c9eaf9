/* Cuts inputs into chunks of whole lines. Chunk k of a file holds the lines that start in its k-th mebibyte, so
 * threads can read a file's chunks side by side, and a pipe gives the very same ones. */
#pragma once

#include <stdatomic.h>

#include "corpus/inputs.h"

enum { VOCAB_CHUNK_BYTES = 1 << 20 };

typedef struct {
    const vocab_input *input;
    uint64_t offset;  /* of its mebibyte */
    uint64_t n_bytes; /* of input that it stands for, to measure progress */
    bool is_too_long; /* its last line reached VOCAB_MAX_RECORD_BYTES, and was left out */
    vocab_str lines;  /* after loading; followed by NUL and padding */
    vocab_buf storage;
} vocab_chunk;

typedef struct {
    vocab_inputs *inputs;
    const atomic_bool *stopping; /* ends the wait for a silent pipe */
    size_t n_inputs_done;
    uint64_t offset; /* in the current input */
    int stream;      /* -1 unless one is open */
    bool stream_ended;
    vocab_buf ahead; /* read from the stream, but part of a later chunk */
} vocab_cutter;

vocab_cutter vocab_cutter_start(vocab_inputs *inputs, const atomic_bool *stopping);
void vocab_cutter_free(vocab_cutter *cutter);

/* Picks the next chunk, one thread at a time. A stream is read here, and a file is not touched. */
vocab_status vocab_cutter_next(vocab_cutter *cutter, vocab_chunk *chunk, bool *found, vocab_error *err);

/* Fills in chunk->lines, on any thread. */
vocab_status vocab_chunk_load(vocab_chunk *chunk, vocab_error *err);
