/* An open-addressed table. A slot holds the start of its spelling, so most lookups touch nothing else. */
#include "tokenizer/model/dictionary.h"

#include <inttypes.h>
#include <stdio.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/cpu.h"
#include "base/limits.h"

enum { HEAD_BYTES = 8 };

typedef struct vocab_dictionary_slot {
    uint64_t head;
    uint32_t n_bytes_plus_one, id;
} slot;

/* With the length, this tells any two spellings of up to HEAD_BYTES apart. It reads nothing past the end. */
static inline uint64_t head_of(vocab_str s) {
    if (s.n >= HEAD_BYTES) return vocab_load_u64(s.at);
    if (s.n >= 4) return vocab_load_u32(s.at) | (uint64_t)vocab_load_u32(s.at + s.n - 4) << 32;
    return s.n ? (uint8_t)s.at[0] | (uint8_t)s.at[s.n / 2] << 8 | (uint8_t)s.at[s.n - 1] << 16 : 0;
}

static inline slot *slot_for(const vocab_dictionary *dictionary, vocab_str spelling) {
    uint64_t head = head_of(spelling);
    uint64_t hash = spelling.n > HEAD_BYTES ? XXH3_64bits(spelling.at, spelling.n)
                                            : ((head ^ head >> 29) + spelling.n) * 0x9E3779B97F4A7C15;
    for (size_t i = (hash >> 32) * dictionary->n_slots >> 32;; i = i + 1 < dictionary->n_slots ? i + 1 : 0) {
        slot *found = &dictionary->slots[i];
        if (!found->n_bytes_plus_one) return found;
        if (found->head != head || found->n_bytes_plus_one != spelling.n + 1) continue;
        const vocab_tokens *tokens = &dictionary->tokens;
        if (spelling.n <= HEAD_BYTES) return found;
        if (!memcmp(tokens->bytes.at + tokens->by_id.at[found->id].offset, spelling.at, spelling.n)) return found;
    }
}

vocab_status vocab_dictionary_reserve(vocab_dictionary *dictionary, size_t n_tokens, vocab_error *err) {
    if (n_tokens > VOCAB_MAX_ROWS)
        return vocab_fail(err, VOCAB_ERR_LIMIT, "%zu tokens are past the limit of %d", n_tokens, VOCAB_MAX_ROWS);
    dictionary->n_slots = 2 * n_tokens + 64;
    dictionary->slots = vocab_pages_new(dictionary->n_slots * sizeof(slot));
    return dictionary->slots && VOCAB_RESERVE(&dictionary->tokens.by_id, n_tokens) ? VOCAB_OK : vocab_fail_memory(err);
}

vocab_status vocab_dictionary_add(vocab_dictionary *dictionary, vocab_str spelling, uint64_t id, vocab_error *err) {
    vocab_str other;
    if (id >= VOCAB_MAX_ROWS)
        return vocab_fail(err, VOCAB_ERR_LIMIT, "the token \"%.*s\" has the id %" PRIu64 ", past the limit of %d",
                          VOCAB_SHOWN(spelling), id, VOCAB_MAX_ROWS - 1);
    if (vocab_tokens_get(&dictionary->tokens, id, &other) && !vocab_str_equal(other, spelling))
        return vocab_fail(err, VOCAB_ERR_FORMAT, "the id %" PRIu64 " is repeated: both \"%.*s\" and \"%.*s\" have it",
                          id, VOCAB_SHOWN(other), VOCAB_SHOWN(spelling));
    if (!vocab_tokens_set(&dictionary->tokens, id, spelling, 0)) return vocab_fail_memory(err);
    slot *found = slot_for(dictionary, spelling);
    dictionary->n_spellings += !found->n_bytes_plus_one;
    *found = (slot){head_of(spelling), spelling.n + 1, id};
    return VOCAB_OK;
}

uint32_t vocab_dictionary_find(const vocab_dictionary *dictionary, vocab_str spelling) {
    const slot *found = slot_for(dictionary, spelling);
    return found->n_bytes_plus_one ? found->id : VOCAB_NO_ID;
}

bool vocab_dictionary_bytes(const vocab_dictionary *dictionary, uint32_t ids[256]) {
    bool has_all = true;
    for (unsigned byte = 0; byte < 256; byte++) {
        char spelling[8];
        snprintf(spelling, sizeof spelling, "<0x%02X>", byte);
        ids[byte] = vocab_dictionary_find(dictionary, vocab_str_of(spelling));
        has_all &= ids[byte] != VOCAB_NO_ID;
    }
    return has_all;
}

void vocab_dictionary_free(vocab_dictionary *dictionary) {
    vocab_tokens_free(&dictionary->tokens);
    vocab_pages_free(dictionary->slots, dictionary->n_slots * sizeof(slot));
}
