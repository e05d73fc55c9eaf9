/* The names that a provenance gives to inputs, URLs among them. */
#include "options/job_provenance.h"
#include "unit.h"

static void inputs_lose_their_folders_and_secrets(void **state) {
    static const struct {
        const char *typed, *recorded;
    } cases[] = {
        {"web/train.jsonl", "web/train.jsonl"},
        {"-", "-"},
        {"/home/me/web/", "web/"},
        {"/home/me/web/:0.6", "web/:0.6"},
        {"../../me/a.jsonl", "a.jsonl"},
        {"s3://bucket/web/a.jsonl", "s3://bucket/web/a.jsonl"},
        {"s3://key:se/cret@bucket/a.jsonl", "s3://bucket/a.jsonl"},
        {"https://token@host/a.jsonl?signature=a/b@c", "https://host/a.jsonl"},
        {"https://host/a.jsonl#token=1", "https://host/a.jsonl"},
        {"https:/me:secret@host/a.jsonl?signature=1", "a.jsonl"},
        {"hf://datasets/org/name@main/a.parquet", "hf://datasets/org/name@main/a.parquet"},
        {"file:///home/me/a.jsonl", "a.jsonl"},
        {"zip://a.jsonl::/home/me/a.zip", "a.zip"},
    };
    vocab_job *job = vocab_job_new();
    vocab_provenance provenance = {0};
    vocab_error err;
    (void)state;
    for (size_t i = 0; i < VOCAB_COUNT(cases); i++) assert_int_equal(vocab_job_add_input(job, cases[i].typed, &err), 0);
    vocab_job_provenance(job, VOCAB_COMPILE, &provenance);
    for (size_t i = 0; i < VOCAB_COUNT(cases); i++) assert_string_equal(provenance.inputs.at[i], cases[i].recorded);
    vocab_provenance_free(&provenance);
    vocab_job_free(job);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(inputs_lose_their_folders_and_secrets)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
