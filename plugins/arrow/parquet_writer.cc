/* Writes Parquet's row groups. python/vocabc/_rows.py does the same, with the same settings. */
#include <arrow/table.h>
#include <parquet/arrow/writer.h>

#include "plugins/arrow/adapter.h"

namespace {

class CallbackStream : public arrow::io::OutputStream {
  public:
    CallbackStream(vocab_write_fn *write, void *context) : write_(write), context_(context) {}

    arrow::Status Write(const void *bytes, int64_t n_bytes) override {
        write_(context_, static_cast<const char *>(bytes), n_bytes);
        n_bytes_written_ += n_bytes;
        return arrow::Status::OK();
    }
    arrow::Result<int64_t> Tell() const override {
        return n_bytes_written_;
    }
    arrow::Status Close() override {
        return arrow::Status::OK();
    }
    bool closed() const override {
        return false;
    }

  private:
    vocab_write_fn *write_;
    void *context_;
    int64_t n_bytes_written_ = 0;
};

using Writer = parquet::arrow::FileWriter;

arrow::Result<std::unique_ptr<Writer>> open_writer(const arrow::Schema &schema, vocab_write_fn *write, void *context) {
    parquet::WriterProperties::Builder storing;
    storing.compression(arrow::Compression::ZSTD)->enable_page_checksum()->enable_write_page_index();
    auto converting = parquet::ArrowWriterProperties::Builder().store_schema()->build();
    return Writer::Open(schema, arrow::default_memory_pool(), std::make_shared<CallbackStream>(write, context),
                        storing.build(), converting);
}

} // namespace

arrow::Status write_parquet_rows(void **writer, const Batch &rows, vocab_write_fn *write, void *context) {
    if (!*writer) {
        ARROW_ASSIGN_OR_RAISE(auto opened, open_writer(*rows->schema(), write, context));
        *writer = opened.release();
    }
    ARROW_ASSIGN_OR_RAISE(auto table, arrow::Table::FromRecordBatches({rows}));
    return static_cast<Writer *>(*writer)->WriteTable(*table, rows->num_rows());
}

arrow::Status close_parquet_writer(void *writer) {
    return std::unique_ptr<Writer>(static_cast<Writer *>(writer))->Close();
}
