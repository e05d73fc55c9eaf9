/* Text and numbers as HTML. */
#include "base/escape.h"
#include "report/html/html.h"

void vocab_html_add_text(vocab_buf *out, vocab_str text) {
    static const char markup[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    for (const char *end = text.at + text.n; text.at < end;) {
        char escaped[VOCAB_ESCAPE_MAX];
        size_t n_bytes = vocab_escape_next(&text.at, end, escaped);
        const char *found = strchr(markup, *escaped);
        vocab_buf_add_str(out, found ? vocab_str_of(entities[found - markup]) : (vocab_str){escaped, n_bytes});
    }
}

void vocab_html_add_element(vocab_buf *out, const char *tag, vocab_str text) {
    vocab_buf_printf(out, "<%s>", tag);
    vocab_html_add_text(out, text);
    vocab_buf_printf(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}

void vocab_html_add_percent(vocab_buf *out, double fraction) {
    unsigned hundredths = (unsigned)(VOCAB_MAX(0, VOCAB_MIN(fraction, 1)) * 10000 + 0.5);
    vocab_buf_printf(out, "%u.%02u%%", hundredths / 100, hundredths % 100);
}
