/* What a file system must do to stand behind io/file.h, whose comments describe each call. A failure is VOCAB_ERR_IO
 * with the path in its text and an errno in os_error: ENOENT for what does not exist, EEXIST for what should not. */
#pragma once

#include "io/file_types.h"
#include "io/path.h"

typedef struct vocab_file_system vocab_file_system;

/* io/file.c allocates it, and the backend's `open` fills in the descriptor or the state. */
struct vocab_file {
    const vocab_file_system *system;
    union {
        int fd;
        void *state;
    };
    char path[];
};

struct vocab_file_system {
    vocab_status (*stat)(const char *path, bool follows_links, vocab_file_info *info, vocab_error *err);
    vocab_status (*real_path)(const char *path, vocab_path *out, vocab_error *err);
    vocab_status (*rename)(const char *from, const char *to, vocab_error *err);
    vocab_status (*commit)(const char *from, const char *to, bool may_replace, vocab_error *err);
    vocab_status (*remove_file)(const char *path, vocab_error *err);

    vocab_status (*list)(const char *dir, vocab_strings *names, vocab_error *err);
    vocab_status (*make_folder)(const char *dir, vocab_error *err);
    vocab_status (*sync_folder)(const char *dir, vocab_error *err);
    vocab_status (*remove_folder)(const char *dir, vocab_error *err); /* may be NULL */
    vocab_status (*check_writable)(const char *dir, vocab_error *err);

    vocab_status (*open)(vocab_file *file, vocab_open_mode mode, vocab_error *err);
    vocab_status (*close)(vocab_file *file, bool is_abandoned, vocab_error *err); /* closes even if it fails */
    vocab_status (*file_stat)(const vocab_file *file, vocab_file_info *info, vocab_error *err);
    /* Reads fewer than *n_bytes only at the file's end, and then lowers *n_bytes. */
    vocab_status (*pread)(const vocab_file *file, uint64_t offset, void *out, size_t *n_bytes, vocab_error *err);
    vocab_status (*read_next)(vocab_file *file, int timeout_ms, void *out, size_t *n_bytes, bool *has_ended,
                              vocab_error *err);
    vocab_status (*pwrite)(const vocab_file *file, uint64_t offset, vocab_str bytes, vocab_error *err);
    vocab_status (*write_next)(vocab_file *file, vocab_str bytes, vocab_error *err);
    vocab_status (*truncate)(vocab_file *file, uint64_t n_bytes, vocab_error *err);
    vocab_status (*sync)(const vocab_file *file, bool is_data_only, vocab_error *err);
    void (*start_write_back)(const vocab_file *file, uint64_t offset, uint64_t n_bytes); /* may be NULL */
    /* Never waits. The lock lasts until the file is closed. */
    vocab_status (*try_lock)(vocab_file *file, vocab_lock_mode mode, bool *is_granted, vocab_error *err);
};

extern const vocab_file_system vocab_local_file_system, vocab_remote_file_system;
