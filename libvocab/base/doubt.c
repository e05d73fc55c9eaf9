/* The note of each thread. */
#include "base/doubt.h"

#include <errno.h>

static _Thread_local vocab_error noted;

static bool means_absent(int os_error) {
    return os_error == ENOENT || os_error == ENOTDIR || os_error == ENAMETOOLONG;
}

void vocab_doubt_note(const vocab_error *cause) {
    bool is_doubt = cause->code == VOCAB_ERR_MEMORY || (cause->code == VOCAB_ERR_IO && !means_absent(cause->os_error));
    if (is_doubt && !noted.code) noted = *cause;
}

void vocab_doubt_memory(void) {
    if (!noted.code) (void)vocab_fail_memory(&noted);
}

void vocab_doubt_unless_absent(const char *path) {
    int found = errno;
    if (!noted.code && !means_absent(found)) vocab_error_set_os(&noted, "cannot look up %s", path);
    errno = found;
}

vocab_status vocab_doubt_settle(vocab_status rc, vocab_error *err) {
    if (!noted.code) return rc;
    *err = noted;
    vocab_doubt_forget();
    return err->code;
}

void vocab_doubt_forget(void) {
    noted.code = VOCAB_OK;
}
