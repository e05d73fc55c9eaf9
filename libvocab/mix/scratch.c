#include "mix/scratch.h"

#include <stdio.h>
#include <unistd.h>

#include "shard/names.h"

static vocab_status open_in(const char *dir, vocab_file **out, vocab_error *err) {
    vocab_path path;
    VOCAB_TRY(vocab_path_join(&path, dir, VOCAB_SCRATCH_NAME, err));
    VOCAB_TRY(vocab_file_open(path.text, VOCAB_OPEN_UPDATE, out, err));
    return vocab_file_remove(path.text, err);
}

static vocab_status make_temporary_folder(vocab_path *dir, vocab_error *err) {
    const char *parent = getenv("TMPDIR");
    bool is_new = false;
    for (unsigned attempt = 0; !is_new; attempt++) {
        char name[64];
        snprintf(name, sizeof name, "vocabc-%d-%u", (int)getpid(), attempt);
        VOCAB_TRY(vocab_path_join(dir, parent && *parent ? parent : P_tmpdir, name, err));
        VOCAB_TRY(vocab_folder_make(dir->text, &is_new, err));
    }
    return VOCAB_OK;
}

vocab_status vocab_scratch_open(const char *staging_dir, vocab_file **out, vocab_error *err) {
    vocab_path dir;
    if (!vocab_path_is_url(staging_dir)) return open_in(staging_dir, out, err);
    VOCAB_TRY(make_temporary_folder(&dir, err));
    vocab_status rc = open_in(dir.text, out, err);
    vocab_folder_remove_if_empty(dir.text);
    return rc;
}
