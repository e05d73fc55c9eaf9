/* Only plain renames and flock are used, since network file systems refuse the rest. */
#include "shard/staging.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "shard/folder.h"

#define LOCK_NAME "lock"

struct vocab_staging {
    vocab_path dir, hidden, lock_path;
    vocab_strings made_folders; /* outermost first */
    int lock;                   /* -1 unless the hidden folder is this run's */
    bool made_hidden, is_published;
    vocab_survey before, staged; /* the output as it was found; what is moving up */
};

static int by_name(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Removal is tidying: what it leaves behind is named by no manifest, and goes with the next --force. */
static void remove_file(const char *dir, const char *name) {
    vocab_path path;
    vocab_error ignored;
    if (!vocab_path_join(&path, dir, name, &ignored)) unlink(path.text);
}

static void remove_all_but(const char *dir, const vocab_strings *names, const vocab_strings *kept) {
    for (size_t i = 0; i < names->n; i++)
        if (!kept->n || !bsearch(&names->at[i], kept->at, kept->n, sizeof *kept->at, by_name))
            remove_file(dir, names->at[i]);
}

static vocab_status empty_hidden(const vocab_staging *staging, vocab_error *err) {
    vocab_strings names = {0};
    vocab_status rc = vocab_folder_list(staging->hidden.text, &names, err);
    for (size_t i = 0; i < names.n; i++)
        if (strcmp(names.at[i], LOCK_NAME) != 0) remove_file(staging->hidden.text, names.at[i]);
    vocab_strings_free(&names);
    return rc;
}

/* ---- Opening ---- */

static vocab_status check_replaceable(vocab_staging *staging, bool force, vocab_error *err) {
    const char *dir = staging->dir.text;
    vocab_survey *found = &staging->before;
    VOCAB_TRY(vocab_folder_survey(dir, found, err));
    if (*found->foreign)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s holds %s, which vocabc did not write; choose a new or empty folder",
                          dir, found->foreign);
    if (force) return VOCAB_OK;
    if (found->has_manifest)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s already holds a compiled dataset; --force replaces it", dir);
    if (found->stored.n || (found->has_staging && !staging->made_hidden))
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s holds the files of an unfinished run; --force starts afresh", dir);
    return VOCAB_OK;
}

static vocab_status take_lock(vocab_staging *staging, vocab_error *err) {
    struct stat named;
    staging->made_hidden = !mkdir(staging->hidden.text, 0777);
    if (!staging->made_hidden && errno != EEXIST) return vocab_fail_os(err, "cannot write in %s", staging->dir.text);
    if (lstat(staging->hidden.text, &named) || !S_ISDIR(named.st_mode)) /* a link would have others' files removed */
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s is not a folder that vocabc made", staging->hidden.text);
    return vocab_file_lock(staging->lock_path.text, staging->dir.text, &staging->lock, err);
}

static vocab_status start(vocab_staging *staging, const char *dir, bool force, vocab_error *err) {
    VOCAB_TRY(vocab_path_join(&staging->hidden, dir, VOCAB_STAGING_NAME, err));
    VOCAB_TRY(vocab_path_join(&staging->lock_path, staging->hidden.text, LOCK_NAME, err));
    snprintf(staging->dir.text, sizeof staging->dir.text, "%s", dir);
    VOCAB_TRY(vocab_folders_make(dir, &staging->made_folders, err));
    /* Once so as not to touch what is not ours; and again when no other run can change the answer. */
    VOCAB_TRY(check_replaceable(staging, force, err));
    VOCAB_TRY(take_lock(staging, err));
    VOCAB_TRY(check_replaceable(staging, force, err));
    return empty_hidden(staging, err);
}

vocab_status vocab_staging_open(const char *dir, bool force, vocab_staging **out, vocab_error *err) {
    vocab_staging *staging = calloc(1, sizeof *staging);
    *out = NULL;
    if (!staging) return vocab_fail_memory(err);
    staging->lock = -1;
    vocab_status rc = start(staging, dir, force, err);
    if (rc) vocab_staging_free(staging);
    if (!rc) *out = staging;
    return rc;
}

const char *vocab_staging_path(const vocab_staging *staging) {
    return staging->hidden.text;
}

/* ---- Ending ---- */

static vocab_status move_up(const vocab_staging *staging, const char *name, vocab_error *err) {
    vocab_path from, to;
    VOCAB_TRY(vocab_path_join(&from, staging->hidden.text, name, err));
    VOCAB_TRY(vocab_path_join(&to, staging->dir.text, name, err));
    return vocab_file_rename(from.text, to.text, err);
}

vocab_status vocab_staging_publish(vocab_staging *staging, vocab_str manifest, vocab_error *err) {
    const vocab_strings *names = &staging->staged.stored;
    vocab_path path;
    VOCAB_TRY(vocab_folder_survey(staging->hidden.text, &staging->staged, err));
    VOCAB_TRY(vocab_path_join(&path, staging->hidden.text, VOCAB_MANIFEST_NAME, err));
    VOCAB_TRY(vocab_file_write(path.text, manifest, err));
    /* A name that the old output has too stands for the same bytes, so it may be replaced. */
    for (size_t i = 0; i < names->n; i++) VOCAB_TRY(move_up(staging, names->at[i], err));
    VOCAB_TRY(vocab_folder_sync(staging->dir.text, err));
    VOCAB_TRY(move_up(staging, VOCAB_MANIFEST_NAME, err));
    staging->is_published = true;
    VOCAB_TRY(vocab_folder_sync(staging->dir.text, err));
    VOCAB_TRY(vocab_folders_sync_made(&staging->made_folders, err));
    remove_all_but(staging->dir.text, &staging->before.stored, names);
    return VOCAB_OK;
}

void vocab_staging_free(vocab_staging *staging) {
    if (!staging) return;
    if (!staging->is_published) remove_all_but(staging->dir.text, &staging->staged.stored, &staging->before.stored);
    bool is_ours = staging->lock >= 0;
    if (is_ours) {
        vocab_error ignored;
        empty_hidden(staging, &ignored);
        unlink(staging->lock_path.text);
        vocab_file_drop(&staging->lock); /* first: NFS keeps a removed file in its folder while it is open */
    }
    if (is_ours || staging->made_hidden) rmdir(staging->hidden.text);
    if (!staging->is_published) vocab_folders_unmake(&staging->made_folders);
    vocab_strings_free(&staging->made_folders);
    vocab_strings_free(&staging->before.stored);
    vocab_strings_free(&staging->staged.stored);
    free(staging);
}
