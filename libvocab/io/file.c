/* Picks a path's file system, and builds on its calls what is the same for all of them. */
#include "io/file.h"

#include <errno.h>

#include "base/limits.h"
#include "io/backend.h"
#include "io/remote.h"

static vocab_status system_for(const char *path, const vocab_file_system **out, vocab_error *err) {
    bool is_url = vocab_path_is_url(path);
    *out = is_url ? &vocab_remote_file_system : &vocab_local_file_system;
    if (!is_url || vocab_remote_is_available()) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE,
                      "%s is a URL, and this program has only local files; the vocabc command that pip installs takes "
                      "URLs",
                      path);
}

/* ---- Looking up ---- */

vocab_status vocab_path_check(const char *path, vocab_error *err) {
    const vocab_file_system *system;
    return system_for(path, &system, err);
}

vocab_status vocab_path_stat(const char *path, vocab_file_info *info, vocab_error *err) {
    *info = (vocab_file_info){0};
    const vocab_file_system *system;
    VOCAB_TRY(system_for(path, &system, err));
    return system->stat(path, true, info, err);
}

bool vocab_error_is_absence(const vocab_error *err) {
    return err->code == VOCAB_ERR_IO &&
           (err->os_error == ENOENT || err->os_error == ENOTDIR || err->os_error == ENAMETOOLONG);
}

/* Leaves *err as it was if the file is absent, since a caller may be holding an earlier error there. */
static vocab_status probe(const char *path, bool follows_links, vocab_file_info *info, vocab_error *err) {
    vocab_error cause;
    const vocab_file_system *system;
    *info = (vocab_file_info){.type = VOCAB_ABSENT};
    VOCAB_TRY(system_for(path, &system, err));
    vocab_status rc = system->stat(path, follows_links, info, &cause);
    if (!rc || vocab_error_is_absence(&cause)) return VOCAB_OK;
    *err = cause;
    return rc;
}

vocab_status vocab_path_probe(const char *path, vocab_file_info *info, vocab_error *err) {
    return probe(path, true, info, err);
}

vocab_status vocab_path_probe_link(const char *path, vocab_file_info *info, vocab_error *err) {
    return probe(path, false, info, err);
}

vocab_status vocab_path_find(const char *path, bool *exists, vocab_error *err) {
    vocab_file_info info;
    vocab_status rc = vocab_path_probe(path, &info, err);
    *exists = info.type != VOCAB_ABSENT;
    return rc;
}

vocab_status vocab_folder_has(const char *dir, const char *name, bool *exists, vocab_error *err) {
    vocab_path path;
    *exists = false;
    VOCAB_TRY(vocab_path_join(&path, dir, name, err));
    return vocab_path_find(path.text, exists, err);
}

vocab_status vocab_path_real(const char *path, vocab_path *out, vocab_error *err) {
    const vocab_file_system *system;
    VOCAB_TRY(system_for(path, &system, err));
    return system->real_path(path, out, err);
}

/* ---- Open files ---- */

static _Thread_local vocab_file_log *read_log;

vocab_file_log *vocab_file_log_reads(vocab_file_log *log) {
    vocab_file_log *earlier = read_log;
    read_log = log;
    return earlier;
}

static vocab_status log_read(const vocab_file *file, vocab_error *err) {
    vocab_file_info info;
    VOCAB_TRY(vocab_file_stat(file, &info, err));
    bool is_repeat = read_log->n && vocab_is_same_file(&info, &read_log->at[read_log->n - 1]);
    if (info.type == VOCAB_REGULAR_FILE && !is_repeat) VOCAB_PUSH(read_log, info);
    return read_log->failed ? vocab_fail_memory(err) : VOCAB_OK;
}

vocab_status vocab_file_open(const char *path, vocab_open_mode mode, vocab_file **out, vocab_error *err) {
    size_t n_path_bytes = strlen(path) + 1;
    vocab_file *file = malloc(sizeof *file + n_path_bytes);
    *out = NULL;
    if (!file) return vocab_fail_memory(err);
    memcpy(file->path, path, n_path_bytes);
    vocab_status rc = system_for(path, &file->system, err);
    if (!rc) rc = file->system->open(file, mode, err);
    if (rc) {
        free(file);
        return rc;
    }
    if (read_log && (mode == VOCAB_OPEN_READ || mode == VOCAB_OPEN_STDIN)) rc = log_read(file, err);
    if (rc) vocab_file_close(&file);
    *out = file;
    return rc;
}

static vocab_status close_file(vocab_file **file, bool is_abandoned, vocab_error *err) {
    vocab_status rc = *file ? (*file)->system->close(*file, is_abandoned, err) : VOCAB_OK;
    free(*file);
    *file = NULL;
    return rc;
}

