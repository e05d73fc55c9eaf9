/* An id's low byte is nearly random and its high bytes are not, so each byte gets a plane. The third byte of most large
 * vocabs has two bits, and Huffman codes spend a whole bit on even a certain symbol: so four of them share a byte. */
#include "shard/planes.h"

#include "base/cpu.h"

enum { STRIDE = 32 }; /* at -O2, GCC vectorizes only a loop whose length is a known multiple of the vector's */

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_BELOW(i, n, statement)                                                                                \
    do {                                                                                                               \
        size_t first = 0;                                                                                              \
        for (; first + STRIDE <= (n); first += STRIDE)                                                                 \
            for (size_t k = 0, i = first; k < STRIDE; k++, i++) statement;                                             \
        for (size_t i = first; i < (n); i++) statement;                                                                \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

bool vocab_has_narrow_top(const uint32_t *values, size_t n_values, size_t width) {
    uint32_t bits = 0;
    FOR_EACH_BELOW(i, n_values, bits |= values[i]);
    return (uint8_t)(bits >> 8 * (width - 1)) < 4;
}

VOCAB_FOR_EACH_CPU(take_plane,
                   (const uint32_t *restrict values, size_t n_values, unsigned shift, uint8_t *restrict plane),
                   (values, n_values, shift, plane), FOR_EACH_BELOW(i, n_values, plane[i] = values[i] >> shift))

static void fold_quarter(const uint8_t *restrict quarter, size_t n_bytes, unsigned shift, uint8_t *restrict first_one) {
    FOR_EACH_BELOW(i, n_bytes, first_one[i] |= quarter[i] << shift);
}

void vocab_lay_out(vocab_codec codec, const uint32_t *values, size_t n_values, size_t width, uint8_t *bytes) {
    if (codec == VOCAB_CODEC_RAW) { /* each store's spare bytes are overwritten by the next */
        for (size_t i = 0; i < n_values; i++) memcpy(bytes + i * width, &values[i], sizeof *values);
        return;
    }
    for (size_t byte = 0; byte < width; byte++) take_plane(values, n_values, 8 * byte, bytes + byte * n_values);
    uint8_t *top = bytes + (width - 1) * n_values;
    size_t step = vocab_quarter(n_values);
    for (size_t at = step; codec == VOCAB_CODEC_NARROW_TOP && at < n_values; at += step)
        fold_quarter(top + at, VOCAB_MIN(step, n_values - at), 2 * (at / step), top);
}

VOCAB_FOR_EACH_CPU(add_plane,
                   (const uint8_t *restrict plane, size_t n_values, unsigned shift, uint32_t *restrict values),
                   (plane, n_values, shift, values),
                   FOR_EACH_BELOW(i, n_values, values[i] |= (uint32_t)plane[i] << shift))

static void add_quarter(const uint8_t *restrict top, size_t n_values, unsigned from, unsigned shift,
                        uint32_t *restrict values) {
    FOR_EACH_BELOW(i, n_values, values[i] |= ((uint32_t)top[i] >> from & 3) << shift);
}

void vocab_gather(vocab_codec codec, const uint8_t *bytes, size_t n_values, size_t width, uint32_t *values) {
    if (codec == VOCAB_CODEC_RAW) {
        for (size_t i = 0; i < n_values; i++) values[i] = vocab_load_u32(bytes + i * width) & vocab_all_ones(width);
        return;
    }
    size_t n_whole = width - (codec == VOCAB_CODEC_NARROW_TOP), step = vocab_quarter(n_values);
    memset(values, 0, n_values * sizeof *values);
    for (size_t byte = 0; byte < n_whole; byte++) add_plane(bytes + byte * n_values, n_values, 8 * byte, values);
    for (size_t at = 0; n_whole < width && at < n_values; at += step)
        add_quarter(bytes + n_whole * n_values, VOCAB_MIN(step, n_values - at), 2 * (at / step), 8 * n_whole,
                    values + at);
}
