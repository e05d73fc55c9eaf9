/* Lists and reads Parquet's row groups. python/vocabc/_files.py does the same, with the same settings. */
#include <parquet/arrow/reader.h>

#include "plugins/arrow/adapter.h"

namespace {

using Metadata = std::shared_ptr<parquet::FileMetaData>;
using Reader = std::shared_ptr<parquet::arrow::FileReader>;

struct Footer {
    Metadata metadata;
    std::vector<int64_t> group_rows;
};

/* Parses the footer, unless `metadata` has it. */
arrow::Result<Reader> open_reader(vocab_arrow_source *source, const Metadata &metadata) {
    parquet::ReaderProperties reading;
    reading.enable_buffered_stream();
    reading.set_buffer_size(1 << 20);
    reading.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties converting(/*use_threads=*/false);
    converting.set_pre_buffer(false);
    converting.set_arrow_extensions_enabled(true); /* as pyarrow does, so that a UUID shows as one */
    parquet::arrow::FileReaderBuilder builder;
    ARROW_RETURN_NOT_OK(builder.Open(wrap_source(source), reading, metadata));
    return builder.properties(converting)->Build();
}

} // namespace

arrow::Result<Schema> list_parquet(vocab_arrow_source *source, vocab_arrow_footer *out) {
    Schema schema;
    ARROW_ASSIGN_OR_RAISE(Reader reader, open_reader(source, nullptr));
    ARROW_RETURN_NOT_OK(reader->GetSchema(&schema));
    auto footer = std::make_unique<Footer>();
    footer->metadata = reader->parquet_reader()->metadata();
    out->n_rows = footer->metadata->num_rows();
    out->n_groups = footer->metadata->num_row_groups();
    for (int i = 0; i < out->n_groups; i++) footer->group_rows.push_back(footer->metadata->RowGroup(i)->num_rows());
    out->group_rows = footer->group_rows.data();
    out->handle = footer.release();
    return schema;
}

arrow::Result<Batches> read_parquet(const vocab_arrow_request *request) {
    const auto *footer = static_cast<const Footer *>(request->handle);
    std::vector<int> leaves(request->columns, request->columns + request->n_columns);
    ARROW_ASSIGN_OR_RAISE(Reader reader, open_reader(request->source, footer->metadata));
    reader->set_batch_size(request->max_rows);
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr group, reader->GetRecordBatchReader({request->row_group}, leaves));
    auto counts = footer->metadata->RowGroup(request->row_group);
    uint64_t n_values = 0; /* unsigned, since a damaged footer's counts may overflow */
    for (int leaf : leaves) n_values += counts->ColumnChunk(leaf)->num_values();
    *request->n_values = static_cast<int64_t>(n_values);
    auto next = [request, reader, group] {
        reader->set_batch_size(request->max_rows);
        return group->Next();
    };
    return Batches{.schema = group->schema(), .next = next};
}

void close_parquet(void *handle) {
    delete static_cast<Footer *>(handle);
}
