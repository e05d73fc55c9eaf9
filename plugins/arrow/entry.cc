/* The C face of the plug-in, which no exception crosses. */
#include <cerrno>
#include <cstdio>

#include <arrow/buffer.h>
#include <arrow/ipc/writer.h>

#include "plugins/arrow/adapter.h"

namespace {

/* Arrow calls damage an I/O error too. The library knows of any real one, since it reads the bytes. */
int errno_of(const arrow::Status &status) {
    if (status.IsOutOfMemory()) return ENOMEM;
    return status.IsNotImplemented() ? ENOSYS : EINVAL;
}

/* Runs a call that gives a Status, and answers as vocab_arrow.h asks. */
int answer(char *problem, const auto &call) {
    auto fail = [problem](int code, const char *cause) {
        std::snprintf(problem, VOCAB_ARROW_PROBLEM_BYTES, "%s", cause);
        return code;
    };
    try {
        arrow::Status status = call();
        return status.ok() ? 0 : fail(errno_of(status), status.message().c_str());
    } catch (const std::bad_alloc &) {
        return fail(ENOMEM, "out of memory");
    } catch (const std::exception &error) {
        return fail(EINVAL, error.what());
    }
}

/* ---- Streams. Those that Arrow exports would let exceptions through. ---- */

struct Stream {
    Batches batches;
    char problem[VOCAB_ARROW_PROBLEM_BYTES];
};

Stream *own(ArrowArrayStream *stream) {
    return static_cast<Stream *>(stream->private_data);
}

int get_schema(ArrowArrayStream *stream, ArrowSchema *out) {
    return answer(own(stream)->problem, [&] { return arrow::ExportSchema(*own(stream)->batches.schema, out); });
}

int get_next(ArrowArrayStream *stream, ArrowArray *out) {
    out->release = nullptr;
    return answer(own(stream)->problem, [&] {
        ARROW_ASSIGN_OR_RAISE(Batch batch, own(stream)->batches.next());
        if (!batch) return arrow::Status::OK();
        ARROW_RETURN_NOT_OK(batch->Validate());
        return arrow::ExportRecordBatch(*batch, out);
    });
}

const char *get_last_error(ArrowArrayStream *stream) {
    return own(stream)->problem;
}

void release(ArrowArrayStream *stream) {
    delete own(stream);
    stream->release = nullptr;
}

/* ---- The plug-in ---- */

int list_file(vocab_arrow_source *source, vocab_arrow_footer *out, char *problem) {
    return answer(problem, [&] {
        auto list = source->format == VOCAB_ARROW_PARQUET ? list_parquet : list_ipc;
        ARROW_ASSIGN_OR_RAISE(Schema schema, list(source, out));
        return arrow::ExportSchema(*schema, out->schema);
    });
}

int read_file(const vocab_arrow_request *request, ArrowArrayStream *out, char *problem) {
    return answer(problem, [&] {
        auto read = request->source->format == VOCAB_ARROW_PARQUET ? read_parquet : read_ipc;
        ARROW_ASSIGN_OR_RAISE(Batches batches, read(request));
        *out = {.get_schema = get_schema,
                .get_next = get_next,
                .get_last_error = get_last_error,
                .release = release,
                .private_data = new Stream{.batches = std::move(batches), .problem = ""}};
        return arrow::Status::OK();
    });
}

int encode(vocab_arrow_table table, bool schema_only, vocab_write_fn *write, void *context, char *problem) {
    return answer(problem, [&] {
        Batch rows = wrap_rows(table);
        ARROW_ASSIGN_OR_RAISE(auto message, schema_only ? arrow::ipc::SerializeSchema(*rows->schema())
                                                        : arrow::ipc::SerializeRecordBatch(
                                                              *rows, arrow::ipc::IpcWriteOptions::Defaults()));
        write(context, message->data_as<char>(), message->size());
        return arrow::Status::OK();
    });
}

int write_row_group(void **writer, vocab_arrow_table table, vocab_write_fn *write, void *context, char *problem) {
    return answer(problem, [&] { return write_parquet_rows(writer, wrap_rows(table), write, context); });
}

int close_writer(void *writer, char *problem) {
    return answer(problem, [&] { return close_parquet_writer(writer); });
}

} // namespace

__attribute__((visibility("default"))) const vocab_arrow_plugin *vocab_arrow_plugin_entry(void) {
    static const vocab_arrow_plugin plugin = {.version = VOCAB_ARROW_PLUGIN_VERSION,
                                              .list = list_file,
                                              .read = read_file,
                                              .close = close_parquet,
                                              .encode = encode,
                                              .write_row_group = write_row_group,
                                              .close_writer = close_writer};
    return &plugin;
}
