/* Parquet and IPC files to batches of only the columns that were asked for. Files are read, not mapped. */
#include <algorithm>
#include <deque>
#include <future>

#include <arrow/array.h>
#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>

#include "plugins/arrow/adapter.h"

namespace {

using arrow::Result;
using arrow::Status;
using Batch = std::shared_ptr<arrow::RecordBatch>;
using File = std::shared_ptr<arrow::io::ReadableFile>;

constexpr int64_t BATCH_BYTES = 900 << 10, MAX_BATCH_ROWS = 1 << 15, READ_BYTES = 1 << 20;

/* ---- Columns by dotted name ---- */

/* The index at each level; empty if there is no such column. A name with the dots in it comes first. */
std::vector<int> find_path(const arrow::FieldVector &fields, const std::string &name) {
    for (int i = fields.size(); i--;)
        if (fields[i]->name() == name) return {i};
    for (int i = fields.size(); i--;) {
        std::string prefix = fields[i]->name() + ".";
        if (fields[i]->type()->id() != arrow::Type::STRUCT || !name.starts_with(prefix)) continue;
        std::vector<int> path = find_path(fields[i]->type()->fields(), name.substr(prefix.size()));
        if (path.empty()) continue;
        path.insert(path.begin(), i);
        return path;
    }
    return {};
}

void tell_names(const vocab_arrow_file &file, const arrow::FieldVector &fields, const std::string &prefix) {
    for (const auto &field : fields) {
        std::string name = prefix + field->name();
        if (field->type()->id() == arrow::Type::STRUCT)
            tell_names(file, field->type()->fields(), name + ".");
        else
            file.on_name(file.context, name.data(), name.size());
    }
}

/* Each kind of file gives batches with at least the chosen columns, which this checks and lifts to the top. */
class ColumnReader : public arrow::RecordBatchReader {
  public:
    explicit ColumnReader(vocab_arrow_file *request) : request_(request) {}
    virtual Status Open(const File &file) = 0;

    std::shared_ptr<arrow::Schema> schema() const override {
        return arrow::schema(chosen_);
    }

    Status ReadNext(Batch *out) override {
        return guarded([&] {
            ARROW_ASSIGN_OR_RAISE(*out, NextWhole());
            return *out ? Lift(*out).Value(out) : Status::OK();
        });
    }

  protected:
    virtual Result<Batch> NextWhole() = 0;

    Status Choose(const arrow::Schema &whole) {
        tell_names(*request_, whole.fields(), "");
        for (size_t i = 0; i < request_->n_columns; i++) {
            std::vector<int> path = find_path(whole.fields(), request_->columns[i]);
            if (path.empty()) continue;
            ARROW_ASSIGN_OR_RAISE(auto field, arrow::FieldPath(path).Get(whole));
            chosen_.push_back(arrow::field(request_->columns[i], field->type()));
            paths_.push_back(path);
        }
        return Status::OK();
    }

    vocab_arrow_file *request_;
    std::vector<std::vector<int>> paths_;

  private:
    Result<Batch> Lift(const Batch &whole) {
        arrow::ArrayVector columns;
        ARROW_RETURN_NOT_OK(whole->Validate());
        for (const auto &field : chosen_) {
            arrow::FieldPath path(find_path(whole->schema()->fields(), field->name()));
            ARROW_ASSIGN_OR_RAISE(auto column, path.GetFlattened(*whole));
            if (!column->type()->Equals(field->type())) return Status::Invalid("a column changes its type");
            columns.push_back(column);
        }
        return arrow::RecordBatch::Make(schema(), whole->num_rows(), columns);
    }

    arrow::FieldVector chosen_;
};

/* ---- Parquet ---- */

using Parquet = std::unique_ptr<parquet::arrow::FileReader>;
using Batches = std::unique_ptr<arrow::RecordBatchReader>;

constexpr size_t MOST_GROUPS_AHEAD = 32;

Result<Parquet> open_parquet(const File &file, std::shared_ptr<parquet::FileMetaData> metadata) {
    parquet::ReaderProperties reading;
    reading.enable_buffered_stream();
    reading.set_buffer_size(READ_BYTES);
    reading.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties converting(/*use_threads=*/false);
    converting.set_pre_buffer(false);
    parquet::arrow::FileReaderBuilder builder;
    ARROW_RETURN_NOT_OK(builder.Open(file, reading, std::move(metadata)));
    return builder.properties(converting)->Build();
}

/* A row group that another thread has decoded. Its failure comes after its batches, as if it were being read now. */
struct DecodedGroup : arrow::RecordBatchReader {
    std::shared_ptr<arrow::Schema> schema() const override {
        return nullptr;
    }

