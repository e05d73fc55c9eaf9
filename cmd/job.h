/* What compile, check and verify share: a job from the arguments, progress, signals, and the report. */
#pragma once

#include "cmd/command.h"

extern const vocab_option report_json_option;

typedef vocab_status job_runner(const vocab_job *job, vocab_report **out, vocab_error *err);

/* Gives the exit status. After a signal it does not return. */
int run_job(const arguments *args, job_runner *run);
