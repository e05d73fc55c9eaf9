/* The library's rows as a record batch, for Arrow to write. */
#include <arrow/array.h>
#include <arrow/util/key_value_metadata.h>

#include "plugins/arrow/adapter.h"

namespace {

using Data = std::shared_ptr<arrow::ArrayData>;

/* The items as they are, if there are no offsets. */
Data as_lists(const Data &items, const int32_t *offsets, int64_t n_lists) {
    if (!offsets) return items;
    auto ends = arrow::Buffer::Wrap(offsets, n_lists + 1);
    return arrow::ArrayData::Make(arrow::list(items->type), n_lists, {nullptr, ends}, {items}, 0);
}

Data wrap(const vocab_arrow_column &column, int64_t n_rows) {
    const arrow::DataTypeVector types = {arrow::int32(), arrow::int64(), arrow::float32()}; /* by vocab_arrow_type */
    const auto &type = types.at(column.type);
    int64_t n_items = column.offsets ? column.offsets[n_rows] : n_rows;
    int64_t n_values = column.inner_offsets ? column.inner_offsets[n_items] : n_items;
    auto bytes = arrow::Buffer::Wrap(static_cast<const char *>(column.values), n_values * type->byte_width());
    auto values = arrow::ArrayData::Make(type, n_values, {nullptr, bytes}, 0);
    return as_lists(as_lists(values, column.inner_offsets, n_items), column.offsets, n_rows);
}

} // namespace

Batch wrap_rows(vocab_arrow_table table) {
    arrow::FieldVector fields;
    arrow::ArrayDataVector arrays;
    for (size_t i = 0; i < table.n_columns; i++) {
        arrays.push_back(wrap(table.columns[i], table.n_rows));
        fields.push_back(arrow::field(table.columns[i].name, arrays.back()->type));
    }
    auto metadata = *table.fingerprint ? arrow::key_value_metadata({"vocabc"}, {table.fingerprint}) : nullptr;
    return arrow::RecordBatch::Make(arrow::schema(fields, metadata), table.n_rows, arrays);
}
