/* Arrow's own reader of pages walks the headers, over a stream that leaves out what lies between them. */
#include <algorithm>

#include <arrow/buffer.h>
#include <parquet/column_page.h>
#include <parquet/exception.h>

#include "plugins/arrow/parquet_runs.h"

namespace {

/* Arrow peeks at a header, and reads a page. So a peek gives the file's bytes, and a read only as many. */
class Skimmer : public arrow::io::InputStream {
  public:
    Skimmer(File file, int64_t start, int64_t end) : file_(std::move(file)), at_(start), end_(end) {}

    Result<std::string_view> Peek(int64_t n_bytes) override {
        ARROW_ASSIGN_OR_RAISE(peeked_, file_->ReadAt(at_, std::min(n_bytes, end_ - at_)));
        return std::string_view(*peeked_);
    }

    Result<std::shared_ptr<arrow::Buffer>> Read(int64_t n_bytes) override {
        if (n_bytes > end_ - at_) return Status::Invalid("a page ends past its column");
        if (!untouched_ || untouched_->size() < n_bytes) {
            ARROW_ASSIGN_OR_RAISE(untouched_, arrow::AllocateBuffer(n_bytes));
        }
        at_ += n_bytes;
        return arrow::SliceBuffer(untouched_, 0, n_bytes);
    }

    Result<int64_t> Read(int64_t, void *) override {
        return Status::NotImplemented("copying from a skimmer");
    }

    Result<int64_t> Tell() const override {
        return at_;
    }

    Status Close() override {
        return Status::OK();
    }

    bool closed() const override {
        return false;
    }

  private:
    File file_;
    int64_t at_, end_;
    std::shared_ptr<arrow::Buffer> peeked_, untouched_;
};

void expect(bool is_usual) {
    if (!is_usual) throw parquet::ParquetException("the pages are not laid out as usual");
}

} // namespace

RunCutter::RunCutter(const Leaf &leaf, int group) {
    auto chunk = leaf.metadata->RowGroup(group)->ColumnChunk(leaf.index);
    int64_t start = chunk->data_page_offset(), n_bytes = chunk->total_compressed_size();
    if (chunk->has_dictionary_page() && chunk->dictionary_page_offset() > 0)
        start = std::min(start, chunk->dictionary_page_offset());
    expect(start > 0 && n_bytes > 0 && n_bytes <= leaf.file->GetSize().ValueOr(0) - start && !chunk->crypto_metadata());
    blank_ = {group, start, start, start + n_bytes, 0, chunk->num_values(), 0, true, false, false};
    expansion_ = std::max(1.0, static_cast<double>(chunk->total_uncompressed_size()) / n_bytes);
    headers_ = std::make_shared<Skimmer>(leaf.file, start, start + n_bytes);
    pages_ = open_pages(leaf, headers_, parquet::Compression::UNCOMPRESSED, parquet::ReaderProperties());
}

void RunCutter::Add(const parquet::DataPage &page, Run *run) const {
    bool has_indices =
        page.encoding() == parquet::Encoding::RLE_DICTIONARY || page.encoding() == parquet::Encoding::PLAIN_DICTIONARY;
    expect(page.num_values() >= 0 && page.num_values() <= run->n_values_after);
    (has_indices ? run->uses_dictionary : run->has_plain_pages) = true;
    run->n_values += page.num_values();
    run->n_values_after -= page.num_values();
    double n_value_bytes = 4 + (has_indices ? n_entry_bytes_ : 0);
    run->n_bytes += std::max<double>(page.uncompressed_size(), n_value_bytes * page.num_values());
}

/* Each run decodes its own dictionary, so it holds that too, and is made long enough to be worth it. */
Run RunCutter::Next(double n_bytes) {
    Run run = blank_;
    do {
        bool opens_chunk = *headers_->Tell() == run.chunk_start;
        std::shared_ptr<parquet::Page> page = pages_->NextPage();
        if (auto data = as_data_page(page)) {
            Add(*data, &run);
            continue;
        }
        expect(opens_chunk && page && page->type() == parquet::PageType::DICTIONARY_PAGE);
        run.start = *headers_->Tell();
        n_dictionary_bytes_ = expansion_ * page->size();
        n_entry_bytes_ = n_dictionary_bytes_ / std::max(static_cast<parquet::DictionaryPage &>(*page).num_values(), 1);
    } while (run.n_values_after && (!run.n_values || run.n_bytes < std::max(n_bytes, DictionaryBytes(run))));
    run.n_bytes += DictionaryBytes(run);
    blank_.start = *headers_->Tell();
    blank_.n_values_after = run.n_values_after;
    blank_.is_first = false;
    return run;
}
