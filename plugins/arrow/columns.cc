/* Columns by dotted name, from either kind of file. Files are read, not mapped. */
#include "plugins/arrow/columns.h"

#include <arrow/array.h>
#include <arrow/io/file.h>

namespace {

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

} // namespace

Status ColumnReader::ReadNext(Batch *out) {
    return guarded([&] {
        ARROW_ASSIGN_OR_RAISE(*out, NextWhole());
        return *out ? Lift(*out).Value(out) : Status::OK();
    });
}

Status ColumnReader::Choose(const arrow::Schema &whole) {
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

Result<Batch> ColumnReader::Lift(const Batch &whole) {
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

Result<std::shared_ptr<arrow::RecordBatchReader>> open_columns(vocab_arrow_file *file) {
    std::shared_ptr<ColumnReader> reader = file->is_parquet ? make_parquet_reader(file) : make_ipc_reader(file);
    ARROW_ASSIGN_OR_RAISE(File opened, arrow::io::ReadableFile::Open(file->path));
    ARROW_RETURN_NOT_OK(reader->Open(opened));
    return reader;
}
