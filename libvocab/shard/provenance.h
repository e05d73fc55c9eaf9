/* What made a compiled folder, as its manifest records it. */
#pragma once

#include "base/buf.h"

/* Zeroed, it is empty, as it is for a manifest that records none. */
typedef struct {
    char command[16];
    vocab_strings inputs;
    vocab_strings options; /* each is --NAME or --NAME=VALUE */
} vocab_provenance;

/* `value` is NULL for a flag that has none. */
void vocab_provenance_add_option(vocab_provenance *provenance, const char *name, const char *value);

/* Fills an empty one. */
void vocab_provenance_copy(vocab_provenance *to, const vocab_provenance *from);

static inline bool vocab_provenance_failed(const vocab_provenance *provenance) {
    return provenance->inputs.failed || provenance->options.failed;
}

void vocab_provenance_free(vocab_provenance *provenance);

/* An object, or null if it is empty. */
void vocab_provenance_add_json(vocab_buf *out, const vocab_provenance *provenance);
