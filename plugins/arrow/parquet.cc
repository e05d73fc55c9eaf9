/* Parquet, a row group at a time, since each has rows of its own size. Columns that are read ahead give the batches
 * that Arrow's own reader would, so that one can take over at any batch. */
#include <arrow/array.h>
#include <parquet/arrow/schema.h>

#include "plugins/arrow/columns.h"
#include "plugins/arrow/parquet_ahead.h"

namespace {

constexpr int64_t BATCH_BYTES = 900 << 10, MAX_BATCH_ROWS = 1 << 15;

void add_leaves(const parquet::arrow::SchemaField &field, std::vector<int> *leaves) {
    if (field.is_leaf() && !std::ranges::count(*leaves, field.column_index)) leaves->push_back(field.column_index);
    for (const auto &child : field.children) add_leaves(child, leaves);
}

using Batches = std::unique_ptr<arrow::RecordBatchReader>;
using Rows = std::shared_ptr<arrow::Array>;

struct Column {
    /* What was read ahead is lost, and the cause may be in every group. So each wait is twice the last. */
    void FallBack(int group) {
        ahead.reset();
        first_group_ahead = group + (int64_t{1} << std::min(n_failures++, 32));
    }

    std::vector<int> leaves;
    size_t depth = 0; /* how many structs lie around it */
    std::optional<ColumnAhead> ahead;
    Batches plain; /* for the rest of the group */
    int64_t first_group_ahead = 0;
    int n_failures = 0;
};

class ParquetReader : public ColumnReader {
  public:
    using ColumnReader::ColumnReader;

    Status Open(const File &file) override {
        file_ = file;
        parquet::arrow::FileReaderBuilder builder;
        ARROW_RETURN_NOT_OK(builder.Open(file, reading_properties()));
        ARROW_ASSIGN_OR_RAISE(reader_, builder.properties(converting_properties())->Build());
        ARROW_ASSIGN_OR_RAISE(n_bytes_, file->GetSize());
        metadata_ = reader_->parquet_reader()->metadata();
        std::shared_ptr<arrow::Schema> whole;
        ARROW_RETURN_NOT_OK(reader_->GetSchema(&whole));
        ARROW_RETURN_NOT_OK(Choose(*whole));
        for (const auto &path : paths_) {
            add_leaves(FieldAt(path), &leaves_);
            add_leaves(FieldAt(path), &columns_.emplace_back().leaves);
            columns_.back().depth = path.size() - 1;
        }
        LeaveOutUnwanted();
        return Status::OK();
    }

  private:
    const parquet::arrow::SchemaField &FieldAt(const std::vector<int> &path) const {
        const parquet::arrow::SchemaField *field = &reader_->manifest().schema_fields.at(path[0]);
        for (size_t level = 1; level < path.size(); level++) field = &field->children.at(path[level]);
        return *field;
    }

    uint64_t BytesAfter(int64_t n_rows) const {
        return static_cast<double>(n_rows) / metadata_->num_rows() * n_bytes_;
    }

    void LeaveOutUnwanted() {
        for (; request_->n_bytes_unwanted && group_ < metadata_->num_row_groups(); group_++) {
            int64_t n_rows = metadata_->RowGroup(group_)->num_rows();
            if (n_rows < 0 || n_rows >= metadata_->num_rows() - n_rows_read_) return;
            if (BytesAfter(n_rows_read_ + n_rows) > request_->n_bytes_unwanted) return;
            request_->n_bytes_read = BytesAfter(n_rows_read_ += n_rows);
            request_->has_left_out |= n_rows > 0;
        }
    }

    int64_t CountBatchRows() const {
        auto group = metadata_->RowGroup(group_);
        double n_bytes = 1;
        for (int leaf : leaves_) {
            auto column = group->ColumnChunk(leaf);
            n_bytes += std::max<double>(column->total_uncompressed_size(), 4.0 * column->num_values());
        }
        return std::clamp<double>(BATCH_BYTES / n_bytes * group->num_rows(), 1, MAX_BATCH_ROWS);
    }

    /* ---- Each gives the group's next batch or rows, or none at its end ---- */

