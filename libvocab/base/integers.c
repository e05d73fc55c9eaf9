/* The common types go in blocks of a fixed size, which compilers vectorize even at -O2. */
#include "base/integers.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/cpu.h"
#include "base/decimal.h"

#if VOCAB_X86
#include <immintrin.h>
#endif

enum { BLOCK = 16 };

static const struct {
    const char *name, *code, *big_endian_name;
    vocab_dtype dtype;
} types[] = {
    {"uint8", "u1", "uint8", {1, false, false}}, {"int8", "i1", "int8", {1, true, false}},
    {"uint16", "u2", ">u2", {2, false, false}},  {"int16", "i2", ">i2", {2, true, false}},
    {"uint32", "u4", ">u4", {4, false, false}},  {"int32", "i4", ">i4", {4, true, false}},
    {"uint64", "u8", ">u8", {8, false, false}},  {"int64", "i8", ">i8", {8, true, false}},
};

bool vocab_dtype_parse(vocab_str text, vocab_dtype *out) {
    const char *dot = memchr(text.at, '.', text.n);
    if (dot) text = vocab_str_from(text, dot + 1 - text.at);
    bool has_order = text.n && *text.at && strchr("<>=|", *text.at);
    for (size_t i = 0; i < VOCAB_COUNT(types); i++) {
        if (!vocab_str_is(text, types[i].name) && !vocab_str_is(vocab_str_from(text, has_order), types[i].code))
            continue;
        *out = types[i].dtype;
        out->is_big_endian = *text.at == '>' && out->width > 1;
        return true;
    }
    return false;
}

const char *vocab_dtype_name(vocab_dtype dtype) {
    size_t i = 2 * __builtin_ctz(dtype.width) + dtype.is_signed;
    return dtype.is_big_endian ? types[i].big_endian_name : types[i].name;
}

/* Widened to 64 bits, with its sign if it has one. */
static uint64_t bits_at(vocab_integers integers, size_t index) {
    vocab_dtype dtype = integers.dtype;
    int n_spare_bits = 64 - 8 * dtype.width;
    uint64_t bits = 0;
    const char *bytes = integers.at + index * dtype.width;
    switch (dtype.width) { /* a copy of a constant size is one instruction, and any other a call */
    case 1: memcpy(&bits, bytes, 1); break;
    case 2: memcpy(&bits, bytes, 2); break;
    case 4: memcpy(&bits, bytes, 4); break;
    default: memcpy(&bits, bytes, 8);
    }
    bits = dtype.is_big_endian ? __builtin_bswap64(bits) : bits << n_spare_bits;
    return dtype.is_signed ? (uint64_t)((int64_t)bits >> n_spare_bits) : bits >> n_spare_bits;
}

int64_t vocab_integer_at(vocab_integers integers, size_t index) {
    uint64_t bits = bits_at(integers, index);
    return integers.dtype.is_signed || bits <= INT64_MAX ? (int64_t)bits : INT64_MAX;
}

void vocab_integer_spell(vocab_integers integers, size_t index, char *out, size_t capacity) {
    uint64_t bits = bits_at(integers, index);
    if (bits < VOCAB_DECIMAL_LIMIT && capacity > sizeof bits)
        *vocab_put_decimal(out, bits) = '\0';
    else
        snprintf(out, capacity, integers.dtype.is_signed ? "%" PRId64 : "%" PRIu64, bits);
}

bool vocab_integers_load_scalar(vocab_integers integers, uint32_t *out) {
    for (size_t i = 0; i < integers.n; i++) {
        int64_t value = vocab_integer_at(integers, i);
        if (value != (int32_t)value) return false;
        out[i] = value;
    }
    return true;
}

/* Defines a function that loads values of one type, and gives 0 if all of them fit. */
#define LOADER(type, misfit)                                                                                           \
    VOCAB_INLINE uint32_t load_some_##type(const char *restrict bytes, size_t n_values, uint32_t *restrict out) {      \
        uint32_t misfits = 0;                                                                                          \
        for (size_t i = 0; i < n_values; i++) {                                                                        \
            type value;                                                                                                \
            memcpy(&value, bytes + i * sizeof value, sizeof value);                                                    \
            out[i] = value;                                                                                            \
            misfits |= (misfit);                                                                                       \
        }                                                                                                              \
        return misfits;                                                                                                \
    }                                                                                                                  \
    static uint32_t load_##type(const char *bytes, size_t n_values, uint32_t *out) {                                   \
        uint32_t misfits = 0;                                                                                          \
        for (; n_values >= BLOCK; n_values -= BLOCK, bytes += BLOCK * sizeof(type), out += BLOCK)                      \
            misfits |= load_some_##type(bytes, BLOCK, out);                                                            \
        return misfits | load_some_##type(bytes, n_values, out);                                                       \
    }

