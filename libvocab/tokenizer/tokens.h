/* What each id stands for. This is all of a vocab that a compiled folder keeps. */
#pragma once

#include "base/buf.h"

enum { VOCAB_NO_ID = (1 << 25) - 1 }; /* all ones, and one bit wider than any id */

enum {
    VOCAB_TOKEN_DEFINED = 1, /* an id without it is a hole */
    VOCAB_TOKEN_ADDED = 2,
    VOCAB_TOKEN_SPECIAL = 4,
};

typedef struct {
    uint32_t offset, n_bytes, flags;
} vocab_token;

/* A byte-level vocab's tokens are the bytes they match (" the"); others are as their file spells them ("##ing"). */
typedef struct {
    VOCAB_VEC(vocab_token) by_id; /* as long as the rows needed: the highest id plus one */
    vocab_buf bytes;
} vocab_tokens;

/* Defines an id, or defines it anew. Returns false when out of memory. */
bool vocab_tokens_set(vocab_tokens *tokens, uint32_t id, vocab_str text, uint32_t flags);

/* Whether the id has a token. `tokens` may be NULL. */
bool vocab_tokens_get(const vocab_tokens *tokens, int64_t id, vocab_str *text);

/* The highest id that has this token, or VOCAB_NO_ID. It looks at each in turn. */
uint32_t vocab_tokens_find(const vocab_tokens *tokens, vocab_str text);

/* The stored form, which is part of the shard format. */
void vocab_tokens_store(const vocab_tokens *tokens, vocab_buf *out);
vocab_status vocab_tokens_restore(vocab_str stored, vocab_tokens *out, vocab_error *err);

void vocab_tokens_free(vocab_tokens *tokens);