    Result<Batch> NextPlain(const std::vector<int> &leaves, Batches &plain) {
        if (plain) return plain->Next();
        reader_->set_batch_size(CountBatchRows());
        ARROW_ASSIGN_OR_RAISE(plain, reader_->GetRecordBatchReader({group_}, leaves));
        for (int64_t n_rows = 0;;) {
            ARROW_ASSIGN_OR_RAISE(Batch batch, plain->Next());
            if (!batch || n_rows == n_rows_of_group_) return batch;
            if ((n_rows += batch->num_rows()) > n_rows_of_group_) return Status::Invalid("its rows have changed");
        }
    }

    Status TakeAhead(Column &column, int64_t n_rows, Rows *out) {
        double n_bytes = static_cast<double>(request_->n_bytes_ahead) / columns_.size();
        if (!column.ahead)
            column.ahead.emplace(Leaf{file_, metadata_, column.leaves[0]}, column.depth, group_, n_bytes).Fill();
        return n_rows ? column.ahead->Take(n_rows).Value(out) : column.ahead->EndGroup();
    }

    Status Take(Column &column, int64_t n_rows, Rows *out) {
        if (column.leaves.size() == 1 && group_ >= column.first_group_ahead) {
            if (guarded([&] { return TakeAhead(column, n_rows, out); }).ok()) return Status::OK();
            column.FallBack(group_);
        }
        ARROW_ASSIGN_OR_RAISE(Batch batch, NextPlain(column.leaves, column.plain));
        if (batch ? batch->num_rows() != n_rows || !n_rows : n_rows) return Status::Invalid("a column is out of step");
        if (!batch) return Status::OK();
        ARROW_RETURN_NOT_OK(batch->Validate());
        return lift_only_column(*batch, column.depth).Value(out);
    }

    Status NextByColumn(Batch *out) {
        int64_t n_rows_left = metadata_->RowGroup(group_)->num_rows() - n_rows_of_group_;
        if (n_rows_left <= 0 && !n_rows_of_group_) return n_rows_left ? Status::Invalid("rows below 0") : Status::OK();
        int64_t n_rows = std::min(CountBatchRows(), n_rows_left);
        arrow::ArrayVector arrays;
        for (Column &column : columns_) ARROW_RETURN_NOT_OK(Take(column, n_rows, &arrays.emplace_back()));
        if (!n_rows) return Status::OK();
        *out = arrow::RecordBatch::Make(schema(), n_rows, std::move(arrays));
        for (const Column &column : columns_) n_batches_ahead += column.ahead ? 1.0 / columns_.size() : 0;
        return Status::OK();
    }

    Result<Batch> NextOfGroup() {
        Batch batch;
        if (!request_->n_bytes_ahead || columns_.empty() || plain_) return NextPlain(leaves_, plain_);
        if (guarded([&] { return NextByColumn(&batch); }).ok()) return batch;
        for (Column &column : columns_) column.FallBack(group_);
        return NextPlain(leaves_, plain_);
    }

    void LeaveGroup() {
        group_++;
        n_rows_of_group_ = 0;
        plain_ = nullptr;
        for (Column &column : columns_) column.plain = nullptr;
    }

    Result<Batch> NextWhole() override {
        int64_t n_rows = metadata_->num_rows();
        for (; group_ < metadata_->num_row_groups(); LeaveGroup()) {
            ARROW_ASSIGN_OR_RAISE(Batch batch, NextOfGroup());
            if (!batch) continue;
            n_rows_of_group_ += batch->num_rows();
            n_rows_read_ += batch->num_rows();
            if (n_rows_read_ < n_rows) request_->n_bytes_read = BytesAfter(n_rows_read_);
            return batch;
        }
        if (n_rows_read_ == n_rows) return Batch();
        return Status::Invalid("it gives ", n_rows_read_, " rows, but its footer says ", n_rows);
    }

    File file_;
    std::unique_ptr<parquet::arrow::FileReader> reader_;
    std::shared_ptr<parquet::FileMetaData> metadata_;
    std::vector<int> leaves_;
    int group_ = 0;
    int64_t n_rows_read_ = 0, n_rows_of_group_ = 0, n_bytes_ = 0;
    Batches plain_; /* of all columns, for the rest of the group */
    std::deque<Column> columns_;
};

} // namespace

std::shared_ptr<ColumnReader> make_parquet_reader(vocab_arrow_file *request) {
    return std::make_shared<ParquetReader>(request);
}
