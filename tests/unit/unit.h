/* cmocka with the headers that it needs first, and seeded random numbers. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static inline uint32_t random_below(uint64_t *seed, uint64_t limit) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (*seed >> 32) * limit >> 32;
}
