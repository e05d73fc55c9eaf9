/* Writes a report's page to a stream, or publishes it as a file. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "io/publisher.h"

#define STAGED_NAME "page.partial"

static vocab_status write_stream(const char *path, vocab_str page, vocab_error *err) {
    vocab_file *stream;
    VOCAB_TRY(vocab_file_open(path, VOCAB_OPEN_OVERWRITE, &stream, err));
    vocab_status rc = vocab_file_write_next(stream, page, err);
    if (!rc) rc = vocab_file_close_checked(&stream, err);
    vocab_file_close(&stream);
    return rc;
}

/* A staging folder of its own, and no lock: the tasks of an array job may all be given one page, and the last wins. */
static vocab_status publish(const char *path, vocab_str page, vocab_error *err) {
    vocab_publisher publisher = {.may_replace = true};
    vocab_path dir = vocab_path_folder(path), staged;
    char staging_name[64];
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(staging_name, sizeof staging_name, ".page-%d-%ld", (int)getpid(), now.tv_nsec);
    vocab_status rc = vocab_folder_check_writable(dir.text, err);
    if (!rc) rc = vocab_publisher_open(&publisher, dir.text, staging_name, NULL, err);
    if (!rc) rc = vocab_path_join(&staged, publisher.staging.text, STAGED_NAME, err);
    if (!rc) rc = vocab_file_write(staged.text, page, err);
    if (!rc) rc = vocab_publisher_commit(&publisher, STAGED_NAME, vocab_path_name(path), err);
    if (rc && publisher.made_staging) vocab_publisher_discard(&publisher, STAGED_NAME);
    vocab_publisher_close(&publisher);
    return rc;
}

static vocab_status save(const char *path, vocab_str page, vocab_error *err) {
    vocab_file_info info;
    vocab_path target;
    VOCAB_TRY(vocab_path_probe(path, &info, err));
    if (info.type == VOCAB_STREAM) return write_stream(path, page, err);
    if (info.type != VOCAB_ABSENT) VOCAB_TRY(vocab_path_real(path, &target, err)); /* so that a link stays one */
    vocab_status rc = publish(info.type == VOCAB_ABSENT ? path : target.text, page, err);
    if (rc) vocab_error_prefix(err, path);
    return rc;
}

vocab_status vocab_report_save_html(const vocab_report *report, const char *path, vocab_error *err) {
    char *page = vocab_report_html(report);
    vocab_status rc = page ? save(path, vocab_str_of(page), err) : vocab_fail_memory(err);
    free(page);
    return rc;
}
