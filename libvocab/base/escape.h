/* Users' text made safe for a terminal or a log. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { VOCAB_ESCAPE_MAX = 8 };

/* Whether a code point is a control character, a line separator or a direction override. */
bool vocab_disturbs_a_line(int32_t c);

/* Moves *text past one character and writes it to out, in fewer than VOCAB_ESCAPE_MAX bytes; returns how many.
 * Those that disturb a line, and invalid bytes, become backslash escapes. */
size_t vocab_escape_next(const char **text, const char *end, char *out);
