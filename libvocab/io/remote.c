/* The file system of URLs, which passes each call on to the plug-in of vocab_remote.h. */
#include "io/remote.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>

#include "io/backend.h"
#include "vocab_remote.h"

static const vocab_remote_plugin *_Atomic in_use;

vocab_status vocab_remote_use(const vocab_remote_plugin *plugin, vocab_error *err) {
    if (plugin->version != VOCAB_REMOTE_PLUGIN_VERSION)
        return vocab_fail(err, VOCAB_ERR_UNSUPPORTED,
                          "the plug-in for URLs is of version %u, and this library needs %d", (unsigned)plugin->version,
                          VOCAB_REMOTE_PLUGIN_VERSION);
    in_use = plugin;
    return VOCAB_OK;
}

bool vocab_remote_is_available(void) {
    return in_use != NULL;
}

/* ---- Calling the plug-in ---- */

/* A callback gets an error of its own: its text is not yet safe to print, and the caller's may hold an earlier one. */
static _Thread_local vocab_error outcome;

static vocab_error *await_outcome(void) {
    vocab_error_set(&outcome, VOCAB_ERR_IO, "interrupted");
    outcome.os_error = EINTR;
    return &outcome;
}

static vocab_status take_outcome(vocab_error *err) {
    if (!outcome.code) return VOCAB_OK;
    vocab_error_set(err, outcome.code, "%s", outcome.text);
    err->os_error = outcome.os_error;
    return outcome.code;
}

#define CALL(err, callback, ...) (in_use->callback(__VA_ARGS__, await_outcome()), take_outcome(err))

static bool add_string(void *strings, const char *bytes, size_t n_bytes) {
    vocab_strings_take(strings, strndup(bytes, n_bytes));
    return true;
}

vocab_status vocab_remote_refresh(vocab_error *err) {
    if (!in_use) return VOCAB_OK;
    in_use->refresh(await_outcome());
    return take_outcome(err);
}

vocab_status vocab_remote_expand(const char *path, vocab_strings *paths, vocab_error *err) {
    if (in_use && vocab_path_is_url(path) && strpbrk(path, "*?["))
        VOCAB_TRY(CALL(err, glob, path, add_string, paths));
    else
        add_string(paths, path, strlen(path));
    return paths->failed ? vocab_fail_memory(err) : VOCAB_OK;
}

static bool set_path(void *path, const char *bytes, size_t n_bytes) {
    snprintf(((vocab_path *)path)->text, sizeof(vocab_path), "%.*s", (int)n_bytes, bytes);
    return true;
}

vocab_status vocab_remote_find_model(const char *name, const char *snapshot, vocab_path *folder, vocab_error *err) {
    return CALL(err, find_model, name, snapshot, set_path, folder);
}

/* ---- Paths ---- */

static vocab_status remote_stat(const char *url, bool follows_links, vocab_file_info *info, vocab_error *err) {
    vocab_remote_info found;
    (void)follows_links;
    VOCAB_TRY(CALL(err, stat, url, &found));
    *info = (vocab_file_info){.type = found.is_folder ? VOCAB_FOLDER : VOCAB_REGULAR_FILE,
                              .n_bytes = found.n_bytes,
                              .stamp = found.stamp,
                              .modified = found.modified,
                              .device = UINT64_MAX, /* no local device's */
                              .inode = found.id};
    return VOCAB_OK;
}

static vocab_status remote_real_path(const char *url, vocab_path *out, vocab_error *err) {
    if (vocab_path_end_with(out, url, vocab_path_has_suffix(url, "/"), "")) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_LIMIT, "the URL %.200s... is too long", url);
}

static vocab_status remote_rename(const char *from, const char *to, vocab_error *err) {
    return CALL(err, rename, from, to);
}

static vocab_status remote_commit(const char *from, const char *to, bool may_replace, vocab_error *err) {
    return CALL(err, commit, from, to, may_replace);
}

static vocab_status remote_remove_file(const char *url, vocab_error *err) {
    return CALL(err, remove, url);
}

/* ---- Folders, which come and go with the objects below them ---- */

static vocab_status remote_list(const char *url, vocab_strings *names, vocab_error *err) {
    VOCAB_TRY(CALL(err, list, url, add_string, names));
    return names->failed ? vocab_fail_memory(err) : VOCAB_OK;
}

static vocab_status remote_make_folder(const char *url, vocab_error *err) {
    vocab_file_info info;
    vocab_status rc = remote_stat(url, false, &info, err);
    if (rc) return err->os_error == ENOENT ? VOCAB_OK : rc;
    errno = EEXIST;
    return vocab_fail_os(err, "cannot make the folder %s", url);
}

static vocab_status remote_sync_folder(const char *url, vocab_error *err) {
    return CALL(err, sync_folder, url);
}

static vocab_status remote_check_writable(const char *url, vocab_error *err) {
    return CALL(err, check_writable, url);
}

