/* A compiled folder, read through its manifest. Every VOCAB_ERR_DAMAGED here leaves the text of the error as the bare
 * cause, and sets *damaged to the file. */
#pragma once

#include "io/file.h"
#include "shard/group.h"
#include "shard/manifest.h"

struct vocab_dataset {
    char *dir;
    vocab_manifest manifest;
    uint64_t manifest_stamp; /* of its file, when it was read */
};

vocab_status vocab_dataset_load(const char *dir, vocab_dataset **out, vocab_path *damaged, vocab_error *err);

/* Finds a field by its name. */
vocab_status vocab_dataset_field(const vocab_dataset *dataset, const char *name, size_t *field, vocab_error *err);

/* Fills empty `tokens` with one of the manifest's vocabs. */
vocab_status vocab_dataset_tokens(const vocab_dataset *dataset, size_t vocab, vocab_tokens *tokens, vocab_path *damaged,
                                  vocab_error *err);

/* Replaces `counts` with a field's stored histogram, from id 0 to its largest. */
vocab_status vocab_dataset_counts(const vocab_dataset *dataset, size_t field, vocab_u64s *counts, vocab_path *damaged,
                                  vocab_error *err);

/* Fails if the manifest is no longer the file that was read. */
vocab_status vocab_dataset_check_unchanged(const vocab_dataset *dataset, vocab_error *err);

/* Turns VOCAB_ERR_DAMAGED into VOCAB_ERR_IO if the folder has been compiled anew or removed, which takes the old files
 * away from under a reader. Passes any other status on. */
vocab_status vocab_dataset_rule_out_replacement(const vocab_dataset *dataset, vocab_status rc, vocab_error *err);

/* For a caller that cannot go on: puts the damaged file into the error's text. Passes any status on. */
vocab_status vocab_name_damage(vocab_status rc, const vocab_path *damaged, vocab_error *err);
