/* The source that the lexer reads ends in NUL, so it may look one byte ahead anywhere. */
#include "jinja/syntax/lexer.h"

#include <math.h>

#include "base/unicode.h"
#include "jinja/python/strings.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_" DIGITS

typedef struct {
    vocab_jinja_runtime *rt;
    const char *start;
    vocab_str rest;
    vocab_jinja_token *last;
} lexer;

static void add(lexer *l, vocab_jinja_token_kind kind, vocab_jinja_value value) {
    vocab_jinja_token *token = vocab_jinja_allocate(l->rt, sizeof *token);
    *token = (vocab_jinja_token){kind, l->rt->line, value, token};
    l->last->next = token;
    l->last = token;
}

static void add_symbol(lexer *l, const char *symbol) {
    add(l, VOCAB_JINJA_TOKEN_SYMBOL, vocab_jinja_string(vocab_str_of(symbol)));
}

static vocab_str take(lexer *l, size_t n_bytes) {
    vocab_str taken = vocab_str_slice(l->rest, 0, n_bytes);
    l->rt->line += vocab_str_count(taken, '\n');
    l->rest = vocab_str_from(l->rest, n_bytes);
    return taken;
}

static bool accept(lexer *l, const char *text) {
    return vocab_str_starts(l->rest, vocab_str_of(text)) && take(l, strlen(text)).n;
}

static vocab_str strip(const lexer *l, vocab_str text, vocab_jinja_sides sides) {
    return vocab_jinja_strip(l->rt, text, vocab_jinja_none(), sides);
}

static void skip_space(lexer *l) {
    take(l, l->rest.n - strip(l, l->rest, VOCAB_JINJA_LEFT).n);
}

/* ---- Inside a tag ---- */

static uint32_t take_code(lexer *l, int base, size_t n_least, size_t n_most) {
    char digits[9] = "";
    size_t n_digits = 0;
    const char *allowed = base == 8 ? "01234567" : DIGITS "abcdefABCDEF";
    while (n_digits < n_most && *l->rest.at && strchr(allowed, *l->rest.at)) digits[n_digits++] = *take(l, 1).at;
    uint32_t c = strtoul(digits, NULL, base);
    if (n_digits < n_least || c >= VOCAB_U_END) vocab_jinja_fail(l->rt, "a string has a malformed escape");
    if (c >= 0xD800 && c < 0xE000) vocab_jinja_refuse(l->rt, "the escape of a surrogate");
    return c;
}

/* After a backslash. */
static void lex_escape(lexer *l) {
    static const char letters[] = "\\'\"abfnrtv", meanings[] = "\\'\"\a\b\f\n\r\t\v";
    char letter = *l->rest.at;
    const char *known = letter ? strchr(letters, letter) : NULL;
    if (known) {
        take(l, 1);
        vocab_jinja_write_character(l->rt, meanings[known - letters]);
    } else if (letter >= '0' && letter <= '7') {
        vocab_jinja_write_character(l->rt, take_code(l, 8, 1, 3));
    } else if (accept(l, "x") || accept(l, "u") || accept(l, "U")) {
        size_t n_digits = letter == 'x' ? 2 : letter == 'u' ? 4 : 8;
        vocab_jinja_write_character(l->rt, take_code(l, 16, n_digits, n_digits));
    } else if (letter == 'N' || (letter & 0x80)) {
        vocab_jinja_refuse(l->rt, "a backslash before N or a character that is not ASCII");
    } else if (!accept(l, "\n")) {
        vocab_jinja_write_text(l->rt, "\\");
    }
}

/* Strings that follow each other are one. */
static void lex_strings(lexer *l) {
    for (; *l->rest.at == '"' || *l->rest.at == '\''; skip_space(l)) {
        uint32_t first_line = l->rt->line;
        for (const char quote[] = {*take(l, 1).at, '\0'}; !accept(l, quote);) {
            if (!l->rest.n) {
                l->rt->line = first_line;
                vocab_jinja_fail(l->rt, "a string is never closed");
            }
            if (accept(l, "\\"))
                lex_escape(l);
            else
                vocab_jinja_write(l->rt, take(l, 1));
        }
    }
    add(l, VOCAB_JINJA_TOKEN_LITERAL, vocab_jinja_take_text(l->rt, 0));
}

