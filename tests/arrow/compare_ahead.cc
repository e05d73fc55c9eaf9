/* compare-ahead FILE BYTES_AHEAD COLUMN...: reads a file by the plain way and ahead of it, and fails if they differ.
 * It prints the number of batches, how many of them were read ahead, and how the reading ended. */
#include <iostream>

#include "plugins/arrow/columns.h"

extern "C" uint64_t vocab_arrow_weigh(const ArrowSchema *schema, const ArrowArray *array);

namespace {

struct Reading {
    Reading(int argc, char **argv, uint64_t n_bytes_ahead) {
        file.path = argv[1];
        file.is_parquet = std::string_view(file.path).ends_with(".parquet");
        file.columns = argv + 3;
        file.n_columns = argc - 3;
        file.on_name = [](void *, const char *, size_t) { return true; };
        file.n_bytes_ahead = n_bytes_ahead;
        status = guarded([&] { return open_columns(&file).Value(&reader); });
    }

    bool Next() {
        if (status.ok()) status = reader->ReadNext(&batch);
        return status.ok() && batch;
    }

    /* Which decides where units end. */
    uint64_t Weigh() const {
        ArrowSchema schema;
        ArrowArray array;
        if (!arrow::ExportRecordBatch(*batch, &array, &schema).ok()) std::abort();
        uint64_t n_bytes = vocab_arrow_weigh(&schema, &array);
        schema.release(&schema);
        array.release(&array);
        return n_bytes;
    }

    vocab_arrow_file file = {};
    std::shared_ptr<arrow::RecordBatchReader> reader;
    Batch batch;
    Status status;
};

int differ(const char *what, int64_t index) {
    std::cerr << "the " << what << " differ at batch " << index << "\n";
    return 1;
}

} // namespace

int main(int argc, char **argv) {
    Reading plain(argc, argv, 0), ahead(argc, argv, std::strtoull(argv[2], nullptr, 10));
    int64_t n_batches = 0;
    for (; plain.Next(); n_batches++) {
        if (!ahead.Next()) return differ("endings", n_batches);
        if (!plain.batch->ValidateFull().ok() && !ahead.batch->ValidateFull().ok()) continue; /* unsafe to compare */
        if (!plain.batch->Equals(*ahead.batch)) return differ("rows", n_batches);
        if (plain.Weigh() != ahead.Weigh()) return differ("weights", n_batches);
        if (plain.file.n_bytes_read != ahead.file.n_bytes_read) return differ("bytes read", n_batches);
    }
    if (ahead.Next() || plain.status.ToString() != ahead.status.ToString()) return differ("endings", n_batches);
    double n_ahead = ahead.reader ? dynamic_cast<ColumnReader &>(*ahead.reader).n_batches_ahead : 0;
    std::cout << n_batches << " " << n_ahead << " " << plain.status.ToString() << "\n";
    return 0;
}
