/* The local file system: POSIX calls, with short transfers retried and errors named. Only plain renames, mkdir and
 * flock are relied on, since network file systems refuse much else. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "io/backend.h"

static vocab_file_info info_of(const struct stat *about) {
    vocab_file_info info = {
        .type = VOCAB_STREAM, .modified = about->st_mtime, .device = about->st_dev, .inode = about->st_ino};
    if (S_ISDIR(about->st_mode)) info.type = VOCAB_FOLDER;
    if (S_ISLNK(about->st_mode)) info.type = VOCAB_LINK;
    if (!S_ISREG(about->st_mode)) return info;
    const uint64_t version[] = {about->st_ino, about->st_size, about->st_mtim.tv_sec, about->st_mtim.tv_nsec};
    info.type = VOCAB_REGULAR_FILE;
    info.n_bytes = about->st_size;
    vocab_digest_bytes(&info.stamp, version, sizeof version);
    return info;
}

/* ---- Paths ---- */

static vocab_status local_stat(const char *path, bool follows_links, vocab_file_info *info, vocab_error *err) {
    struct stat about;
    if ((follows_links ? stat : lstat)(path, &about)) return vocab_fail_os(err, "cannot open %s", path);
    *info = info_of(&about);
    return VOCAB_OK;
}

static vocab_status local_real_path(const char *path, vocab_path *out, vocab_error *err) {
    return realpath(path, out->text) ? VOCAB_OK : vocab_fail_os(err, "cannot open %s", path);
}

static vocab_status local_rename(const char *from, const char *to, vocab_error *err) {
    return rename(from, to) ? vocab_fail_os(err, "cannot rename %s to %s", from, to) : VOCAB_OK;
}

static vocab_status local_commit(const char *from, const char *to, bool may_replace, vocab_error *err) {
    (void)may_replace; /* flock has kept other runs out */
    return local_rename(from, to, err);
}

static vocab_status local_remove_file(const char *path, vocab_error *err) {
    return unlink(path) ? vocab_fail_os(err, "cannot remove %s", path) : VOCAB_OK;
}

/* ---- Folders ---- */

