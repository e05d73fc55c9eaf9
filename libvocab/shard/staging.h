/* Which runs may write to a compiled folder, and what they leave there. The files go through io/publisher.h, and the
 * manifest's rename commits them. A part of a cluster run stages in a folder of its own, and leaves the publishing to
 * a merge. */
#pragma once

#include "base/part.h"
#include "io/file.h"

typedef struct vocab_staging vocab_staging;

typedef struct {
    const char *dir;
    bool force;   /* an earlier output may be replaced, and an unfinished one thrown away */
    bool resumes; /* what an earlier run has staged stays, until vocab_staging_clear */
    bool merges;
    vocab_part part;
    /* Names the job, so that its --force holds for a later --resume of the same job and of no other. With 0 it holds
     * for this run alone. */
    uint64_t job_digest;
} vocab_staging_options;

/* Makes `dir` and its parents as needed. It must hold nothing of others' and, unless the options say so, nothing. */
vocab_status vocab_staging_open(const vocab_staging_options *options, vocab_staging **out, vocab_error *err);

/* Removes the staged files that are not kept and, unless the manifest is in place, all else that the run made. */
void vocab_staging_free(vocab_staging *staging);

const char *vocab_staging_path(const vocab_staging *staging); /* the folder in which to write */
const char *vocab_staging_output(const vocab_staging *staging);

/* Whether the output has a dataset that may not be replaced. A run can then only find that it gives the same. */
bool vocab_staging_must_match(const vocab_staging *staging);

/* Fails because it gives another. All that is staged will be removed. */
vocab_status vocab_staging_fail_match(vocab_staging *staging, vocab_error *err);

/* Tells a merge that this part's staged work is of an earlier job. */
vocab_status vocab_staging_dispute(const vocab_staging *staging, vocab_error *err);

/* Where a file that an earlier run staged is now: that run may have moved it into the output. */
vocab_status vocab_staging_find(const vocab_staging *staging, const char *name, vocab_path *path, vocab_error *err);

/* Removes the staged files but for the lock, this job's record of --force, and `kept`, which it sorts. */
vocab_status vocab_staging_clear(const vocab_staging *staging, vocab_strings *kept, vocab_error *err);

/* Sets whether the staged shards, journal and report outlast a run that does not publish. */
void vocab_staging_keep(vocab_staging *staging, bool keeps);
bool vocab_staging_is_kept(const vocab_staging *staging);

/* Publishes every staged shard and sidecar, then the manifest. Then removes the output's shards and sidecars that are
 * not among `named`, which it sorts, and a merge's parts. */
vocab_status vocab_staging_publish(vocab_staging *staging, vocab_str manifest, vocab_strings *named, vocab_error *err);

/* Makes two outputs appear together. Publishing the companion then stops short of its commit, and publishing `staging`,
 * which must come later, commits both. */
void vocab_staging_pair(vocab_staging *staging, vocab_staging *companion);

/* Ends a part: renames VOCAB_OPEN_REPORT_NAME to VOCAB_REPORT_NAME, and keeps what is staged. */
vocab_status vocab_staging_commit_part(vocab_staging *staging, vocab_error *err);
