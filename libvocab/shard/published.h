/* A dataset that is already published, for a --resume that may not replace it and so checks that it gives the same. */
#pragma once

#include "shard/manifest.h"
#include "shard/staging.h"

typedef struct vocab_published vocab_published;

/* The staging must outlive it. Damage, here and below, is an error that names --force. */
vocab_status vocab_published_open(vocab_staging *staging, vocab_published **out, vocab_error *err);
void vocab_published_free(vocab_published *published);

const vocab_provenance *vocab_published_provenance(const vocab_published *published);

/* Fails unless a sound shard of this hash follows the last that was found. Gives `file` that shard's name. */
vocab_status vocab_published_find_shard(vocab_published *published, vocab_stored_file *file, vocab_error *err);

vocab_status vocab_published_check_sidecars(vocab_published *published, vocab_error *err);
