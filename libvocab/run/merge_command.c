/* merge: of the folder that it is given, or of the two that a mix with --validation has made in it. */
#include "run/destinations.h"
#include "run/merge.h"
#include "shard/folder.h"

static vocab_status merge_one(const vocab_job *job, vocab_report **out, vocab_error *err) {
    vocab_part_merger *merger = NULL;
    vocab_status rc = vocab_part_merger_open(job, job->inputs.at[0], VOCAB_ONLY_OUTPUT, &merger, out, err);
    if (!rc && vocab_report_ok(*out) && vocab_part_merger_has_parts(merger))
        rc = vocab_part_merger_publish(merger, *out, err);
    vocab_part_merger_free(merger);
    return rc;
}

/* ---- A training set and a validation set ---- */

typedef struct {
    vocab_path dir;
    vocab_part_merger *merger;
    vocab_report *report;
} split;

/* The training set's parts are the last to be staged and the last to be removed. So without them there is nothing to
 * publish, and if only they are left, a merge was stopped after its commit. */
static vocab_status merge_splits(const vocab_job *job, split *train, split *validation, vocab_error *err) {
    VOCAB_TRY(vocab_part_merger_open(job, train->dir.text, VOCAB_TRAINING_SET, &train->merger, &train->report, err));
    if (!vocab_report_ok(train->report)) return VOCAB_OK;
    VOCAB_TRY(vocab_part_merger_open(job, validation->dir.text, VOCAB_VALIDATION_SET, &validation->merger,
                                     &validation->report, err));
    if (!vocab_report_ok(validation->report) || !vocab_part_merger_has_parts(train->merger)) return VOCAB_OK;
    if (vocab_part_merger_has_parts(validation->merger)) {
        VOCAB_TRY(vocab_part_merger_pair(train->merger, validation->merger, err));
        VOCAB_TRY(vocab_part_merger_publish(validation->merger, validation->report, err));
    }
    return vocab_part_merger_publish(train->merger, train->report, err);
}

/* The report is that of the training set, unless only the validation set is refused. */
static vocab_status merge_both(const vocab_job *job, split *train, split *validation, vocab_report **out,
                               vocab_error *err) {
    vocab_status rc = merge_splits(job, train, validation, err);
    bool is_validation_refused = validation->report && !vocab_report_ok(validation->report);
    *out = (is_validation_refused ? validation : train)->report;
    vocab_report_free((is_validation_refused ? train : validation)->report);
    vocab_part_merger_free(train->merger);
    vocab_part_merger_free(validation->merger);
    return rc;
}

/* ---- The command ---- */

static vocab_status merge(const vocab_job *job, vocab_report **out, vocab_error *err) {
    split train = {0}, validation = {0};
    bool has_splits;
    VOCAB_TRY(vocab_job_check_options(job, VOCAB_MERGE, err));
    if (job->inputs.n != 1)
        return vocab_fail(err, VOCAB_ERR_USAGE, "merge takes one folder: the one that each part was given with -o");
    VOCAB_TRY(vocab_check_destinations(job, VOCAB_MERGE, err));
    VOCAB_TRY(vocab_path_join(&train.dir, job->inputs.at[0], VOCAB_TRAIN_NAME, err));
    VOCAB_TRY(vocab_path_join(&validation.dir, job->inputs.at[0], VOCAB_VALIDATION_NAME, err));
    VOCAB_TRY(vocab_folder_has_splits(job->inputs.at[0], &has_splits, err));
    return has_splits ? merge_both(job, &train, &validation, out, err) : merge_one(job, out, err);
}

vocab_status vocab_merge_parts(const vocab_job *job, vocab_report **out, vocab_error *err) {
    *out = NULL;
    vocab_status rc = merge(job, out, err);
    if (rc) vocab_report_free(*out);
    if (rc) *out = NULL;
    if (rc == VOCAB_ERR_STOPPED) vocab_error_set(err, rc, "stopped; the parts stay staged, for another merge");
    return rc;
}
