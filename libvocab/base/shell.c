/* What is unsafe to print is spelt in $'...', so that escaping it for the terminal cannot change its meaning. */
#include "base/shell.h"

#include "base/escape.h"

static bool is_plain(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || (c && strchr("+,-./:@_", c));
}

static bool is_printable(vocab_str word) {
    for (const char *end = word.at + word.n; word.at < end;) {
        char shown[VOCAB_ESCAPE_MAX];
        const char *start = word.at;
        vocab_escape_next(&word.at, end, shown);
        if (*shown != *start) return false;
    }
    return true;
}

void vocab_buf_add_shell_word(vocab_buf *out, vocab_str word) {
    size_t n_plain = 0;
    while (n_plain < word.n && is_plain(word.at[n_plain])) n_plain++;
    if (word.n && n_plain == word.n) {
        vocab_buf_add_str(out, word);
        return;
    }
    bool needs_escapes = !is_printable(word);
    vocab_buf_add_text(out, needs_escapes ? "$'" : "'");
    for (size_t i = 0; i < word.n; i++) {
        if (needs_escapes && !is_plain(word.at[i]))
            vocab_buf_printf(out, "\\x%02x", (uint8_t)word.at[i]);
        else if (word.at[i] == '\'')
            vocab_buf_add_text(out, "'\\''");
        else
            VOCAB_PUSH(out, word.at[i]);
    }
    VOCAB_PUSH(out, '\'');
}
