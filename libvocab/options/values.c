/* A number may be written 50257, 50_257 or 50,257. Anything that could mean two things is refused. */
#include "options/values.h"

#include <ctype.h>
#include <inttypes.h>
#include <locale.h>
#include <strings.h>

#include "base/date.h"
#include "base/integers.h"
#include "base/limits.h"
#include "base/part.h"
#include "findings/catalogue.h"

enum { MAX_DIGITS = 18 }; /* so many cannot overflow an int64_t */

static const int64_t LARGEST_NUMBER = 999999999999999999;
static const double MOST_TOKENS = 1e15; /* a double holds every whole number up to here */

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* A separator of thousands must precede exactly three digits: "1,5" may be a fraction, or a list. */
static bool is_separator(const char *at) {
    if (*at == '_') return is_digit(at[1]);
    return *at == ',' && is_digit(at[1]) && is_digit(at[2]) && is_digit(at[3]) && !is_digit(at[4]);
}

static const char *past_space(const char *text) {
    return text + strspn(text, " \t\r\n");
}

/* Gives what follows the number and any space, or NULL if there is no number. */
static const char *read_number(const char *text, int64_t *out) {
    const char *at = past_space(text);
    bool is_negative = *at == '-';
    int n_digits = 0;
    *out = 0;
    for (at += is_negative; is_digit(*at) && n_digits < MAX_DIGITS; at += 1 + is_separator(at + 1), n_digits++)
        *out = *out * 10 + (*at - '0');
    if (is_negative) *out = -*out;
    return n_digits ? past_space(at) : NULL;
}

const char *vocab_read_real(const char *text, double *out) {
    char *end;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); /* a static object: this cannot fail */
    *out = strtod_l(text, &end, plain);
    freelocale(plain);
    return end == text ? NULL : past_space(end);
}

static vocab_status parse_between(const vocab_option *option, const char *text, int64_t min, int64_t max, int64_t *out,
                                  vocab_error *err) {
    const char *rest = read_number(text, out);
    if (rest && !*rest && *out >= min && *out <= max) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE, "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not \"%.60s\"",
                      option->name, min, max, text);
}

vocab_status vocab_parse_size(const vocab_option *option, const char *text, int64_t *out, vocab_error *err) {
    *out = 0;
    if (strchr(text, '#') || !parse_between(option, text, 1, VOCAB_MAX_ROWS, out, err)) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE,
                      "--%s takes a whole number from 1 to %d, not \"%.60s\"; a reference is written FILE#PATH",
                      option->name, VOCAB_MAX_ROWS, text);
}

vocab_status vocab_parse_share(const vocab_option *option, const char *text, int64_t *out, vocab_error *err) {
    const char *at = past_space(text), *rest = *at == '.' ? at : read_number(at, out);
    if (*at == '.') *out = 0;
    if (rest && !*rest && *out >= 0) return VOCAB_OK;
    if (rest && *at != '-' && *out <= 100) {
        int64_t unit = VOCAB_SHARE_SCALE / 100;
        *out *= unit;
        for (rest += *rest == '.'; is_digit(*rest) && (unit /= 10); rest++) *out += (*rest - '0') * unit;
        rest = past_space(rest);
        if (*rest == '%' && !*past_space(rest + 1) && *out <= VOCAB_SHARE_SCALE) return VOCAB_OK;
    }
    return vocab_fail(err, VOCAB_ERR_USAGE, "--%s takes a number of records, or a share such as 0.5%%, not \"%.60s\"",
                      option->name, text);
}

vocab_status vocab_parse_percentage(const vocab_option *option, const char *text, int64_t *out, vocab_error *err) {
    if (strchr(text, '%') && !vocab_parse_share(option, text, out, err) && *out > 0 && *out < VOCAB_SHARE_SCALE)
        return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE, "--%s takes a share between 0%% and 100%%, such as 0.5%%, not \"%.60s\"",
                      option->name, text);
}

vocab_status vocab_parse_allowed(const vocab_option *option, const char *text, int64_t *out, vocab_error *err) {
    *out = 0;
    do {
        vocab_str name = {.at = text, .n = strcspn(text, ",")};
        vocab_code code;
        VOCAB_TRY(vocab_code_named(vocab_str_trim(name, " "), &code, err));
        if (vocab_code_why_not_allowed(code))
            return vocab_fail(err, VOCAB_ERR_USAGE, "--%s cannot take %s: %s", option->name, vocab_code_name(code),
                              vocab_code_why_not_allowed(code));
        *out |= vocab_code_bit(code);
        text += name.n;
    } while (*text++);
    return VOCAB_OK;
}

