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
#pragma GCC visibility push(default) /* the shared library exports only what the public headers declare */

#define VOCAB_VERSION "0.1.0"

const char *vocab_version(void); /* that of the library which was loaded */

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

typedef enum {
    VOCAB_COMPILE = 1,
    VOCAB_CHECK = 2,
    VOCAB_VERIFY = 4,
    VOCAB_EXPORT = 8,
    VOCAB_MERGE = 16,
    VOCAB_MIX = 32,
} vocab_command;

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
    const char *notice;      /* one line on how the run begins, such as what it resumes, given once; or NULL */
} vocab_progress;

/* Called some ten times a second and once at the input's end, on the thread that started the run. Returning false
 * stops the run, and nothing is published. */
typedef bool vocab_progress_fn(void *context, const vocab_progress *progress);

vocab_job *vocab_job_new(void); /* NULL when out of memory */
void vocab_job_free(vocab_job *job);

/* Adds a file, a folder, or "-" for standard input. Copies path. */
vocab_status vocab_job_add_input(vocab_job *job, const char *path, vocab_error *err);

/* Sets the option that the command line calls --name. Copies value, which is NULL for a switch. Of two
 * settings the later wins, but an option that names a column, a field or a split is refused a second time. */
vocab_status vocab_job_set(vocab_job *job, const char *name, const char *value, vocab_error *err);

/* What a tensor is for. Hugging Face's names, such as "wte.weight" or "lm_head.weight", say that themselves. */
typedef enum {
    VOCAB_USE_BY_NAME,
    VOCAB_USE_EMBEDDING,
    VOCAB_USE_LM_HEAD,
    VOCAB_USE_CLASS_HEAD,
    VOCAB_USE_POSITIONS,
    VOCAB_USE_SEGMENTS,
    VOCAB_USE_DOUBTED_HEAD, /* it may be the head for labels, so that head's size is unknown */
    VOCAB_USE_PROMPT,       /* each row takes a position from every record */
    VOCAB_USE_STALE,        /* a count or a buffer that the model still uses, made for a table that was replaced */
} vocab_tensor_use;

typedef struct {
    const char *name;
    uint64_t n_rows;
    vocab_tensor_use use;
} vocab_tensor_description;

/* The config may have two keys more: "library_name" (transformers, peft, sentence-transformers or setfit), whose calls
 * the advice then uses, and "max_seq_length", to which the last two truncate text. */
typedef struct {
    const char *name;   /* stands for it in reports */
    const char *config; /* the text of a Hugging Face config.json, or NULL */
    const char *origin; /* what --model would be given to find its vocab, or NULL */
    const vocab_tensor_description *tensors;
    size_t n_tensors;
} vocab_model_description;

/* Stands for the option "model", with a model that the caller holds. Copies everything. */
vocab_status vocab_job_describe_model(vocab_job *job, const vocab_model_description *model, vocab_error *err);

void vocab_job_on_progress(vocab_job *job, vocab_progress_fn *callback, void *context);

/* Each gives a report, which is then the caller's, exactly when it returns VOCAB_OK. */
vocab_status vocab_compile(const vocab_job *job, vocab_report **out, vocab_error *err);
vocab_status vocab_check(const vocab_job *job, vocab_report **out, vocab_error *err);
vocab_status vocab_verify(const vocab_job *job, vocab_report **out, vocab_error *err);
vocab_status vocab_export(const vocab_job *job, vocab_report **out, vocab_error *err);

/* Writes a compiled folder from others. Each of the job's inputs is DIR or DIR:WEIGHT. */
vocab_status vocab_mix_folders(const vocab_job *job, vocab_report **out, vocab_error *err);

/* Publishes what compiles or mixes with the option "part" have staged in the job's one input, a folder. The report is
 * that of the whole compile. */
vocab_status vocab_merge_parts(const vocab_job *job, vocab_report **out, vocab_error *err);

/* ---- Reports ---- */

bool vocab_report_ok(const vocab_report *report);
void vocab_report_free(vocab_report *report);

/* Each gives a string for the caller to free(), or NULL when out of memory. */
char *vocab_report_text(const vocab_report *report, bool colour);
char *vocab_report_json(const vocab_report *report);
char *vocab_report_html(const vocab_report *report); /* one page, with no script, that loads nothing */

/* The first fails, before a run, if a page at `path` could not be written or would spoil the job's input or output. The
 * job remembers the path, and its run fails before it writes anything if it finds that it reads that file. The second
 * puts the page there, whole or not at all. */
vocab_status vocab_job_check_page(const vocab_job *job, const char *path, vocab_error *err);
vocab_status vocab_report_save_html(const vocab_report *report, const char *path, vocab_error *err);

