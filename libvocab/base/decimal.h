/* Small numbers in decimal, with no branch to mispredict: most of a dump's time would go to printf. */
#pragma once

#include "base/buf.h"

enum { VOCAB_DECIMAL_LIMIT = 100 * 1000 * 1000 };

/* Writes what printf's %u would, for a number below the limit, and gives the end. It may overwrite eight bytes. */
static inline char *vocab_put_decimal(char *out, uint32_t number) {
    /* Each step halves every lane of a word, dividing by multiplication: four digits a lane, then two, then one. */
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007F0000007F;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000F000F000F000F;
    uint64_t digits = tens | (twos - 10 * tens) << 8;
    int n_zeros = __builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
    digits = (digits | 0x3030303030303030) >> 8 * n_zeros;
    memcpy(out, &digits, sizeof digits);
    return out + 8 - n_zeros;
}
