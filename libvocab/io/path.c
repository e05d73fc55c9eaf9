/* Joining paths, and taking them apart. */
#include "io/path.h"

#include <stdio.h>
#include <strings.h>

vocab_status vocab_path_join(vocab_path *out, const char *dir, const char *name, vocab_error *err) {
    const char *slash = vocab_path_has_suffix(dir, "/") ? "" : "/";
    if (snprintf(out->text, sizeof out->text, "%s%s%s", dir, slash, name) < (int)sizeof out->text) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_LIMIT, "the path of %s in %.200s... is too long", name, dir);
}

bool vocab_path_end_with(vocab_path *out, const char *path, size_t n_dropped, const char *ending) {
    int n_kept = strlen(path) - n_dropped;
    return snprintf(out->text, sizeof out->text, "%.*s%s", n_kept, path, ending) < (int)sizeof out->text;
}

vocab_path vocab_path_folder(const char *path) {
    vocab_path parent;
    const char *name = vocab_path_name(path);
    vocab_path_end_with(&parent, path, strlen(name), name == path ? "." : "");
    return parent;
}

const char *vocab_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool vocab_path_has_suffix(const char *path, const char *suffix) {
    size_t n_path = strlen(path), n_suffix = strlen(suffix);
    return n_path >= n_suffix && !strcasecmp(path + n_path - n_suffix, suffix);
}

/* NFS renames a removed file to .nfsXXXX for as long as it is open. */
bool vocab_is_file_systems_own(const char *name) {
    return !strcmp(name, "lost+found") || !strncmp(name, ".nfs", strlen(".nfs"));
}

/* "://" counts anywhere, as in fsspec's cache::s3://bucket, so that no such name is taken for a local folder. */
bool vocab_path_is_url(const char *path) {
    size_t n_scheme = strspn(path, "abcdefghijklmnopqrstuvwxyz0123456789+");
    return strstr(path, "://") || (n_scheme > 1 && !strncmp(path + n_scheme, ":/", 2));
}
