/* A shard's name holds its hash, so it is written under a temporary name and renamed when it closes. */
#include "shard/writer.h"

#include "io/file.h"
#include "shard/flusher.h"
#include "shard/index.h"
#include "shard/published.h"
#include "shard/sidecar.h"

enum { WRITE_BACK_BYTES = 2 << 20, FLUSH_BYTES = 4 << 20 };

struct vocab_writer {
    vocab_staging *staging;
    vocab_manifest manifest;
    uint64_t n_shard_bytes;
    vocab_buf scratch;
    vocab_dropped_list dropped;
    vocab_published *published; /* only if vocab_staging_must_match */

    vocab_path path; /* this and what follows are of the open shard */
    bool is_open;
    vocab_file *file;
    vocab_flusher flusher;
    vocab_blocks index;
    vocab_extent extent;
};

/* A dataset that is published keeps its own: a job that names its files otherwise may still give the same records. */
static vocab_status take_provenance(vocab_writer *writer, const vocab_provenance *of_job, vocab_error *err) {
    vocab_provenance *provenance = &writer->manifest.provenance;
    vocab_provenance_copy(provenance, writer->published ? vocab_published_provenance(writer->published) : of_job);
    return vocab_provenance_failed(provenance) ? vocab_fail_memory(err) : VOCAB_OK;
}

vocab_status vocab_writer_open(const vocab_writer_options *options, vocab_writer **out, vocab_error *err) {
    vocab_writer *writer = calloc(1, sizeof *writer);
    *out = NULL;
    if (!writer) return vocab_fail_memory(err);
    writer->n_shard_bytes = options->n_shard_bytes;
    writer->manifest.layout.n_fields = options->n_fields;
    for (size_t i = 0; i < options->n_fields; i++) {
        writer->manifest.fields[i] = options->fields[i];
        writer->manifest.layout.fields[i] = vocab_storage_for(&options->fields[i]);
    }
    writer->staging = options->staging;
    vocab_status rc = vocab_path_join(&writer->path, vocab_staging_path(writer->staging), VOCAB_OPEN_SHARD_NAME, err);
    if (!rc && vocab_staging_must_match(writer->staging))
        rc = vocab_published_open(writer->staging, &writer->published, err);
    if (!rc) rc = take_provenance(writer, options->provenance, err);
    if (rc) vocab_writer_free(writer);
    if (!rc) *out = writer;
    return rc;
}

void vocab_writer_free(vocab_writer *writer) {
    if (!writer) return;
    vocab_error ignored;
    vocab_flusher_stop(&writer->flusher, &ignored);
    vocab_file_close(&writer->file);
    vocab_dropped_free(&writer->dropped);
    vocab_published_free(writer->published);
    vocab_manifest_free(&writer->manifest);
    free(writer->scratch.at);
    free(writer->index.at);
    free(writer);
}

const vocab_manifest *vocab_writer_manifest(const vocab_writer *writer) {
    return &writer->manifest;
}

/* ---- Shards ---- */

static uint64_t end_of_blocks(const vocab_writer *writer) {
    return vocab_header_size(&writer->manifest.layout) + writer->extent.n_bytes;
}

static vocab_status write_scratch(vocab_writer *writer, uint64_t offset, vocab_error *err) {
    if (writer->scratch.failed) return vocab_fail_memory(err);
    if (writer->published) return VOCAB_OK;
    return vocab_file_pwrite(writer->file, offset, vocab_buf_str(&writer->scratch), err);
}

static vocab_status open_shard(vocab_writer *writer, vocab_error *err) {
    writer->index.n = writer->scratch.n = 0;
    writer->extent = (vocab_extent){0};
    writer->is_open = true;
    if (!writer->published) VOCAB_TRY(vocab_file_open(writer->path.text, VOCAB_OPEN_CREATE, &writer->file, err));
    vocab_header_add(&writer->scratch, &writer->manifest.layout);
    return write_scratch(writer, 0, err);
}