static void lex_number(lexer *l) {
    const char *at = l->rest.at;
    size_t n_digits = strspn(at, DIGITS), n = n_digits;
    if (at[-1] != '.') { /* in x.0.1, both numbers are indexes */
        if (at[n] == '.' && strspn(at + n + 1, DIGITS)) n += 1 + strspn(at + n + 1, DIGITS);
        size_t n_marks = at[n] != 'e' && at[n] != 'E' ? 0 : at[n + 1] == '+' || at[n + 1] == '-' ? 2 : 1;
        if (n_marks && strspn(at + n + n_marks, DIGITS)) n += n_marks + strspn(at + n + n_marks, DIGITS);
    }
    vocab_str spelling = take(l, n + strspn(at + n, NAME_CHARACTERS));
    vocab_jinja_value number = n > n_digits ? vocab_jinja_float(vocab_json_double(&(vocab_json){.text = at}))
                                            : vocab_jinja_integer(strtoll(at, NULL, 10));
    bool is_plain = n > n_digits ? isfinite(number.number) : number.integer < INT64_MAX && (*at != '0' || n == 1);
    if (!is_plain || spelling.n > n) vocab_jinja_refuse(l->rt, "the number %.*s", VOCAB_SHOWN(spelling));
    add(l, VOCAB_JINJA_TOKEN_LITERAL, number);
}

/* Gives the change in the number of open brackets. */
static int lex_symbol(lexer *l) {
    static const char *const symbols[] = {"//", "**", "==", "!=", ">=", "<=", "+", "-", "/", "*", "%", "~", "[",
                                          "]",  "(",  ")",  "{",  "}",  ">",  "<", "=", ".", ":", "|", ","};
    for (size_t i = 0; i < VOCAB_COUNT(symbols); i++) {
        if (!accept(l, symbols[i])) continue;
        add_symbol(l, symbols[i]);
        return strchr("[({", *symbols[i]) ? 1 : strchr("])}", *symbols[i]) ? -1 : 0;
    }
    if (*l->rest.at & 0x80) vocab_jinja_refuse(l->rt, "U+%04X outside a string", vocab_utf8_at(l->rest.at, 0));
    vocab_jinja_fail(l->rt, "unexpected `%.1s`", l->rest.at);
}

/* Takes the tag's end, if it is next, and the white space that goes with it. */
static bool accept_end(lexer *l, const char *end) {
    bool is_block = *end != '}';
    char sign = *l->rest.at == '-' || (*l->rest.at == '+' && is_block) ? *l->rest.at : '\0';
    if (!vocab_str_starts(vocab_str_from(l->rest, sign != '\0'), vocab_str_of(end))) return false;
    take(l, strlen(end) + (sign != '\0'));
    if (sign == '-') skip_space(l);
    if (!sign && is_block) accept(l, "\n");
    return true;
}

static void lex_tag(lexer *l, const char *start, const char *end) {
    uint32_t first_line = l->rt->line;
    add_symbol(l, start);
    for (int n_open = 0; skip_space(l), n_open > 0 || !accept_end(l, end);) {
        if (!l->rest.n) {
            l->rt->line = first_line;
            vocab_jinja_fail(l->rt, "`%s`, or a bracket after it, is never closed", start);
        }
        char first = *l->rest.at;
        if (first == '"' || first == '\'')
            lex_strings(l);
        else if (first >= '0' && first <= '9')
            lex_number(l);
        else if (first && strchr(NAME_CHARACTERS, first))
            add(l, VOCAB_JINJA_TOKEN_NAME, vocab_jinja_string(take(l, strspn(l->rest.at, NAME_CHARACTERS))));
        else
            n_open += lex_symbol(l);
    }
    add_symbol(l, end);
}

/* ---- Between tags ---- */

static void skip_comment(lexer *l) {
    const char *end = vocab_jinja_search(l->rest, vocab_str_of("#}"));
    if (!end) vocab_jinja_fail(l->rt, "`{#` is never closed");
    take(l, end - l->rest.at - (end > l->rest.at && (end[-1] == '-' || end[-1] == '+')));
    accept_end(l, "#}");
}

