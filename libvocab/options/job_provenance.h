/* A job as its output's manifest records it. */
#pragma once

#include "options/options.h"
#include "shard/provenance.h"

/* Whether it says only where and how a job runs, and so changes no record. */
bool vocab_option_is_operational(vocab_option_id id);

/* Fills an empty provenance with the job's inputs and with its other options, in the order of their table. */
void vocab_job_provenance(const vocab_job *job, vocab_command command, vocab_provenance *out);
