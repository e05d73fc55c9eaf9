/* Byte strings: borrowed (vocab_str) and growing (vocab_buf). Neither needs to end in NUL. */
#pragma once

#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/vec.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored integers are copied as they are");

typedef struct {
    const char *at;
    size_t n;
} vocab_str;

typedef VOCAB_VEC(char) vocab_buf;

/* The arguments of "%.*s" for a user's string, clipped so that it cannot crowd out the rest of a message. */
#define VOCAB_SHOWN(s) (int)VOCAB_MIN((s).n, (size_t)60), (s).at

static inline vocab_str vocab_str_of(const char *text) {
    return (vocab_str){text, strlen(text)};
}

static inline vocab_str vocab_str_slice(vocab_str s, size_t start, size_t end) {
    return (vocab_str){s.at + start, end - start};
}

static inline vocab_str vocab_str_from(vocab_str s, size_t start) {
    return vocab_str_slice(s, start, s.n);
}

static inline bool vocab_str_starts(vocab_str s, vocab_str prefix) {
    return s.n >= prefix.n && (!prefix.n || !memcmp(s.at, prefix.at, prefix.n));
}

static inline bool vocab_str_ends(vocab_str s, vocab_str suffix) {
    return s.n >= suffix.n && vocab_str_starts(vocab_str_from(s, s.n - suffix.n), suffix);
}

static inline bool vocab_str_equal(vocab_str a, vocab_str b) {
    return a.n == b.n && vocab_str_starts(a, b);
}

static inline bool vocab_str_is(vocab_str s, const char *text) {
    return vocab_str_equal(s, vocab_str_of(text));
}

/* For the letters of ASCII. */
static inline bool vocab_str_is_in_any_case(vocab_str s, const char *text) {
    return s.n == strlen(text) && !strncasecmp(s.at, text, s.n);
}

/* Takes the next line off *rest, without its LF. */
static inline vocab_str vocab_str_take_line(vocab_str *rest) {
    const char *end = memchr(rest->at, '\n', rest->n);
    vocab_str line = {rest->at, end ? (size_t)(end - rest->at) : rest->n};
    *rest = vocab_str_from(*rest, line.n + (end != NULL));
    return line;
}

/* The first lines of a text, with their line endings. */
static inline vocab_str vocab_first_lines(vocab_str text, uint64_t n_lines) {
    vocab_str rest = text;
    while (n_lines--) vocab_str_take_line(&rest);
    return vocab_str_slice(text, 0, text.n - rest.n);
}

static inline vocab_str vocab_str_without_cr(vocab_str line) {
    return (vocab_str){line.at, line.n - (line.n && line.at[line.n - 1] == '\r')};
}

static inline vocab_str vocab_str_without_bom(vocab_str s) {
    return vocab_str_starts(s, vocab_str_of("\xEF\xBB\xBF")) ? vocab_str_from(s, 3) : s;
}

static inline uint64_t vocab_str_count(vocab_str text, char byte) {
    uint64_t count = 0;
    for (const char *at = text.at, *end = at + text.n; (at = memchr(at, byte, end - at)); at++) count++;
    return count;
}

/* Strips any of `bytes` from both ends. */
static inline vocab_str vocab_str_trim(vocab_str text, const char *bytes) {
    while (text.n && *text.at && strchr(bytes, *text.at)) text = vocab_str_from(text, 1);
    while (text.n && text.at[text.n - 1] && strchr(bytes, text.at[text.n - 1])) text.n--;
    return text;
}

static inline vocab_str vocab_buf_str(const vocab_buf *buf) {
    return (vocab_str){buf->at ? buf->at : "", buf->n};
}

/* Ends a buffer in NUL, which it does not count, and gives its text. */
static inline vocab_str vocab_buf_terminated(vocab_buf *text) {
    if (text->at) text->at[text->n] = '\0'; /* a vector always has room for one more item */
    return vocab_buf_str(text);
}

static inline void vocab_buf_add(vocab_buf *buf, const void *bytes, size_t n_bytes) {
    if (!VOCAB_RESERVE(buf, n_bytes) || !n_bytes) return;
    memcpy(buf->at + buf->n, bytes, n_bytes);
    buf->n += n_bytes;
}

static inline void vocab_buf_add_str(vocab_buf *buf, vocab_str s) {
    vocab_buf_add(buf, s.at, s.n);
}

static inline void vocab_buf_add_text(vocab_buf *buf, const char *text) {
    vocab_buf_add(buf, text, strlen(text));
}

static inline uint32_t vocab_load_u32(const void *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline uint64_t vocab_load_u64(const void *bytes) {
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

void vocab_buf_add_u32(vocab_buf *buf, uint32_t value);
void vocab_buf_printf(vocab_buf *buf, const char *format, ...) VOCAB_PRINTF(2);

/* Adds users' text as base/escape.h makes it safe. */
void vocab_buf_add_escaped(vocab_buf *buf, vocab_str text);

/* Adds 1234567 as "1,234,567", then the noun with an "s" unless there is one of it. The noun may be NULL. */
void vocab_buf_add_count(vocab_buf *buf, uint64_t count, const char *noun);

/* Adds a size to three figures, in powers of 1000: "12.3 MB". */
void vocab_buf_add_size(vocab_buf *buf, uint64_t n_bytes);

/* Empties buf into a string for the caller to free(); NULL if an addition failed. */
char *vocab_buf_finish(vocab_buf *buf);

/* Appends a copy, unless the list has that string. */
void vocab_strings_add_once(vocab_strings *strings, vocab_str text);

/* A new string for the caller to free(), or NULL. */
char *vocab_format(const char *format, ...) VOCAB_PRINTF(1);
