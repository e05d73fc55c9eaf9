/* The work of Python's string methods, which filters and the lexer share. */
#pragma once

#include "jinja/python/types.h"

/* Where `part` first is in `text`; or NULL. */
static inline const char *vocab_jinja_search(vocab_str text, vocab_str part) {
    if (!part.n) return text.at;
    /* Most parts start with a rare character such as <, and memchr is several times as fast as memmem. */
    const char *first = memchr(text.at, *part.at, text.n);
    return first ? memmem(first, text.at + text.n - first, part.at, part.n) : NULL;
}

typedef enum { VOCAB_JINJA_LEFT = 1, VOCAB_JINJA_RIGHT = 2, VOCAB_JINJA_BOTH = 3 } vocab_jinja_sides;

/* Strips the characters of a string; or white space, for None. */
vocab_str vocab_jinja_strip(vocab_jinja_runtime *rt, vocab_str text, vocab_jinja_value characters,
                            vocab_jinja_sides sides);

/* A negative n_most sets no limit. None splits at white space. */
vocab_jinja_value vocab_jinja_split(vocab_jinja_runtime *rt, vocab_str text, vocab_jinja_value separator,
                                    int64_t n_most);
vocab_jinja_value vocab_jinja_replace(vocab_jinja_runtime *rt, vocab_str text, vocab_str old, vocab_str new,
                                      int64_t n_most);
vocab_jinja_value vocab_jinja_split_lines(vocab_jinja_runtime *rt, vocab_str text);

typedef enum {
    VOCAB_JINJA_LOWER,
    VOCAB_JINJA_UPPER,
    VOCAB_JINJA_CAPITALIZED,
    VOCAB_JINJA_TITLE_FILTER, /* Jinja's, whose words follow white space, a hyphen or a bracket */
    VOCAB_JINJA_TITLE_METHOD, /* Python's, whose words follow anything that has no case */
} vocab_jinja_case;

vocab_jinja_value vocab_jinja_change_case(vocab_jinja_runtime *rt, vocab_str text, vocab_jinja_case wanted);

/* An argument that gives an indentation: a string, or a number of spaces. */
vocab_str vocab_jinja_indentation(vocab_jinja_runtime *rt, vocab_jinja_value width);
