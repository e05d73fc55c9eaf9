/* simdjson On-Demand checks only what it is asked to read, so this adapter reads every value. */
#include "parse/json_parse.h"

#include <cctype>
#include <cstring>
#include <new>
#include <simdjson.h>
#include <string_view>
#include <utility>

extern "C" {
#include "base/limits.h"
#include "base/vec.h"
}

namespace od = simdjson::ondemand;
using simdjson::error_code;

static_assert(simdjson::SIMDJSON_PADDING <= VOCAB_PADDING);

struct vocab_json_parser {
    od::parser parser;
    VOCAB_VEC(vocab_json) values;
    VOCAB_VEC(uint8_t) strings; /* reserved in full before a parse, so that it never moves */

    vocab_json_list_need_fn *need; /* null unless lists are to be asked about; also null inside a list */
    const void *context;
    VOCAB_VEC(char) path; /* while there is a `need`: the keys that lead to the current value, each followed by a dot */
    bool discards_items;  /* each is checked, and then dropped */
    unsigned extensions;
};

namespace {

constexpr size_t MAX_KEPT_TEXT_BYTES = 16 << 20;

inline bool skip(std::string_view &text, char wanted) {
    if (text.empty() || text[0] != wanted) return false;
    text.remove_prefix(1);
    return true;
}

inline bool is_space(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

bool skip_digits(std::string_view &text) {
    size_t n_before = text.size();
    while (!text.empty() && text[0] >= '0' && text[0] <= '9') text.remove_prefix(1);
    return text.size() < n_before;
}

bool is_exponent(std::string_view text) {
    if (!skip(text, 'e') && !skip(text, 'E')) return false;
    if (!skip(text, '+')) skip(text, '-');
    return skip_digits(text) && text.empty();
}

bool is_finite_number(vocab_json_parser *p, od::value &value, std::string_view text) {
    bool is_negative = skip(text, '-');
    const char *digits = text.data();
    if (!skip(text, '0') && !skip_digits(text)) return false;
    if (vocab_digits_exceed(digits, text.data() - digits, is_negative ? "9223372036854775808" : "18446744073709551615"))
        p->extensions |= VOCAB_JSON_HAS_HUGE_NUMBER;
    if (skip(text, '.') && !skip_digits(text)) return false;
    if (text.empty()) return true;
    if (!is_exponent(text)) return false;
    if (text[1] != '-' && value.get_double().error()) p->extensions |= VOCAB_JSON_HAS_HUGE_NUMBER;
    return true;
}

/* The closing quote of a string, or nullptr if one of its escapes is malformed. */
const char *past_escapes(const char *at) {
    for (; *at != '"'; at++) {
        if (*at != '\\') continue;
        if (!std::strchr("\"\\/bfnrtu", *++at)) return nullptr;
        for (int n_digits = *at == 'u' ? 4 : 0; n_digits; n_digits--)
            if (!std::isxdigit(static_cast<unsigned char>(*++at))) return nullptr;
    }
    return at;
}

inline error_code add(vocab_json_parser *p, vocab_json_type type, std::string_view text) {
    VOCAB_PUSH(&p->values, vocab_json{text.data(), static_cast<uint32_t>(text.size()), 0, type});
    return p->values.failed ? simdjson::MEMALLOC : simdjson::SUCCESS;
}

/* The length of a string that ends within 16 bytes and has no escape, as most tokens and keys do; else SIZE_MAX. */
inline size_t short_length(const char *text) {
    constexpr uint64_t ones = 0x0101010101010101;
    for (size_t at = 0; at < 16; at += 8) {
        uint64_t bytes;
        std::memcpy(&bytes, text + at, sizeof bytes);
        uint64_t quotes = bytes ^ ones * '"', slashes = bytes ^ ones * '\\';
        uint64_t zeros = (((quotes - ones) & ~quotes) | ((slashes - ones) & ~slashes)) & ones << 7;
        if (!zeros) continue;
        at += __builtin_ctzll(zeros) / 8;
        return text[at] == '"' ? at : SIZE_MAX;
    }
    return SIZE_MAX;
}

error_code add_unescaped(vocab_json_parser *p, od::raw_json_string raw) {
    uint8_t *out = p->strings.at + p->strings.n;
    std::string_view text;
    /* Some releases of simdjson let a lone low surrogate through, as three bytes that are not UTF-8. */
    if (!p->parser.unescape(raw, out).get(text) &&
        (text.find('\xED') == std::string_view::npos || vocab_utf8_valid(text.data(), text.size()))) {
        p->strings.n += text.size();
        return add(p, VOCAB_JSON_STRING, text);
    }
    const char *end = past_escapes(raw.raw());
    if (!end) return simdjson::STRING_ERROR;
    p->extensions |= VOCAB_JSON_HAS_SURROGATE;
    return add(p, VOCAB_JSON_SURROGATE_STRING, {raw.raw(), static_cast<size_t>(end - raw.raw())});
}

inline error_code add_string(vocab_json_parser *p, od::raw_json_string raw) {
    size_t n_bytes = short_length(raw.raw());
    return n_bytes == SIZE_MAX ? add_unescaped(p, raw) : add(p, VOCAB_JSON_STRING, {raw.raw(), n_bytes});
}

error_code add_atom(vocab_json_parser *p, od::value &value, std::string_view token) {
    while (!token.empty() && is_space(token.back())) token.remove_suffix(1);
    if (is_finite_number(p, value, token)) return add(p, VOCAB_JSON_NUMBER, token);
    if (token == "null") return add(p, VOCAB_JSON_NULL, token);
    if (token == "true") return add(p, VOCAB_JSON_TRUE, token);
    if (token == "false") return add(p, VOCAB_JSON_FALSE, token);
    if (token != "NaN" && token != "Infinity" && token != "-Infinity") return simdjson::NUMBER_ERROR;
    p->extensions |= VOCAB_JSON_HAS_NAN;
    return add(p, VOCAB_JSON_NUMBER, token);
}

error_code add_value(vocab_json_parser *p, od::value &value, int depth);

error_code extend_path(vocab_json_parser *p, const vocab_json &key) {
    if (!VOCAB_RESERVE(&p->path, key.n + size_t{1})) return simdjson::MEMALLOC;
    std::memcpy(p->path.at + p->path.n, key.text, key.n);
    p->path.n += key.n;
    p->path.at[p->path.n++] = '.';
    return simdjson::SUCCESS;
}

error_code add_members(vocab_json_parser *p, od::value &value, int depth, uint32_t &n_members) {
    od::object object;
    if (error_code error = value.get_object().get(object)) return error;
    size_t n_path_bytes = p->path.n;
    for (auto member : object) {
        if (member.error()) return member.error();
        if (error_code error = add_string(p, member.key().value_unsafe())) return error;
        if (error_code error = p->need ? extend_path(p, p->values.at[p->values.n - 1]) : simdjson::SUCCESS)
            return error;
        if (error_code error = add_value(p, member.value_unsafe().value(), depth)) return error;
        p->path.n = n_path_bytes;
        n_members++;
    }
    return simdjson::SUCCESS;
}

error_code add_items(vocab_json_parser *p, od::value &value, int depth, uint32_t &n_items) {
    od::array array;
    if (error_code error = value.get_array().get(array)) return error;
    size_t n_values = p->values.n;
    for (auto item : array) {
        if (item.error()) return item.error();
        if (error_code error = add_value(p, item.value_unsafe(), depth)) return error;
        if (p->discards_items) p->values.n = n_values;
        n_items++;
    }
    return simdjson::SUCCESS;
}

error_code add_container(vocab_json_parser *p, od::value &value, int depth, bool is_object) {
    if (depth > VOCAB_MAX_NESTING) return simdjson::DEPTH_ERROR;
    size_t at = p->values.n;
    uint32_t count = 0;
    if (error_code error = add(p, is_object ? VOCAB_JSON_OBJECT : VOCAB_JSON_ARRAY, "")) return error;
    if (error_code error = (is_object ? add_members : add_items)(p, value, depth, count)) return error;
    p->values.at[at].n = count;
    p->values.at[at].n_inside = p->values.n - at - 1;
    return simdjson::SUCCESS;
}

/* For an outermost list, whose text starts at `bracket`. */
error_code add_list_as_needed(vocab_json_parser *p, od::value &value, int depth, const char *bracket) {
    vocab_json_list_need_fn *ask = std::exchange(p->need, nullptr);
    vocab_json_list_need need = p->path.n ? ask(p->context, p->path.at, p->path.n - 1) : ask(p->context, "", 0);
    const char *items = bracket + 1;
    bool is_lazy = need == VOCAB_JSON_NEED_NUMBERS && items[std::strcspn(items, "]\"[{")] == ']';
    size_t at = p->values.n;
    p->discards_items = is_lazy || need == VOCAB_JSON_NEED_NOTHING;
    if (error_code error = add_container(p, value, depth, false)) return error;
    if (is_lazy) p->values.at[at].text = items;
    if (need == VOCAB_JSON_NEED_NOTHING) p->values.at[at].n = 0;
    p->need = ask;
    return simdjson::SUCCESS;
}

error_code add_value(vocab_json_parser *p, od::value &value, int depth) {
    std::string_view token = value.raw_json_token();
    char first = *token.data();
    if (first == '[' && p->need) return add_list_as_needed(p, value, depth + 1, token.data());
    if (first == '{' || first == '[') return add_container(p, value, depth + 1, first == '{');
    if (first != '"') return add_atom(p, value, token);
    od::raw_json_string raw;
    if (error_code error = value.get_raw_json_string().get(raw)) return error;
    return add_string(p, raw);
}

error_code add_document(vocab_json_parser *p, const char *text, size_t n_bytes) {
    od::document document;
    od::value root;
    VOCAB_REUSE(&p->values);
    VOCAB_REUSE(&p->strings);
    p->path.n = 0;
    p->discards_items = false;
    p->extensions = 0;
    if (!VOCAB_RESERVE(&p->strings, n_bytes + VOCAB_PADDING)) return simdjson::MEMALLOC;
    if (error_code error = p->parser.iterate(text, n_bytes, n_bytes + VOCAB_PADDING).get(document)) return error;
    char first = text[std::string_view(text, n_bytes).find_first_not_of(" \t\r\n")];
    if (first != '{' && first != '[') return simdjson::SCALAR_DOCUMENT_AS_VALUE;
    if (error_code error = document.get_value().get(root)) return error;
    if (error_code error = add_value(p, root, 0)) return error;
    bool at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    return at_end ? simdjson::SUCCESS : simdjson::TRAILING_CONTENT;
}

const char *problem(error_code error) {
    switch (error) {
    case simdjson::EMPTY: return "it is empty";
    case simdjson::SCALAR_DOCUMENT_AS_VALUE: return "it does not start with { or [";
    case simdjson::UNCLOSED_STRING: return "it ends inside a string, as if cut short";
    case simdjson::UNESCAPED_CHARS: return "a string holds a control character that is not escaped, or lacks a quote";
    case simdjson::STRING_ERROR: return "a string holds a malformed escape";
    case simdjson::NUMBER_ERROR: return "a value is missing, or is not a string, number, true, false or null";
    case simdjson::TRAILING_CONTENT: return "text follows the closing bracket";
    case simdjson::DEPTH_ERROR: return "it nests deeper than the limit of 256";
    default: return "a bracket, comma, colon or quoted key is missing or out of place, as if cut short";
    }
}

} // namespace

vocab_json_parser *vocab_json_parser_new(void) {
    return new (std::nothrow) vocab_json_parser();
}

void vocab_json_parser_free(vocab_json_parser *parser) {
    if (!parser) return;
    free(parser->values.at);
    free(parser->strings.at);
    free(parser->path.at);
    delete parser;
}

vocab_json_result vocab_json_parse(vocab_json_parser *parser, const char *text, size_t n_bytes) {
    return vocab_json_parse_record(parser, text, n_bytes, nullptr, nullptr);
}

vocab_json_result vocab_json_parse_record(vocab_json_parser *parser, const char *text, size_t n_bytes,
                                          vocab_json_list_need_fn *need, const void *context) {
    parser->need = n_bytes >= VOCAB_JSON_LARGE_BYTES ? need : nullptr;
    parser->context = context;
    error_code error = add_document(parser, text, n_bytes);
    /* simdjson's buffers take several times the text, and keep their old size after a failure to grow. */
    if (n_bytes > MAX_KEPT_TEXT_BYTES || error == simdjson::MEMALLOC) parser->parser = od::parser();
    if (!error) return {VOCAB_JSON_PARSED, parser->values.at, nullptr, parser->extensions};
    if (error == simdjson::MEMALLOC) return {VOCAB_JSON_NO_MEMORY, nullptr, "out of memory", 0};
    if (error == simdjson::UTF8_ERROR) return {VOCAB_JSON_NOT_UTF8, nullptr, "it is not UTF-8", 0};
    return {VOCAB_JSON_MALFORMED, nullptr, problem(error), 0};
}

bool vocab_utf8_valid(const char *text, size_t n_bytes) {
    return simdjson::validate_utf8(text, n_bytes);
}
