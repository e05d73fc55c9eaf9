/* The one way to publish. Files are written and synced in a hidden folder inside the output, under a lock; then they
 * move up, and the manifest's rename commits them. At any moment the output is old and whole, new and whole, or has no
 * manifest. */
#pragma once

#include "base/buf.h"

typedef struct vocab_staging vocab_staging;

/* Makes `dir` and its parents as needed. Without `force` it must be empty; with it, it must hold nothing of others. */
vocab_status vocab_staging_open(const char *dir, bool force, vocab_staging **out, vocab_error *err);

/* The folder in which to write. */
const char *vocab_staging_path(const vocab_staging *staging);

/* Publishes every staged file that has a stored file's name, then the manifest, then removes the older output. */
vocab_status vocab_staging_publish(vocab_staging *staging, vocab_str manifest, vocab_error *err);

/* Removes the hidden folder and, unless the manifest is in place, all else that this run made. */
void vocab_staging_free(vocab_staging *staging);
