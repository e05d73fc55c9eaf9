/* Stripping, splitting, replacing and changing case. */
#include "jinja/python/strings.h"

#include <utf8proc.h>

#include "base/unicode.h"

enum { SHARP_S = 0xDF, CAPITAL_SIGMA = 0x3A3 };

/* Python adds the four information separators to Unicode's white space. */
static bool is_space(uint32_t c) {
    return (vocab_unicode(c) & VOCAB_U_SPACE) || (c >= 0x1C && c <= 0x1F);
}

static bool is_stripped(vocab_jinja_runtime *rt, vocab_str text, size_t at, vocab_jinja_value characters) {
    if (characters.kind == VOCAB_JINJA_NONE) return is_space(vocab_utf8_at(text.at, at));
    vocab_jinja_spend_on(rt, vocab_jinja_text(characters));
    return vocab_jinja_search(vocab_jinja_text(characters), vocab_str_slice(text, at, vocab_utf8_after(text.at, at)));
}

vocab_str vocab_jinja_strip(vocab_jinja_runtime *rt, vocab_str text, vocab_jinja_value characters,
                            vocab_jinja_sides sides) {
    if (characters.kind != VOCAB_JINJA_NONE) vocab_jinja_need_string(rt, characters);
    while ((sides & VOCAB_JINJA_LEFT) && text.n && is_stripped(rt, text, 0, characters))
        text = vocab_str_from(text, vocab_utf8_after(text.at, 0));
    while ((sides & VOCAB_JINJA_RIGHT) && text.n &&
           is_stripped(rt, text, vocab_utf8_before(text.at, text.n), characters))
        text.n = vocab_utf8_before(text.at, text.n);
    return text;
}

static vocab_jinja_value split_words(vocab_jinja_runtime *rt, vocab_str rest, int64_t n_most) {
    vocab_jinja_items words = {0};
    while ((rest = vocab_jinja_strip(rt, rest, vocab_jinja_none(), VOCAB_JINJA_LEFT)).n) {
        size_t end = (int64_t)words.n == n_most ? rest.n : 0;
        while (end < rest.n && !is_space(vocab_utf8_at(rest.at, end))) end = vocab_utf8_after(rest.at, end);
        vocab_jinja_push(rt, &words, vocab_jinja_string(vocab_str_slice(rest, 0, end)));
        rest = vocab_str_from(rest, end);
    }
    return vocab_jinja_list_of(words);
}

vocab_jinja_value vocab_jinja_split(vocab_jinja_runtime *rt, vocab_str text, vocab_jinja_value separator,
                                    int64_t n_most) {
    if (separator.kind == VOCAB_JINJA_NONE) return split_words(rt, text, n_most);
    vocab_str between = vocab_jinja_need_string(rt, separator);
    if (!between.n) vocab_jinja_fail(rt, "cannot split at an empty separator");
    vocab_jinja_items parts = {0};
    for (const char *found; (int64_t)parts.n != n_most && (found = vocab_jinja_search(text, between));) {
        vocab_jinja_push(rt, &parts, vocab_jinja_string(vocab_str_slice(text, 0, found - text.at)));
        text = vocab_str_from(text, found - text.at + between.n);
    }
    vocab_jinja_push(rt, &parts, vocab_jinja_string(text));
    return vocab_jinja_list_of(parts);
}

vocab_jinja_value vocab_jinja_replace(vocab_jinja_runtime *rt, vocab_str text, vocab_str old, vocab_str new,
                                      int64_t n_most) {
    size_t start = rt->text->n;
    const char *found;
    for (int64_t n_replaced = 0; n_replaced != n_most && (found = vocab_jinja_search(text, old)); n_replaced++) {
        vocab_jinja_spend(rt, 1);
        vocab_jinja_write(rt, vocab_str_slice(text, 0, found - text.at));
        vocab_jinja_write(rt, new);
        text = vocab_str_from(text, found - text.at + old.n);
        if (old.n) continue;
        /* An empty string is found before each character, and at the end. */
        if (!text.n) break;
        size_t n_bytes = vocab_utf8_after(text.at, 0);
        vocab_jinja_write(rt, vocab_str_slice(text, 0, n_bytes));
        text = vocab_str_from(text, n_bytes);
    }
    vocab_jinja_write(rt, text);
    return vocab_jinja_take_text(rt, start);
}

