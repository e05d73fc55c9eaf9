/* Users' text made safe for a terminal or a log. */
#pragma once

#include <stddef.h>

enum { VOCAB_ESCAPE_MAX = 8 };

/* Moves *text past one character and writes it to out, in fewer than VOCAB_ESCAPE_MAX bytes; returns how many.
 * Control characters, line separators, direction overrides and invalid bytes become backslash escapes. */
size_t vocab_escape_next(const char **text, const char *end, char *out);
