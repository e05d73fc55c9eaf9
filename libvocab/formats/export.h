/* Writing trainers' formats. To add one, describe it beside its reader and list it in export.c. Every count is known
 * beforehand, so in most formats each batch has its place in each file, and threads write side by side. */
#pragma once

#include "base/integers.h"
#include "formats/fingerprint.h"
#include "io/file_set.h"
#include "schema/field.h"

typedef struct {
    const vocab_field *fields; /* one, unless the format holds several */
    const vocab_field_stats *stats;
    size_t n_fields;
    uint64_t n_records, fingerprint;
    vocab_export_fingerprint vocab;
    vocab_dtype dtype;
    uint64_t n_shard_bytes; /* 0 unless it was asked for */
    vocab_file_set files;
    uint64_t n_data_bytes; /* placed so far in the first file */
    uint64_t scalars;      /* a bit for each field that has bare values, as the first batch shows */
    void *state;           /* the format's own */
} vocab_export_plan;

/* Some consecutive records, and where they go. */
typedef struct {
    const vocab_field_data *columns; /* one for each field */
    vocab_buf data;                  /* its part of the first file */
    vocab_buf scratch;
    uint64_t offset, first_record, first_id;
} vocab_export_batch;

typedef struct {
    const char *name;
    /* Of each file, what ends its name; or its whole name, if the output is a folder. */
    const char *files[VOCAB_MAX_SET_FILES];
    const char *shard_names; /* a pattern for fnmatch, if it adds files to its folder as it goes */
    bool is_folder, is_read_by_trl;
    bool joins_records; /* it, or its trainers, so that only a token shows a model where one ends */

    /* What it can store, in order of choice. With none, it holds several fields and picks their types. */
    vocab_dtype dtypes[3];
    bool takes_any_dtype;
    uint32_t n_spare_rows; /* that the type must hold past the table, to be chosen */

    /* Any of these may be NULL. */
    /* Fails if the format cannot hold the plan. May set its state, which is then freed even after a failure. */
    vocab_status (*start)(vocab_export_plan *plan, vocab_error *err);
    void (*free_state)(void *state);
    /* Fills in the batch's data; by default, with its ids. */
    vocab_status (*pack)(const vocab_export_plan *plan, vocab_export_batch *batch, vocab_error *err);
    /* Adds what precedes the first batch's data. */
    vocab_status (*add_header)(const vocab_export_plan *plan, vocab_export_batch *first, vocab_buf *out,
                               vocab_error *err);
    /* Writes the batch's part of the other files. */
    vocab_status (*write_index)(const vocab_export_plan *plan, vocab_export_batch *batch, vocab_error *err);
    /* In place of the last two, for a format that is written from start to end. It gets the batches in order. */
    vocab_status (*append)(vocab_export_plan *plan, const vocab_export_batch *batch, vocab_error *err);
    /* Writes the rest, with an empty buffer to do it in. */
    vocab_status (*finish)(vocab_export_plan *plan, vocab_buf *scratch, vocab_error *err);
} vocab_export_format;

extern const vocab_export_format vocab_export_bin, vocab_export_npy, vocab_export_llmc, vocab_export_megatron,
    vocab_export_datatrove, vocab_export_arrow, vocab_export_parquet, vocab_export_mds;

static inline bool vocab_export_has_columns(const vocab_export_format *format) {
    return !format->dtypes[0].width;
}

/* `name` may be NULL, which is an error too. */
vocab_status vocab_export_format_named(const char *name, const vocab_export_format **out, vocab_error *err);

/* Settles the plan's type, which is none unless one was asked for. Fails if the format cannot hold the fields. */
vocab_status vocab_export_start(const vocab_export_format *format, vocab_export_plan *plan, vocab_error *err);

/* The files that an output of this name has. */
vocab_status vocab_export_paths(const vocab_export_format *format, const char *output, vocab_file_set_paths *paths,
                                vocab_error *err);

/* Opens them as plan->files. */
vocab_status vocab_export_open(const vocab_export_format *format, vocab_export_plan *plan, const char *output,
                               vocab_if_existing if_existing, vocab_error *err);
