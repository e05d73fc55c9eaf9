/* The members of a tokenizer, for the code that loads it and the code that runs it. */
#pragma once

#include "tokenizer/layout.h"
#include "tokenizer/metadata.h"
#include "tokenizer/model/dictionary.h"
#include "tokenizer/steps.h"
#include "tokenizer/trie.h"

struct vocab_tokenizer {
    vocab_steps steps;
    vocab_tok_layout layout;
    vocab_tokens tokens;
    vocab_strings conflicts;
    const char *flag_advice; /* the conflict that advises a flag, or NULL */
    vocab_declared_tokens declared;
    vocab_shadowed_ids shadowed;
    vocab_u32s opening, closing;
    uint32_t end_id, unknown_id, implied_pad_id;
    bool cuts_left;
    bool for_pairs, for_end, for_targets, for_words, is_bare; /* as it was loaded */
    bool has_languages;                                       /* so a target gets other ids than a source */
    vocab_origin origin;

    /* Borrowed by steps. */
    vocab_dictionary dictionary;
    vocab_trie user_symbols;
};