vocab_status vocab_file_close_checked(vocab_file **file, vocab_error *err) {
    return close_file(file, false, err);
}

void vocab_file_close(vocab_file **file) {
    vocab_error ignored;
    close_file(file, true, &ignored);
}

vocab_status vocab_file_close_synced(vocab_file **file, vocab_error *err) {
    vocab_status rc = vocab_file_sync(*file, err);
    if (rc) vocab_file_close(file);
    return rc ? rc : vocab_file_close_checked(file, err);
}

vocab_status vocab_file_stat(const vocab_file *file, vocab_file_info *info, vocab_error *err) {
    return file->system->file_stat(file, info, err);
}

static vocab_status fail_shrunk(const vocab_file *file, vocab_error *err) {
    return vocab_fail(err, VOCAB_ERR_IO, "%s: the file shrank while it was being read", file->path);
}

vocab_status vocab_file_pread_into(const vocab_file *file, uint64_t offset, size_t n_bytes, void *out,
                                   vocab_error *err) {
    size_t n_read = n_bytes;
    VOCAB_TRY(file->system->pread(file, offset, out, &n_read, err));
    return n_read < n_bytes ? fail_shrunk(file, err) : VOCAB_OK;
}

vocab_status vocab_file_pread(const vocab_file *file, uint64_t offset, size_t n_bytes, vocab_buf *out,
                              vocab_error *err) {
    if (!VOCAB_RESERVE(out, n_bytes)) return vocab_fail_memory(err);
    VOCAB_TRY(vocab_file_pread_into(file, offset, n_bytes, out->at + out->n, err));
    out->n += n_bytes;
    return VOCAB_OK;
}

vocab_status vocab_file_read_next(vocab_file *file, size_t n_bytes, int timeout_ms, vocab_buf *out, bool *has_ended,
                                  vocab_error *err) {
    if (!VOCAB_RESERVE(out, n_bytes)) return vocab_fail_memory(err);
    VOCAB_TRY(file->system->read_next(file, timeout_ms, out->at + out->n, &n_bytes, has_ended, err));
    out->n += n_bytes;
    return VOCAB_OK;
}

vocab_status vocab_file_check_not_shrunk(const vocab_file *file, uint64_t n_bytes, vocab_error *err) {
    vocab_file_info info;
    VOCAB_TRY(vocab_file_stat(file, &info, err));
    return info.type == VOCAB_REGULAR_FILE && info.n_bytes < n_bytes ? fail_shrunk(file, err) : VOCAB_OK;
}

vocab_status vocab_file_pwrite(const vocab_file *file, uint64_t offset, vocab_str bytes, vocab_error *err) {
    return file->system->pwrite(file, offset, bytes, err);
}

vocab_status vocab_file_write_next(vocab_file *file, vocab_str bytes, vocab_error *err) {
    return file->system->write_next(file, bytes, err);
}

vocab_status vocab_file_truncate(vocab_file *file, uint64_t n_bytes, vocab_error *err) {
    return file->system->truncate(file, n_bytes, err);
}

vocab_status vocab_file_sync(const vocab_file *file, vocab_error *err) {
    return file->system->sync(file, false, err);
}

vocab_status vocab_file_sync_data(const vocab_file *file, vocab_error *err) {
    return file->system->sync(file, true, err);
}

void vocab_file_start_write_back(const vocab_file *file, uint64_t offset, uint64_t n_bytes) {
    if (file->system->start_write_back) file->system->start_write_back(file, offset, n_bytes);
}

/* ---- Files by path ---- */

static vocab_status read_to_end(vocab_file *file, vocab_buf *out, vocab_error *err) {
    enum { STEP_BYTES = 4096 };
    vocab_file_info info;
    VOCAB_TRY(vocab_file_stat(file, &info, err));
    for (bool has_ended = false; !has_ended;) {
        size_t n_expected = VOCAB_MAX(out->n, info.n_bytes);
        if (n_expected >= VOCAB_MAX_RECORD_BYTES)
            return vocab_fail(err, VOCAB_ERR_LIMIT, "%s: the file reaches the limit of 1 GiB", file->path);
        /* Room for two steps at first, so that the read which finds the end does not move the buffer. */
        if (!VOCAB_RESERVE(out, out->n ? STEP_BYTES : n_expected + 2 * STEP_BYTES)) return vocab_fail_memory(err);
        VOCAB_TRY(vocab_file_read_next(file, out->capacity - out->n - 1, -1, out, &has_ended, err));
    }
    memset(out->at + out->n, 0, VOCAB_PADDING);
    return out->n < info.n_bytes ? vocab_file_check_not_shrunk(file, info.n_bytes, err) : VOCAB_OK;
}

