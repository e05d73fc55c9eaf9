/* The plug-in that holds Apache Arrow, which is large and need not be there. It is built from plugins/arrow/.
 *
 * Its calls give 0 or an errno value, as Arrow's streams do: EIO if the system failed, ENOSYS for a feature that Arrow
 * lacks, and any other for damage. */
#pragma once

#include "corpus/arrow/abi.h"
#include "vocab.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { VOCAB_ARROW_PLUGIN_VERSION = 1, VOCAB_ARROW_PROBLEM_BYTES = 200 };

/* Must outlive its stream. */
typedef struct {
    const char *path;
    bool is_parquet;            /* else Arrow IPC, as a file or a stream */
    const char *const *columns; /* with dots for nested ones */
    size_t n_columns;
    vocab_write_fn *on_name; /* is given the name of each column that the file has */
    void *context;
    uint64_t n_bytes_read; /* the plug-in's estimate */
} vocab_arrow_file;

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
    uint32_t version;

    /* Gives a stream of those of the columns that exist, under the names asked for. Its buffers are as large as its
     * arrays need, but only the first and last of any offsets have been checked. */
    int (*open)(vocab_arrow_file *file, struct ArrowArrayStream *out, char *problem);

    /* Writes one message of an IPC stream: the table's schema, or its rows. */
    int (*encode)(vocab_arrow_table table, bool schema_only, vocab_write_fn *write, void *context, char *problem);
} vocab_arrow_plugin;

/* What the plug-in exports. */
const vocab_arrow_plugin *vocab_arrow_plugin_entry(void);

/* Loads it once. `subject` names what needs it, in the message if it is not there. */
vocab_status vocab_arrow_plugin_load(const char *subject, const vocab_arrow_plugin **out, vocab_error *err);

#ifdef __cplusplus
}
#endif
