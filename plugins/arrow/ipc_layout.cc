/* Arrow reads the batches. This finds where they are without reading them. */
#include "plugins/arrow/ipc_layout.h"

#include <mutex>

#include <arrow/buffer.h>
#include <arrow/util/ubsan.h>

namespace {

namespace ipc = arrow::ipc;
using Schema = std::shared_ptr<arrow::Schema>;

/* ---- Messages ---- */

constexpr int64_t MOST_HEADER_BYTES = 1 << 20, MOST_OPENING_BYTES = 1 << 20, MAGIC_BYTES = 8;

/* Where a message of that type ends, if one is there: four bytes of ones, its header's length, the header, and a body.
 */
std::optional<int64_t> end_of(ipc::MessageType type, const Layout &layout, int64_t start) {
    auto prefix = layout.file->ReadAt(start, 8).ValueOr(nullptr);
    if (!prefix || prefix->size() < 8 || arrow::util::SafeLoadAs<int32_t>(prefix->data()) != -1) return {};
    int64_t n_header_bytes = arrow::util::SafeLoadAs<int32_t>(prefix->data() + 4);
    if (n_header_bytes <= 0 || n_header_bytes > MOST_HEADER_BYTES) return {};
    auto header = layout.file->ReadAt(start + 8, n_header_bytes).ValueOr(nullptr);
    auto message = header ? ipc::Message::Open(header, nullptr).ValueOr(nullptr) : nullptr;
    if (!message || message->type() != type) return {};
    int64_t body = start + 8 + n_header_bytes, n_body_bytes = message->body_length();
    if (n_body_bytes < 0 || n_body_bytes > layout.n_bytes - body) return {};
    return body + n_body_bytes;
}

/* The schema and the dictionaries after it, as far as they are light enough for every thread to read its own. */
struct Opening {
    int64_t end = 0, n_dictionaries = 0;
};

Opening find_opening(const Layout &layout, int64_t schema_end) {
    for (Opening opening{schema_end};; opening.n_dictionaries++) {
        std::optional<int64_t> end = end_of(ipc::MessageType::DICTIONARY_BATCH, layout, opening.end);
        if (!end || *end - schema_end > MOST_OPENING_BYTES) return opening;
        opening.end = *end;
    }
}

/* ---- With a footer ---- */

class Indexed : public Layout {
  public:
    Result<Schema> Start(const ipc::IpcReadOptions &options) override {
        options_ = options;
        ARROW_ASSIGN_OR_RAISE(reader_, ipc::RecordBatchFileReader::Open(file, options));
        n_batches_ = reader_->num_record_batches();
        if (auto schema_end = end_of(ipc::MessageType::SCHEMA, *this, MAGIC_BYTES))
            opening_ = find_opening(*this, *schema_end);
        return reader_->schema();
    }

    bool CanShare() const override {
        return reader_->stats().num_dictionary_batches == opening_.n_dictionaries;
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
    Opening opening_;
    Reader reader_;
    int64_t n_batches_ = 0;
    std::mutex mutex_;
    std::vector<Reader> idle_;
};

/* ---- Streams ---- */

/* A stream's opening, and then a stretch of its batches. */
struct Excerpt : ipc::MessageReader {
    Result<std::unique_ptr<ipc::Message>> ReadNextMessage() override {
        ARROW_ASSIGN_OR_RAISE(auto message, ipc::ReadMessage(opening.get()));
        if (message) return message;
        return ipc::ReadMessage(batches.get());
    }

    std::shared_ptr<arrow::io::InputStream> opening, batches;
};

class Streamed : public Layout {
  public:
    Result<Schema> Start(const ipc::IpcReadOptions &options) override {
        options_ = options;
        ARROW_RETURN_NOT_OK(file->Seek(0));
        ARROW_ASSIGN_OR_RAISE(reader_, ipc::RecordBatchStreamReader::Open(file, options));
        ARROW_ASSIGN_OR_RAISE(first_place, file->Tell());
        opening_ = find_opening(*this, first_place);
        return reader_->schema();
    }

    bool CanShare() const override {
        return reader_->stats().num_dictionary_batches == opening_.n_dictionaries;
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

    std::optional<Step> StepFrom(int64_t place) override {
        std::optional<int64_t> end = end_of(ipc::MessageType::RECORD_BATCH, *this, place);
        if (!end) return {};
        return Step{*end, static_cast<double>(*end - place)};
    }

    Result<arrow::RecordBatchIterator> Between(int64_t start, int64_t end) override {
        auto excerpt = std::make_unique<Excerpt>();
        ARROW_ASSIGN_OR_RAISE(excerpt->opening, arrow::io::RandomAccessFile::GetStream(file, 0, opening_.end));
        ARROW_ASSIGN_OR_RAISE(excerpt->batches, arrow::io::RandomAccessFile::GetStream(file, start, end - start));
        ARROW_ASSIGN_OR_RAISE(auto own, ipc::RecordBatchStreamReader::Open(std::move(excerpt), options_));
        return arrow::MakeIteratorFromReader(own);
    }

  private:
    static constexpr std::string_view END_MARK{"\xff\xff\xff\xff\0\0\0\0", 8};

    ipc::IpcReadOptions options_;
    Opening opening_;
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