vocab_status vocab_parse_threads(const vocab_option *option, const char *text, int64_t *out, vocab_error *err) {
    return parse_between(option, text, 1, VOCAB_MAX_THREADS, out, err);
}

vocab_status vocab_parse_label(const vocab_option *option, const char *text, int64_t *out, vocab_error *err) {
    return parse_between(option, text, INT32_MIN, UINT32_MAX, out, err);
}

vocab_status vocab_parse_length(const vocab_option *option, const char *text, int64_t *out, vocab_error *err) {
    return parse_between(option, text, 1, VOCAB_MAX_ROWS - 1, out, err);
}

vocab_status vocab_parse_count(const vocab_option *option, const char *text, int64_t *out, vocab_error *err) {
    return parse_between(option, text, 0, LARGEST_NUMBER, out, err);
}

vocab_status vocab_parse_token_count(const vocab_option *option, const char *text, int64_t *out, vocab_error *err) {
    static const char units[] = "KMBT";
    const char *rest = read_number(text, out);
    double count = (double)*out;
    if (!rest || *rest == '.' || toupper((unsigned char)*rest) == 'E') rest = vocab_read_real(text, &count);
    const char *unit = rest && *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    for (const char *step = units; unit && step <= unit; step++) count *= 1000;
    if (rest && !*past_space(rest + (unit != NULL)) && count >= 1 && count <= MOST_TOKENS) {
        *out = (int64_t)(count + 0.5);
        if (unit || (double)*out == count) return VOCAB_OK;
    }
    return vocab_fail(err, VOCAB_ERR_USAGE,
                      "--%s takes a number of ids up to 1000T, such as 500M or 1.5B, not \"%.60s\"", option->name,
                      text);
}

vocab_status vocab_parse_bytes(const vocab_option *option, const char *text, int64_t *out, vocab_error *err) {
    static const char units[] = "KMG";
    const char *rest = read_number(text, out);
    const char *unit = rest && *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    int shift = unit ? 10 * (unit - units + 1) : 0;
    if (unit) rest += 1 + !strcasecmp(rest + 1, "iB");
    if (!rest || (*rest && strcasecmp(rest, "B") != 0) || *out < 1 || *out > INT64_MAX >> shift)
        return vocab_fail(err, VOCAB_ERR_USAGE,
                          "--%s takes a whole number of bytes, K, M or G, such as 256M, not \"%.60s\"", option->name,
                          text);
    *out <<= shift;
    return VOCAB_OK;
}

vocab_status vocab_parse_part(const vocab_option *option, const char *text, int64_t *out, vocab_error *err) {
    int64_t index, count = 0;
    const char *rest = read_number(text, &index);
    rest = rest && *rest == '/' ? read_number(rest + 1, &count) : NULL;
    if (!rest || *rest || index < 0 || count < 1 || count > VOCAB_MAX_PARTS)
        return vocab_fail(err, VOCAB_ERR_USAGE, "--%s takes I/N, such as 0/8, with N from 1 to %d; not \"%.60s\"",
                          option->name, VOCAB_MAX_PARTS, text);
    *out = count << 32 | index;
    if (index < count) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE, "--%s counts from 0, so the last of %" PRId64 " is %" PRId64 "/%" PRId64,
                      option->name, count, count - 1, count);
}

vocab_status vocab_parse_date(const vocab_option *option, const char *text, int64_t *out, vocab_error *err) {
    vocab_date date;
    if (!vocab_date_parse(text, &date))
        return vocab_fail(err, VOCAB_ERR_USAGE, "--%s takes a day such as 2025-07-31, not \"%.60s\"", option->name,
                          text);
    *out = date;
    return VOCAB_OK;
}

vocab_status vocab_parse_dtype(const vocab_option *option, const char *text, int64_t *out, vocab_error *err) {
    vocab_dtype dtype;
    if (!vocab_dtype_parse(vocab_str_of(text), &dtype))
        return vocab_fail(err, VOCAB_ERR_USAGE,
                          "--%s takes an integer type as NumPy spells it, such as uint16 or int32, not \"%.60s\"",
                          option->name, text);
    *out = dtype.width;
    return VOCAB_OK;
}

vocab_status vocab_parse_choice(const vocab_option *option, const char *text, int64_t *out, vocab_error *err) {
    *out = 0;
    for (const char *word = option->value_name; *word; ++*out) {
        size_t n_bytes = strcspn(word, "|");
        if (vocab_str_is_in_any_case((vocab_str){word, n_bytes}, text)) return VOCAB_OK;
        word += n_bytes + (word[n_bytes] == '|');
    }
    return vocab_fail(err, VOCAB_ERR_USAGE, "--%s takes %s, not \"%.60s\"", option->name, option->value_name, text);
}
