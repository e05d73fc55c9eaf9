/* The generated runs are unpacked once, into a table that answers for most characters with one load. */
#include "base/unicode.h"

#include <pthread.h>
#include <utf8proc.h>

#include "base/unicode_tables.h"

enum { ZERO_WIDTH_JOINER = 0x200D };

uint32_t vocab_unicode_table[VOCAB_U_TABLED];

uint32_t vocab_unicode_search(uint32_t c, uint32_t *end) {
    size_t low = 0, high = VOCAB_COUNT(runs);
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(runs[middle] >> 8 <= c ? &low : &high) = middle;
    }
    if (end) *end = high < VOCAB_COUNT(runs) ? runs[high] >> 8 : VOCAB_U_END;
    return kinds[runs[low] & 255];
}

static void unpack(void) {
    for (size_t run = 0, c = 0; c < VOCAB_U_TABLED; c++) {
        run += runs[run + 1] >> 8 == c;
        vocab_unicode_table[c] = kinds[runs[run] & 255];
    }
}

void vocab_unicode_init(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, unpack);
}

static int by_character(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

uint32_t vocab_unicode_lower(uint32_t c) {
    const uint32_t *pair = bsearch(&c, lower_cases, VOCAB_COUNT(lower_cases), sizeof lower_cases[0], by_character);
    return pair ? pair[1] : c;
}

size_t vocab_utf8_count(vocab_str text) {
    size_t n_characters = 0;
    for (size_t i = 0; i < text.n; i++) n_characters += !vocab_utf8_continues(text.at[i]);
    return n_characters;
}

void vocab_utf8_add(vocab_buf *out, uint32_t c) {
    if (VOCAB_RESERVE(out, 4)) out->n += utf8proc_encode_char(c, (uint8_t *)out->at + out->n);
}

size_t vocab_space_end(vocab_str text, size_t at) {
    while (at < text.n && vocab_unicode_at(text, at, VOCAB_U_SPACE)) at = vocab_utf8_after(text.at, at);
    return at;
}

size_t vocab_space_start(vocab_str text, size_t at) {
    while (at && vocab_unicode_at(text, vocab_utf8_before(text.at, at), VOCAB_U_SPACE))
        at = vocab_utf8_before(text.at, at);
    return at;
}

static bool is_hangul_syllable(uint32_t c) {
    return c >= 0xAC00 && c <= 0xD7A3;
}

bool vocab_stands_alone(uint32_t c) {
    uint32_t of_jamo = VOCAB_U_BEFORE_JAMO_L | VOCAB_U_BEFORE_JAMO_V | VOCAB_U_BEFORE_JAMO_T;
    return is_hangul_syllable(c) ||
           (c != '\r' && !(vocab_unicode(c) & (VOCAB_U_ATTACHES | VOCAB_U_PREPENDS | of_jamo)));
}

/* The property that lets this jamo or syllable join the character before it; 0 for any other character. */
static uint32_t hangul_needs(uint32_t c, uint32_t properties) {
    if ((properties & VOCAB_U_BEFORE_JAMO_L) || is_hangul_syllable(c)) return VOCAB_U_BEFORE_JAMO_L;
    return properties & VOCAB_U_BEFORE_JAMO_V ? VOCAB_U_BEFORE_JAMO_V : properties & VOCAB_U_BEFORE_JAMO_T;
}

size_t vocab_grapheme_end(vocab_str text, size_t at) {
    uint32_t c = vocab_utf8_next(text.at, &at), last = vocab_unicode(c);
    if (last & VOCAB_U_CONTROL) return at + (c == '\r' && at < text.n && text.at[at] == '\n');
    bool in_pictograph = last & VOCAB_U_PICTOGRAPH, in_conjunct = last & VOCAB_U_CONSONANT;
    uint32_t linked = 0; /* what may join because of a joiner or a linker */
    for (size_t next = at; at < text.n; at = next) {
        c = vocab_utf8_next(text.at, &next);
        uint32_t now = vocab_unicode(c);
        if (now & VOCAB_U_CONTROL) break;
        if (!(now & (VOCAB_U_ATTACHES | linked)) && !(last & (VOCAB_U_PREPENDS | hangul_needs(c, now)))) break;
        linked &= now & VOCAB_U_IN_CONJUNCT ? VOCAB_U_CONSONANT : 0;
        if (in_conjunct && (now & VOCAB_U_LINKER)) linked |= VOCAB_U_CONSONANT;
        if (in_pictograph && c == ZERO_WIDTH_JOINER) linked |= VOCAB_U_PICTOGRAPH;
        in_pictograph = now & (VOCAB_U_PICTOGRAPH | (in_pictograph ? VOCAB_U_IN_PICTOGRAPH : 0));
        in_conjunct = now & (VOCAB_U_CONSONANT | (in_conjunct ? VOCAB_U_IN_CONJUNCT : 0));
        last = now;
    }
    return at;
}