/* ---- Open files. The plug-in holds nothing for one that is only read, so that survives a fork. ---- */

typedef struct {
    bool is_written;
    intptr_t written;       /* the plug-in's handle */
    vocab_file_info opened; /* of one that is read: the only version that its reads may see */
    uint64_t position;
} remote_file;

static remote_file *state_of(const vocab_file *file) {
    return file->state;
}

static vocab_status open_to_read(const char *url, remote_file *state, vocab_error *err) {
    VOCAB_TRY(remote_stat(url, true, &state->opened, err));
    if (state->opened.type != VOCAB_FOLDER) return VOCAB_OK;
    errno = EISDIR;
    return vocab_fail_os(err, "cannot read %s", url);
}

static vocab_status remote_open(vocab_file *file, vocab_open_mode mode, vocab_error *err) {
    remote_file *state = file->state = calloc(1, sizeof *state);
    if (!state) return vocab_fail_memory(err);
    state->is_written = mode != VOCAB_OPEN_READ;
    vocab_status rc = state->is_written ? CALL(err, create, file->path, mode == VOCAB_OPEN_UPDATE, &state->written)
                                        : open_to_read(file->path, state, err);
    if (rc) free(state);
    return rc;
}

static vocab_status remote_close(vocab_file *file, bool is_abandoned, vocab_error *err) {
    remote_file *state = state_of(file);
    vocab_status rc = state->is_written ? CALL(err, close, state->written, is_abandoned) : VOCAB_OK;
    free(state);
    return rc;
}

static vocab_status remote_file_stat(const vocab_file *file, vocab_file_info *info, vocab_error *err) {
    *info = state_of(file)->opened;
    return state_of(file)->is_written ? remote_stat(file->path, true, info, err) : VOCAB_OK;
}

static vocab_status remote_pread(const vocab_file *file, uint64_t offset, void *out, size_t *n_bytes,
                                 vocab_error *err) {
    vocab_file_info info;
    VOCAB_TRY(remote_file_stat(file, &info, err));
    *n_bytes = offset < info.n_bytes ? VOCAB_MIN(*n_bytes, info.n_bytes - offset) : 0;
    return *n_bytes ? CALL(err, read, file->path, info.stamp, offset, *n_bytes, out) : VOCAB_OK;
}

static vocab_status remote_read_next(vocab_file *file, int timeout_ms, void *out, size_t *n_bytes, bool *has_ended,
                                     vocab_error *err) {
    (void)timeout_ms;
    VOCAB_TRY(remote_pread(file, state_of(file)->position, out, n_bytes, err));
    state_of(file)->position += *n_bytes;
    *has_ended = !*n_bytes;
    return VOCAB_OK;
}

static vocab_status remote_pwrite(const vocab_file *file, uint64_t offset, vocab_str bytes, vocab_error *err) {
    return bytes.n ? CALL(err, write, state_of(file)->written, offset, bytes.at, bytes.n) : VOCAB_OK;
}

static vocab_status remote_write_next(vocab_file *file, vocab_str bytes, vocab_error *err) {
    VOCAB_TRY(remote_pwrite(file, state_of(file)->position, bytes, err));
    state_of(file)->position += bytes.n;
    return VOCAB_OK;
}

static vocab_status remote_truncate(vocab_file *file, uint64_t n_bytes, vocab_error *err) {
    return CALL(err, truncate, state_of(file)->written, n_bytes);
}

static vocab_status remote_sync(const vocab_file *file, bool is_data_only, vocab_error *err) {
    (void)is_data_only;
    return CALL(err, sync, state_of(file)->written);
}

/* A store cannot tell whether a lock's holder is alive. So no lock stands in the way of a run that only looks. */
static vocab_status remote_try_lock(vocab_file *file, vocab_lock_mode mode, bool *is_granted, vocab_error *err) {
    vocab_status rc =
        mode == VOCAB_LOCK_SHARED ? VOCAB_OK : CALL(err, lock, state_of(file)->written, mode == VOCAB_LOCK_TAKE_OVER);
    *is_granted = !rc;
    return rc && err->os_error == EEXIST ? VOCAB_OK : rc;
}

const vocab_file_system vocab_remote_file_system = {
    .stat = remote_stat,
    .real_path = remote_real_path,
    .rename = remote_rename,
    .commit = remote_commit,
    .remove_file = remote_remove_file,
    .list = remote_list,
    .make_folder = remote_make_folder,
    .sync_folder = remote_sync_folder,
    .check_writable = remote_check_writable,
    .open = remote_open,
    .close = remote_close,
    .file_stat = remote_file_stat,
    .pread = remote_pread,
    .read_next = remote_read_next,
    .pwrite = remote_pwrite,
    .write_next = remote_write_next,
    .truncate = remote_truncate,
    .sync = remote_sync,
    .try_lock = remote_try_lock,
};
