/* The two libraries' entries in index.json. Every failure here comes without the path. */
#pragma once

#include "formats/samples/shard.h"

/* Each describes one entry of the list of shards. The caller frees *out, even after a failure. */
vocab_status vocab_mds_describe(const vocab_json *root, const vocab_json *entry, const char *dir,
                                vocab_sample_shard **out, vocab_error *err);
vocab_status vocab_litdata_describe(const vocab_json *root, const vocab_json *entry, const char *dir,
                                    vocab_sample_shard **out, vocab_error *err);

static inline vocab_status vocab_fail_index_key(const char *key, vocab_error *err) {
    return vocab_fail(err, VOCAB_ERR_FORMAT, "its \"%s\" is missing or wrong", key);
}

/* Gives a zeroed shard with a column for each item of a list, which may be NULL. */
static inline vocab_status vocab_sample_shard_new(const vocab_json *list, const char *key, vocab_sample_shard **out,
                                                  vocab_error *err) {
    if (!vocab_json_is(list, VOCAB_JSON_ARRAY) || !list->n) return vocab_fail_index_key(key, err);
    if (!(*out = calloc(1, sizeof **out + list->n * sizeof *(*out)->columns))) return vocab_fail_memory(err);
    (*out)->n_columns = list->n;
    return VOCAB_OK;
}

/* Copies a string to a zeroed array, as far as it fits. Returns whether it was whole, and not empty. */
static inline bool vocab_copy_json_text(const vocab_json *value, char *out, size_t capacity) {
    vocab_str text = vocab_json_string(value);
    memcpy(out, text.at, VOCAB_MIN(text.n, capacity - 1));
    return text.n && strlen(out) == text.n;
}
