/* Base64, as tiktoken files and precompiled charsmaps hold it. */
#include "tokenizer/load/json.h"

static int digit_value(char c) {
    if (c >= 'A' && c <= 'Z') return c - 'A';
    if (c >= 'a' && c <= 'z') return c - 'a' + 26;
    if (c >= '0' && c <= '9') return c - '0' + 52;
    return c == '+' ? 62 : c == '/' ? 63 : -1;
}

bool vocab_base64_decode(vocab_str text, vocab_buf *out) {
    uint32_t bits = 0, n_bits = 0;
    while (text.n && text.at[text.n - 1] == '=') text.n--;
    for (size_t i = 0; i < text.n; i++) {
        int value = digit_value(text.at[i]);
        if (value < 0) return false;
        bits = bits << 6 | value;
        if ((n_bits += 6) >= 8) VOCAB_PUSH(out, (char)(bits >> (n_bits -= 8)));
    }
    return text.n % 4 != 1;
}
