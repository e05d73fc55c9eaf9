/* The descriptors of findings as documents. vocab_explain, in vocab.h, gives the page for a terminal. */
#pragma once

#include "findings/catalogue.h"

/* Wrapped for a terminal: a name with its summary, and a paragraph after a blank line. */
void vocab_explain_summary(vocab_buf *out, const vocab_descriptor *entry);
void vocab_explain_paragraph(vocab_buf *out, const char *text);

/* vocab_explain, for a text that is no name. */
vocab_status vocab_explain_error(const char *text, char **out, vocab_error *err);

/* All of docs/reference/findings.md. */
void vocab_explain_markdown(vocab_buf *out);

/* The man page's sections on findings and hints. */
void vocab_explain_roff(vocab_buf *out);

/* Adds text escaped for roff. In prose, `backticks` become bold. */
void vocab_buf_add_roff(vocab_buf *out, const char *text, bool is_prose);
