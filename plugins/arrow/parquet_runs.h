/* Runs: consecutive pages of one leaf column in one row group, which any thread can decode. */
#pragma once

#include <parquet/column_page.h>

#include "plugins/arrow/parquet_settings.h"

/* Null if it is another kind of page. Older Arrows allow no dynamic_cast from a Page. */
inline std::shared_ptr<parquet::DataPage> as_data_page(const std::shared_ptr<parquet::Page> &page) {
    using Type = parquet::PageType;
    bool has_data = page && (page->type() == Type::DATA_PAGE || page->type() == Type::DATA_PAGE_V2);
    return has_data ? std::static_pointer_cast<parquet::DataPage>(page) : nullptr;
}

struct Run {
    int group;
    int64_t chunk_start, start, chunk_end; /* offsets in the file */
    int64_t n_values, n_values_after;      /* nulls and empty lists count */
    double n_bytes;                        /* about, once decoded */
    bool is_first, uses_dictionary, has_plain_pages;
};

/* Finds the runs of a row group from its pages' headers alone. It throws at anything unusual. */
class RunCutter {
  public:
    RunCutter(const Leaf &leaf, int group);

    /* Of at least that weight, unless it is the last. */
    Run Next(double n_bytes);

  private:
    void Add(const parquet::DataPage &page, Run *run) const;

    double DictionaryBytes(const Run &run) const {
        return run.uses_dictionary ? n_dictionary_bytes_ : 0;
    }

    Run blank_;
    std::shared_ptr<arrow::io::InputStream> headers_;
    std::unique_ptr<parquet::PageReader> pages_;
    double expansion_; /* by decompression */
    double n_dictionary_bytes_ = 0, n_entry_bytes_ = 0;
};

/* Appends the rows that start in the run, each whole, as batches of the leaf's top column. It gives up if they
 * weigh more than is left, and it may throw. */
Status decode_run(const Leaf &leaf, const Run &run, double *n_bytes_left, arrow::RecordBatchVector *out);
