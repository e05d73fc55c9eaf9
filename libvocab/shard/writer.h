/* Writes groups into shards, and publishes them as a compiled folder. Groups get their places one at a time and in
 * order, and are then written side by side; every other call is for one thread, with no write under way. */
#pragma once

#include "shard/dropped.h"
#include "shard/group.h"
#include "shard/manifest.h"
#include "shard/staging.h"

typedef struct vocab_writer vocab_writer;

typedef struct {
    vocab_staging *staging;    /* must outlive the writer */
    uint64_t n_shard_bytes;    /* of values before compression */
    const vocab_field *fields; /* their tokens must outlive the writer */
    size_t n_fields;
    const vocab_provenance *provenance; /* is copied */
} vocab_writer_options;

/* If vocab_staging_must_match, no shard is written: each is compared with the one that is published. */
vocab_status vocab_writer_open(const vocab_writer_options *options, vocab_writer **out, vocab_error *err);
void vocab_writer_free(vocab_writer *writer);

/* Its layout is what groups are packed with. The rest is complete once published. */
const vocab_manifest *vocab_writer_manifest(const vocab_writer *writer);

/* Reserves the group's place in the open shard, or in a new one. When *is_full, the shard must be closed next. */
vocab_status vocab_writer_place(vocab_writer *writer, const vocab_group *group, uint64_t *offset, bool *is_full,
                                vocab_error *err);

vocab_status vocab_writer_write(const vocab_writer *writer, const vocab_group *group, uint64_t offset,
                                vocab_error *err);

/* Finishes and syncs the open shard, if there is one. */
vocab_status vocab_writer_close_shard(vocab_writer *writer, vocab_error *err);

typedef struct {
    vocab_stored_shard shard;
    uint64_t n_values[VOCAB_MAX_FIELDS];
} vocab_closed_shard;

/* Appends a shard that another run wrote. Its file must be staged, or in the output, by the time of publishing. */
vocab_status vocab_writer_adopt(vocab_writer *writer, const vocab_closed_shard *closed, vocab_error *err);

/* Appends lines to the list of dropped records. Groups may be being written. */
vocab_status vocab_writer_list_dropped(vocab_writer *writer, vocab_str lines, vocab_error *err);
const vocab_dropped_list *vocab_writer_dropped(const vocab_writer *writer);

/* Takes a histogram of the records' lengths for each field. A manifest may do without them. */
void vocab_writer_note_lengths(vocab_writer *writer, const vocab_lengths *lengths);

/* Takes, for each field, its stats and its histogram (NULL for floats). */
vocab_status vocab_writer_publish(vocab_writer *writer, const vocab_field_stats *stats, uint64_t *const *counts,
                                  vocab_error *err);
