/* A model's tokens as its file spells them, and the way back from a spelling to its id. */
#pragma once

#include "tokenizer/steps.h"

/* Zeroed, it is empty. */
typedef struct {
    vocab_tokens tokens;
    struct vocab_dictionary_slot *slots;
    size_t n_slots, n_spellings;
} vocab_dictionary;

/* Makes room for all the tokens that will be added. Call it once, first. */
vocab_status vocab_dictionary_reserve(vocab_dictionary *dictionary, size_t n_tokens, vocab_error *err);

/* Of two equal spellings the later wins. Fails for an id that is past the limit, or has another token. */
vocab_status vocab_dictionary_add(vocab_dictionary *dictionary, vocab_str spelling, uint64_t id, vocab_error *err);

/* The id, or VOCAB_NO_ID. */
uint32_t vocab_dictionary_find(const vocab_dictionary *dictionary, vocab_str spelling);

/* Fills in the ids of "<0x00>" to "<0xFF>", and says whether all are there. */
bool vocab_dictionary_bytes(const vocab_dictionary *dictionary, uint32_t ids[256]);

void vocab_dictionary_free(vocab_dictionary *dictionary);