static int is_not_dots(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* Not alphasort, whose order follows the locale. */
static int by_bytes(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static vocab_status local_list(const char *dir, vocab_strings *names, vocab_error *err) {
    struct dirent **entries;
    int n_entries = scandir(dir, &entries, is_not_dots, by_bytes);
    if (n_entries < 0) return vocab_fail_os(err, "cannot list %s", dir);
    for (int i = 0; i < n_entries; i++) {
        vocab_strings_take(names, strdup(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names->failed ? vocab_fail_memory(err) : VOCAB_OK;
}

static vocab_status local_make_folder(const char *dir, vocab_error *err) {
    return mkdir(dir, 0777) ? vocab_fail_os(err, "cannot make the folder %s", dir) : VOCAB_OK;
}

static vocab_status local_sync_folder(const char *dir, vocab_error *err) {
    int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* A folder that may be written but not listed cannot be opened, and so cannot be synced by this user. */
    if (fd < 0) return errno == EACCES ? VOCAB_OK : vocab_fail_os(err, "cannot open %s", dir);
    /* EINVAL: this file system has no such call for folders. */
    vocab_status rc = fsync(fd) && errno != EINVAL ? vocab_fail_os(err, "cannot sync %s", dir) : VOCAB_OK;
    close(fd);
    return rc;
}

static vocab_status local_remove_folder(const char *dir, vocab_error *err) {
    return rmdir(dir) ? vocab_fail_os(err, "cannot remove %s", dir) : VOCAB_OK;
}

static vocab_status local_check_writable(const char *dir, vocab_error *err) {
    return access(dir, W_OK) ? vocab_fail_os(err, "cannot write in %s", dir) : VOCAB_OK;
}

/* ---- Open files ---- */

static vocab_status local_open(vocab_file *file, vocab_open_mode mode, vocab_error *err) {
    /* Without O_NONBLOCK, opening a named pipe would wait for its other end, and could not be stopped. */
    static const struct {
        int flags;
        const char *verb;
    } modes[] = {
        [VOCAB_OPEN_READ] = {O_RDONLY | O_NONBLOCK, "open"},
        [VOCAB_OPEN_STDIN] = {0, "open"},
        [VOCAB_OPEN_CREATE] = {O_WRONLY | O_CREAT | O_EXCL, "create"},
        [VOCAB_OPEN_OVERWRITE] = {O_WRONLY | O_CREAT | O_TRUNC, "write"},
        [VOCAB_OPEN_UPDATE] = {O_RDWR | O_CREAT | O_NOFOLLOW, "create"},
    };
    file->fd = mode == VOCAB_OPEN_STDIN ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                        : open(file->path, modes[mode].flags | O_CLOEXEC, 0666);
    return file->fd < 0 ? vocab_fail_os(err, "cannot %s %s", modes[mode].verb, file->path) : VOCAB_OK;
}

static vocab_status local_close(vocab_file *file, bool is_abandoned, vocab_error *err) {
    (void)is_abandoned;
    return close(file->fd) ? vocab_fail_os(err, "cannot close %s", file->path) : VOCAB_OK;
}

static vocab_status local_file_stat(const vocab_file *file, vocab_file_info *info, vocab_error *err) {
    struct stat about;
    if (fstat(file->fd, &about)) return vocab_fail_os(err, "cannot read %s", file->path);
    *info = info_of(&about);
    return VOCAB_OK;
}

static vocab_status local_pread(const vocab_file *file, uint64_t offset, void *out, size_t *n_bytes, vocab_error *err) {
    for (size_t n_done = 0; n_done < *n_bytes;) {
        ssize_t n_read = pread(file->fd, (char *)out + n_done, *n_bytes - n_done, offset + n_done);
        if (n_read < 0 && errno != EINTR) return vocab_fail_os(err, "cannot read %s", file->path);
        if (!n_read) *n_bytes = n_done;
        if (n_read > 0) n_done += n_read;
    }
    return VOCAB_OK;
}

static vocab_status local_read_next(vocab_file *file, int timeout_ms, void *out, size_t *n_bytes, bool *has_ended,
                                    vocab_error *err) {
    struct pollfd wanted = {.fd = file->fd, .events = POLLIN};
    int n_ready = poll(&wanted, 1, timeout_ms);
    ssize_t n_read = n_ready > 0 ? read(wanted.fd, out, *n_bytes) : -1;
    *n_bytes = VOCAB_MAX(n_read, 0);
    *has_ended = !n_read;
    if (n_read >= 0 || !n_ready || errno == EINTR || errno == EAGAIN) return VOCAB_OK;
    return vocab_fail_os(err, "cannot read %s", file->path);
}

static vocab_status local_pwrite(const vocab_file *file, uint64_t offset, vocab_str bytes, vocab_error *err) {
    for (size_t n_done = 0; n_done < bytes.n;) {
        ssize_t n_written = pwrite(file->fd, bytes.at + n_done, bytes.n - n_done, offset + n_done);
        if (n_written < 0 && errno != EINTR) return vocab_fail_os(err, "cannot write %s", file->path);
        if (n_written > 0) n_done += n_written;
    }
    return VOCAB_OK;
}

static vocab_status local_write_next(vocab_file *file, vocab_str bytes, vocab_error *err) {
    while (bytes.n) {
        ssize_t n_written = write(file->fd, bytes.at, bytes.n);
        if (n_written < 0 && errno != EINTR) return vocab_fail_os(err, "cannot write %s", file->path);
        if (n_written > 0) bytes = vocab_str_from(bytes, n_written);
    }
    return VOCAB_OK;
}

static vocab_status local_truncate(vocab_file *file, uint64_t n_bytes, vocab_error *err) {
    return ftruncate(file->fd, n_bytes) ? vocab_fail_os(err, "cannot write %s", file->path) : VOCAB_OK;
}

static vocab_status local_sync(const vocab_file *file, bool is_data_only, vocab_error *err) {
    int failed = (is_data_only ? fdatasync : fsync)(file->fd);
    return failed ? vocab_fail_os(err, "cannot sync %s", file->path) : VOCAB_OK;
}

static void local_start_write_back(const vocab_file *file, uint64_t offset, uint64_t n_bytes) {
    sync_file_range(file->fd, offset, n_bytes, SYNC_FILE_RANGE_WRITE);
}

static vocab_status local_try_lock(vocab_file *file, vocab_lock_mode mode, bool *is_granted, vocab_error *err) {
    *is_granted = !flock(file->fd, (mode == VOCAB_LOCK_SHARED ? LOCK_SH : LOCK_EX) | LOCK_NB);
    return *is_granted || errno == EWOULDBLOCK ? VOCAB_OK : vocab_fail_os(err, "cannot lock %s", file->path);
}

const vocab_file_system vocab_local_file_system = {
    .stat = local_stat,
    .real_path = local_real_path,
    .rename = local_rename,
    .commit = local_commit,
    .remove_file = local_remove_file,
    .list = local_list,
    .make_folder = local_make_folder,
    .sync_folder = local_sync_folder,
    .remove_folder = local_remove_folder,
    .check_writable = local_check_writable,
    .open = local_open,
    .close = local_close,
    .file_stat = local_file_stat,
    .pread = local_pread,
    .read_next = local_read_next,
    .pwrite = local_pwrite,
    .write_next = local_write_next,
    .truncate = local_truncate,
    .sync = local_sync,
    .start_write_back = local_start_write_back,
    .try_lock = local_try_lock,
};
