/* Tracking spans through every step costs several times what tokenizing does. But the tokens of a byte-level vocab are
 * the bytes that they match, so unless a step has changed the text, their lengths give their offsets. */
#include "base/cpu.h"
#include "tokenizer/internal.h"
#include "tokenizer/tokenizer.h"

static bool may_spell_text(const vocab_tokenizer_worker *worker) {
    const vocab_tokenizer *t = worker->tokenizer;
    bool is_byte_level = t->origin.format == VOCAB_FROM_TIKTOKEN;
    for (size_t i = 0; i < t->steps.n; i++) is_byte_level |= t->steps.at[i].traits.is_byte_level;
    return is_byte_level && !t->layout.trims.n && !worker->is_plain;
}

/* Nearly all tokens fit two words, and masking them leaves no branch on the length to mispredict. Both strings are
 * followed by padding. */
static bool is_spelled(const char *text, const char *token, size_t n_bytes) {
    static const uint64_t ones_then_zeros[4] = {UINT64_MAX, UINT64_MAX};
    if (n_bytes > 16) return !memcmp(text, token, n_bytes);
    const char *mask = (const char *)ones_then_zeros + 16 - n_bytes;
    uint64_t low = (vocab_load_u64(text) ^ vocab_load_u64(token)) & vocab_load_u64(mask);
    uint64_t high = (vocab_load_u64(text + 8) ^ vocab_load_u64(token + 8)) & vocab_load_u64(mask + 8);
    return !(low | high);
}

/* A large vocab does not stay in the cache, so a token's entry is asked for well ahead, and then its bytes. */
VOCAB_INLINE void prefetch_tokens(const vocab_tokens *tokens, const uint32_t *ids, size_t n_ids) {
    enum { BYTES_AHEAD = 24, ENTRY_AHEAD = 48 };
    if (n_ids <= ENTRY_AHEAD || VOCAB_MAX(ids[BYTES_AHEAD], ids[ENTRY_AHEAD]) >= tokens->by_id.n) return;
    __builtin_prefetch(&tokens->by_id.at[ids[ENTRY_AHEAD]]);
    __builtin_prefetch(tokens->bytes.at + tokens->by_id.at[ids[BYTES_AHEAD]].offset);
}

/* Fills the room that `out` has, and says whether the tokens joined are the text. */
static bool spell(const vocab_tokens *tokens, const uint32_t *ids, size_t n_ids, vocab_str text, vocab_offsets *out) {
    size_t at = 0;
    for (size_t i = 0; i < n_ids; i++) {
        prefetch_tokens(tokens, ids + i, n_ids - i);
        if (ids[i] >= tokens->by_id.n) return false;
        vocab_token token = tokens->by_id.at[ids[i]];
        if (token.n_bytes > text.n - at || !is_spelled(text.at + at, tokens->bytes.at + token.offset, token.n_bytes))
            return false;
        size_t start = at, end = at += token.n_bytes;
        while (start < text.n && vocab_utf8_continues(text.at[start])) start--;
        while (end < text.n && vocab_utf8_continues(text.at[end])) end++;
        out[i] = (vocab_offsets){.start = start, .end = end};
    }
    return at == text.n;
}

bool vocab_tokenize_spelled(vocab_tokenizer_worker *worker, vocab_str text, vocab_u32s *ids, vocab_offset_list *offsets,
                            vocab_text_remarks *remarks) {
    size_t n_before = ids->n;
    if (may_spell_text(worker)) {
        if (!vocab_tokenize(worker, &text, ids, NULL, remarks)) return false;
        size_t n_ids = ids->n - n_before;
        if (!VOCAB_RESERVE(offsets, n_ids)) return false;
        if (spell(&worker->tokenizer->tokens, ids->at + n_before, n_ids, text, offsets->at + offsets->n)) {
            offsets->n += n_ids;
            return true;
        }
        ids->n = n_before;
    }
    return vocab_tokenize_with_offsets(worker, &text, ids, NULL, offsets, remarks);
}
