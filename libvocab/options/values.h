/* Options' values, as people type and paste them. */
#pragma once

#include "vocab.h"

typedef vocab_status vocab_value_parser(const vocab_option *option, const char *text, int64_t *out, vocab_error *err);

/* Reads a number such as 0.6 or 1e9, in any locale. Gives what follows it and any space, or NULL if there is none. */
const char *vocab_read_real(const char *text, double *out);

vocab_value_parser vocab_parse_threads, vocab_parse_label, vocab_parse_length, vocab_parse_count;

/* A number, with K, M, B or T for powers of 1000. */
vocab_value_parser vocab_parse_token_count;

/* A number of rows; or 0 for a reference, FILE#PATH, which is followed when the job runs. */
vocab_value_parser vocab_parse_size;

enum { VOCAB_SHARE_SCALE = 1000 * 1000 * 1000 };

/* A count; or, for a text that ends in %, the parts of VOCAB_SHARE_SCALE. */
vocab_value_parser vocab_parse_share;

/* The same, but only with %, and neither none nor all. */
vocab_value_parser vocab_parse_percentage;

/* Findings' codes with commas between them, as a vocab_codes. */
vocab_value_parser vocab_parse_allowed;

/* A number, with K, M or G for powers of 1024. */
vocab_value_parser vocab_parse_bytes;

/* I/N, with N in the upper 32 bits. */
vocab_value_parser vocab_parse_part;

/* YYYY-MM-DD, as a vocab_date. */
vocab_value_parser vocab_parse_date;

/* Gives the type's width in bytes. */
vocab_value_parser vocab_parse_dtype;

/* Gives the word's place in a value name such as "fast|small". */
vocab_value_parser vocab_parse_choice;
