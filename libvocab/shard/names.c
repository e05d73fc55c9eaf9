/* Making and recognizing file names. A name that passes here cannot lead out of its folder. */
#include "shard/names.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

static const struct {
    const char *prefix, *suffix;
} kinds[] = {
    [VOCAB_FILE_SHARD] = {"shard", "vshard"},
    [VOCAB_FILE_HISTOGRAM] = {"histogram", "zst"},
    [VOCAB_FILE_VOCAB] = {"vocab", "zst"},
    [VOCAB_FILE_DROPPED] = {"dropped", "jsonl"},
};

vocab_stored_file vocab_stored_file_of(vocab_file_kind kind, size_t number, uint64_t hash, uint64_t n_bytes) {
    vocab_stored_file file = {.hash = hash, .n_bytes = n_bytes};
    char numbered[32] = "";
    if (kind != VOCAB_FILE_DROPPED) snprintf(numbered, sizeof numbered, "-%05zu", number);
    snprintf(file.name, sizeof file.name, "%s%s-%016" PRIx64 ".%s", kinds[kind].prefix, numbered, hash,
             kinds[kind].suffix);
    return file;
}

bool vocab_stored_file_parse(vocab_str name, vocab_stored_file *file) {
    char text[sizeof file->name] = "";
    if (name.n >= sizeof text) return false;
    memcpy(text, name.at, name.n);
    const char *number = strchr(text, '-'), *hash = strrchr(text, '-');
    for (vocab_file_kind kind = 0; number && kind < VOCAB_N_FILE_KINDS; kind++) {
        *file = vocab_stored_file_of(kind, strtoull(number + 1, NULL, 10), strtoull(hash + 1, NULL, 16), 0);
        if (vocab_str_is(name, file->name)) return true;
    }
    return false;
}

vocab_status vocab_stored_file_open(const vocab_stored_file *file, const char *path, int *fd, vocab_error *err) {
    struct stat about;
    *fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe in its place must not hang the reader */
    if (*fd < 0 && errno == ENOENT) return vocab_fail(err, VOCAB_ERR_DAMAGED, "it is missing");
    if (*fd < 0 || fstat(*fd, &about)) return vocab_fail_os(err, "cannot open %s", path);
    uint64_t n_bytes = about.st_size;
    if (n_bytes == file->n_bytes) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_DAMAGED, "it is %s: %" PRIu64 " bytes, where the manifest says %" PRIu64,
                      n_bytes < file->n_bytes ? "cut short" : "too long", n_bytes, file->n_bytes);
}
