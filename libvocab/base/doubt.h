/* Questions that could not be answered. When a network file system fails just as a side file is looked for, "it is not
 * there" would give wrong ids in silence. So a function that has only yes and no to give notes its failure here, as a
 * vector notes a failed allocation, and the work that asked fails as a whole. Each thread has its own note. */
#pragma once

#include "base/error.h"

/* For a failure that is about to be passed over. It is noted only if it is the machine's, and so says nothing of the
 * files. The first note stays. */
void vocab_doubt_note(const vocab_error *cause);
void vocab_doubt_memory(void);

/* For a lookup of `path` that has just failed: notes errno, unless that says that there is no such file. */
void vocab_doubt_unless_absent(const char *path);

/* Gives rc; or the noted failure, which may be the cause of any other. Forgets the note. */
vocab_status vocab_doubt_settle(vocab_status rc, vocab_error *err);

/* Each public function that settles starts with this, since an earlier call may have left a note. */
void vocab_doubt_forget(void);
