/* What only URLs need. For all else they go through io/file.h, as local paths do. */
#pragma once

#include "io/path.h"

/* Whether the caller has given a plug-in for URLs. */
bool vocab_remote_is_available(void);

/* Appends the path; or, since no shell does that for a URL, the matches of a URL with wildcards. */
vocab_status vocab_remote_expand(const char *path, vocab_strings *paths, vocab_error *err);

/* See find_model in vocab_remote.h. Needs a plug-in. */
vocab_status vocab_remote_find_model(const char *name, const char *snapshot, vocab_path *folder, vocab_error *err);

/* Lookups of URLs are cached, since each is a request. After this call, they show the store as it is now. */
vocab_status vocab_remote_refresh(vocab_error *err);