vocab_status vocab_file_read(const char *path, vocab_buf *out, vocab_error *err) {
    vocab_file *file;
    VOCAB_TRY(vocab_file_open(path, VOCAB_OPEN_READ, &file, err));
    out->n = 0;
    vocab_status rc = read_to_end(file, out, err);
    vocab_file_close(&file);
    return rc;
}

vocab_status vocab_file_read_part(const char *path, uint64_t offset, size_t n_bytes, vocab_buf *out, vocab_error *err) {
    vocab_file *file;
    VOCAB_TRY(vocab_file_open(path, VOCAB_OPEN_READ, &file, err));
    vocab_status rc = vocab_file_pread(file, offset, n_bytes, out, err);
    vocab_file_close(&file);
    return rc;
}

vocab_status vocab_file_size(const char *path, uint64_t *n_bytes, vocab_error *err) {
    vocab_file_info info;
    vocab_status rc = vocab_path_stat(path, &info, err);
    *n_bytes = info.n_bytes;
    return rc;
}

vocab_status vocab_file_write(const char *path, vocab_str bytes, vocab_error *err) {
    vocab_file *file;
    VOCAB_TRY(vocab_file_open(path, VOCAB_OPEN_CREATE, &file, err));
    vocab_status rc = vocab_file_pwrite(file, 0, bytes, err);
    if (!rc) rc = vocab_file_close_synced(&file, err);
    vocab_file_close(&file);
    return rc;
}

vocab_status vocab_file_rename(const char *from, const char *to, vocab_error *err) {
    const vocab_file_system *system;
    VOCAB_TRY(system_for(from, &system, err));
    return system->rename(from, to, err);
}

vocab_status vocab_file_commit(const char *from, const char *to, bool may_replace, vocab_error *err) {
    const vocab_file_system *system;
    VOCAB_TRY(system_for(from, &system, err));
    return system->commit(from, to, may_replace, err);
}

vocab_status vocab_file_remove(const char *path, vocab_error *err) {
    const vocab_file_system *system;
    VOCAB_TRY(system_for(path, &system, err));
    vocab_status rc = system->remove_file(path, err);
    return rc && vocab_error_is_absence(err) ? VOCAB_OK : rc;
}

vocab_status vocab_file_try_lock(const char *path, vocab_lock_mode mode, vocab_file **out, vocab_error *err) {
    vocab_file_info held, named;
    bool is_granted;
    VOCAB_TRY(vocab_file_open(path, VOCAB_OPEN_UPDATE, out, err));
    VOCAB_TRY((*out)->system->try_lock(*out, mode, &is_granted, err));
    if (is_granted) {
        /* A process that was just ending may have removed the file that this one opened. */
        VOCAB_TRY(vocab_file_stat(*out, &held, err));
        VOCAB_TRY(vocab_path_probe(path, &named, err));
        if (named.type != VOCAB_ABSENT && named.inode == held.inode) return VOCAB_OK;
    }
    vocab_file_close(out);
    return VOCAB_OK;
}

vocab_status vocab_file_is_locked(const char *path, bool *is_locked, vocab_error *err) {
    vocab_file *file;
    bool is_granted = true;
    vocab_status rc = vocab_file_open(path, VOCAB_OPEN_READ, &file, err);
    if (!rc) rc = file->system->try_lock(file, VOCAB_LOCK_SHARED, &is_granted, err);
    vocab_file_close(&file);
    *is_locked = !is_granted;
    return rc && vocab_error_is_absence(err) ? VOCAB_OK : rc;
}

/* ---- Folders ---- */

vocab_status vocab_folder_list(const char *dir, vocab_strings *names, vocab_error *err) {
    const vocab_file_system *system;
    VOCAB_TRY(system_for(dir, &system, err));
    return system->list(dir, names, err);
}

vocab_status vocab_folder_make(const char *dir, bool *is_new, vocab_error *err) {
    const vocab_file_system *system;
    VOCAB_TRY(system_for(dir, &system, err));
    vocab_status rc = system->make_folder(dir, err);
    *is_new = !rc;
    return rc == VOCAB_ERR_IO && err->os_error == EEXIST ? VOCAB_OK : rc;
}

vocab_status vocab_folder_sync(const char *dir, vocab_error *err) {
    const vocab_file_system *system;
    VOCAB_TRY(system_for(dir, &system, err));
    return system->sync_folder(dir, err);
}

vocab_status vocab_folder_check_writable(const char *dir, vocab_error *err) {
    const vocab_file_system *system;
    VOCAB_TRY(system_for(dir, &system, err));
    return system->check_writable(dir, err);
}

void vocab_folder_remove_if_empty(const char *dir) {
    const vocab_file_system *system;
    vocab_error ignored;
    if (!system_for(dir, &system, &ignored) && system->remove_folder) system->remove_folder(dir, &ignored);
}