    Status ReadNext(Batch *out) override {
        *out = nullptr;
        if (batches.empty()) return ending;
        *out = std::move(batches.front());
        batches.pop_front();
        return Status::OK();
    }

    std::deque<Batch> batches;
    Status ending;
};

class ParquetReader : public ColumnReader {
  public:
    using ColumnReader::ColumnReader;

    Status Open(const File &file) override {
        file_ = file;
        ARROW_ASSIGN_OR_RAISE(reader_, open_parquet(file, nullptr));
        ARROW_ASSIGN_OR_RAISE(n_bytes_, file->GetSize());
        metadata_ = reader_->parquet_reader()->metadata();
        std::shared_ptr<arrow::Schema> whole;
        ARROW_RETURN_NOT_OK(reader_->GetSchema(&whole));
        ARROW_RETURN_NOT_OK(Choose(*whole));
        for (const auto &path : paths_) {
            const parquet::arrow::SchemaField *field = &reader_->manifest().schema_fields.at(path[0]);
            for (size_t level = 1; level < path.size(); level++) field = &field->children.at(path[level]);
            AddLeaves(*field);
        }
        LeaveOutUnwanted();
        return Status::OK();
    }

  private:
    void AddLeaves(const parquet::arrow::SchemaField &field) {
        if (field.is_leaf() && !std::ranges::count(leaves_, field.column_index)) leaves_.push_back(field.column_index);
        for (const auto &child : field.children) AddLeaves(child);
    }

    uint64_t BytesAfter(int64_t n_rows) const {
        return static_cast<double>(n_rows) / metadata_->num_rows() * n_bytes_;
    }

    void LeaveOutUnwanted() {
        for (; request_->n_bytes_unwanted && n_groups_opened_ < metadata_->num_row_groups(); n_groups_opened_++) {
            int64_t n_rows = metadata_->RowGroup(n_groups_opened_)->num_rows();
            if (n_rows < 0 || n_rows >= metadata_->num_rows() - n_rows_read_) return;
            if (BytesAfter(n_rows_read_ + n_rows) > request_->n_bytes_unwanted) return;
            request_->n_bytes_read = BytesAfter(n_rows_read_ += n_rows);
            request_->has_left_out |= n_rows > 0;
        }
    }

    double Weigh(int index) const {
        auto group = metadata_->RowGroup(index);
        double n_bytes = 1;
        for (int leaf : leaves_) {
            auto column = group->ColumnChunk(leaf);
            n_bytes += std::max<double>(column->total_uncompressed_size(), 4.0 * column->num_values());
        }
        return n_bytes;
    }

    /* A row group at a time, since each has rows of its own size. */
    Result<Batches> Stream(parquet::arrow::FileReader &reader, int index) const {
        double n_rows = BATCH_BYTES / Weigh(index) * metadata_->RowGroup(index)->num_rows();
        reader.set_batch_size(std::clamp<double>(n_rows, 1, MAX_BATCH_ROWS));
        return reader.GetRecordBatchReader({index}, leaves_);
    }

    Batches Decode(int index) const {
        auto decoded = std::make_unique<DecodedGroup>();
        decoded->ending = guarded([&] {
            ARROW_ASSIGN_OR_RAISE(Parquet own, open_parquet(file_, metadata_));
            ARROW_ASSIGN_OR_RAISE(Batches group, Stream(*own, index));
            for (Result<Batch> batch : *group) {
                ARROW_RETURN_NOT_OK(batch.status());
                decoded->batches.push_back(*batch);
            }
            return Status::OK();
        });
        return decoded;
    }

    void DecodeAhead() {
        for (int index = n_groups_opened_ + ahead_.size();
             index < metadata_->num_row_groups() && ahead_.size() < MOST_GROUPS_AHEAD; index++) {
            if (n_bytes_ahead_ + Weigh(index) > request_->n_bytes_ahead) return;
            n_bytes_ahead_ += Weigh(index);
            ahead_.push_back(std::async(std::launch::async, &ParquetReader::Decode, this, index));
        }
    }

    Status OpenGroup() {
        int index = n_groups_opened_++;
        if (ahead_.empty()) {
            ARROW_ASSIGN_OR_RAISE(group_, Stream(*reader_, index));
        } else {
            group_ = ahead_.front().get();
            ahead_.pop_front();
            n_bytes_ahead_ -= Weigh(index);
        }
        DecodeAhead();
        return Status::OK();
    }

