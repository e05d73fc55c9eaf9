/* A job's inputs and settings. To add an option, name it here and give it a row in options.c. */
#pragma once

#include "base/integers.h"
#include "base/part.h"
#include "formats/format.h"
#include "model/described.h"
#include "schema/field.h"

typedef enum {
    VOCAB_OPT_OUTPUT,
    VOCAB_OPT_MODEL,
    VOCAB_OPT_VOCAB,
    VOCAB_OPT_EMBEDDING_SIZE,
    VOCAB_OPT_HEAD_SIZE,
    VOCAB_OPT_MAX_LENGTH,
    VOCAB_OPT_PLAN,
    VOCAB_OPT_TEXT,
    VOCAB_OPT_TEXT_PAIR,
    VOCAB_OPT_WORDS,
    VOCAB_OPT_TARGET,
    VOCAB_OPT_ANSWERS,
    VOCAB_OPT_MESSAGES,
    VOCAB_OPT_CHAT_TEMPLATE,
    VOCAB_OPT_TEMPLATE_VAR,
    VOCAB_OPT_DATE,
    VOCAB_OPT_TRAIN_ON,
    VOCAB_OPT_STOP_TOKEN,
    VOCAB_OPT_LABEL,
    VOCAB_OPT_NO_LABEL,
    VOCAB_OPT_TASK,
    VOCAB_OPT_CLASSES,
    VOCAB_OPT_IGNORE_INDEX,
    VOCAB_OPT_PACKED,
    VOCAB_OPT_TRUNCATE,
    VOCAB_OPT_DROP_BAD,
    VOCAB_OPT_MAX_DROPPED,
    VOCAB_OPT_BAD_RECORDS,
    VOCAB_OPT_ALLOW,
    VOCAB_OPT_STRICT,
    VOCAB_OPT_FAIL_FAST,
    VOCAB_OPT_FORMAT,
    VOCAB_OPT_COLUMNS,
    VOCAB_OPT_RECORDS,
    VOCAB_OPT_ENCODING,
    VOCAB_OPT_SPLIT,
    VOCAB_OPT_DTYPE,
    VOCAB_OPT_FIELD,
    VOCAB_OPT_NO_SPECIAL_TOKENS,
    VOCAB_OPT_APPEND_EOS,
    VOCAB_OPT_SPECIALS_AS_TEXT,
    VOCAB_OPT_LOWERCASE,
    VOCAB_OPT_PATTERN,
    VOCAB_OPT_DEDUP,
    VOCAB_OPT_VALIDATION,
    VOCAB_OPT_TOKENS,
    VOCAB_OPT_PACK,
    VOCAB_OPT_SEED,
    VOCAB_OPT_NO_SHUFFLE,
    VOCAB_OPT_LEVEL,
    VOCAB_OPT_SHARD_SIZE,
    VOCAB_OPT_FORCE,
    VOCAB_OPT_DEVICE,
    VOCAB_OPT_THREADS,
    VOCAB_OPT_RESUME,
    VOCAB_OPT_PART,
    VOCAB_N_OPTIONS,
} vocab_option_id;

typedef struct {
    bool is_given;
    char *text;          /* the last value as given, or NULL */
    vocab_strings texts; /* every value, in order; owns `text` */
    int64_t number;      /* its value, or the index of its choice; the default if not given */
} vocab_setting;

struct vocab_job {
    vocab_strings inputs;
    vocab_held_tables tables;
    vocab_described described; /* in place of the files of --model, if it has a name */
    vocab_setting settings[VOCAB_N_OPTIONS];
    char *page; /* the path that vocab_job_check_page has passed, or NULL */
    vocab_progress_fn *on_progress;
    void *progress_context;
};

const char *vocab_command_name(vocab_command command);

/* Fails if an option was given that this command does not take. */
vocab_status vocab_job_check_options(const vocab_job *job, vocab_command command, vocab_error *err);

/* Fails if one of these options was given. `why` follows its name in the message. */
vocab_status vocab_job_forbid(const vocab_job *job, const vocab_option_id *ids, size_t n_ids, const char *why,
                              vocab_error *err);

/* That of --dtype, or none. */
vocab_dtype vocab_job_dtype(const vocab_job *job);

/* Asks the progress callback, for a run that is still opening its input. */
bool vocab_job_goes_on(const vocab_job *job);

/* Gives the progress callback a notice. Fails if it asks to stop. */
vocab_status vocab_job_tell(const vocab_job *job, vocab_error *err, const char *format, ...) VOCAB_PRINTF(3);

vocab_part vocab_job_part(const vocab_job *job);
