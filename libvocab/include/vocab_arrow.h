/* libvocab and Apache Arrow: tables that the caller holds, and the caller's own reader of Parquet and Arrow files.
 *
 * Every callback here gives 0 or an errno value, as Arrow's streams do: EIO if the system failed, ENOSYS for a feature
 * that Arrow lacks, and any other for damage. It then writes the cause to problem[VOCAB_ARROW_PROBLEM_BYTES]. Callbacks
 * and their streams are called from any thread; for several files, from several at once. */
#ifndef VOCAB_ARROW_H
#define VOCAB_ARROW_H

#include "vocab.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct ArrowArrayStream; /* of Arrow's C stream interface */

enum { VOCAB_ARROW_PLUGIN_VERSION = 1, VOCAB_ARROW_PROBLEM_BYTES = 200 };

/* What is wanted of a file or a table. It outlives its stream. */
typedef struct {
    const char *path;
    bool is_parquet;            /* else Arrow IPC, as a file or a stream */
    const char *const *columns; /* with dots for nested ones */
    size_t n_columns;
    vocab_write_fn *on_name; /* is given the name of each column that there is */
    void *context;
    uint64_t n_bytes_read; /* of a file: the reader's estimate */

    /* A reader may leave out the first batches, after each of which its estimate would be no more than this. It then
     * sets the estimate to what it would have been, and the flag. */
    uint64_t n_bytes_unwanted;
    bool has_left_out;

    uint64_t n_bytes_ahead; /* of later batches, that a reader may decode on threads of its own */
} vocab_arrow_file;

/* Gives a stream of those of the columns that exist, under the names asked for. Its buffers must be as large as its
 * arrays need, but only the first and last of any offsets need have been checked. */
typedef int vocab_table_opener(void *context, vocab_arrow_file *wanted, struct ArrowArrayStream *out, char *problem);

/* Adds a table as an input. Copies `name`, which stands for it in reports. A run opens it several times, and reads all
 * but the last stream only as far as the first batch that has rows. */
vocab_status vocab_job_add_table(vocab_job *job, const char *name, vocab_table_opener *open, void *context,
                                 vocab_error *err);

typedef enum { VOCAB_ARROW_INT32, VOCAB_ARROW_INT64, VOCAB_ARROW_FLOAT32 } vocab_arrow_type;

typedef struct {
    const char *name;
    vocab_arrow_type type;
    const int32_t *offsets; /* of each row's list, and the end; NULL for one value a row */
    const void *values;
} vocab_arrow_column;

typedef struct {
    const vocab_arrow_column *columns;
    size_t n_columns, n_rows;
} vocab_arrow_table;

typedef struct {
    uint32_t version; /* VOCAB_ARROW_PLUGIN_VERSION */

    /* Opens a file, as a vocab_table_opener does a table. */
    int (*open)(vocab_arrow_file *file, struct ArrowArrayStream *out, char *problem);

    /* Writes one message of an IPC stream: the table's schema, or its rows. */
    int (*encode)(vocab_arrow_table table, bool schema_only, vocab_write_fn *write, void *context, char *problem);
} vocab_arrow_plugin;

/* Makes all later runs of the process use this, which must outlive them, in place of vocabc-arrow.so. */
vocab_status vocab_arrow_use(const vocab_arrow_plugin *plugin, vocab_error *err);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
