/* An entry's checksum covers its kind and its place too, so none can pass for another. */
#include "shard/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"

typedef struct {
    uint64_t checksum;
    uint32_t kind, n_bytes;
} entry_header;

static uint64_t checksum(const vocab_journal *journal, uint32_t kind) {
    uint64_t digest = journal->offset;
    vocab_digest_number(&digest, kind);
    vocab_digest_buf(&digest, &journal->entry);
    return digest;
}

static vocab_status open_file(vocab_journal *journal, const char *dir, const char *name, int flags, vocab_error *err) {
    vocab_file_drop(&journal->fd);
    journal->offset = journal->n_bytes = journal->entry.n = 0;
    VOCAB_TRY(vocab_path_join(&journal->path, dir, name, err));
    journal->fd = open(journal->path.text, flags | O_CLOEXEC | O_NONBLOCK, 0666);
    if (journal->fd >= 0 || (errno == ENOENT && flags == O_RDONLY)) return VOCAB_OK;
    return vocab_fail_os(err, "cannot open %s", journal->path.text);
}

vocab_status vocab_journal_read(vocab_journal *journal, const char *dir, const char *name, vocab_error *err) {
    struct stat about = {0};
    VOCAB_TRY(open_file(journal, dir, name, O_RDONLY, err));
    if (journal->fd >= 0 && fstat(journal->fd, &about)) return vocab_fail_os(err, "cannot read %s", journal->path.text);
    journal->n_bytes = about.st_size;
    return VOCAB_OK;
}

vocab_status vocab_journal_write(vocab_journal *journal, const char *dir, const char *name, uint64_t n_bytes,
                                 vocab_error *err) {
    VOCAB_TRY(open_file(journal, dir, name, O_WRONLY | O_CREAT, err));
    journal->offset = journal->n_bytes = n_bytes;
    return ftruncate(journal->fd, n_bytes) ? vocab_fail_os(err, "cannot write %s", journal->path.text) : VOCAB_OK;
}

static vocab_status read_entry(vocab_journal *journal, uint64_t offset, size_t n_bytes, vocab_error *err) {
    journal->entry.n = 0;
    return vocab_file_read_at(journal->fd, journal->path.text, offset, n_bytes, &journal->entry, err);
}

vocab_status vocab_journal_next(vocab_journal *journal, vocab_error *err) {
    entry_header header;
    uint64_t start = journal->offset + sizeof header;
    journal->kind = VOCAB_NO_ENTRY;
    if (start > journal->n_bytes) return VOCAB_OK;
    VOCAB_TRY(read_entry(journal, journal->offset, sizeof header, err));
    memcpy(&header, journal->entry.at, sizeof header);
    if (header.n_bytes > journal->n_bytes - start) return VOCAB_OK;
    VOCAB_TRY(read_entry(journal, start, header.n_bytes, err));
    if (header.checksum != checksum(journal, header.kind)) return VOCAB_OK;
    journal->kind = header.kind;
    journal->offset = start + header.n_bytes;
    return VOCAB_OK;
}

vocab_status vocab_journal_add(vocab_journal *journal, uint32_t kind, vocab_error *err) {
    if (journal->entry.failed || journal->entry.n > UINT32_MAX) return vocab_fail_memory(err);
    entry_header header = {checksum(journal, kind), kind, journal->entry.n};
    const vocab_str pieces[] = {{(const char *)&header, sizeof header}, vocab_buf_str(&journal->entry)};
    for (size_t i = 0; i < VOCAB_COUNT(pieces); i++) {
        VOCAB_TRY(vocab_file_write_at(journal->fd, journal->path.text, journal->offset, pieces[i], err));
        journal->n_bytes = journal->offset += pieces[i].n;
    }
    journal->entry.n = 0;
    return VOCAB_OK;
}

vocab_status vocab_journal_sync(const vocab_journal *journal, vocab_error *err) {
    return fsync(journal->fd) ? vocab_fail_os(err, "cannot sync %s", journal->path.text) : VOCAB_OK;
}

void vocab_journal_free(vocab_journal *journal) {
    vocab_file_drop(&journal->fd);
    VOCAB_RELEASE(&journal->entry);
}
