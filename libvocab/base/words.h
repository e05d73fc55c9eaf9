/* Lists of names in constant tables, written as one string with single spaces between them. */
#pragma once

#include "base/buf.h"

/* Takes the next word off a list that has one left. */
static inline vocab_str vocab_take_word(const char **words) {
    vocab_str word = {*words, strcspn(*words, " ")};
    *words += word.n + (word.at[word.n] == ' ');
    return word;
}

/* The word's index, or -1. The list may be NULL. */
static inline int vocab_words_find(const char *words, vocab_str word) {
    for (int index = 0; words && *words; index++)
        if (vocab_str_equal(vocab_take_word(&words), word)) return index;
    return -1;
}

static inline bool vocab_words_have(const char *words, vocab_str word) {
    return vocab_words_find(words, word) >= 0;
}