LOADER(int8_t, 0) /* NOLINT(bugprone-signed-char-misuse,cert-str34-c): `datasets` stores masks so */
LOADER(uint16_t, 0)
LOADER(int32_t, 0)
LOADER(uint32_t, value >> 31)
LOADER(int64_t, ((uint64_t)value + 0x80000000U) >> 32)

#if VOCAB_X86
/* The commonest types: uint16 in token files, and int64 in Parquet. */
VOCAB_AVX2 static uint32_t load_uint16_avx2(const char *bytes, size_t n_values, uint32_t *out) {
    size_t i = 0;
#pragma GCC unroll 4
    for (; i + 8 <= n_values; i += 8)
        _mm256_storeu_si256((void *)(out + i), _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)(bytes + 2 * i))));
    return load_some_uint16_t(bytes + 2 * i, n_values - i, out + i);
}

/* A value fits if its high half repeats the sign of its low half. */
VOCAB_AVX2 static uint32_t load_int64_avx2(const char *bytes, size_t n_values, uint32_t *out) {
    __m256i misfits = _mm256_setzero_si256();
    size_t i = 0;
    for (; i + 8 <= n_values; i += 8) {
        __m256 first = _mm256_loadu_ps((const void *)(bytes + 8 * i)),
               second = _mm256_loadu_ps((const void *)(bytes + 8 * i + 32));
        __m256i lows = _mm256_castps_si256(_mm256_shuffle_ps(first, second, _MM_SHUFFLE(2, 0, 2, 0)));
        __m256i highs = _mm256_castps_si256(_mm256_shuffle_ps(first, second, _MM_SHUFFLE(3, 1, 3, 1)));
        misfits = _mm256_or_si256(misfits, _mm256_xor_si256(highs, _mm256_srai_epi32(lows, 31)));
        _mm256_storeu_si256((void *)(out + i), _mm256_permute4x64_epi64(lows, _MM_SHUFFLE(3, 1, 2, 0)));
    }
    return !_mm256_testz_si256(misfits, misfits) || load_some_int64_t(bytes + 8 * i, n_values - i, out + i);
}
#endif

bool vocab_integers_load(vocab_integers integers, uint32_t *out) {
    vocab_dtype dtype = integers.dtype;
    uint32_t (*load)(const char *, size_t, uint32_t *) = vocab_dtype_equal(dtype, VOCAB_UINT16)   ? load_uint16_t
                                                         : vocab_dtype_equal(dtype, VOCAB_INT32)  ? load_int32_t
                                                         : vocab_dtype_equal(dtype, VOCAB_UINT32) ? load_uint32_t
                                                         : vocab_dtype_equal(dtype, VOCAB_INT64)  ? load_int64_t
                                                         : dtype.width == 1 && dtype.is_signed    ? load_int8_t
                                                                                                  : NULL;
#if VOCAB_X86
    if (load == load_uint16_t && vocab_cpu_has_avx2()) load = load_uint16_avx2;
    if (load == load_int64_t && vocab_cpu_has_avx2()) load = load_int64_avx2;
#endif
    return load ? !load(integers.at, integers.n, out) : vocab_integers_load_scalar(integers, out);
}

void vocab_integers_store(vocab_buf *out, vocab_dtype dtype, const uint32_t *values, size_t n_values) {
    if (!VOCAB_RESERVE(out, n_values * dtype.width)) return;
    char *end = out->at + out->n;
    for (size_t i = 0; i < n_values; i++, end += dtype.width) {
        uint64_t bits = (int64_t)(int32_t)values[i];
        if (dtype.is_big_endian) bits = __builtin_bswap64(bits) >> (64 - 8 * dtype.width);
        memcpy(end, &bits, sizeof bits); /* the excess falls on the next value, or on the padding */
    }
    out->n = end - out->at;
}
