/* The list may be longer than memory, so it is written and hashed a piece at a time. */
#include "shard/dropped.h"

#include <xxhash.h>

enum { PIECE_BYTES = 1 << 20 };

vocab_status vocab_dropped_add(vocab_dropped_list *list, const char *dir, vocab_str lines, vocab_error *err) {
    uint64_t offset = list->n_bytes;
    if (!lines.n) return VOCAB_OK;
    if (!offset) VOCAB_TRY(vocab_path_join(&list->path, dir, "dropped.partial", err));
    if (!offset) VOCAB_TRY(vocab_file_create(list->path.text, &list->fd, err));
    list->n_bytes += lines.n;
    list->n_records += vocab_str_count(lines, '\n');
    return vocab_file_write_at(list->fd, list->path.text, offset, lines, err);
}

static vocab_status hash_file(const char *path, uint64_t n_bytes, uint64_t *hash, vocab_error *err) {
    XXH3_state_t *state = XXH3_createState();
    vocab_buf piece = {0};
    vocab_status rc = state && !XXH3_64bits_reset(state) ? VOCAB_OK : vocab_fail_memory(err);
    for (uint64_t offset = 0; !rc && offset < n_bytes; offset += piece.n) {
        piece.n = 0;
        rc = vocab_file_read_part(path, offset, VOCAB_MIN(n_bytes - offset, PIECE_BYTES), &piece, err);
        if (!rc) XXH3_64bits_update(state, piece.at, piece.n);
    }
    if (!rc) *hash = XXH3_64bits_digest(state);
    XXH3_freeState(state);
    free(piece.at);
    return rc;
}

vocab_status vocab_dropped_finish(vocab_dropped_list *list, const char *dir, vocab_stored_file *file,
                                  vocab_error *err) {
    uint64_t hash;
    vocab_path named;
    VOCAB_TRY(vocab_file_finish(&list->fd, list->path.text, err));
    VOCAB_TRY(hash_file(list->path.text, list->n_bytes, &hash, err));
    *file = vocab_stored_file_of(VOCAB_FILE_DROPPED, 0, hash, list->n_bytes);
    VOCAB_TRY(vocab_path_join(&named, dir, file->name, err));
    return vocab_file_rename(list->path.text, named.text, err);
}

void vocab_dropped_free(vocab_dropped_list *list) {
    if (list->n_bytes) vocab_file_drop(&list->fd);
}

vocab_status vocab_dropped_verify(const char *path, const vocab_stored_file *file, vocab_error *err) {
    int fd;
    uint64_t hash = 0;
    vocab_status rc = vocab_stored_file_open(file, path, &fd, err);
    vocab_file_drop(&fd);
    if (!rc) rc = hash_file(path, file->n_bytes, &hash, err);
    return rc || hash == file->hash ? rc : vocab_fail(err, VOCAB_ERR_DAMAGED, "it fails its checksum");
}
