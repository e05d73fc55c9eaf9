/* The files of a set are staged in .NAME.staging, where NAME is that of the first. */
#include "io/file_set.h"

#include <fnmatch.h>
#include <stdio.h>

#define STAGED_SUFFIX ".partial"

enum { COMPARED_BYTES = 1 << 20 }; /* at a time */

typedef struct {
    char text[32];
} staged_file_name;

/* Not the user's names, one of which could be that of the lock. */
static staged_file_name staged_name(size_t file) {
    staged_file_name name;
    snprintf(name.text, sizeof name.text, "%zu" STAGED_SUFFIX, file);
    return name;
}

static vocab_status check_replaceable(const vocab_strings *paths, vocab_if_existing if_existing, vocab_error *err) {
    for (size_t i = 0; i < paths->n; i++) {
        const char *path = paths->at[i];
        vocab_file_info info;
        VOCAB_TRY(vocab_path_probe_link(path, &info, err));
        if (info.type == VOCAB_ABSENT) continue;
        if (info.type != VOCAB_REGULAR_FILE)
            return vocab_fail(err, VOCAB_ERR_USAGE, "%s is not a plain file; name the file to write", path);
        if (if_existing == VOCAB_EXISTING_REFUSE)
            return vocab_fail(err, VOCAB_ERR_USAGE,
                              "%s already exists; --force replaces it, and --resume checks that it is this one", path);
    }
    return paths->failed ? vocab_fail_memory(err) : VOCAB_OK;
}

/* Appends the paths of a folder's entries that match a pattern. */
static vocab_status list_matching(const char *dir, const char *pattern, vocab_strings *paths, vocab_error *err) {
    vocab_strings names = {0};
    vocab_path path;
    vocab_status rc = vocab_folder_list(dir, &names, err);
    for (size_t i = 0; !rc && i < names.n; i++)
        if (!fnmatch(pattern, names.at[i], 0) && !(rc = vocab_path_join(&path, dir, names.at[i], err)))
            vocab_strings_take(paths, strdup(path.text));
    vocab_strings_free(&names);
    return !rc && paths->failed ? vocab_fail_memory(err) : rc;
}

static vocab_status remove_all(const vocab_strings *paths, vocab_error *err) {
    for (size_t i = 0; i < paths->n; i++) VOCAB_TRY(vocab_file_remove(paths->at[i], err));
    return VOCAB_OK;
}

static vocab_status remove_killed_runs_files(const vocab_file_set *set, vocab_error *err) {
    vocab_strings staged = {0};
    vocab_status rc = list_matching(set->publisher.staging.text, "*" STAGED_SUFFIX, &staged, err);
    if (!rc) rc = remove_all(&staged, err);
    vocab_strings_free(&staged);
    return rc;
}

static vocab_status find_staged(const vocab_file_set *set, size_t file, vocab_path *path, vocab_error *err) {
    return vocab_path_join(path, set->publisher.staging.text, staged_name(file).text, err);
}

vocab_status vocab_file_set_open(vocab_file_set *set, const vocab_file_set_paths *paths, vocab_if_existing if_existing,
                                 vocab_error *err) {
    const char *first = paths->at[0].text;
    vocab_path dir = vocab_path_folder(first), staged;
    char staging_name[NAME_MAX + 1];
    for (size_t i = 0; i < paths->n; i++) vocab_strings_take(&set->paths, strdup(paths->at[i].text));
    set->if_existing = if_existing;
    set->publisher.takes_over = set->publisher.may_replace = if_existing != VOCAB_EXISTING_REFUSE;
    snprintf(staging_name, sizeof staging_name, ".%.240s.staging", vocab_path_name(first));
    VOCAB_TRY(check_replaceable(&set->paths, if_existing, err));
    VOCAB_TRY(vocab_publisher_open(&set->publisher, dir.text, staging_name, first, err));
    /* Again, now that no other run can change the answer. */
    VOCAB_TRY(check_replaceable(&set->paths, if_existing, err));
    if (paths->added_names) VOCAB_TRY(list_matching(dir.text, paths->added_names, &set->earlier, err));
    VOCAB_TRY(check_replaceable(&set->earlier, if_existing, err));
    if (!set->publisher.made_staging) VOCAB_TRY(remove_killed_runs_files(set, err));
    for (size_t i = 0; i < paths->n; i++) {
        VOCAB_TRY(find_staged(set, i, &staged, err));
        VOCAB_TRY(vocab_file_open(staged.text, VOCAB_OPEN_CREATE, &set->files[i], err));
    }
    return VOCAB_OK;
}

