/* The range test, and the histogram that must agree with it. */
#include "encode/range_check.h"
#include "histogram/fields.h"
#include "tests/unit/unit.h"

enum { N_ROWS = 1000, MAX_IDS = 150 };

static const vocab_field fields[] = {
    {.name = "input_ids", .table = {.n_rows = N_ROWS}},
    {.name = "labels", .role = VOCAB_ROLE_LABEL, .table = {.n_rows = N_ROWS}},
};

static void fast_bounds_equal_scalar_ones_wherever_the_extremes_lie(void **state) {
    uint64_t seed = 1;
    (void)state;
    for (size_t n_ids = 1; n_ids <= MAX_IDS; n_ids++) {
        uint32_t *ids = malloc(n_ids * sizeof *ids); /* exactly, so that ASan sees a read past the end */
        for (size_t at = 0; at < n_ids; at++) {
            for (size_t i = 0; i < n_ids; i++) ids[i] = 1 + random_below(&seed, UINT32_MAX - 1);
            ids[n_ids - 1 - at] = 0;
            ids[at] = UINT32_MAX;
            vocab_id_bounds fast = vocab_id_bounds_fast(ids, n_ids), scalar = vocab_id_bounds_scalar(ids, n_ids);
            assert_int_equal(fast.min, scalar.min);
            assert_int_equal(fast.max, scalar.max);
        }
        free(ids);
    }
}

/* Adds a record to both fields: whole to the first, and id by id to the second. */
static void add_record(vocab_batch *batch, uint64_t *seed) {
    static const int32_t offenders[] = {N_ROWS, -1, INT32_MAX, INT32_MIN, 65536};
    size_t n_ids = random_below(seed, MAX_IDS);
    for (size_t i = 0; i < n_ids; i++) {
        int32_t id = random_below(seed, 200) ? (int32_t)random_below(seed, N_ROWS) : offenders[random_below(seed, 5)];
        VOCAB_PUSH(&batch->data[0].values, id);
        vocab_append_id(batch, 1, i, id, vocab_str_of(""));
    }
    vocab_range_check(batch, 0, n_ids);
    batch->place.record++;
}

static void fill_batch(vocab_batch *batch) {
    uint64_t seed = 2;
    vocab_batch_reset(batch, fields, 2);
    for (size_t i = 0; i < 500; i++) add_record(batch, &seed);
    assert_false(vocab_batch_failed(batch));
}

static void a_whole_record_is_judged_as_its_ids_are(void **state) {
    vocab_batch batch = {0};
    (void)state;
    fill_batch(&batch);
    batch.stats[1].longest = batch.stats[0].longest;
    assert_memory_equal(&batch.stats[0], &batch.stats[1], sizeof batch.stats[0]);
    assert_true(batch.stats[0].n_offenders >= 100 && batch.stats[0].n_offenders <= 300);
    assert_int_equal(batch.faults.n, 2);
    assert_int_equal(batch.faults.at[0].count, batch.stats[0].n_offenders);
    assert_int_equal(batch.faults.at[1].count, batch.stats[0].n_offenders);
    assert_memory_equal(batch.faults.at[0].examples, batch.faults.at[1].examples, sizeof batch.faults.at[0].examples);
    vocab_offender_list whole = vocab_offenders_list(&batch.monitor.offenders[0]);
    vocab_offender_list single = vocab_offenders_list(&batch.monitor.offenders[1]);
    assert_int_equal(whole.n, 5);
    assert_int_equal(single.n, 5);
    assert_memory_equal(whole.at, single.at, whole.n * sizeof *whole.at);
    free(whole.at);
    free(single.at);
    vocab_batch_free(&batch);
}

static void ignored_labels_among_many_offenders_are_counted_apart(void **state) {
    static const int32_t cycle[] = {N_ROWS + 9, VOCAB_IGNORE, 7, -3, N_ROWS};
    vocab_batch batch = {0};
    (void)state;
    vocab_batch_reset(&batch, fields, 2);
    for (size_t i = 0; i < 1500; i++) VOCAB_PUSH(&batch.data[1].values, cycle[i % 5]);
    vocab_range_check(&batch, 1, 1500);
    vocab_field_stats want = {
        .n_ids = 1500, .n_ignored = 300, .longest = 1500, .min = -3, .max = N_ROWS + 9, .n_offenders = 900};
    assert_memory_equal(&batch.stats[1], &want, sizeof want);
    vocab_batch_free(&batch);
}

