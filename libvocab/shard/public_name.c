/* Goes by the text alone, so that every machine gives a path the same name. */
#include "shard/public_name.h"

#include "io/path.h"

/* A slash at the end, or before a weight as in "web/:0.6", starts no name. */
static vocab_str last_name(vocab_str path) {
    size_t start = 0;
    for (size_t i = 1; i < path.n; i++)
        if (path.at[i - 1] == '/' && path.at[i] != '/' && path.at[i] != ':') start = i;
    return vocab_str_from(path, start);
}

/* Drops "user:password@", whose password may hold a slash, and the query. An @ in a path, as in name@revision, stays.
 */
static vocab_str without_secrets(const char *address) {
    vocab_str rest = {address, strcspn(address, "?#")};
    const char *at_sign = memrchr(rest.at, '@', rest.n), *first_mark = address + strcspn(address, "/:@");
    return at_sign && *first_mark != '/' ? vocab_str_from(rest, at_sign + 1 - address) : rest;
}

char *vocab_public_name(const char *path) {
    vocab_buf out = {0};
    vocab_str name = vocab_str_of(path);
    bool is_shortened = vocab_str_starts(name, vocab_str_of("...")); /* so it may have been absolute */
    bool shows_folders = *path == '/' || is_shortened || strstr(path, "../");
    if (vocab_path_is_url(path)) {
        const char *address = strstr(path, ":/") + strlen(":/");
        name = without_secrets(address + (*address == '/'));
        /* file:///a and a chain such as cache::file:///a hold paths of this machine. */
        shows_folders = *address != '/' || *name.at == '/' || strstr(path, "::");
        if (!shows_folders) vocab_buf_add(&out, path, address + 1 - path);
    }
    vocab_buf_add_str(&out, shows_folders ? last_name(name) : name);
    return vocab_buf_finish(&out);
}
