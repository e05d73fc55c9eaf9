/* Files in one folder that are published together: a few that threads write side by side, and any number that are
 * added whole. The first is removed first and put in place last, so a reader never finds it beside the other files of
 * an earlier set. */
#pragma once

#include "io/publisher.h"

enum { VOCAB_MAX_SET_FILES = 3 };

typedef struct {
    vocab_path at[VOCAB_MAX_SET_FILES];
    size_t n;
    const char *added_names; /* a pattern for fnmatch, of the files that may be added; or NULL */
} vocab_file_set_paths;

typedef enum {
    VOCAB_EXISTING_REFUSE,
    VOCAB_EXISTING_REPLACE,
    VOCAB_EXISTING_COMPARE, /* a file that exists must have the bytes that were written */
} vocab_if_existing;

/* Zeroed, it is closed. */
typedef struct {
    vocab_publisher publisher;
    vocab_strings paths;   /* those that it was opened with, and then those that were added */
    vocab_strings earlier; /* the paths of the files that an earlier set added */
    vocab_if_existing if_existing;
    vocab_file *files[VOCAB_MAX_SET_FILES];
} vocab_file_set;

/* Close the set even if this fails. */
vocab_status vocab_file_set_open(vocab_file_set *set, const vocab_file_set_paths *paths, vocab_if_existing if_existing,
                                 vocab_error *err);

/* Bytes whose buffer ran out of memory are an error. */
vocab_status vocab_file_set_write(const vocab_file_set *set, size_t file, uint64_t offset, const vocab_buf *bytes,
                                  vocab_error *err);

/* Writes and syncs one more file. For one thread. */
vocab_status vocab_file_set_add(vocab_file_set *set, const char *name, vocab_str bytes, vocab_error *err);

/* Gives the files' total size. */
vocab_status vocab_file_set_publish(vocab_file_set *set, uint64_t *n_bytes, vocab_error *err);

/* Unless it was published, removes all that it made. */
void vocab_file_set_close(vocab_file_set *set);
