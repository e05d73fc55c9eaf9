/* How Parquet is read, by the plain way and ahead of it alike. */
#pragma once

#include <parquet/arrow/reader.h>
#include <parquet/column_reader.h>
#include <parquet/metadata.h>
#include <parquet/parquet_version.h>

#include "plugins/arrow/adapter.h"

/* A column as Parquet stores it, which has values and no children. */
struct Leaf {
    File file;
    std::shared_ptr<parquet::FileMetaData> metadata;
    int index;
};

inline parquet::ReaderProperties reading_properties() {
    parquet::ReaderProperties reading;
    reading.enable_buffered_stream();
    reading.set_buffer_size(1 << 20);
    reading.set_page_checksum_verification(true);
    return reading;
}

inline parquet::ArrowReaderProperties converting_properties() {
    parquet::ArrowReaderProperties converting(/*use_threads=*/false);
    converting.set_pre_buffer(false);
    return converting;
}

inline std::unique_ptr<parquet::PageReader> open_pages(const Leaf &leaf, std::shared_ptr<arrow::io::InputStream> bytes,
                                                       parquet::Compression::type codec,
                                                       const parquet::ReaderProperties &reading) {
    /* Before version 3, Arrow marked compressed pages as plain. */
    bool is_always_compressed =
        leaf.metadata->writer_version().VersionLt(parquet::ApplicationVersion::PARQUET_CPP_10353_FIXED_VERSION());
#if PARQUET_VERSION_MAJOR >= 25
    const parquet::ColumnDescriptor &column = *leaf.metadata->schema()->Column(leaf.index);
    return parquet::PageReader::Open(std::move(bytes), INT64_MAX, codec, reading, column, is_always_compressed);
#else
    return parquet::PageReader::Open(std::move(bytes), INT64_MAX, codec, reading, is_always_compressed);
#endif
}