    Result<Batch> NextWhole() override {
        Batch batch;
        if (group_) ARROW_RETURN_NOT_OK(group_->ReadNext(&batch));
        while (!batch && n_groups_opened_ < metadata_->num_row_groups()) {
            ARROW_RETURN_NOT_OK(OpenGroup());
            ARROW_RETURN_NOT_OK(group_->ReadNext(&batch));
        }
        int64_t n_rows = metadata_->num_rows();
        if (!batch && n_rows_read_ != n_rows)
            return Status::Invalid("it gives ", n_rows_read_, " rows, but its footer says ", n_rows);
        if (batch) n_rows_read_ += batch->num_rows();
        if (n_rows_read_ < n_rows) request_->n_bytes_read = BytesAfter(n_rows_read_);
        return batch;
    }

    File file_;
    Parquet reader_;
    std::shared_ptr<parquet::FileMetaData> metadata_;
    Batches group_;
    std::vector<int> leaves_;
    int n_groups_opened_ = 0;
    int64_t n_rows_read_ = 0, n_bytes_ = 0;
    double n_bytes_ahead_ = 0;
    std::deque<std::future<Batches>> ahead_; /* last, so that its threads end before what they use is gone */
};

/* ---- IPC ---- */

class IpcReader : public ColumnReader {
  public:
    using ColumnReader::ColumnReader;

    /* Twice: once for the schema, and then for the chosen columns. */
    Status Open(const File &file) override {
        file_ = file;
        ARROW_ASSIGN_OR_RAISE(n_bytes_, file->GetSize());
        ARROW_ASSIGN_OR_RAISE(auto magic, file->ReadAt(0, std::min<int64_t>(n_bytes_, 6)));
        bool has_footer = magic->ToString() == "ARROW1";
        auto options = arrow::ipc::IpcReadOptions::Defaults();
        options.use_threads = false;
        ARROW_RETURN_NOT_OK(Start(has_footer, options));
        ARROW_RETURN_NOT_OK(Choose(has_footer ? *indexed_->schema() : *stream_->schema()));
        for (const auto &path : paths_) options.included_fields.push_back(path[0]);
        return Start(has_footer, options);
    }

  private:
    Status Start(bool has_footer, const arrow::ipc::IpcReadOptions &options) {
        if (has_footer) return arrow::ipc::RecordBatchFileReader::Open(file_, options).Value(&indexed_);
        ARROW_RETURN_NOT_OK(file_->Seek(0));
        return arrow::ipc::RecordBatchStreamReader::Open(file_, options).Value(&stream_);
    }

    Result<Batch> NextWhole() override {
        if (!indexed_) return NextOfStream();
        if (n_batches_read_ == indexed_->num_record_batches()) return Batch();
        request_->n_bytes_read = n_bytes_ / indexed_->num_record_batches() * n_batches_read_;
        return indexed_->ReadRecordBatch(n_batches_read_++);
    }

    /* Arrow takes a stream that is cut between batches for a whole one, and ignores what follows its end. */
    Result<Batch> NextOfStream() {
        ARROW_ASSIGN_OR_RAISE(int64_t before, file_->Tell());
        ARROW_ASSIGN_OR_RAISE(Batch batch, stream_->Next());
        ARROW_ASSIGN_OR_RAISE(int64_t at, file_->Tell());
        request_->n_bytes_read = at;
        if (batch) return batch;
        if (at < n_bytes_) return Status::Invalid("data follows the end of its Arrow stream");
        ARROW_ASSIGN_OR_RAISE(auto tail, file_->ReadAt(n_bytes_ - END_MARK.size(), END_MARK.size()));
        if (at > before && tail->ToString() == END_MARK) return batch;
        return Status::Invalid("its Arrow stream has no end mark, which closing its writer adds");
    }

    static constexpr std::string_view END_MARK{"\xff\xff\xff\xff\0\0\0\0", 8};

    File file_;
    std::shared_ptr<arrow::ipc::RecordBatchFileReader> indexed_;
    std::shared_ptr<arrow::ipc::RecordBatchStreamReader> stream_;
    int n_batches_read_ = 0;
    int64_t n_bytes_ = 0;
};

} // namespace

Result<std::shared_ptr<arrow::RecordBatchReader>> open_columns(vocab_arrow_file *file) {
    std::shared_ptr<ColumnReader> reader;
    if (file->is_parquet)
        reader = std::make_shared<ParquetReader>(file);
    else
        reader = std::make_shared<IpcReader>(file);
    ARROW_ASSIGN_OR_RAISE(File opened, arrow::io::ReadableFile::Open(file->path));
    ARROW_RETURN_NOT_OK(reader->Open(opened));
    return reader;
}
