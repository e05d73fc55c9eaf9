/* Arrow's own two formats, with a footer and as a stream, as batches at places. */
#pragma once

#include <optional>

#include <arrow/ipc/reader.h>

#include "plugins/arrow/adapter.h"

/* A place is a batch's index in a file with a footer, and its offset in a stream. */
struct Step {
    int64_t next_place;
    double n_bytes; /* as stored, about */
};

class Layout {
  public:
    virtual ~Layout() = default;
    virtual Result<std::shared_ptr<arrow::Schema>> Start(const arrow::ipc::IpcReadOptions &options) = 0;
    virtual bool CanShare() const = 0; /* after a batch: whether other threads would have its dictionaries */
    virtual Result<Batch> Read(int64_t *place) = 0; /* null at the end */
    virtual uint64_t BytesRead(int64_t place) const = 0;
    virtual std::optional<Step> StepFrom(int64_t place) = 0; /* none unless an ordinary batch is there */

    /* The only one that other threads call. */
    virtual Result<arrow::RecordBatchIterator> Between(int64_t start, int64_t end) = 0;

    File file;
    int64_t n_bytes = 0, first_place = 0;
};

Result<std::unique_ptr<Layout>> find_layout(const File &file);
