/* Arrays of integers as other programs store them: of any width, sign and byte order, and at any alignment. */
#pragma once

#include "base/buf.h"

/* Zeroed, it is no type. */
typedef struct {
    uint8_t width; /* 1, 2, 4 or 8 bytes */
    bool is_signed, is_big_endian;
} vocab_dtype;

#define VOCAB_UINT16 ((vocab_dtype){2, false, false})
#define VOCAB_UINT32 ((vocab_dtype){4, false, false})
#define VOCAB_INT32 ((vocab_dtype){4, true, false})
#define VOCAB_INT64 ((vocab_dtype){8, true, false})

/* Reads a type as NumPy spells it: "uint16", "np.uint16", "u2" or ">u2". */
bool vocab_dtype_parse(vocab_str text, vocab_dtype *out);

/* "uint16", or ">u2" for the other byte order. Static text. */
const char *vocab_dtype_name(vocab_dtype dtype);

static inline bool vocab_dtype_equal(vocab_dtype a, vocab_dtype b) {
    return a.width == b.width && a.is_signed == b.is_signed && a.is_big_endian == b.is_big_endian;
}

/* Whether it holds every id of a table. */
static inline bool vocab_dtype_holds(vocab_dtype dtype, uint64_t n_rows) {
    return dtype.width == 8 || n_rows <= (uint64_t)1 << (8 * dtype.width - dtype.is_signed);
}

typedef struct {
    const char *at;
    size_t n;
    vocab_dtype dtype;
} vocab_integers;

/* An unsigned value past INT64_MAX is clamped to that. */
int64_t vocab_integer_at(vocab_integers integers, size_t index);

/* Writes one in decimal, unclamped. */
void vocab_integer_spell(vocab_integers integers, size_t index, char *out, size_t capacity);

/* The bits of each as an int32. Returns whether all fit in one; if not, `out` is undefined. The scalar version defines
 * the answer. */
bool vocab_integers_load_scalar(vocab_integers integers, uint32_t *out);
bool vocab_integers_load(vocab_integers integers, uint32_t *out);

/* Appends int32 values in a type that holds them all. */
void vocab_integers_store(vocab_buf *out, vocab_dtype dtype, const uint32_t *values, size_t n_values);
