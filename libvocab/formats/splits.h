/* Folders whose files are divided into splits, as the datasets library reads a dataset from the Hub or its own cache.
 */
#pragma once

#include "formats/format.h"

/* Of the inputs from `first` on, which lie below `dir` and are yet to be opened, removes those of other splits, and a
 * dataset's scripts. Unless the folder is a dataset's beyond doubt, it has splits only if the user named it, and each
 * file's name gives one. Where all splits may be read, the training split comes first. */
vocab_status vocab_splits_select(const char *dir, bool is_named, vocab_inputs *inputs, size_t first, bool *has_splits,
                                 vocab_error *err);
