/* The files that a corpus's paths stand for, in reading order. */
#pragma once

#include "corpus/record.h"

typedef struct {
    char *path;                        /* "-" is standard input */
    const vocab_corpus_format *format; /* NULL until a stream's first bytes have told */
    bool is_stream;                    /* can be read only once, from the start */
    uint64_t n_bytes;                  /* 0 for a stream */
} vocab_input;

typedef VOCAB_VEC(vocab_input) vocab_inputs;

/* Adds a file, or all that a folder holds. A format that is not NULL overrides names and content. */
vocab_status vocab_inputs_add(vocab_inputs *inputs, const char *path, const vocab_corpus_format *format,
                              vocab_error *err);

/* Their total size, or 0 if a stream leaves it unknown. */
uint64_t vocab_inputs_size(const vocab_inputs *inputs);
void vocab_inputs_free(vocab_inputs *inputs);

/* The name to show for an input. */
static inline const char *vocab_input_name(const vocab_input *input) {
    return strcmp(input->path, "-") ? input->path : "<stdin>";
}
