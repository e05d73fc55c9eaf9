/* What advice needs to know of a run whose ids were observed in a training script. It borrows from the caller. */
#pragma once

#include "encode/batch.h"
#include "vocab_observed.h"

typedef struct {
    const vocab_observed_field *fields[VOCAB_MAX_FIELDS];
    vocab_bad_records bad_records; /* each once, by dataset and then by index; place.file names the dataset */
    const char *bad_list;          /* the file that lists them, or NULL */
} vocab_observed_run;
