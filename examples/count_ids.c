/* Compiles a corpus, and reads its ids back. Build it against an installed library:
 *
 *     cc count_ids.c $(pkg-config --cflags --libs libvocab) -o count_ids
 *     ./count_ids CORPUS VOCAB EMBEDDING_ROWS OUTPUT
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "vocab.h"

static vocab_error err;

static void must(vocab_status status) {
    if (!status) return;
    fprintf(stderr, "error: %s\n", err.text);
    exit(2);
}

static bool compile(const char *corpus, const char *vocab, const char *n_rows, const char *output) {
    vocab_job *job = vocab_job_new();
    vocab_report *report;
    if (!job) abort();
    must(vocab_job_add_input(job, corpus, &err));
    must(vocab_job_set(job, "vocab", vocab, &err));
    must(vocab_job_set(job, "embedding-size", n_rows, &err));
    must(vocab_job_set(job, "output", output, &err));
    must(vocab_compile(job, &report, &err));
    bool fits = vocab_report_ok(report);
    char *text = vocab_report_text(report, false);
    if (text) fputs(text, stderr);
    free(text);
    vocab_report_free(report);
    vocab_job_free(job);
    return fits;
}

static void print_counts(const char *folder) {
    vocab_dataset *dataset;
    vocab_cursor *cursor;
    vocab_field_info field;
    int64_t last_id;
    must(vocab_dataset_open(folder, &dataset, &err));
    must(vocab_cursor_open(dataset, &cursor, &err));
    vocab_dataset_field_at(dataset, 0, &field);
    must(vocab_cursor_read(cursor, 0, field.n_values - 1, 1, &last_id, &err));
    printf("%" PRIu64 " records, %" PRIu64 " ids, of which the last is %" PRId64 "\n", vocab_dataset_records(dataset),
           field.n_values, last_id);
    vocab_cursor_free(cursor);
    vocab_dataset_free(dataset);
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fprintf(stderr, "usage: %s CORPUS VOCAB EMBEDDING_ROWS OUTPUT\n", argv[0]);
        return 2;
    }
    if (!compile(argv[1], argv[2], argv[3], argv[4])) return 1;
    print_counts(argv[4]);
    return 0;
}
