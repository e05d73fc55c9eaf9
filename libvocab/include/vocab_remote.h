/* libvocab and URLs. The library has no network code: it reaches a URL through the caller's callbacks, as the Python
 * package's are for fsspec. Without them it refuses every URL.
 *
 * Callbacks are called from any thread, and several at once. Each ends by setting err->code, which is VOCAB_OK if it
 * succeeded; one that does not get that far has failed with EINTR. A failure also sets err->text, which names the URL.
 * That of a store is VOCAB_ERR_IO, and its os_error is ENOENT only if it is certain that there is no such object. */
#ifndef VOCAB_REMOTE_H
#define VOCAB_REMOTE_H

#include "vocab.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum { VOCAB_REMOTE_PLUGIN_VERSION = 1 };

typedef struct {
    uint64_t id; /* the same for all URLs of one object or folder */
    uint64_t n_bytes;
    uint64_t stamp;   /* changes with the object's content, and is the same on every machine */
    int64_t modified; /* in seconds since 1970, or 0 */
    bool is_folder;   /* which exists for as long as an object lies below it */
} vocab_remote_info;

typedef struct {
    uint32_t version; /* VOCAB_REMOTE_PLUGIN_VERSION */

    /* ---- Reading ---- */

    /* These three may repeat an earlier answer, until `refresh` is called or the folder is locked. `list` gives the
     * names in a folder, and `glob` the URLs that match, each in byte order. */
    void (*stat)(const char *url, vocab_remote_info *out, vocab_error *err);
    void (*list)(const char *url, vocab_write_fn *on_name, void *context, vocab_error *err);
    void (*glob)(const char *pattern, vocab_write_fn *on_url, void *context, vocab_error *err);
    void (*refresh)(vocab_error *err);

    /* Reads exactly n_bytes, which lie in the object. Fails rather than give bytes of an object of another stamp. */
    void (*read)(const char *url, uint64_t stamp, uint64_t offset, size_t n_bytes, void *out, vocab_error *err);

    /* Gives the folder of org/name or org/name@revision, as a path or a URL. `snapshot` is its folder in the Hugging
     * Face cache, which may lack files; or empty. */
    void (*find_model)(const char *name, const char *snapshot, vocab_write_fn *on_folder, void *context,
                       vocab_error *err);

    /* ---- Writing. A file whose name ends in .partial need not reach the store before it is renamed. ---- */

    void (*check_writable)(const char *url, vocab_error *err);

    /* Starts a file, which is empty unless it keeps the object's content. `stat`, `list` and `read` see it at once,
     * and others once it is synced or closed. An abandoned file leaves the object as its last sync left it. */
    void (*create)(const char *url, bool keeps_content, intptr_t *file, vocab_error *err);
    void (*write)(intptr_t file, uint64_t offset, const char *bytes, size_t n_bytes, vocab_error *err);
    void (*truncate)(intptr_t file, uint64_t n_bytes, vocab_error *err);
    void (*sync)(intptr_t file, vocab_error *err);
    void (*close)(intptr_t file, bool is_abandoned, vocab_error *err);

    /* Makes the file the lock of the hidden folder that it lies in, and of the folder that holds that, until it is
     * closed. Fails with EEXIST if there is such a lock, unless it takes over. Every later change to those folders by
     * the lock's former holder then fails. */
    void (*lock)(intptr_t file, bool takes_over, vocab_error *err);

    /* `rename` may return early, and leave a failure for `sync_folder` to report. `commit` is the rename that publishes
     * an output. It fails with EEXIST if another run gets there first, as far as the store can tell. */
    void (*rename)(const char *from, const char *to, vocab_error *err);
    void (*commit)(const char *from, const char *to, bool may_replace, vocab_error *err);
    void (*remove)(const char *url, vocab_error *err);
    void (*sync_folder)(const char *url, vocab_error *err);
} vocab_remote_plugin;

/* Makes all later calls of the process use this, which must outlive them. */
vocab_status vocab_remote_use(const vocab_remote_plugin *plugin, vocab_error *err);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
