/* What a program that links the library can do and the command line cannot: floats, many fields, stray options. */
#include <ftw.h>
#include <stdio.h>

#include "shard/writer.h"
#include "tests/unit/unit.h"

static int make_folder(void **state) {
    const char *parent = getenv("TMPDIR");
    *state = vocab_format("%s/vocabc-XXXXXX", parent ? parent : "/tmp");
    return !*state || !mkdtemp(*state);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind, (void)place;
    return remove(path);
}

static int remove_folder(void **state) {
    int result = nftw(*state, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return result;
}

static bool collect(void *context, const char *bytes, size_t n_bytes) {
    vocab_buf_add(context, bytes, n_bytes);
    return true;
}

/* One record, which has the same floats in every field. */
static void publish_floats(const char *dir, size_t n_fields, const float *floats, uint32_t n_floats) {
    static vocab_field fields[VOCAB_MAX_FIELDS];
    vocab_field_data columns[VOCAB_MAX_FIELDS];
    vocab_field_stats stats[VOCAB_MAX_FIELDS];
    for (size_t i = 0; i < n_fields; i++) {
        fields[i] = (vocab_field){.role = VOCAB_ROLE_LABEL,
                                  .type = VOCAB_VALUES_FLOATS,
                                  .table = {.kind = VOCAB_TABLE_LM_HEAD, .n_rows = n_floats, .size_from = "-"}};
        snprintf(fields[i].name, sizeof fields[i].name, "f%zu", i);
        columns[i] = (vocab_field_data){{.at = (void *)floats, .n = n_floats}, {.at = &n_floats, .n = 1}};
        stats[i] = VOCAB_NO_STATS;
        stats[i].n_ids = stats[i].longest = n_floats;
    }
    static const vocab_provenance none;
    vocab_writer_options options = {
        .n_shard_bytes = 1 << 20, .fields = fields, .n_fields = n_fields, .provenance = &none};
    vocab_packer *packer = vocab_packer_new(VOCAB_LEVEL_FAST);
    vocab_group group = {0};
    vocab_writer *writer;
    vocab_error err;
    uint64_t offset;
    bool is_full;
    assert_int_equal(vocab_staging_open(&(vocab_staging_options){.dir = dir}, &options.staging, &err), VOCAB_OK);
    assert_int_equal(vocab_writer_open(&options, &writer, &err), VOCAB_OK);
    assert_int_equal(vocab_group_pack(packer, &vocab_writer_manifest(writer)->layout, columns, &group, &err), VOCAB_OK);
    assert_int_equal(vocab_writer_place(writer, &group, &offset, &is_full, &err), VOCAB_OK);
    assert_int_equal(vocab_writer_write(writer, &group, offset, &err), VOCAB_OK);
    assert_int_equal(vocab_writer_publish(writer, stats, NULL, &err), VOCAB_OK);
    vocab_writer_free(writer);
    vocab_staging_free(options.staging);
    vocab_group_free(&group);
    vocab_packer_free(packer);
}

static void assert_verifies_and_dumps(const char *dir, const char *ending) {
    vocab_job *job = vocab_job_new();
    vocab_report *report;
    vocab_dataset *dataset;
    vocab_buf text = {0};
    vocab_error err;
    assert_int_equal(vocab_job_add_input(job, dir, &err), VOCAB_OK);
    assert_int_equal(vocab_verify(job, &report, &err), VOCAB_OK);
    assert_true(vocab_report_ok(report));
    assert_int_equal(vocab_dataset_open(dir, &dataset, &err), VOCAB_OK);
    assert_int_equal(vocab_dataset_dump(dataset, true, collect, &text, &err), VOCAB_OK);
    assert_true(vocab_str_ends(vocab_buf_str(&text), vocab_str_of(ending)));
    free(text.at);
    vocab_dataset_free(dataset);
    vocab_report_free(report);
    vocab_job_free(job);
}

static void floats_come_back_with_the_digits_they_need(void **state) {
    static const float floats[] = {0, 0.1f, -2.5f, 1.0f / 3, 16777216, 3.4028235e38f};
    publish_floats(*state, 1, floats, VOCAB_COUNT(floats));
    assert_verifies_and_dumps(*state, "{\"f0\":[0,0.1,-2.5,0.33333334,16777216,3.4028235e+38]}\n");
}

static void a_folder_may_have_as_many_fields_as_the_limit(void **state) {
    static const float half = 0.5f;
    publish_floats(*state, VOCAB_MAX_FIELDS, &half, 1);
    assert_verifies_and_dumps(*state, ",\"f62\":[0.5],\"f63\":[0.5]}\n");
}

static void a_job_refuses_options_that_it_would_not_use(void **state) {
    vocab_job *job = vocab_job_new();
    vocab_report *report;
    vocab_error err;
    (void)state;
    assert_int_equal(vocab_job_set(job, "colour", NULL, &err), VOCAB_ERR_USAGE);
    assert_int_equal(vocab_job_set(job, "force", "false", &err), VOCAB_ERR_USAGE);
    assert_int_equal(vocab_job_set(job, "vocab", NULL, &err), VOCAB_ERR_USAGE);
    assert_int_equal(vocab_job_set(job, "output", "out", &err), VOCAB_OK);
    assert_int_equal(vocab_job_set(job, "text", "instruction", &err), VOCAB_OK);
    assert_int_equal(vocab_job_set(job, "text", "input", &err), VOCAB_ERR_USAGE);
    assert_int_equal(vocab_check(job, &report, &err), VOCAB_ERR_USAGE);
    assert_string_equal(err.text, "--output does not apply to check");
    assert_null(report);
    vocab_job_free(job);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(floats_come_back_with_the_digits_they_need, make_folder, remove_folder),
        cmocka_unit_test_setup_teardown(a_folder_may_have_as_many_fields_as_the_limit, make_folder, remove_folder),
        cmocka_unit_test(a_job_refuses_options_that_it_would_not_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
