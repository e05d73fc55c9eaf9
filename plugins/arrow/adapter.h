/* What the plug-in does, in Arrow's own terms. Any of it may throw. */
#pragma once

#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>

#include "formats/arrow/plugin.h"

using Batch = std::shared_ptr<arrow::RecordBatch>;
using Schema = std::shared_ptr<arrow::Schema>;

struct Batches {
    Schema schema;
    std::function<arrow::Result<Batch>()> next; /* gives null at the end */
};

std::shared_ptr<arrow::io::RandomAccessFile> wrap_source(vocab_arrow_source *source);

/* Each fills in the footer but for its schema, which it returns. */
arrow::Result<Schema> list_parquet(vocab_arrow_source *source, vocab_arrow_footer *out);
arrow::Result<Schema> list_ipc(vocab_arrow_source *source, vocab_arrow_footer *out);

arrow::Result<Batches> read_parquet(const vocab_arrow_request *request);
arrow::Result<Batches> read_ipc(const vocab_arrow_request *request);

void close_parquet(void *handle);

/* Borrows the table's memory. */
Batch wrap_rows(vocab_arrow_table table);

arrow::Status write_parquet_rows(void **writer, const Batch &rows, vocab_write_fn *write, void *context);
arrow::Status close_parquet_writer(void *writer);
