/* Options' values, as people type and paste them. */
#pragma once

#include "vocab.h"

typedef vocab_status vocab_value_parser(const vocab_option *option, const char *text, int64_t *out, vocab_error *err);

vocab_value_parser vocab_parse_rows, vocab_parse_threads, vocab_parse_label;

/* A number, with K, M or G for powers of 1024. */
vocab_value_parser vocab_parse_bytes;

/* Gives its width. */
vocab_value_parser vocab_parse_dtype;

/* Gives the word's place in a value name such as "fast|small". */
vocab_value_parser vocab_parse_choice;
