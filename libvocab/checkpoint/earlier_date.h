/* A chat template may write today's date into each record, and one job must have one date, however many days it takes.
 */
#pragma once

#include "base/date.h"
#include "options/options.h"

/* Replaces *date with that of the run that this compile resumes, or of another of its parts, if there is one. */
vocab_status vocab_take_earlier_date(const vocab_job *job, vocab_date *date, vocab_error *err);
