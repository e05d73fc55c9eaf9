/* A local file for the data of a run in progress. It has no name once it is open, so a killed run gives its room back.
 */
#pragma once

#include "io/file.h"

/* It lies in the output's staging folder, whose disk was chosen for data of this size; or in $TMPDIR, if that is
 * remote. Sets *out even on failure, if there is something to close. */
vocab_status vocab_scratch_open(const char *staging_dir, vocab_file **out, vocab_error *err);
