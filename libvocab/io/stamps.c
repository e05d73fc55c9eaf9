/* A stream has no stamp, and so never changes. */
#include "io/stamps.h"

#include "io/remote.h"

vocab_status vocab_stamps_take(vocab_stamped_files *files, vocab_error *err) {
    for (size_t i = 0; i < files->paths.n; i++) {
        vocab_file_info info;
        VOCAB_TRY(vocab_path_probe(files->paths.at[i], &info, err));
        VOCAB_PUSH(&files->stamps, info.stamp);
    }
    return files->paths.failed || files->stamps.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

static bool has_url(const vocab_strings *paths) {
    for (size_t i = 0; i < paths->n; i++)
        if (vocab_path_is_url(paths->at[i])) return true;
    return false;
}

vocab_status vocab_stamps_check(const vocab_stamped_files *files, bool *has_changed, vocab_error *err) {
    *has_changed = false;
    if (has_url(&files->paths)) VOCAB_TRY(vocab_remote_refresh(err));
    for (size_t i = 0; i < files->stamps.n; i++) {
        vocab_file_info info;
        VOCAB_TRY(vocab_path_probe(files->paths.at[i], &info, err));
        *has_changed = info.type != VOCAB_ABSENT && info.stamp != files->stamps.at[i];
        if (*has_changed)
            return vocab_fail(err, VOCAB_ERR_IO, "%s changed while it was being read", files->paths.at[i]);
    }
    return VOCAB_OK;
}

void vocab_stamps_free(vocab_stamped_files *files) {
    vocab_strings_free(&files->paths);
    VOCAB_RELEASE(&files->stamps);
}
