/* Stored integers: the fast load against the scalar one, and the round trip through every type. */
#include <stdio.h>

#include "base/integers.h"
#include "tests/unit/unit.h"

enum { MAX_VALUES = 100 };

static const char *const names[] = {"u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", ">u2", ">i2", ">u4", ">i4", ">i8"};

static vocab_dtype dtype_of(const char *name) {
    vocab_dtype dtype;
    assert_true(vocab_dtype_parse(vocab_str_of(name), &dtype));
    return dtype;
}

static void compare_loads(vocab_integers integers) {
    uint32_t fast[MAX_VALUES], scalar[MAX_VALUES];
    bool fits = vocab_integers_load_scalar(integers, scalar);
    assert_int_equal(vocab_integers_load(integers, fast), fits);
    if (fits) assert_memory_equal(fast, scalar, integers.n * sizeof *fast);
}

static void the_fast_load_equals_the_scalar_one_wherever_a_large_value_lies(void **state) {
    static const int64_t extremes[] = {INT32_MAX, INT32_MAX + 1LL, INT32_MIN, INT32_MIN - 1LL, 1LL << 32,
                                       -1,        INT64_MIN};
    uint64_t seed = 1;
    (void)state;
    for (size_t type = 0; type < VOCAB_COUNT(names); type++) {
        for (size_t round = 0; round < 2000; round++) {
            char bytes[8 * MAX_VALUES + 8] = {0}, *start = bytes + round % 8;
            vocab_integers integers = {start, 1 + random_below(&seed, MAX_VALUES), dtype_of(names[type])};
            size_t width = integers.dtype.width;
            for (size_t i = 0; i < integers.n; i++) start[i * width] = random_below(&seed, 256);
            memcpy(start + random_below(&seed, integers.n) * width, &extremes[round % VOCAB_COUNT(extremes)], width);
            compare_loads(integers);
        }
    }
}

static void what_is_stored_loads_again(void **state) {
    const uint32_t values[] = {0, 1, 127, (uint32_t)-100};
    (void)state;
    for (size_t type = 0; type < VOCAB_COUNT(names); type++) {
        vocab_dtype dtype = dtype_of(names[type]);
        size_t n_values = VOCAB_COUNT(values) - !dtype.is_signed;
        uint32_t loaded[VOCAB_COUNT(values)];
        vocab_buf bytes = {0};
        vocab_integers_store(&bytes, dtype, values, n_values);
        assert_int_equal(bytes.n, n_values * dtype.width);
        assert_true(vocab_integers_load((vocab_integers){bytes.at, n_values, dtype}, loaded));
        assert_memory_equal(loaded, values, n_values * sizeof *values);
        assert_true(vocab_dtype_equal(dtype_of(vocab_dtype_name(dtype)), dtype));
        free(bytes.at);
    }
}

static void spelling_equals_printf(void **state) {
    const int64_t values[] = {0, 9, 10, 99999999, 100000000, -1, INT64_MIN, INT64_MAX};
    char spelt[24], printed[24];
    (void)state;
    for (size_t i = 0; i < VOCAB_COUNT(values); i++) {
        vocab_integer_spell((vocab_integers){(const char *)values, i + 1, VOCAB_INT64}, i, spelt, sizeof spelt);
        snprintf(printed, sizeof printed, "%lld", (long long)values[i]);
        assert_string_equal(spelt, printed);
    }
}

static void a_type_holds_a_table_up_to_its_last_value(void **state) {
    (void)state;
    assert_true(vocab_dtype_holds(VOCAB_UINT16, 65536));
    assert_false(vocab_dtype_holds(VOCAB_UINT16, 65537));
    assert_true(vocab_dtype_holds(dtype_of("int16"), 32768));
    assert_false(vocab_dtype_holds(dtype_of("int16"), 32769));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fast_load_equals_the_scalar_one_wherever_a_large_value_lies),
        cmocka_unit_test(what_is_stored_loads_again),
        cmocka_unit_test(spelling_equals_printf),
        cmocka_unit_test(a_type_holds_a_table_up_to_its_last_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
