/* The C face of the plug-in, which no exception crosses. */
#include <cerrno>
#include <cstdio>

#include <arrow/buffer.h>
#include <arrow/util/io_util.h>

#include "plugins/arrow/adapter.h"

arrow::Status guarded(const std::function<arrow::Status()> &call) {
    try {
        arrow::Status status = call();
        if (status.ok()) return status;
        std::string cause = status.message().substr(0, status.message().find('\n'));
        if (status.IsNotImplemented()) return arrow::Status::NotImplemented(cause);
        int os_error = arrow::internal::ErrnoFromStatus(status);
        return os_error && os_error != EINVAL ? arrow::Status::IOError(cause) : arrow::Status::Invalid(cause);
    } catch (const std::exception &error) {
        return arrow::Status::Invalid(error.what());
    }
}

namespace {

int report(const arrow::Status &status, char *problem) {
    if (status.ok()) return 0;
    std::snprintf(problem, VOCAB_ARROW_PROBLEM_BYTES, "%s", status.message().c_str());
    return status.IsIOError() ? EIO : status.IsNotImplemented() ? ENOSYS : EINVAL;
}

int open(vocab_arrow_file *file, ArrowArrayStream *out, char *problem) {
    auto call = [&] {
        ARROW_ASSIGN_OR_RAISE(auto reader, open_columns(file));
        return arrow::ExportRecordBatchReader(reader, out);
    };
    return report(guarded(call), problem);
}

int encode(vocab_arrow_table table, bool schema_only, vocab_write_fn *write, void *context, char *problem) {
    auto call = [&] {
        ARROW_ASSIGN_OR_RAISE(auto message, encode_message(table, schema_only));
        write(context, message->data_as<char>(), message->size());
        return arrow::Status::OK();
    };
    return report(guarded(call), problem);
}

} // namespace

__attribute__((visibility("default"))) const vocab_arrow_plugin *vocab_arrow_plugin_entry(void) {
    static const vocab_arrow_plugin plugin = {VOCAB_ARROW_PLUGIN_VERSION, open, encode};
    return &plugin;
}