vocab_status vocab_writer_place(vocab_writer *writer, const vocab_group *group, uint64_t *offset, bool *is_full,
                                vocab_error *err) {
    const vocab_layout *layout = &writer->manifest.layout;
    if (!writer->is_open) VOCAB_TRY(open_shard(writer, err));
    *offset = end_of_blocks(writer);
    for (size_t i = 0; i < group->blocks.n; i++) VOCAB_PUSH(&writer->index, group->blocks.at[i]);
    vocab_extent_add(&writer->extent, group->blocks.at, group->blocks.n);
    if (!writer->published && *offset / FLUSH_BYTES < end_of_blocks(writer) / FLUSH_BYTES)
        vocab_flusher_request(&writer->flusher, writer->file);
    uint64_t n_plain_bytes = 0;
    for (size_t i = 0; i < layout->n_fields; i++) n_plain_bytes += writer->extent.n_values[i] * layout->fields[i].width;
    *is_full = n_plain_bytes > writer->n_shard_bytes || writer->index.n >= VOCAB_SHARD_BLOCKS;
    return writer->index.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

/* Sends each 2 MiB of the file to the disk as the next one fills, so that little is left for fsync to wait for. This
 * is only advice: fsync reports what failed. */
static void start_write_back(const vocab_file *file, uint64_t start, uint64_t end) {
    uint64_t first = start / WRITE_BACK_BYTES, last = end / WRITE_BACK_BYTES;
    if (first == last) return;
    first -= VOCAB_MIN(first, 2); /* again, for the groups that other threads wrote late */
    vocab_file_start_write_back(file, first * WRITE_BACK_BYTES, (last - first) * WRITE_BACK_BYTES);
}

vocab_status vocab_writer_write(const vocab_writer *writer, const vocab_group *group, uint64_t offset,
                                vocab_error *err) {
    if (writer->published) return VOCAB_OK;
    VOCAB_TRY(vocab_file_pwrite(writer->file, offset, vocab_buf_str(&group->frames), err));
    start_write_back(writer->file, offset, offset + group->frames.n);
    return VOCAB_OK;
}

vocab_status vocab_writer_adopt(vocab_writer *writer, const vocab_closed_shard *closed, vocab_error *err) {
    vocab_manifest *manifest = &writer->manifest;
    VOCAB_PUSH(&manifest->shards, closed->shard);
    for (size_t i = 0; i < manifest->layout.n_fields; i++) VOCAB_PUSH(&manifest->shard_values, closed->n_values[i]);
    manifest->n_records += closed->shard.n_records;
    return manifest->shards.failed || manifest->shard_values.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

static vocab_status name_shard(vocab_writer *writer, const vocab_stored_file *file, vocab_error *err) {
    vocab_path path;
    VOCAB_TRY(vocab_flusher_stop(&writer->flusher, err));
    VOCAB_TRY(vocab_file_close_synced(&writer->file, err));
    VOCAB_TRY(vocab_path_join(&path, vocab_staging_path(writer->staging), file->name, err));
    return vocab_file_rename(writer->path.text, path.text, err);
}

vocab_status vocab_writer_close_shard(vocab_writer *writer, vocab_error *err) {
    vocab_manifest *manifest = &writer->manifest;
    if (!writer->is_open) return VOCAB_OK;
    writer->is_open = false;
    writer->scratch.n = 0;
    uint64_t hash = vocab_trailer_add(&writer->scratch, &manifest->layout, &writer->index);
    VOCAB_TRY(write_scratch(writer, end_of_blocks(writer), err));

    uint64_t n_bytes = end_of_blocks(writer) + writer->scratch.n;
    vocab_closed_shard closed = {.shard.file =
                                     vocab_stored_file_of(VOCAB_FILE_SHARD, manifest->shards.n, hash, n_bytes),
                                 .shard.n_records = writer->extent.n_records};
    memcpy(closed.n_values, writer->extent.n_values, sizeof closed.n_values);
    VOCAB_TRY(writer->published ? vocab_published_find_shard(writer->published, &closed.shard.file, err)
                                : name_shard(writer, &closed.shard.file, err));
    return vocab_writer_adopt(writer, &closed, err);
}

vocab_status vocab_writer_list_dropped(vocab_writer *writer, vocab_str lines, vocab_error *err) {
    return vocab_dropped_add(&writer->dropped, vocab_staging_path(writer->staging), lines, err);
}

const vocab_dropped_list *vocab_writer_dropped(const vocab_writer *writer) {
    return &writer->dropped;
}

/* ---- Publishing ---- */

static vocab_status store_histogram(vocab_writer *writer, size_t field, const uint64_t *counts, vocab_error *err) {
    vocab_manifest *manifest = &writer->manifest;
    vocab_str bytes = {(const char *)counts, vocab_stats_rows(&manifest->stats[field]) * sizeof *counts};
    return vocab_sidecar_write(vocab_staging_path(writer->staging), VOCAB_FILE_HISTOGRAM, field, bytes,
                               &manifest->histograms[field], err);
}

static vocab_status store_vocab(vocab_writer *writer, size_t field, vocab_error *err) {
    vocab_manifest *manifest = &writer->manifest;
    const vocab_tokens *tokens = manifest->fields[field].tokens;
    for (size_t i = 0; i < field; i++) {
        manifest->vocab_of_field[field] = manifest->vocab_of_field[i];
        if (manifest->fields[i].tokens == tokens) return VOCAB_OK;
    }
    size_t number = manifest->n_vocabs++;
    vocab_stored_vocab *vocab = &manifest->vocabs[number];
    manifest->vocab_of_field[field] = number;
    writer->scratch.n = 0;
    vocab_tokens_store(tokens, &writer->scratch);
    if (writer->scratch.failed) return vocab_fail_memory(err);
    vocab->n_ids = tokens->by_id.n;
    vocab_fingerprint(vocab_buf_str(&writer->scratch), vocab->fingerprint);
    return vocab_sidecar_write(vocab_staging_path(writer->staging), VOCAB_FILE_VOCAB, number,
                               vocab_buf_str(&writer->scratch), &vocab->file, err);
}

void vocab_writer_note_lengths(vocab_writer *writer, const vocab_lengths *lengths) {
    vocab_manifest *manifest = &writer->manifest;
    for (size_t i = 0; i < manifest->layout.n_fields; i++) {
        manifest->lengths[i] = lengths[i];
        bool limits_records = manifest->fields[i].limit.scope == VOCAB_LIMIT_RECORDS;
        manifest->length_limits[i] = limits_records ? manifest->fields[i].limit.n_ids : 0;
    }
}

static vocab_status put_in_place(vocab_writer *writer, vocab_error *err) {
    vocab_strings names = {0};
    const vocab_stored_file *file;
    for (size_t i = 0; (file = vocab_manifest_file(&writer->manifest, i)); i++)
        vocab_strings_take(&names, strdup(file->name));
    vocab_manifest_write(&writer->manifest, &writer->scratch);
    vocab_status rc = writer->scratch.failed
                          ? vocab_fail_memory(err)
                          : vocab_staging_publish(writer->staging, vocab_buf_str(&writer->scratch), &names, err);
    vocab_strings_free(&names);
    return rc;
}

vocab_status vocab_writer_publish(vocab_writer *writer, const vocab_field_stats *stats, uint64_t *const *counts,
                                  vocab_error *err) {
    vocab_manifest *manifest = &writer->manifest;
    VOCAB_TRY(vocab_writer_close_shard(writer, err));
    for (size_t i = 0; i < manifest->layout.n_fields; i++) {
        manifest->stats[i] = stats[i];
        manifest->vocab_of_field[i] = VOCAB_NO_VOCAB;
        if (manifest->fields[i].type == VOCAB_VALUES_IDS) VOCAB_TRY(store_histogram(writer, i, counts[i], err));
        if (manifest->fields[i].tokens) VOCAB_TRY(store_vocab(writer, i, err));
    }
    if ((manifest->n_dropped = writer->dropped.n_records))
        VOCAB_TRY(vocab_dropped_finish(&writer->dropped, vocab_staging_path(writer->staging), &manifest->dropped, err));
    if (writer->published) VOCAB_TRY(vocab_published_check_sidecars(writer->published, err));
    return put_in_place(writer, err);
}
