/* The types that the file layer's callers (io/file.h) and its backends (io/backend.h) share. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    VOCAB_ABSENT,
    VOCAB_REGULAR_FILE,
    VOCAB_FOLDER,
    VOCAB_STREAM, /* a pipe, a terminal or a device */
    VOCAB_LINK,   /* only from vocab_path_probe_link */
} vocab_file_type;

typedef struct {
    vocab_file_type type;
    uint64_t n_bytes; /* 0 unless it is a regular file */
    uint64_t stamp; /* likewise; changes when the file is written or replaced, and only a URL's holds across machines */
    int64_t modified;       /* in whole seconds since 1970 */
    uint64_t device, inode; /* the same for all names of one file */
} vocab_file_info;

static inline bool vocab_is_same_file(const vocab_file_info *a, const vocab_file_info *b) {
    return a->type != VOCAB_ABSENT && a->type == b->type && a->device == b->device && a->inode == b->inode;
}

typedef struct vocab_file vocab_file; /* threads may share one for the calls that take it as const */

typedef enum {
    VOCAB_OPEN_READ,      /* does not wait for a named pipe's writer */
    VOCAB_OPEN_STDIN,     /* the path is only its name in messages */
    VOCAB_OPEN_CREATE,    /* must not exist */
    VOCAB_OPEN_OVERWRITE, /* is created or emptied; may be a stream */
    VOCAB_OPEN_UPDATE,    /* is created or kept as it is; must not be a link */
} vocab_open_mode;

typedef enum {
    VOCAB_LOCK_SHARED,
    VOCAB_LOCK_EXCLUSIVE,
    /* Exclusive too. A lock at a URL outlives a run that is killed, so this mode takes it from whoever has it. */
    VOCAB_LOCK_TAKE_OVER,
} vocab_lock_mode;