/* The causes and fixes of a finding or a hint; for a NULL name, a list of them all; and for the text of a PyTorch
 * error, the findings that prevent it. The second looks for such errors in a file, or "-" for standard input. Each
 * fails with VOCAB_ERR_USAGE if it knows nothing of what it is given. The caller frees *out. */
vocab_status vocab_explain(const char *name, char **out, vocab_error *err);
vocab_status vocab_explain_log(const char *path, char **out, vocab_error *err);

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

/* Takes the next bytes of a long text. Returning false stops the call with VOCAB_ERR_STOPPED. */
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

/* ---- Random access ---- */

typedef struct {
    const char *name; /* lives as long as the dataset */
    uint64_t n_values, longest;
    uint32_t n_rows; /* of its table */
    bool is_label, is_float;
    bool is_row_lengths; /* the field before it is a list of lists, held flat, and these are the inner lengths */
} vocab_field_info;

uint64_t vocab_dataset_records(const vocab_dataset *dataset);

/* Returns false past the last field. */
bool vocab_dataset_field_at(const vocab_dataset *dataset, size_t field, vocab_field_info *out);

/* Reads anywhere in a dataset, which must outlive it. Each thread needs its own, and many may share one dataset. After
 * a fork, both processes may go on with it. It holds up to 16 descriptors, and 1 MiB of decoded blocks. */
typedef struct vocab_cursor vocab_cursor;

vocab_status vocab_cursor_open(const vocab_dataset *dataset, vocab_cursor **out, vocab_error *err);
void vocab_cursor_free(vocab_cursor *cursor);

/* Where a record lies among a field's values. */
typedef struct {
    uint64_t first;
    uint32_t n_values;
    bool is_scalar; /* the source held one bare value, and not a list */
} vocab_slice;

/* Fills a slice for each field. */
vocab_status vocab_cursor_locate(vocab_cursor *cursor, uint64_t record, vocab_slice *slices, vocab_error *err);

/* Reads from a field's values, which are those of all records joined: as int64_t, with -100 for an ignored label, or as
 * float. No value is given before its checksum has passed. */
vocab_status vocab_cursor_read(vocab_cursor *cursor, size_t field, uint64_t first, size_t n_values, void *out,
                               vocab_error *err);

/* Gives each of the same values its place in its record; or, for the input ids of packed records, in its sequence. */
vocab_status vocab_cursor_positions(vocab_cursor *cursor, size_t field, uint64_t first, size_t n_values, int64_t *out,
                                    vocab_error *err);

/* ---- Histograms ---- */

typedef enum { VOCAB_U16, VOCAB_U32, VOCAB_I32, VOCAB_I64 } vocab_id_type;

typedef struct {
    const void *at; /* aligned to the type */
    size_t n;
    vocab_id_type type;
} vocab_ids;

/* The table that ids index. */
typedef struct {
    uint32_t n_rows; /* 1 to 2^24 */
    bool has_ignore; /* whether `ignore` is a legal id that indexes nothing; it wins over a row of the same number */
    int64_t ignore;
} vocab_bins;

/* All that the bins do not say. */
typedef struct {
    uint64_t n_ids, n_ignored, n_offenders;
    uint64_t first_offender; /* the smallest position of one, or UINT64_MAX */
} vocab_tally;

/* Counts on the calling thread. Adds to counts[bins->n_rows], and sets *tally. */
vocab_status vocab_histogram(const vocab_ids *ids, const vocab_bins *bins, uint64_t *counts, vocab_tally *tally,
                             vocab_error *err);

/* Where ids are counted. */
typedef struct vocab_device vocab_device;
void vocab_device_free(vocab_device *device);

/* The same for ids in a GPU's memory. They are counted in the context that holds them, on the CUstream `stream` and so
 * after the work that is queued there. Returns once the counts are on the host.
 *
 * *kept starts as NULL, and keeps the kernels loaded for the next call. Free it before that context is destroyed. */
vocab_status vocab_histogram_cuda(vocab_device **kept, void *stream, const vocab_ids *ids, const vocab_bins *bins,
                                  uint64_t *counts, vocab_tally *tally, vocab_error *err);

/* Adds such ids to a running histogram that stays in the same GPU's memory. It allocates nothing once the kernels are
 * loaded, and waits for the stream once.
 *
 * `totals` is the caller's: 3 + bins->n_rows words, which are n_ignored, n_offenders, first_offender and the counts.
 * They start as 0, but first_offender as UINT64_MAX. *tally starts as 0, and is updated to cover all calls so far.
 * After a failure, *kept is NULL if the kernels could not be loaded; the totals are then untouched. */
vocab_status vocab_histogram_cuda_add(vocab_device **kept, void *stream, const vocab_ids *ids, const vocab_bins *bins,
                                      uint64_t *totals, vocab_tally *tally, vocab_error *err);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
