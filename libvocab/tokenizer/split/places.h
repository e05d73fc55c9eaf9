/* From a mask of places to a list of them. */
#pragma once

#include <stdint.h>

#include "base/cpu.h"

/* Lists `first` plus the number of each bit that is set, and returns how many there are. It writes eight at a time,
 * needed or not: a loop of the exact length would be mispredicted for every mask. */
VOCAB_INLINE size_t vocab_list_places(uint64_t places, uint32_t first, uint32_t *out) {
    size_t n_places = __builtin_popcountll(places), n_written = 0;
    do {
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++, places &= places - 1)
            out[n_written++] = first + __builtin_ctzll(places | (uint64_t)1 << 63);
    } while (places || n_written < 24);
    return n_places;
}
