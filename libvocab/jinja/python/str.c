/* Values as text. What Python shows with an address, such as a generator, is refused. */
#include "jinja/python/str.h"

#include <inttypes.h>
#include <math.h>

#include "base/unicode.h"
#include "jinja/python/shortest_float.h"

static void write_repr(vocab_jinja_runtime *rt, vocab_jinja_value value);

static void write_float(vocab_jinja_runtime *rt, double number) {
    char digits[VOCAB_SHORTEST_FLOAT_BYTES];
    if (isfinite(number)) vocab_shortest_float(number, digits);
    vocab_jinja_write_text(rt, isfinite(number) ? digits : isnan(number) ? "nan" : number < 0 ? "-inf" : "inf");
}

static bool is_printable(vocab_jinja_runtime *rt, uint32_t c) {
    uint32_t category = vocab_unicode(c) & VOCAB_U_CATEGORY;
    if (category == VOCAB_U_Cn) vocab_jinja_refuse(rt, "quoting U+%04X, which a newer Python may know", c);
    return c == ' ' || (category > VOCAB_U_Cs && category < VOCAB_U_Zs);
}

static void write_quoted(vocab_jinja_runtime *rt, vocab_str text) {
    uint32_t quote = memchr(text.at, '\'', text.n) && !memchr(text.at, '"', text.n) ? '"' : '\'';
    vocab_jinja_spend(rt, text.n);
    vocab_jinja_write_character(rt, quote);
    for (size_t at = 0; at < text.n;) {
        uint32_t c = vocab_utf8_next(text.at, &at);
        if (c == quote || c == '\\')
            vocab_jinja_printf(rt, "\\%c", c);
        else if (c == '\n' || c == '\r' || c == '\t')
            vocab_jinja_write_text(rt, c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t");
        else if (is_printable(rt, c))
            vocab_jinja_write_character(rt, c);
        else
            vocab_jinja_printf(rt, c < 0x100 ? "\\x%02x" : c < 0x10000 ? "\\u%04x" : "\\U%08x", c);
    }
    vocab_jinja_write_character(rt, quote);
}

static void write_container(vocab_jinja_runtime *rt, vocab_jinja_value value, const char *open, const char *close) {
    bool is_dict = value.kind == VOCAB_JINJA_DICT;
    vocab_jinja_descend(rt);
    vocab_jinja_write_text(rt, open);
    for (size_t i = 0; i < (size_t)value.n << is_dict; i++) {
        if (i) vocab_jinja_write_text(rt, is_dict && i % 2 ? ": " : ", ");
        write_repr(rt, value.items[i]);
    }
    vocab_jinja_write_text(rt, close);
    vocab_jinja_ascend(rt);
}

static void write_repr(vocab_jinja_runtime *rt, vocab_jinja_value value) {
    vocab_jinja_spend(rt, 1);
    switch (value.kind) {
    case VOCAB_JINJA_UNDEFINED: vocab_jinja_write_text(rt, "Undefined"); break;
    case VOCAB_JINJA_NONE: vocab_jinja_write_text(rt, "None"); break;
    case VOCAB_JINJA_BOOL: vocab_jinja_write_text(rt, value.integer ? "True" : "False"); break;
    case VOCAB_JINJA_INTEGER: vocab_jinja_printf(rt, "%" PRId64, value.integer); break;
    case VOCAB_JINJA_FLOAT: write_float(rt, value.number); break;
    case VOCAB_JINJA_BIG_INTEGER: vocab_jinja_write(rt, (vocab_str){value.text, value.n}); break;
    case VOCAB_JINJA_STRING: write_quoted(rt, vocab_jinja_text(value)); break;
    case VOCAB_JINJA_LIST: write_container(rt, value, "[", "]"); break;
    case VOCAB_JINJA_TUPLE: write_container(rt, value, "(", value.n == 1 ? ",)" : ")"); break;
    case VOCAB_JINJA_DICT: write_container(rt, value, "{", "}"); break;
    default: vocab_jinja_refuse(rt, "printing the repr() of %s", vocab_jinja_describe(value));
    }
}

void vocab_jinja_write_str(vocab_jinja_runtime *rt, vocab_jinja_value value) {
    if (vocab_jinja_is_string(value))
        vocab_jinja_write(rt, vocab_jinja_text(value));
    else if (value.kind != VOCAB_JINJA_UNDEFINED)
        write_repr(rt, value);
}

vocab_jinja_value vocab_jinja_str(vocab_jinja_runtime *rt, vocab_jinja_value value) {
    if (vocab_jinja_is_string(value)) return value;
    size_t start = rt->text->n;
    vocab_jinja_write_str(rt, value);
    return vocab_jinja_take_text(rt, start);
}
