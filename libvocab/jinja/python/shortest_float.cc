/* std::to_chars picks the same digits as Python, so only the choice of notation is made here. */
#include "jinja/python/shortest_float.h"

#include <charconv>
#include <cmath>
#include <cstring>

void vocab_shortest_float(double number, char out[VOCAB_SHORTEST_FLOAT_BYTES]) {
    bool is_fixed = number == 0 || (std::fabs(number) >= 1e-4 && std::fabs(number) < 1e16);
    auto format = is_fixed ? std::chars_format::fixed : std::chars_format::scientific;
    char *end = std::to_chars(out, out + VOCAB_SHORTEST_FLOAT_BYTES, number, format).ptr;
    if (is_fixed && !std::memchr(out, '.', end - out)) {
        *end++ = '.';
        *end++ = '0';
    }
    *end = '\0';
}
