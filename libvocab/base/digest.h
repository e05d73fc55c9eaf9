/* One number for a series of values, to tell whether two series are the same. It starts from 0. */
#pragma once

#include <xxhash.h>

#include "base/buf.h"

static inline void vocab_digest_bytes(uint64_t *digest, const void *bytes, size_t n_bytes) {
    *digest = XXH3_64bits_withSeed(bytes, n_bytes, *digest);
}

static inline void vocab_digest_number(uint64_t *digest, uint64_t number) {
    vocab_digest_bytes(digest, &number, sizeof number);
}

static inline void vocab_digest_buf(uint64_t *digest, const vocab_buf *buf) {
    vocab_digest_bytes(digest, buf->at, buf->n);
}

/* `text` may be NULL. */
static inline void vocab_digest_text(uint64_t *digest, const char *text) {
    vocab_digest_bytes(digest, text, text ? strlen(text) + 1 : 0);
}
