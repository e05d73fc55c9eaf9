/* Arrow decodes a run as if its pages were the whole column.
 *
 * A list may go on from one page into the next. So a run borrows the end of its last row from the pages after it, and
 * the end of an earlier row that it starts with is put into a made-up row, which is dropped. */
#include <algorithm>
#include <deque>

#include <arrow/buffer.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_page.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>

#include "plugins/arrow/parquet_runs.h"

namespace {

using Page = std::shared_ptr<parquet::Page>;
using Pages = std::unique_ptr<parquet::PageReader>;

/* ---- Rows across pages ---- */

/* How many of its values come before a row starts. */
int count_carried(const parquet::DataPage &page, int16_t max_level) {
    if (!max_level) return 0;
    parquet::LevelDecoder levels;
    const auto *v2 = dynamic_cast<const parquet::DataPageV2 *>(&page);
    if (v2)
        levels.SetDataV2(std::min(v2->repetition_levels_byte_length(), page.size()), max_level, page.num_values(),
                         page.data());
    else
        levels.SetData(dynamic_cast<const parquet::DataPageV1 &>(page).repetition_level_encoding(), max_level,
                       page.num_values(), page.data(), page.size());
    int n_carried = 0;
    for (int16_t level; n_carried < page.num_values(); n_carried++) {
        if (levels.Decode(1, &level) != 1) throw parquet::ParquetException("a page lacks levels");
        if (!level) break;
    }
    return n_carried;
}

Page first_values(const parquet::DataPageV1 &page, int n_values) {
    return std::make_shared<parquet::DataPageV1>(page.buffer(), n_values, page.encoding(),
                                                 page.definition_level_encoding(), page.repetition_level_encoding(),
                                                 page.uncompressed_size());
}

/* Both kinds of level are two bytes long, and say "zero, once": a new row, with no value. */
Page made_up_row() {
    auto levels = std::make_shared<arrow::Buffer>(std::string_view("\2\0\0\0\2\0\2\0\0\0\2\0", 12));
    return std::make_shared<parquet::DataPageV1>(levels, 1, parquet::Encoding::PLAIN, parquet::Encoding::RLE,
                                                 parquet::Encoding::RLE, levels->size());
}

class RunPages : public parquet::PageReader {
  public:
    RunPages(const Leaf &leaf, const Run &run)
        : max_level_(leaf.metadata->schema()->Column(leaf.index)->max_repetition_level()), n_own_left_(run.n_values),
          n_after_(max_level_ ? run.n_values_after : 0), pages_(Open(leaf, run, run.start, run.chunk_end)) {
        if (run.uses_dictionary) {
            dictionary_ = Open(leaf, run, run.chunk_start, run.start);
            opening_.push_back(dictionary_->NextPage());
        }
        std::shared_ptr<parquet::DataPage> first = Read(&n_own_left_);
        starts_in_row = !run.is_first && (!first->num_values() ? max_level_ : count_carried(*first, max_level_));
        if (starts_in_row) opening_.push_back(made_up_row());
        opening_.push_back(first);
    }

    Page NextPage() override {
        if (opening_.empty()) return n_own_left_ > 0 ? Read(&n_own_left_) : n_after_ > 0 ? Borrow() : nullptr;
        Page page = std::move(opening_.front());
        opening_.pop_front();
        return page;
    }

    void set_max_page_header_size(uint32_t) override {}

    bool starts_in_row;

  private:
    static Pages Open(const Leaf &leaf, const Run &run, int64_t start, int64_t end) {
        auto codec = leaf.metadata->RowGroup(run.group)->ColumnChunk(leaf.index)->compression();
        parquet::ReaderProperties reading = reading_properties();
        reading.set_buffer_size(HEADER_BYTES);
        return open_pages(leaf, reading.GetStream(leaf.file, start, end - start), codec, reading);
    }

    std::shared_ptr<parquet::DataPage> Read(int64_t *n_left) {
        auto page = as_data_page(pages_->NextPage());
        if (!page) throw parquet::ParquetException("a page is gone");
        *n_left -= page->num_values();
        return page;
    }

    Page Borrow() {
        std::shared_ptr<parquet::DataPage> page = Read(&n_after_);
        int n_carried = count_carried(*page, max_level_);
        if (n_carried == page->num_values()) return page;
        n_after_ = 0;
        return n_carried ? first_values(dynamic_cast<parquet::DataPageV1 &>(*page), n_carried) : nullptr;
    }

    static constexpr int64_t HEADER_BYTES = 16 << 10; /* a larger buffer would only read past the run */

    int16_t max_level_;
    int64_t n_own_left_, n_after_;
    Pages pages_, dictionary_; /* apart, since a page lasts only until its reader's next */
    std::deque<Page> opening_;
};

/* ---- A file with no other pages ---- */

struct OnlyGroup : parquet::RowGroupReader::Contents {
    Pages GetColumnPageReader(int) override {
        return std::move(pages);
    }

