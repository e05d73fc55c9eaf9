/* The hash of the tokens is stored in users' files, so it must never change. */
#include "formats/fingerprint.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#define START "vocabc ids="
#define TOKENS " tokens="

static uint64_t hash_tokens(const vocab_tokens *tokens, size_t n_ids) {
    uint64_t hash = 0;
    for (size_t id = 0; id < n_ids; id++) {
        vocab_str token;
        vocab_tokens_get(tokens, id, &token);
        hash = XXH3_64bits_withSeed(token.at, token.n, hash);
    }
    return hash;
}

vocab_export_fingerprint vocab_export_fingerprint_of(const vocab_tokens *tokens, const char *of_manifest) {
    vocab_export_fingerprint out;
    snprintf(out.text, sizeof out.text, START "%" PRIu32 " fingerprint=%.32s" TOKENS "%016" PRIx64,
             (uint32_t)tokens->by_id.n, of_manifest, hash_tokens(tokens, tokens->by_id.n));
    return out;
}

vocab_export_fingerprint vocab_export_fingerprint_parse(vocab_str text) {
    vocab_export_fingerprint out = {0};
    if (text.n < sizeof out.text && vocab_str_starts(text, vocab_str_of(START))) memcpy(out.text, text.at, text.n);
    return strstr(out.text, TOKENS) ? out : (vocab_export_fingerprint){0};
}

uint64_t vocab_export_fingerprint_ids(const vocab_export_fingerprint *fingerprint) {
    return strtoull(fingerprint->text + strlen(START), NULL, 10);
}

bool vocab_export_fingerprint_matches(const vocab_export_fingerprint *fingerprint, const vocab_tokens *tokens) {
    uint64_t n_ids = vocab_export_fingerprint_ids(fingerprint);
    uint64_t hash = strtoull(strstr(fingerprint->text, TOKENS) + strlen(TOKENS), NULL, 16);
    return n_ids <= tokens->by_id.n && hash == hash_tokens(tokens, n_ids);
}
