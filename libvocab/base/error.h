/* Filling in a vocab_error. Each call gives back the status, so a failure is one `return`. */
#pragma once

#include "vocab.h"

#define VOCAB_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

/* Control characters and invalid UTF-8 in the text are escaped, and URLs lose their secrets, so users' strings may
 * be passed as they are. */
void vocab_error_set(vocab_error *err, vocab_status code, const char *format, ...) VOCAB_PRINTF(3);

/* The same for VOCAB_ERR_IO, followed by what errno means. */
void vocab_error_set_os(vocab_error *err, const char *format, ...) VOCAB_PRINTF(2);

/* Puts "place: " in front of the text. */
void vocab_error_prefix(vocab_error *err, const char *place);

/* Macros, so that a static analyzer sees that the result is never VOCAB_OK. */
#define vocab_fail(err, code, ...) (vocab_error_set(err, code, __VA_ARGS__), code)
#define vocab_fail_os(err, ...) (vocab_error_set_os(err, __VA_ARGS__), VOCAB_ERR_IO)
#define vocab_fail_memory(err) vocab_fail(err, VOCAB_ERR_MEMORY, "out of memory")

/* For functions that hold nothing to release. */
#define VOCAB_TRY(call)                                                                                                \
    do {                                                                                                               \
        vocab_status tried = (call);                                                                                   \
        if (tried) return tried;                                                                                       \
    } while (0)
