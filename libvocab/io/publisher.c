/* A local lock ends with its process, so the staging folder of a killed run is no obstacle to the next. */
#include "io/publisher.h"

#include <stdio.h>

enum { MOST_TRIES = 100 };

static vocab_status fail_file_as_folder(const char *path, vocab_error *err) {
    return vocab_fail(err, VOCAB_ERR_USAGE, "%s is a file, and the output must be a folder", path);
}

/* A store's folders need no making. */
static vocab_status check_output_url(const char *dir, vocab_error *err) {
    vocab_file_info info;
    VOCAB_TRY(vocab_folder_check_writable(dir, err));
    VOCAB_TRY(vocab_path_probe(dir, &info, err));
    return info.type == VOCAB_REGULAR_FILE ? fail_file_as_folder(dir, err) : VOCAB_OK;
}

static vocab_status make_output_folder(vocab_publisher *publisher, vocab_error *err) {
    const char *dir = publisher->dir.text;
    for (const char *end = dir; *end;) {
        vocab_path folder;
        vocab_file_info info;
        bool is_new = false;
        end = strchrnul(end + 1, '/');
        vocab_path_end_with(&folder, dir, strlen(end), "");
        VOCAB_TRY(vocab_path_probe(folder.text, &info, err));
        if (info.type == VOCAB_FOLDER) continue;
        char *name = strdup(folder.text);
        /* Room for the name comes first, so that no folder is made and then forgotten. */
        bool has_room = name && VOCAB_RESERVE(&publisher->made_folders, 1);
        vocab_status rc = has_room ? vocab_folder_make(folder.text, &is_new, err) : vocab_fail_memory(err);
        if (is_new) {
            vocab_strings_take(&publisher->made_folders, name);
            continue;
        }
        free(name);
        VOCAB_TRY(rc);
        VOCAB_TRY(vocab_path_stat(folder.text, &info, err)); /* another run may just have made it */
        if (info.type != VOCAB_FOLDER) return fail_file_as_folder(folder.text, err);
    }
    return VOCAB_OK;
}

/* A link is refused, since clearing the staging folder would then remove files elsewhere. */
static vocab_status make_staging_folder(vocab_publisher *publisher, vocab_error *err) {
    const char *staging = publisher->staging.text;
    for (const char *end = staging + strlen(publisher->dir.text); *end;) {
        vocab_path folder;
        vocab_file_info info;
        bool is_new;
        end = strchrnul(end + 1, '/');
        vocab_path_end_with(&folder, staging, strlen(end), "");
        VOCAB_TRY(vocab_folder_make(folder.text, &is_new, err));
        publisher->made_staging = is_new && !*end;
        VOCAB_TRY(vocab_path_probe_link(folder.text, &info, err));
        if (info.type != VOCAB_FOLDER && info.type != VOCAB_ABSENT)
            return vocab_fail(err, VOCAB_ERR_USAGE, "%s is not a folder that vocabc made", folder.text);
    }
    return VOCAB_OK;
}

static vocab_status try_to_open(vocab_publisher *publisher, const char *output, vocab_error *err) {
    vocab_path lock;
    bool is_url = vocab_path_is_url(publisher->dir.text);
    vocab_lock_mode mode = publisher->takes_over ? VOCAB_LOCK_TAKE_OVER : VOCAB_LOCK_EXCLUSIVE;
    VOCAB_TRY(vocab_path_join(&lock, publisher->staging.text, VOCAB_LOCK_NAME, err));
    VOCAB_TRY(is_url ? check_output_url(publisher->dir.text, err) : make_output_folder(publisher, err));
    VOCAB_TRY(make_staging_folder(publisher, err));
    if (!output) return VOCAB_OK;
    VOCAB_TRY(vocab_file_try_lock(lock.text, mode, &publisher->lock, err));
    if (publisher->lock) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE, "another run is writing to %s%s", output,
                      is_url ? ", or was killed there; --resume or --force takes over" : "");
}

vocab_status vocab_publisher_open(vocab_publisher *publisher, const char *dir, const char *staging_name,
                                  const char *output, vocab_error *err) {
    VOCAB_TRY(vocab_path_check(dir, err));
    VOCAB_TRY(vocab_path_join(&publisher->staging, dir, staging_name, err));
    snprintf(publisher->dir.text, sizeof publisher->dir.text, "%s", dir);
    vocab_status rc = try_to_open(publisher, output, err);
    /* A run that is ending removes the folders that it leaves empty, which this one may just have found. */
    for (int i = 0; rc && vocab_error_is_absence(err) && !publisher->lock && i < MOST_TRIES; i++)
        rc = try_to_open(publisher, output, err);
    return rc;
}

vocab_status vocab_publisher_move(const vocab_publisher *publisher, const char *staged_name, const char *name,
                                  vocab_error *err) {
    vocab_path from, to;
    VOCAB_TRY(vocab_path_join(&from, publisher->staging.text, staged_name, err));
    VOCAB_TRY(vocab_path_join(&to, publisher->dir.text, name, err));
    return vocab_file_rename(from.text, to.text, err);
}

vocab_status vocab_publisher_commit(vocab_publisher *publisher, const char *staged_name, const char *name,
                                    vocab_error *err) {
    vocab_path from, to;
    VOCAB_TRY(vocab_path_join(&from, publisher->staging.text, staged_name, err));
    VOCAB_TRY(vocab_path_join(&to, publisher->dir.text, name, err));
    VOCAB_TRY(vocab_folder_sync(publisher->dir.text, err));
    VOCAB_TRY(vocab_file_commit(from.text, to.text, publisher->may_replace, err));
    publisher->is_committed = true;
    return vocab_publisher_sync(publisher, err);
}

vocab_status vocab_publisher_sync(const vocab_publisher *publisher, vocab_error *err) {
    VOCAB_TRY(vocab_folder_sync(publisher->dir.text, err));
    for (size_t i = 0; i < publisher->made_folders.n; i++) {
        vocab_path parent;
        VOCAB_TRY(vocab_path_join(&parent, publisher->made_folders.at[i], "..", err));
        VOCAB_TRY(vocab_folder_sync(parent.text, err));
    }
    return VOCAB_OK;
}

void vocab_publisher_discard(const vocab_publisher *publisher, const char *staged_name) {
    vocab_path path;
    vocab_error ignored;
    if (!vocab_path_join(&path, publisher->staging.text, staged_name, &ignored)) vocab_file_remove(path.text, &ignored);
}

void vocab_publisher_close(vocab_publisher *publisher) {
    bool owns_staging = publisher->lock || publisher->made_staging;
    if (publisher->lock) vocab_publisher_discard(publisher, VOCAB_LOCK_NAME);
    vocab_file_close(&publisher->lock); /* before its folder goes: NFS keeps a removed file there while it is open */
    if (owns_staging) vocab_folder_remove_if_empty(publisher->staging.text);
    if (*publisher->dir.text) {
        char *below_dir = publisher->staging.text + strlen(publisher->dir.text) + 1;
        for (char *slash; (slash = strrchr(below_dir, '/'));) {
            *slash = '\0';
            vocab_folder_remove_if_empty(publisher->staging.text);
        }
    }
    for (size_t i = publisher->made_folders.n; i-- && !publisher->is_committed;)
        vocab_folder_remove_if_empty(publisher->made_folders.at[i]);
    vocab_strings_free(&publisher->made_folders);
    *publisher = (vocab_publisher){0};
}
