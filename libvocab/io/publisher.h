/* The one way to publish an output: a compiled folder, an export's files or a page. Files are written and synced in a
 * hidden staging folder, and then renamed into the output's folder. The last rename commits: whatever stops the
 * process or the machine, a reader finds the old output whole, the new one whole, or none. */
#pragma once

#include "io/file.h"

#define VOCAB_LOCK_NAME "lock" /* in the staging folder */

/* Zeroed, it is closed. */
typedef struct {
    vocab_path dir, staging;
    vocab_strings made_folders; /* `dir` and its parents, as far as they were missing; outermost first */
    vocab_file *lock;
    bool made_staging, is_committed;

    /* The caller's to set. They matter only at a URL, where a lock outlives its run and cannot keep all others out. */
    bool takes_over;  /* before opening: from a run that has the lock, be it dead or alive */
    bool may_replace; /* before committing: the file by which readers find the output */
} vocab_publisher;

/* Makes `dir`, and the staging folder in it, as needed; `staging_name` may have slashes. Locks the staging folder, and
 * names `output` if another run has it. With a NULL `output` it takes no lock, and the name must be unique. Close the
 * publisher even if this fails. */
vocab_status vocab_publisher_open(vocab_publisher *publisher, const char *dir, const char *staging_name,
                                  const char *output, vocab_error *err);

/* Moves a staged file that has been synced into `dir`. */
vocab_status vocab_publisher_move(const vocab_publisher *publisher, const char *staged_name, const char *name,
                                  vocab_error *err);

/* The same for the file by which readers find the output. All earlier changes to `dir` reach the disk before it. */
vocab_status vocab_publisher_commit(vocab_publisher *publisher, const char *staged_name, const char *name,
                                    vocab_error *err);

/* Makes the names in `dir` durable, and those of the folders that were made. Committing ends with this. */
vocab_status vocab_publisher_sync(const vocab_publisher *publisher, vocab_error *err);

/* Removes a staged file, as far as it can. */
void vocab_publisher_discard(const vocab_publisher *publisher, const char *staged_name);

/* Unlocks, and removes the staging folder if it is empty; unless committed, the empty folders that it made too. */
void vocab_publisher_close(vocab_publisher *publisher);
