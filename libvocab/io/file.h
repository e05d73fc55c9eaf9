/* The file layer: all files are reached through these calls. A path picks its file system (io/backend.h). A URL is
 * VOCAB_ERR_USAGE unless a plug-in serves it (vocab_remote.h). Every failure names the path. */
#pragma once

#include "io/file_types.h"
#include "io/path.h"

/* ---- Looking up ---- */

/* Fails if no file system serves the path. Every call below does this first. */
vocab_status vocab_path_check(const char *path, vocab_error *err);

/* Fails if there is no such file. */
vocab_status vocab_path_stat(const char *path, vocab_file_info *info, vocab_error *err);

/* For a file that need not exist. These fail only if the file system cannot say, which must never pass for "absent": a
 * side file that is overlooked gives wrong ids in silence. The second describes a link itself, and not its target. */
vocab_status vocab_path_probe(const char *path, vocab_file_info *info, vocab_error *err);
vocab_status vocab_path_probe_link(const char *path, vocab_file_info *info, vocab_error *err);

/* Short forms of vocab_path_probe. */
vocab_status vocab_path_find(const char *path, bool *exists, vocab_error *err);
vocab_status vocab_folder_has(const char *dir, const char *name, bool *exists, vocab_error *err);

/* Whether a call failed because there is no such file. */
bool vocab_error_is_absence(const vocab_error *err);

/* The absolute path of a file that exists, with no link, "." or "..". */
vocab_status vocab_path_real(const char *path, vocab_path *out, vocab_error *err);

/* ---- Open files ---- */

/* Copies the path. On failure *out is NULL. */
vocab_status vocab_file_open(const char *path, vocab_open_mode mode, vocab_file **out, vocab_error *err);

/* For a file that was only read, or is being given up. Sets *file to NULL, and accepts that. */
void vocab_file_close(vocab_file **file);

/* For a file that was written, since a network file system may report a failed write only now. The second syncs first.
 * Both set *file to NULL. */
vocab_status vocab_file_close_checked(vocab_file **file, vocab_error *err);
vocab_status vocab_file_close_synced(vocab_file **file, vocab_error *err);

vocab_status vocab_file_stat(const vocab_file *file, vocab_file_info *info, vocab_error *err);

/* Both read exactly n_bytes, so a file that ends sooner is an error. The first appends them. */
vocab_status vocab_file_pread(const vocab_file *file, uint64_t offset, size_t n_bytes, vocab_buf *out,
                              vocab_error *err);
vocab_status vocab_file_pread_into(const vocab_file *file, uint64_t offset, size_t n_bytes, void *out,
                                   vocab_error *err);

/* Appends up to n_bytes from the file's position; none, if a stream has none within the timeout (-1 for no limit). */
vocab_status vocab_file_read_next(vocab_file *file, size_t n_bytes, int timeout_ms, vocab_buf *out, bool *has_ended,
                                  vocab_error *err);

/* For a file that has been read to its end: fails if it no longer has the n_bytes that it had. */
vocab_status vocab_file_check_not_shrunk(const vocab_file *file, uint64_t n_bytes, vocab_error *err);

vocab_status vocab_file_pwrite(const vocab_file *file, uint64_t offset, vocab_str bytes, vocab_error *err);
vocab_status vocab_file_write_next(vocab_file *file, vocab_str bytes, vocab_error *err);
vocab_status vocab_file_truncate(vocab_file *file, uint64_t n_bytes, vocab_error *err);

/* As fsync and fdatasync. The system reports a lost write only once, so no failure of either may be ignored. */
vocab_status vocab_file_sync(const vocab_file *file, vocab_error *err);
vocab_status vocab_file_sync_data(const vocab_file *file, vocab_error *err);

/* Starts sending a range to the disk. This is only advice: a sync reports what failed. */
void vocab_file_start_write_back(const vocab_file *file, uint64_t offset, uint64_t n_bytes);

/* ---- Which files were read ---- */

typedef VOCAB_VEC(vocab_file_info) vocab_file_log;

/* From now on, each regular file that this thread opens for reading is appended to `log`; NULL ends that. A run so
 * learns every file that it must not overwrite, whichever loader found it. Gives the log that was in use before. */
vocab_file_log *vocab_file_log_reads(vocab_file_log *log);

/* ---- Files by path ---- */

/* Replaces *out with the whole file or stream, which must be smaller than VOCAB_MAX_RECORD_BYTES. */
vocab_status vocab_file_read(const char *path, vocab_buf *out, vocab_error *err);

/* vocab_file_pread, for a file that is not open. */
vocab_status vocab_file_read_part(const char *path, uint64_t offset, size_t n_bytes, vocab_buf *out, vocab_error *err);
vocab_status vocab_file_size(const char *path, uint64_t *n_bytes, vocab_error *err);

/* Creates, writes, syncs and closes. */
vocab_status vocab_file_write(const char *path, vocab_str bytes, vocab_error *err);
vocab_status vocab_file_rename(const char *from, const char *to, vocab_error *err);

/* The rename that publishes an output, under its lock. A store's lock is weak, so there it is a conditional put. */
vocab_status vocab_file_commit(const char *from, const char *to, bool may_replace, vocab_error *err);

/* A file that is not there is no error. */
vocab_status vocab_file_remove(const char *path, vocab_error *err);

/* Opens a file as VOCAB_OPEN_UPDATE does, and locks it until it is closed. If another process has the lock, *out is
 * NULL and the call succeeds. If locking fails, *out is still the caller's to close. */
vocab_status vocab_file_try_lock(const char *path, vocab_lock_mode mode, vocab_file **out, vocab_error *err);

/* A file that does not exist is not locked. */
vocab_status vocab_file_is_locked(const char *path, bool *is_locked, vocab_error *err);

/* ---- Folders ---- */

/* Appends the names in a folder, without "." and "..", in byte order. */
vocab_status vocab_folder_list(const char *dir, vocab_strings *names, vocab_error *err);

/* Its parent must exist. If the name is taken, by anything, *is_new is false and the call succeeds. */
vocab_status vocab_folder_make(const char *dir, bool *is_new, vocab_error *err);
vocab_status vocab_folder_sync(const char *dir, vocab_error *err);
vocab_status vocab_folder_check_writable(const char *dir, vocab_error *err);
void vocab_folder_remove_if_empty(const char *dir);