    const parquet::RowGroupMetaData *metadata() const override {
        return group.get();
    }

    const parquet::ReaderProperties *properties() const override {
        return &reading;
    }

    Pages pages;
    std::unique_ptr<parquet::RowGroupMetaData> group;
    parquet::ReaderProperties reading = reading_properties();
};

struct OnlyFile : parquet::ParquetFileReader::Contents {
    void Close() override {}

    std::shared_ptr<parquet::RowGroupReader> GetRowGroup(int) override {
        return group;
    }

    std::shared_ptr<parquet::FileMetaData> metadata() const override {
        return footer;
    }

    std::shared_ptr<parquet::PageIndexReader> GetPageIndexReader() override {
        return nullptr;
    }

    parquet::BloomFilterReader &GetBloomFilterReader() override {
        throw parquet::ParquetException("a run has no Bloom filter");
    }

    std::shared_ptr<parquet::RowGroupReader> group;
    std::shared_ptr<parquet::FileMetaData> footer;
};

Result<std::unique_ptr<parquet::arrow::FileReader>> open_as_file(const Leaf &leaf, int group_index, Pages pages) {
    auto group = std::make_unique<OnlyGroup>();
    group->pages = std::move(pages);
    group->group = leaf.metadata->RowGroup(group_index);
    auto contents = std::make_unique<OnlyFile>();
    contents->group = std::make_shared<parquet::RowGroupReader>(std::move(group));
    contents->footer = leaf.metadata;
    auto file = std::make_unique<parquet::ParquetFileReader>();
    file->Open(std::move(contents));
#if PARQUET_VERSION_MAJOR >= 23
    return parquet::arrow::FileReader::Make(arrow::default_memory_pool(), std::move(file), converting_properties());
#else
    std::unique_ptr<parquet::arrow::FileReader> reader;
    ARROW_RETURN_NOT_OK(parquet::arrow::FileReader::Make(arrow::default_memory_pool(), std::move(file),
                                                         converting_properties(), &reader));
    return reader;
#endif
}

/* Arrow asks for batches until it has asked for all the group's rows, so they must be few unless the run's rows are
 * known. Rows that are spelled out from a dictionary may weigh anything, so they come in steps. */
Result<arrow::RecordBatchVector> read_within(parquet::arrow::FileReader &reader, const Leaf &leaf, const Run &run,
                                             bool spells_out, double *n_bytes_left) {
    constexpr int N_STEPS = 16;
    bool is_flat = !leaf.metadata->schema()->Column(leaf.index)->max_repetition_level();
    int64_t n_group_rows = leaf.metadata->RowGroup(run.group)->num_rows(), n_rows = 0;
    int64_t n_step_rows = spells_out ? run.n_values / N_STEPS : run.n_values;
    reader.set_batch_size(1 + (is_flat ? n_step_rows : std::max(run.n_values, n_group_rows / N_STEPS)));
    ARROW_ASSIGN_OR_RAISE(auto source, reader.GetRecordBatchReader({run.group}, {leaf.index}));
    arrow::RecordBatchVector batches;
    while (!is_flat || n_rows < run.n_values) {
        ARROW_ASSIGN_OR_RAISE(Batch batch, source->Next());
        if (!batch) break;
        ARROW_RETURN_NOT_OK(batch->Validate());
        if ((*n_bytes_left -= arrow::util::TotalBufferSize(*batch)) < 0)
            return Status::CapacityError("the rows are too heavy");
        n_rows += batches.emplace_back(batch)->num_rows();
    }
    return batches;
}

} // namespace

Status decode_run(const Leaf &leaf, const Run &run, double *n_bytes_left, arrow::RecordBatchVector *out) {
    auto pages = std::make_unique<RunPages>(leaf, run);
    int64_t n_dropped = pages->starts_in_row;
    ARROW_ASSIGN_OR_RAISE(auto reader, open_as_file(leaf, run.group, std::move(pages)));
    const parquet::arrow::SchemaField *field = nullptr;
    ARROW_RETURN_NOT_OK(reader->manifest().GetColumnField(leaf.index, &field));
    bool has_categories = field->field->type()->id() == arrow::Type::DICTIONARY;
    if (has_categories && run.has_plain_pages)
        return Status::NotImplemented("the dictionary grows with the rows before");
    ARROW_ASSIGN_OR_RAISE(auto batches,
                          read_within(*reader, leaf, run, run.uses_dictionary && !has_categories, n_bytes_left));
    if (batches.empty()) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(Batch whole, batches.size() == 1 ? batches[0] : arrow::ConcatenateRecordBatches(batches));
    out->push_back(whole->Slice(n_dropped));
    return Status::OK();
}
