/* Backslash escapes for whatever could move a cursor or reorder a line. */
#include "base/escape.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

bool vocab_disturbs_a_line(int32_t c) {
    return c < ' ' || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

size_t vocab_escape_next(const char **text, const char *end, char *out) {
    const uint8_t *from = (const uint8_t *)*text;
    int32_t c;
    utf8proc_ssize_t n_bytes = utf8proc_iterate(from, end - *text, &c);
    *text += n_bytes > 0 ? n_bytes : 1;
    if (c == '\n' || c == '\r' || c == '\t') return sprintf(out, "\\%c", c == '\n' ? 'n' : c == '\r' ? 'r' : 't');
    if (n_bytes <= 0 || c < ' ' || c == 0x7F) return sprintf(out, "\\x%02x", *from);
    if (vocab_disturbs_a_line(c)) return sprintf(out, "\\u%04x", (unsigned)c);
    memcpy(out, from, n_bytes);
    return n_bytes;
}
