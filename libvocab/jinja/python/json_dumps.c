/* Values as JSON, with Python's spacing and escapes. */
#include "jinja/python/json_dumps.h"

#include <math.h>

#include "base/unicode.h"
#include "jinja/python/compare.h"
#include "jinja/python/str.h"
#include "jinja/python/strings.h"

typedef struct {
    vocab_jinja_runtime *rt;
    bool only_ascii, sorts_keys, breaks_lines;
    vocab_str indent, after_item, after_key;
    size_t n_indents;
} encoder;

static void write_value(encoder *e, vocab_jinja_value value);

static void write_escape(vocab_jinja_runtime *rt, uint32_t c) {
    static const char letters[] = {
        ['"'] = '"', ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    if (c < sizeof letters && letters[c])
        vocab_jinja_write(rt, (vocab_str){(char[]){'\\', letters[c]}, 2});
    else if (c < 0x10000)
        vocab_jinja_printf(rt, "\\u%04x", c);
    else
        vocab_jinja_printf(rt, "\\u%04x\\u%04x", 0xD800 + ((c - 0x10000) >> 10), 0xDC00 + (c & 0x3FF));
}

static void write_string(const encoder *e, vocab_str text) {
    uint8_t last_plain = e->only_ascii ? '~' : UINT8_MAX;
    size_t n_written = 0;
    vocab_jinja_write_text(e->rt, "\"");
    for (size_t at = 0; at < text.n; at++) {
        uint8_t byte = text.at[at];
        if (byte >= ' ' && byte <= last_plain && byte != '"' && byte != '\\') continue;
        vocab_jinja_write(e->rt, vocab_str_slice(text, n_written, at));
        n_written = at;
        write_escape(e->rt, vocab_utf8_next(text.at, &n_written));
        at = n_written - 1;
    }
    vocab_jinja_write(e->rt, vocab_str_from(text, n_written));
    vocab_jinja_write_text(e->rt, "\"");
}

static void write_key(encoder *e, vocab_jinja_value key) {
    bool needs_quotes = !vocab_jinja_is_string(key);
    if (needs_quotes) vocab_jinja_write_text(e->rt, "\"");
    write_value(e, key);
    if (needs_quotes) vocab_jinja_write_text(e->rt, "\"");
    vocab_jinja_write(e->rt, e->after_key);
}

static void break_line(const encoder *e) {
    if (!e->breaks_lines) return;
    vocab_jinja_spend(e->rt, e->n_indents);
    vocab_jinja_write_text(e->rt, "\n");
    for (size_t i = 0; i < e->n_indents; i++) vocab_jinja_write(e->rt, e->indent);
}

static void write_container(encoder *e, vocab_jinja_value container) {
    bool is_dict = container.kind == VOCAB_JINJA_DICT;
    vocab_jinja_value list = is_dict ? vocab_jinja_pairs(e->rt, container) : container;
    if (is_dict && e->sorts_keys) list = vocab_jinja_sorted(e->rt, list, list.items, false);
    vocab_jinja_write_text(e->rt, is_dict ? "{" : "[");
    vocab_jinja_descend(e->rt);
    e->n_indents++;
    for (size_t i = 0; i < list.n; i++) {
        if (i) vocab_jinja_write(e->rt, e->after_item);
        break_line(e);
        if (is_dict) write_key(e, list.items[i].items[0]);
        write_value(e, is_dict ? list.items[i].items[1] : list.items[i]);
    }
    e->n_indents--;
    vocab_jinja_ascend(e->rt);
    if (list.n) break_line(e);
    vocab_jinja_write_text(e->rt, is_dict ? "}" : "]");
}

static void write_value(encoder *e, vocab_jinja_value value) {
    vocab_jinja_spend(e->rt, 1);
    if (vocab_jinja_is_string(value))
        write_string(e, vocab_jinja_text(value));
    else if (vocab_jinja_is(value, VOCAB_JINJA_ARRAYS | VOCAB_JINJA_KIND(DICT)))
        write_container(e, value);
    else if (value.kind == VOCAB_JINJA_NONE)
        vocab_jinja_write_text(e->rt, "null");
    else if (value.kind == VOCAB_JINJA_BOOL)
        vocab_jinja_write_text(e->rt, value.integer ? "true" : "false");
    else if (value.kind == VOCAB_JINJA_FLOAT && !isfinite(value.number))
        vocab_jinja_write_text(e->rt, isnan(value.number) ? "NaN" : value.number < 0 ? "-Infinity" : "Infinity");
    else if (vocab_jinja_is(value, VOCAB_JINJA_NUMBERS))
        vocab_jinja_write_str(e->rt, value);
    else
        vocab_jinja_cannot(e->rt, "make JSON of", value);
}

vocab_jinja_value vocab_jinja_json_dumps(vocab_jinja_runtime *rt, vocab_jinja_value value,
                                         const vocab_jinja_json_options *options) {
    bool breaks_lines = options->indent.kind != VOCAB_JINJA_NONE;
    encoder e = {
        .rt = rt,
        .only_ascii = vocab_jinja_truth(options->ensure_ascii),
        .sorts_keys = vocab_jinja_truth(options->sort_keys),
        .breaks_lines = breaks_lines,
        .after_item = vocab_str_of(breaks_lines ? "," : ", "),
        .after_key = vocab_str_of(": "),
    };
    if (breaks_lines) e.indent = vocab_jinja_indentation(rt, options->indent);
    if (options->separators.kind != VOCAB_JINJA_NONE) {
        vocab_jinja_value separators = vocab_jinja_iterate(rt, options->separators);
        if (separators.n != 2) vocab_jinja_fail(rt, "`separators` must be two strings");
        e.after_item = vocab_jinja_need_string(rt, separators.items[0]);
        e.after_key = vocab_jinja_need_string(rt, separators.items[1]);
    }
    size_t start = rt->text->n;
    write_value(&e, value);
    return vocab_jinja_take_text(rt, start);
}
