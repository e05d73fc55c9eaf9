/* What compile, check, verify, mix, export and merge share: a job from the arguments, progress, signals, and the
 * report. */
#pragma once

#include "cmd/command.h"

/* For help pages. */
#define TOKEN_FORMATS                                                                                                  \
    "  token files  megatron, llmc, npy, datatrove, raw (bare ids; needs --dtype)\n"                                   \
    "  folders      mds, litdata\n"
#define CORPUS_FORMATS                                                                                                 \
    "\nCORPUS is a file, a folder, or - for standard input. Names and content tell\nthe format:\n\n"                   \
    "  text         jsonl, json, csv, tsv, tsv-unquoted, text; also gzip, zstd or xz\n"                                \
    "  columns      parquet, arrow; also a folder that datasets saved\n" TOKEN_FORMATS                                 \
    "\nToken files, and a corpus with input_ids, are taken as they are.\n"

extern const vocab_option report_json_option, report_html_option;

typedef vocab_status job_runner(const vocab_job *job, vocab_report **out, vocab_error *err);

/* Gives the exit status. After a signal it does not return. */
int run_job(const arguments *args, job_runner *run);