static bool ends_line(uint32_t c) {
    return (c >= '\n' && c <= '\r') || (c >= 0x1C && c <= 0x1E) || c == 0x85 || c == 0x2028 || c == 0x2029;
}

vocab_jinja_value vocab_jinja_split_lines(vocab_jinja_runtime *rt, vocab_str text) {
    vocab_jinja_items lines = {0};
    while (text.n) {
        size_t end = 0;
        while (end < text.n && !ends_line(vocab_utf8_at(text.at, end))) end = vocab_utf8_after(text.at, end);
        vocab_jinja_push(rt, &lines, vocab_jinja_string(vocab_str_slice(text, 0, end)));
        text = vocab_str_from(text, end);
        if (text.n)
            text =
                vocab_str_from(text, vocab_str_starts(text, vocab_str_of("\r\n")) ? 2 : vocab_utf8_after(text.at, 0));
    }
    return vocab_jinja_list_of(lines);
}

/* Whether Python may map it to several characters, as it does ligatures; utf8proc maps only one to one. */
static bool has_special_casing(uint32_t c) {
    utf8proc_int32_t folded[4];
    return c >= 0x80 && utf8proc_decompose_char(c, folded, VOCAB_COUNT(folded), UTF8PROC_CASEFOLD, NULL) != 1;
}

static void write_in_case(vocab_jinja_runtime *rt, uint32_t c, vocab_jinja_case wanted) {
    if (c == SHARP_S) {
        vocab_jinja_write_text(rt, wanted == VOCAB_JINJA_LOWER ? "ß" : wanted == VOCAB_JINJA_UPPER ? "SS" : "Ss");
        return;
    }
    /* The lower case of a sigma depends on its place in the word. */
    if (has_special_casing(c) || (c == CAPITAL_SIGMA && wanted == VOCAB_JINJA_LOWER))
        vocab_jinja_refuse(rt, "changing the case of U+%04X", c);
    if (wanted == VOCAB_JINJA_LOWER)
        vocab_jinja_write_character(rt, utf8proc_tolower(c));
    else
        vocab_jinja_write_character(rt, wanted == VOCAB_JINJA_UPPER ? utf8proc_toupper(c) : utf8proc_totitle(c));
}

/* Which characters have a case is known here only for ASCII. */
static bool ends_word(vocab_jinja_runtime *rt, uint32_t c, vocab_jinja_case wanted) {
    if (wanted == VOCAB_JINJA_TITLE_FILTER) return is_space(c) || (c && c < 0x80 && strchr("-({[<", c));
    if (wanted != VOCAB_JINJA_TITLE_METHOD) return false;
    if (c >= 0x80) vocab_jinja_refuse(rt, "the method `title` on U+%04X", c);
    return !utf8proc_islower(c) && !utf8proc_isupper(c);
}

vocab_jinja_value vocab_jinja_change_case(vocab_jinja_runtime *rt, vocab_str text, vocab_jinja_case wanted) {
    size_t start = rt->text->n;
    vocab_jinja_case first = wanted == VOCAB_JINJA_TITLE_FILTER ? VOCAB_JINJA_UPPER : wanted;
    vocab_jinja_case rest = wanted == VOCAB_JINJA_UPPER ? VOCAB_JINJA_UPPER : VOCAB_JINJA_LOWER;
    bool starts_word = true;
    vocab_jinja_spend(rt, text.n);
    for (size_t at = 0; at < text.n;) {
        uint32_t c = vocab_utf8_next(text.at, &at);
        write_in_case(rt, c, starts_word ? first : rest);
        starts_word = ends_word(rt, c, wanted);
    }
    return vocab_jinja_take_text(rt, start);
}

vocab_str vocab_jinja_indentation(vocab_jinja_runtime *rt, vocab_jinja_value width) {
    if (width.kind == VOCAB_JINJA_STRING) return vocab_jinja_text(width);
    if (!vocab_jinja_is(width, VOCAB_JINJA_INTEGERS))
        vocab_jinja_refuse(rt, "indenting by %s", vocab_jinja_describe(width));
    size_t n_spaces = VOCAB_MAX(width.integer, 0);
    return (vocab_str){memset(vocab_jinja_allocate(rt, n_spaces), ' ', n_spaces), n_spaces};
}
