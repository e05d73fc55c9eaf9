/* manifest.json: what a compiled folder holds, and in which files. */
#pragma once

#include "histogram/lengths.h"
#include "shard/format.h"
#include "shard/names.h"
#include "shard/provenance.h"

/* Every version's manifest starts so, and ends in its checksum. */
#define VOCAB_MANIFEST_START "{\n  \"format\": \"vocabc\",\n"
#define VOCAB_MANIFEST_END "\"\n}\n"

enum { VOCAB_NO_VOCAB = -1 };

typedef struct {
    vocab_stored_file file;
    uint64_t n_ids;
    char fingerprint[VOCAB_FINGERPRINT_DIGITS + 1];
} vocab_stored_vocab;

typedef struct {
    vocab_stored_file file;
    uint64_t n_records;
} vocab_stored_shard;

/* Zeroed, it is empty. The fields' tokens are no part of it. */
typedef struct {
    uint64_t n_records;
    vocab_layout layout; /* has the number of fields */
    vocab_field fields[VOCAB_MAX_FIELDS];
    vocab_field_stats stats[VOCAB_MAX_FIELDS];
    vocab_lengths lengths[VOCAB_MAX_FIELDS];        /* empty if they were not stored */
    uint32_t length_limits[VOCAB_MAX_FIELDS];       /* what the compile compared them with, or 0 */
    vocab_stored_file histograms[VOCAB_MAX_FIELDS]; /* for fields of ids */
    int vocab_of_field[VOCAB_MAX_FIELDS];
    size_t n_vocabs;
    vocab_stored_vocab vocabs[VOCAB_MAX_FIELDS];
    VOCAB_VEC(vocab_stored_shard) shards;
    vocab_u64s shard_values; /* for each shard, how many values each field has in it */
    uint64_t n_dropped;
    vocab_stored_file dropped; /* the list of those records, if there are any */
    vocab_provenance provenance;
} vocab_manifest;

static inline void vocab_manifest_free(vocab_manifest *manifest) {
    VOCAB_RELEASE(&manifest->shards);
    VOCAB_RELEASE(&manifest->shard_values);
    vocab_provenance_free(&manifest->provenance);
}

static inline const char *vocab_role_name(vocab_role role) {
    return role == VOCAB_ROLE_LABEL ? "label" : "input";
}

static inline const char *vocab_type_name(vocab_value_type type) {
    return type == VOCAB_VALUES_FLOATS ? "float32" : "ids";
}

static inline const char *vocab_side_name(vocab_side side) {
    return side == VOCAB_DECODER_SIDE ? "decoder" : "encoder";
}

/* Each file that it names, the shards first. NULL past the last. */
const vocab_stored_file *vocab_manifest_file(const vocab_manifest *manifest, size_t index);

/* The size of all the files that it names. */
uint64_t vocab_manifest_bytes(const vocab_manifest *manifest);

/* Replaces `out` with the file's text. */
void vocab_manifest_write(const vocab_manifest *manifest, vocab_buf *out);

/* Fills an empty manifest from a file. VOCAB_ERR_DAMAGED comes without the path. */
vocab_status vocab_manifest_read(const char *path, vocab_manifest *manifest, vocab_error *err);
