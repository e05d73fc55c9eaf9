/* libvocab: compiles a corpus into shards whose every id fits a model's tables.
 *
 * The library returns facts. It never prints, exits or installs a signal handler. A handle serves one thread at a
 * time, and every *_free accepts NULL.
 */
#ifndef VOCAB_H
#define VOCAB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VOCAB_VERSION "0.1.0"

/* Why a call could not run. A refusal is no such failure: it is a report that is not ok. */
typedef enum {
    VOCAB_OK = 0,
    VOCAB_ERR_USAGE,       /* a missing, unknown or contradictory option; a missing column */
    VOCAB_ERR_IO,          /* see os_error */
    VOCAB_ERR_FORMAT,      /* a vocab that is not what it claims to be */
    VOCAB_ERR_UNSUPPORTED, /* sound input that this version cannot read */
    VOCAB_ERR_LIMIT,       /* input past a documented limit */
    VOCAB_ERR_DAMAGED,     /* stored data that fails its checks */
    VOCAB_ERR_MEMORY,
    VOCAB_ERR_CUDA,
    VOCAB_ERR_STOPPED,  /* a callback asked to stop */
    VOCAB_ERR_INTERNAL, /* two independent computations disagree */
} vocab_status;

/* The caller owns the error, so that reporting a failed allocation needs no memory. */
typedef struct {
    vocab_status code;
    int os_error;    /* an errno value, or 0 */
    char text[2048]; /* the place and the cause, on one line that is safe to print */
} vocab_error;

/* ---- Jobs ---- */

typedef struct vocab_job vocab_job;       /* inputs and options */
typedef struct vocab_report vocab_report; /* what a run found */

typedef enum { VOCAB_COMPILE = 1, VOCAB_CHECK = 2, VOCAB_VERIFY = 4, VOCAB_EXPORT = 8 } vocab_command;

/* Grows at the end only. */
typedef struct {
    const char *name;       /* without dashes */
    const char *value_name; /* NULL for a switch */
    const char *help;
    unsigned commands; /* a vocab_command bit for each that takes it */
    bool value_is_optional;
} vocab_option;

/* The options that vocab_job_set takes, in the order of a help page. NULL past the last. */
const vocab_option *vocab_option_at(size_t index);

/* Grows at the end only. */
typedef struct {
    uint64_t n_bytes_done, n_bytes_total; /* of input; the total is 0 when unknown */
    uint64_t n_records;
    const char *first_error; /* one line on the first fault in the data, or NULL */
} vocab_progress;

/* Called some ten times a second and once at the input's end, on the thread that started the run. Returning false
 * stops the run, and nothing is published. */
typedef bool vocab_progress_fn(void *context, const vocab_progress *progress);

vocab_job *vocab_job_new(void); /* NULL when out of memory */
void vocab_job_free(vocab_job *job);

/* Adds a file, a folder, or "-" for standard input. Copies path. */
vocab_status vocab_job_add_input(vocab_job *job, const char *path, vocab_error *err);

/* Sets the option that the command line calls --name. Copies value, which is NULL for a switch. Of two
 * settings the later wins. */
vocab_status vocab_job_set(vocab_job *job, const char *name, const char *value, vocab_error *err);

void vocab_job_on_progress(vocab_job *job, vocab_progress_fn *callback, void *context);

/* Each gives a report, which is then the caller's, exactly when it returns VOCAB_OK. */
vocab_status vocab_compile(const vocab_job *job, vocab_report **out, vocab_error *err);
vocab_status vocab_check(const vocab_job *job, vocab_report **out, vocab_error *err);
vocab_status vocab_verify(const vocab_job *job, vocab_report **out, vocab_error *err);
vocab_status vocab_export(const vocab_job *job, vocab_report **out, vocab_error *err);

/* ---- Reports ---- */

bool vocab_report_ok(const vocab_report *report);
void vocab_report_free(vocab_report *report);

/* Each gives a string for the caller to free(), or NULL when out of memory. */
char *vocab_report_text(const vocab_report *report, bool colour);
char *vocab_report_json(const vocab_report *report);
char *vocab_report_html(const vocab_report *report); /* one page, with no script, that loads nothing */

/* The causes and fixes of a finding or a hint; for a NULL name, a list of them all. The caller frees *out. */
vocab_status vocab_explain(const char *name, char **out, vocab_error *err);

/* ---- Comparing vocabs ---- */

typedef struct vocab_diff vocab_diff;

/* Each name is a vocab file or folder, a model, or a compiled folder; DIR#FIELD picks the vocab of one field. Gives a
 * diff, which is then the caller's, exactly when it returns VOCAB_OK. */
vocab_status vocab_diff_vocabs(const char *first, const char *second, vocab_diff **out, vocab_error *err);
void vocab_diff_free(vocab_diff *diff);

/* Whether every id of the first stands for the same token in the second. */
bool vocab_diff_ok(const vocab_diff *diff);

/* Each gives a string for the caller to free(), or NULL when out of memory. Only the JSON lists every difference. */
char *vocab_diff_text(const vocab_diff *diff);
char *vocab_diff_json(const vocab_diff *diff);

/* ---- Compiled folders ---- */

typedef struct vocab_dataset vocab_dataset;

/* Takes the next piece of a long text. Returning false stops the call with VOCAB_ERR_STOPPED. */
typedef bool vocab_write_fn(void *context, const char *bytes, size_t n_bytes);

/* Reads the manifest, and no shard. */
vocab_status vocab_dataset_open(const char *dir, vocab_dataset **out, vocab_error *err);
void vocab_dataset_free(vocab_dataset *dataset);

/* What the folder holds, as a table or as JSON. */
vocab_status vocab_dataset_summary(const vocab_dataset *dataset, bool json, vocab_write_fn *write, void *context,
                                   vocab_error *err);

/* A line of id<TAB>count<TAB>token for each id that the field holds. */
vocab_status vocab_dataset_histogram(const vocab_dataset *dataset, const char *field, vocab_write_fn *write,
                                     void *context, vocab_error *err);

/* A line of JSON for each record; with decode, the tokens too. No id is written before its checksum has passed. */
vocab_status vocab_dataset_dump(const vocab_dataset *dataset, bool decode, vocab_write_fn *write, void *context,
                                vocab_error *err);

#ifdef __cplusplus
}
#endif
#endif
