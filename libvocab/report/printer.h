/* A long text, handed to the caller's function a buffer at a time. */
#pragma once

#include "base/buf.h"

typedef struct {
    vocab_write_fn *write;
    void *context;
    vocab_buf text;
} vocab_printer;

static inline vocab_status vocab_printer_flush(vocab_printer *printer, vocab_error *err) {
    size_t n_bytes = printer->text.n;
    printer->text.n = 0;
    if (printer->text.failed) return vocab_fail_memory(err);
    if (!n_bytes || printer->write(printer->context, printer->text.at, n_bytes)) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_STOPPED, "stopped");
}

static inline vocab_status vocab_printer_flush_if_full(vocab_printer *printer, vocab_error *err) {
    return printer->text.n >= 64 << 10 || printer->text.failed ? vocab_printer_flush(printer, err) : VOCAB_OK;
}

/* Flushes unless the status is a failure, and frees the buffer. */
static inline vocab_status vocab_printer_finish(vocab_printer *printer, vocab_status rc, vocab_error *err) {
    if (!rc) rc = vocab_printer_flush(printer, err);
    VOCAB_RELEASE(&printer->text);
    return rc;
}