vocab_status vocab_file_set_write(const vocab_file_set *set, size_t file, uint64_t offset, const vocab_buf *bytes,
                                  vocab_error *err) {
    if (bytes->failed) return vocab_fail_memory(err);
    return vocab_file_pwrite(set->files[file], offset, vocab_buf_str(bytes), err);
}

vocab_status vocab_file_set_add(vocab_file_set *set, const char *name, vocab_str bytes, vocab_error *err) {
    vocab_path path;
    VOCAB_TRY(vocab_path_join(&path, set->publisher.dir.text, name, err));
    vocab_strings_take(&set->paths, strdup(path.text));
    if (set->paths.failed) return vocab_fail_memory(err);
    VOCAB_TRY(find_staged(set, set->paths.n - 1, &path, err));
    return vocab_file_write(path.text, bytes, err);
}

static vocab_status compare(const char *a, const char *b, uint64_t n_bytes, bool *is_same, vocab_error *err) {
    vocab_buf pair = {0};
    vocab_status rc = VOCAB_OK;
    *is_same = true;
    for (uint64_t offset = 0; *is_same && offset < n_bytes; offset += COMPARED_BYTES) {
        size_t n_now = VOCAB_MIN(n_bytes - offset, COMPARED_BYTES);
        pair.n = 0;
        rc = vocab_file_read_part(a, offset, n_now, &pair, err);
        if (!rc) rc = vocab_file_read_part(b, offset, n_now, &pair, err);
        *is_same = !rc && !memcmp(pair.at, pair.at + n_now, n_now);
    }
    free(pair.at);
    return rc;
}

/* Syncs a staged file, adds its size to *n_bytes, and tells whether an earlier run has published it already. */
static vocab_status finish_file(vocab_file_set *set, size_t file, uint64_t *n_bytes, bool *is_published,
                                vocab_error *err) {
    const char *path = set->paths.at[file];
    vocab_file_info written, existing = {.type = VOCAB_ABSENT};
    vocab_path staged;
    *is_published = false;
    VOCAB_TRY(find_staged(set, file, &staged, err));
    if (file < VOCAB_MAX_SET_FILES && set->files[file]) VOCAB_TRY(vocab_file_close_synced(&set->files[file], err));
    VOCAB_TRY(vocab_path_stat(staged.text, &written, err));
    *n_bytes += written.n_bytes;
    if (set->if_existing == VOCAB_EXISTING_COMPARE) VOCAB_TRY(vocab_path_probe(path, &existing, err));
    if (existing.type == VOCAB_ABSENT) return VOCAB_OK;
    if (existing.n_bytes == written.n_bytes) VOCAB_TRY(compare(path, staged.text, written.n_bytes, is_published, err));
    if (*is_published) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE, "%s is not what this export gives; --force replaces it", path);
}

vocab_status vocab_file_set_publish(vocab_file_set *set, uint64_t *n_bytes, vocab_error *err) {
    char *const *paths = set->paths.at;
    size_t n_published = 0;
    *n_bytes = 0;
    for (size_t i = 0; i < set->paths.n; i++) {
        bool is_published;
        VOCAB_TRY(finish_file(set, i, n_bytes, &is_published, err));
        n_published += is_published;
    }
    if (n_published == set->paths.n) return VOCAB_OK;
    if (set->paths.n > 1) {
        VOCAB_TRY(vocab_file_remove(paths[0], err));
        VOCAB_TRY(vocab_folder_sync(set->publisher.dir.text, err));
        VOCAB_TRY(remove_all(&set->earlier, err));
    }
    for (size_t i = 1; i < set->paths.n; i++)
        VOCAB_TRY(vocab_publisher_move(&set->publisher, staged_name(i).text, vocab_path_name(paths[i]), err));
    return vocab_publisher_commit(&set->publisher, staged_name(0).text, vocab_path_name(paths[0]), err);
}

void vocab_file_set_close(vocab_file_set *set) {
    for (size_t i = 0; i < VOCAB_MAX_SET_FILES; i++) vocab_file_close(&set->files[i]);
    for (size_t i = 0; set->publisher.lock && i < set->paths.n; i++)
        vocab_publisher_discard(&set->publisher, staged_name(i).text);
    vocab_publisher_close(&set->publisher);
    vocab_strings_free(&set->paths);
    vocab_strings_free(&set->earlier);
}
