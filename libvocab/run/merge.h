/* Merging the parts that are staged in one folder. */
#pragma once

#include "options/options.h"

typedef struct vocab_part_merger vocab_part_merger;

/* A mix with --validation has two folders. */
typedef enum { VOCAB_ONLY_OUTPUT, VOCAB_TRAINING_SET, VOCAB_VALIDATION_SET } vocab_output_role;

/* Makes the report on the parts, and publishes nothing. If they are published already, --resume verifies the folder
 * instead. Borrows the job and `dir`. Sets *out and *report even on failure, if there is something to free. */
vocab_status vocab_part_merger_open(const vocab_job *job, const char *dir, vocab_output_role role,
                                    vocab_part_merger **out, vocab_report **report, vocab_error *err);
void vocab_part_merger_free(vocab_part_merger *m);

bool vocab_part_merger_has_parts(const vocab_part_merger *m);

/* What follows needs parts, and a report that is ok. */

/* Fails unless the two are of one job. Publishing `validation` and then `train` makes them appear together. */
vocab_status vocab_part_merger_pair(vocab_part_merger *train, vocab_part_merger *validation, vocab_error *err);

vocab_status vocab_part_merger_publish(vocab_part_merger *m, vocab_report *report, vocab_error *err);
