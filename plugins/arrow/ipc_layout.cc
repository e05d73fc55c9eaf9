/* Arrow reads the batches. This finds where they are without reading them. */
#include "plugins/arrow/ipc_layout.h"

#include <mutex>

#include <arrow/buffer.h>
#include <arrow/util/ubsan.h>

namespace {

namespace ipc = arrow::ipc;
using Schema = std::shared_ptr<arrow::Schema>;

/* ---- With a footer ---- */

class Indexed : public Layout {
  public:
    Result<Schema> Start(const ipc::IpcReadOptions &options) override {
        options_ = options;
        ARROW_ASSIGN_OR_RAISE(reader_, ipc::RecordBatchFileReader::Open(file, options));
        n_batches_ = reader_->num_record_batches();
        return reader_->schema();
    }

    bool HasDictionaries() const override {
        return reader_->stats().num_dictionary_batches;
    }

    Result<Batch> Read(int64_t *place) override {
        return *place == n_batches_ ? Batch() : reader_->ReadRecordBatch((*place)++);
    }

    uint64_t BytesRead(int64_t place) const override {
        return place ? n_bytes / n_batches_ * (place - 1) : 0;
    }

    std::optional<Step> StepFrom(int64_t place) override {
        if (place == n_batches_) return {};
        return Step{place + 1, static_cast<double>(n_bytes) / n_batches_};
    }

    Result<arrow::RecordBatchIterator> Between(int64_t start, int64_t end) override {
        ARROW_ASSIGN_OR_RAISE(Reader own, Borrow());
        return arrow::MakeFunctionIterator([=, this]() mutable -> Result<Batch> {
            if (start < end) return own->ReadRecordBatch(start++);
            std::lock_guard lock(mutex_);
            idle_.push_back(std::move(own));
            return Batch();
        });
    }

  private:
    using Reader = std::shared_ptr<ipc::RecordBatchFileReader>;

    /* A reader serves one thread at a time, and opening one reads the footer, which grows with the file. */
    Result<Reader> Borrow() {
        std::unique_lock lock(mutex_);
        if (idle_.empty()) {
            lock.unlock();
            return ipc::RecordBatchFileReader::Open(file, options_);
        }
        Reader reader = std::move(idle_.back());
        idle_.pop_back();
        return reader;
    }

    ipc::IpcReadOptions options_;
    Reader reader_;
    int64_t n_batches_ = 0;
    std::mutex mutex_;
    std::vector<Reader> idle_;
};

/* ---- Streams ---- */

/* A stream's schema, and then a stretch of its batches. */
struct Excerpt : ipc::MessageReader {
    Result<std::unique_ptr<ipc::Message>> ReadNextMessage() override {
        return ipc::ReadMessage((schema ? std::exchange(schema, nullptr) : batches).get());
    }

    std::shared_ptr<arrow::io::InputStream> schema, batches;
};

class Streamed : public Layout {
  public:
    Result<Schema> Start(const ipc::IpcReadOptions &options) override {
        options_ = options;
        ARROW_RETURN_NOT_OK(file->Seek(0));
        ARROW_ASSIGN_OR_RAISE(reader_, ipc::RecordBatchStreamReader::Open(file, options));
        ARROW_ASSIGN_OR_RAISE(first_place, file->Tell());
        return reader_->schema();
    }

    bool HasDictionaries() const override {
        return reader_->stats().num_dictionary_batches;
    }

    /* Arrow takes a stream that is cut between batches for a whole one, and ignores what follows its end. */
    Result<Batch> Read(int64_t *place) override {
        int64_t before = *place;
        ARROW_RETURN_NOT_OK(file->Seek(before));
        ARROW_ASSIGN_OR_RAISE(Batch batch, reader_->Next());
        ARROW_ASSIGN_OR_RAISE(*place, file->Tell());
        if (batch) return batch;
        if (*place < n_bytes) return Status::Invalid("data follows the end of its Arrow stream");
        ARROW_ASSIGN_OR_RAISE(auto tail, file->ReadAt(n_bytes - END_MARK.size(), END_MARK.size()));
        if (*place > before && tail->ToString() == END_MARK) return batch;
        return Status::Invalid("its Arrow stream has no end mark, which closing its writer adds");
    }

    uint64_t BytesRead(int64_t place) const override {
        return place;
    }

    /* A message is four bytes of ones, its header's length in four more, the header, and a body. */
    std::optional<Step> StepFrom(int64_t place) override {
        auto prefix = file->ReadAt(place, 8).ValueOr(nullptr);
        if (!prefix || prefix->size() < 8 || arrow::util::SafeLoadAs<int32_t>(prefix->data()) != -1) return {};
        int64_t n_header_bytes = arrow::util::SafeLoadAs<int32_t>(prefix->data() + 4);
        if (n_header_bytes <= 0 || n_header_bytes > MOST_HEADER_BYTES) return {};
        auto header = file->ReadAt(place + 8, n_header_bytes).ValueOr(nullptr);
        auto message = header ? ipc::Message::Open(header, nullptr).ValueOr(nullptr) : nullptr;
        if (!message || message->type() != ipc::MessageType::RECORD_BATCH) return {};
        int64_t body = place + 8 + n_header_bytes, n_body_bytes = message->body_length();
        if (n_body_bytes < 0 || n_body_bytes > n_bytes - body) return {};
        return Step{body + n_body_bytes, static_cast<double>(body + n_body_bytes - place)};
    }

    Result<arrow::RecordBatchIterator> Between(int64_t start, int64_t end) override {
        auto excerpt = std::make_unique<Excerpt>();
        ARROW_ASSIGN_OR_RAISE(excerpt->schema, arrow::io::RandomAccessFile::GetStream(file, 0, first_place));
        ARROW_ASSIGN_OR_RAISE(excerpt->batches, arrow::io::RandomAccessFile::GetStream(file, start, end - start));
        ARROW_ASSIGN_OR_RAISE(auto own, ipc::RecordBatchStreamReader::Open(std::move(excerpt), options_));
        return arrow::MakeIteratorFromReader(own);
    }

  private:
    static constexpr int64_t MOST_HEADER_BYTES = 1 << 20;
    static constexpr std::string_view END_MARK{"\xff\xff\xff\xff\0\0\0\0", 8};

    ipc::IpcReadOptions options_;
    std::shared_ptr<ipc::RecordBatchStreamReader> reader_;
};

} // namespace

Result<std::unique_ptr<Layout>> find_layout(const File &file) {
    ARROW_ASSIGN_OR_RAISE(int64_t n_bytes, file->GetSize());
    ARROW_ASSIGN_OR_RAISE(auto magic, file->ReadAt(0, std::min<int64_t>(n_bytes, 6)));
    std::unique_ptr<Layout> layout = std::make_unique<Streamed>();
    if (magic->ToString() == "ARROW1") layout = std::make_unique<Indexed>();
    layout->file = file;
    layout->n_bytes = n_bytes;
    return layout;
}
