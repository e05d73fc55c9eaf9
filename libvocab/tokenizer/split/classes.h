/* The classes of characters that split patterns name. A character has exactly one. */
#pragma once

#include "base/unicode.h"

enum {
    VOCAB_UPPER = 1 << 0, /* with title case */
    VOCAB_LOWER = 1 << 1,
    VOCAB_CASELESS = 1 << 2,
    VOCAB_MARK = 1 << 3,
    VOCAB_NUMBER = 1 << 4,
    VOCAB_NEWLINE = 1 << 5, /* CR and LF */
    VOCAB_BLANK = 1 << 6,   /* other white space */
    VOCAB_SIGN = 1 << 7,    /* punctuation and symbols */
    VOCAB_UNSEEN = 1 << 8,  /* controls, format characters, and what is not assigned */

    VOCAB_LETTER = VOCAB_UPPER | VOCAB_LOWER | VOCAB_CASELESS,
    VOCAB_SPACE = VOCAB_NEWLINE | VOCAB_BLANK,
    VOCAB_OTHER = VOCAB_MARK | VOCAB_SIGN | VOCAB_UNSEEN, /* [^\s\p{L}\p{N}] */
};

static inline unsigned vocab_class_of(uint32_t c) {
    /* clang-format off */
    static const uint16_t by_category[VOCAB_U_CATEGORY + 1] = {
        [VOCAB_U_Cn ... VOCAB_U_Cs] = VOCAB_UNSEEN,
        [VOCAB_U_Lu ... VOCAB_U_Lt] = VOCAB_UPPER,
        [VOCAB_U_Ll]                = VOCAB_LOWER,
        [VOCAB_U_Lm ... VOCAB_U_Lo] = VOCAB_CASELESS,
        [VOCAB_U_Mn ... VOCAB_U_Me] = VOCAB_MARK,
        [VOCAB_U_Nd ... VOCAB_U_No] = VOCAB_NUMBER,
        [VOCAB_U_Pc ... VOCAB_U_So] = VOCAB_SIGN,
    };
    /* clang-format on */
    uint32_t has = vocab_unicode(c);
    if (has & VOCAB_U_SPACE) return c == '\r' || c == '\n' ? VOCAB_NEWLINE : VOCAB_BLANK;
    return by_category[has & VOCAB_U_CATEGORY];
}