static size_t find_tag(vocab_str text) {
    for (size_t at = 0; at + 1 < text.n; at++)
        if (text.at[at] == '{' && text.at[at + 1] && strchr("{%#", text.at[at + 1])) return at;
    return text.n;
}

/* lstrip_blocks: a block or a comment that is first on its line takes the line's indentation with it. */
static vocab_str without_indentation(const lexer *l, vocab_str text) {
    const char *newline = memrchr(text.at, '\n', text.n);
    size_t line_start = newline ? newline + 1 - text.at : 0;
    bool starts_line = newline || text.at == l->start || text.at[-1] == '\n';
    if (starts_line && !strip(l, vocab_str_from(text, line_start), VOCAB_JINJA_LEFT).n) text.n = line_start;
    return text;
}

/* Adds the text that precedes a tag, whose opener has been taken, and takes the sign that says how to trim the text. */
static void add_text(lexer *l, vocab_str text, char opener) {
    if (accept(l, "-"))
        text = strip(l, text, VOCAB_JINJA_RIGHT);
    else if (!accept(l, "+") && (opener == '%' || opener == '#'))
        text = without_indentation(l, text);
    if (text.n) add(l, VOCAB_JINJA_TOKEN_TEXT, vocab_jinja_string(text));
}

/* Takes the word with the white space around it, if it is next. */
static bool accept_word(lexer *l, const char *word) {
    if (!vocab_str_starts(strip(l, l->rest, VOCAB_JINJA_LEFT), vocab_str_of(word))) return false;
    skip_space(l);
    accept(l, word);
    skip_space(l);
    return true;
}

/* The newline after `raw` stays, unlike that after any other block. */
static void lex_raw(lexer *l) {
    if (accept(l, "-%}"))
        skip_space(l);
    else if (!accept(l, "%}"))
        vocab_jinja_fail(l->rt, "expected `%%}` after `raw`");
    for (const char *start = l->rest.at, *tag; (tag = vocab_jinja_search(l->rest, vocab_str_of("{%")));) {
        take(l, tag + 2 - l->rest.at);
        lexer at_sign = *l;
        if (!accept(l, "-")) accept(l, "+");
        if (!accept_word(l, "endraw") || !accept_end(l, "%}")) continue;
        add_text(&at_sign, (vocab_str){start, tag - start}, '%');
        l->last = at_sign.last;
        return;
    }
    vocab_jinja_fail(l->rt, "`raw` is never closed");
}

static void lex_text_and_tag(lexer *l) {
    vocab_str text = take(l, find_tag(l->rest));
    char opener = l->rest.n ? take(l, 2).at[1] : '\0';
    add_text(l, text, opener);
    if (opener == '{') lex_tag(l, "{{", "}}");
    if (opener == '#') skip_comment(l);
    if (opener == '%' && accept_word(l, "raw"))
        lex_raw(l);
    else if (opener == '%')
        lex_tag(l, "{%", "%}");
}

/* Every line ending becomes LF, and the last is dropped. */
static vocab_str normalize(vocab_jinja_runtime *rt, vocab_str source) {
    vocab_str lf = vocab_str_of("\n");
    source = vocab_jinja_text(vocab_jinja_replace(rt, source, vocab_str_of("\r\n"), lf, -1));
    source = vocab_jinja_text(vocab_jinja_replace(rt, source, vocab_str_of("\r"), lf, -1));
    source.n -= vocab_str_ends(source, lf);
    return (vocab_str){vocab_jinja_copy(rt, source), source.n};
}

const vocab_jinja_token *vocab_jinja_lex(vocab_jinja_runtime *rt, vocab_str source) {
    vocab_jinja_token before_first = {0};
    source = normalize(rt, source);
    lexer l = {rt, source.at, source, &before_first};
    while (l.rest.n) lex_text_and_tag(&l);
    add(&l, VOCAB_JINJA_TOKEN_END, vocab_jinja_none());
    return before_first.next;
}
