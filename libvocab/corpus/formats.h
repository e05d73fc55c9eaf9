/* Which format a corpus file has. */
#pragma once

#include "corpus/record.h"

/* The format that --format names. */
vocab_status vocab_format_named(const char *name, const vocab_corpus_format **out, vocab_error *err);

/* Sets *out to NULL if the name does not say. Fails for a kind of file that cannot be read. */
vocab_status vocab_format_by_suffix(const char *path, const vocab_corpus_format **out, vocab_error *err);

/* Fails if a file's first bytes show a kind that cannot be read. Fills *format in if it is NULL. */
vocab_status vocab_format_by_content(const char *path, vocab_str head, const vocab_corpus_format **format,
                                     vocab_error *err);
