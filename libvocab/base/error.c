/* Error texts, built without allocating. */
#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/escape.h"
#include "base/secrets.h"

static void append(vocab_error *err, const char *text) {
    size_t used = strlen(err->text);
    for (const char *end = text + strlen(text); text < end && used + VOCAB_ESCAPE_MAX < sizeof err->text;)
        used += vocab_escape_next(&text, end, err->text + used);
    err->text[used] = '\0';
    vocab_remove_secrets(err->text);
}

static void set(vocab_error *err, vocab_status code, const char *format, va_list args) {
    char text[sizeof err->text];
    vsnprintf(text, sizeof text, format, args);
    err->code = code;
    err->os_error = 0;
    err->text[0] = '\0';
    append(err, text);
}

void vocab_error_set(vocab_error *err, vocab_status code, const char *format, ...) {
    va_list args;
    va_start(args, format);
    set(err, code, format, args);
    va_end(args);
}

void vocab_error_set_os(vocab_error *err, const char *format, ...) {
    int os_error = errno;
    char meaning[128];
    va_list args;
    va_start(args, format);
    set(err, VOCAB_ERR_IO, format, args);
    va_end(args);
    err->os_error = os_error;
    append(err, ": ");
    append(err, strerror_r(os_error, meaning, sizeof meaning));
}

void vocab_error_prefix(vocab_error *err, const char *place) {
    vocab_error cause = *err;
    err->text[0] = '\0';
    append(err, place);
    append(err, ": ");
    append(err, cause.text);
}