static void whole_labels_are_counted_as_single_ones_are(void **state) {
    static const int32_t choices[] = {VOCAB_IGNORE, VOCAB_IGNORE, VOCAB_IGNORE, 0, 7, N_ROWS - 1, N_ROWS, -1};
    vocab_batch whole = {0}, single = {0};
    uint64_t seed = 3;
    (void)state;
    for (size_t round = 0; round < 500; round++) {
        size_t n_ids = 1 + round % 5;
        vocab_batch_reset(&whole, fields, 2);
        vocab_batch_reset(&single, fields, 2);
        for (size_t i = 0; i < n_ids; i++) {
            int32_t id = choices[random_below(&seed, VOCAB_COUNT(choices))];
            VOCAB_PUSH(&whole.data[1].values, id);
            if (id == VOCAB_IGNORE) vocab_append_ignored(&single, 1);
            if (id != VOCAB_IGNORE) vocab_append_id(&single, 1, i, id, vocab_str_of(""));
        }
        vocab_range_check(&whole, 1, n_ids);
        single.stats[1].longest = n_ids;
        assert_memory_equal(&whole.stats[1], &single.stats[1], sizeof whole.stats[1]);
    }
    vocab_batch_free(&whole);
    vocab_batch_free(&single);
}

static void only_a_label_may_be_ignored(void **state) {
    vocab_batch batch = {0};
    (void)state;
    vocab_batch_reset(&batch, fields, 2);
    for (size_t field = 0; field < 2; field++) {
        VOCAB_PUSH(&batch.data[field].values, (uint32_t)VOCAB_IGNORE);
        vocab_range_check(&batch, field, 1);
        assert_int_equal(batch.stats[field].n_ignored, field);
        assert_int_equal(batch.stats[field].n_offenders, !field);
    }
    vocab_batch_free(&batch);
}

static vocab_status count_against_gate(const vocab_batch *batch) {
    static const uint64_t n_ids_before[2];
    vocab_field_histograms histograms = {0};
    vocab_device *device;
    vocab_error err;
    assert_int_equal(vocab_device_open(VOCAB_DEVICE_CPU, 0, &device, &err), VOCAB_OK);
    assert_int_equal(vocab_field_histograms_open(&histograms, device, fields, 2, 1, &err), VOCAB_OK);
    assert_int_equal(vocab_field_histograms_add(&histograms, 0, batch, n_ids_before, &err), VOCAB_OK);
    vocab_status rc = vocab_field_histograms_drain(&histograms, batch->stats, &err);
    vocab_field_histograms_free(&histograms);
    vocab_device_free(device);
    return rc;
}

static void a_histogram_that_disagrees_with_the_gate_stops_the_run(void **state) {
    vocab_batch batch = {0};
    vocab_field_stats *stats = &batch.stats[1];
    uint64_t *figures[] = {&stats->n_ids, &stats->n_ignored, &stats->n_offenders, &stats->first_offender};
    (void)state;
    fill_batch(&batch);
    assert_int_equal(count_against_gate(&batch), VOCAB_OK);
    for (size_t i = 0; i < VOCAB_COUNT(figures); i++) {
        ++*figures[i];
        assert_int_equal(count_against_gate(&batch), VOCAB_ERR_INTERNAL);
        --*figures[i];
    }
    vocab_batch_free(&batch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fast_bounds_equal_scalar_ones_wherever_the_extremes_lie),
        cmocka_unit_test(a_whole_record_is_judged_as_its_ids_are),
        cmocka_unit_test(ignored_labels_among_many_offenders_are_counted_apart),
        cmocka_unit_test(whole_labels_are_counted_as_single_ones_are),
        cmocka_unit_test(only_a_label_may_be_ignored),
        cmocka_unit_test(a_histogram_that_disagrees_with_the_gate_stops_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
