/* Each kind of file gives batches with at least the chosen columns, which this checks and lifts to the top. */
#pragma once

#include "plugins/arrow/adapter.h"

class ColumnReader : public arrow::RecordBatchReader {
  public:
    explicit ColumnReader(vocab_arrow_file *request) : request_(request) {}
    virtual Status Open(const File &file) = 0;
    Status ReadNext(Batch *out) override;

    std::shared_ptr<arrow::Schema> schema() const override {
        return arrow::schema(chosen_);
    }

    double n_batches_ahead = 0; /* that other threads read, wholly or in part, for tests to see that they do */

  protected:
    virtual Result<Batch> NextWhole() = 0;
    Status Choose(const arrow::Schema &whole);

    vocab_arrow_file *request_;
    std::vector<std::vector<int>> paths_; /* of each chosen column, its index at each level */

  private:
    Result<Batch> Lift(const Batch &whole);

    arrow::FieldVector chosen_;
};

std::shared_ptr<ColumnReader> make_parquet_reader(vocab_arrow_file *request);
std::shared_ptr<ColumnReader> make_ipc_reader(vocab_arrow_file *request);
