/* A C interface to simdjson: a document becomes a flat array of values. Use it through parse/json.h.
 *
 * The grammar is that of Python's json.loads, so NaN, Infinity, numbers of any size and lone surrogates all parse. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    VOCAB_JSON_NULL,
    VOCAB_JSON_FALSE,
    VOCAB_JSON_TRUE,
    VOCAB_JSON_NUMBER,
    VOCAB_JSON_STRING,
    VOCAB_JSON_SURROGATE_STRING, /* holds half of a surrogate pair, so has no UTF-8 form; the text is still escaped */
    VOCAB_JSON_ARRAY,
    VOCAB_JSON_OBJECT,
} vocab_json_type;

/* An array's items follow it, and so do an object's keys and values, in turn. */
typedef struct {
    const char *text;       /* a string's bytes, unescaped; or a number or literal as it was written */
    uint32_t n;             /* bytes of text, items, or members */
    uint32_t n_inside : 29; /* values that belong to this one, at any depth */
    uint32_t type : 3;
} vocab_json;

typedef enum { VOCAB_JSON_PARSED, VOCAB_JSON_MALFORMED, VOCAB_JSON_NOT_UTF8, VOCAB_JSON_NO_MEMORY } vocab_json_outcome;

/* What Python takes, and other parsers refuse. */
enum {
    VOCAB_JSON_HAS_NAN = 1 << 0, /* or Infinity */
    VOCAB_JSON_HAS_SURROGATE = 1 << 1,
    VOCAB_JSON_HAS_HUGE_NUMBER = 1 << 2, /* past a double, or with digits before its point that are past 64 bits */
};

typedef struct {
    vocab_json_outcome outcome;
    const vocab_json *root; /* valid until the next parse, while the text lives; strings are followed by padding */
    const char *problem;    /* static text, when it did not parse */
    unsigned extensions;    /* the VOCAB_JSON_HAS_ bits */
} vocab_json_result;

typedef struct vocab_json_parser vocab_json_parser; /* one thread at a time; keeps its buffers between documents */

vocab_json_parser *vocab_json_parser_new(void);
void vocab_json_parser_free(vocab_json_parser *parser);

/* Parses an object or an array. The text must be followed by VOCAB_PADDING readable bytes, of which the first is a
 * line ending or NUL. */
vocab_json_result vocab_json_parse(vocab_json_parser *parser, const char *text, size_t n_bytes);

/* What a caller needs of a list. A value takes 16 bytes, which is eight times the text of a small id. */
typedef enum {
    VOCAB_JSON_NEED_VALUES,
    VOCAB_JSON_NEED_NUMBERS, /* a list with no string or container in it may be left as text: see vocab_json_is_lazy */
    VOCAB_JSON_NEED_NOTHING, /* it is checked, and may be given as empty */
} vocab_json_list_need;

/* The path is the keys that lead to the list, joined by dots. */
typedef vocab_json_list_need vocab_json_list_need_fn(const void *context, const char *path, size_t n_bytes);

enum { VOCAB_JSON_LARGE_BYTES = 1 << 20 };

/* As vocab_json_parse, but saves memory on a large text by asking what is needed of each outermost list. */
vocab_json_result vocab_json_parse_record(vocab_json_parser *parser, const char *text, size_t n_bytes,
                                          vocab_json_list_need_fn *need, const void *context);

/* For two decimal numbers with no leading zeros. */
static inline bool vocab_digits_exceed(const char *digits, size_t n_digits, const char *limit) {
    return n_digits == strlen(limit) ? memcmp(digits, limit, n_digits) > 0 : n_digits > strlen(limit);
}

/* Whether these bytes are well-formed UTF-8. */
bool vocab_utf8_valid(const char *text, size_t n_bytes);

#ifdef __cplusplus
}
#endif
