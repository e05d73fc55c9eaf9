/* JSON Lines: an object a line, which means what Python's json.loads says. */
#include "formats/text/syntax.h"

/* "meta.text" is the key of that name or, if there is none, "text" within "meta". */
static const vocab_cell *find_dotted_column(const vocab_cell *object, vocab_str name) {
    const vocab_cell *cell = vocab_json_find(object, name), *inner;
    for (size_t i = 0; !cell && i < name.n; i++)
        if (name.at[i] == '.' && (inner = vocab_json_find(object, vocab_str_slice(name, 0, i))))
            cell = find_dotted_column(inner, vocab_str_from(name, i + 1));
    return cell;
}

/* Most records have only keys and bare values, and so no object to look into. Their keys' first letters mostly differ.
 */
static const vocab_cell *find_column(const vocab_cell *object, const char *name) {
    if (object->n_inside != 2 * object->n || !*name) return find_dotted_column(object, vocab_str_of(name));
    for (size_t i = object->n; i--;) {
        const vocab_cell *key = object + 1 + 2 * i;
        if (*key->text == *name && vocab_str_is(vocab_json_string(key), name)) return key + 1;
    }
    return NULL;
}

/* What the columns need of the list at that path. */
static vocab_json_list_need find_need(const void *context, const char *list_path, size_t n_bytes) {
    const vocab_column_names *columns = context;
    vocab_str path = {list_path, n_bytes};
    vocab_json_list_need need = VOCAB_JSON_NEED_NOTHING;
    for (size_t i = 0; i < columns->n; i++) {
        vocab_str name = vocab_str_of(columns->names[i]);
        if (!vocab_str_starts(path, name)) continue;
        bool is_column = path.n == name.n;
        if (is_column && columns->holds_numbers[i])
            need = VOCAB_JSON_NEED_NUMBERS;
        else if (is_column || path.at[name.n] == '.')
            return VOCAB_JSON_NEED_VALUES;
    }
    return need;
}

void vocab_read_json_object(vocab_record_reader *reader, vocab_str text, vocab_record *out) {
    static const vocab_record_state states[] = {
        [VOCAB_JSON_PARSED] = VOCAB_RECORD_MALFORMED,
        [VOCAB_JSON_MALFORMED] = VOCAB_RECORD_MALFORMED,
        [VOCAB_JSON_NOT_UTF8] = VOCAB_RECORD_NOT_UTF8,
        [VOCAB_JSON_NO_MEMORY] = VOCAB_RECORD_NO_MEMORY,
    };
    out->state = VOCAB_RECORD_NO_MEMORY;
    if (!reader->json && !(reader->json = vocab_json_parser_new())) return;
    vocab_json_result parsed = vocab_json_parse_record(reader->json, text.at, text.n, find_need, reader->columns);
    if (!vocab_json_is(parsed.root, VOCAB_JSON_OBJECT)) {
        out->state = vocab_utf8_valid(text.at, text.n) ? states[parsed.outcome] : VOCAB_RECORD_NOT_UTF8;
        out->problem = parsed.root ? "it is a list, not an object" : parsed.problem;
        return;
    }
    out->state = VOCAB_RECORD_READ;
    out->whole = parsed.root;
    out->json_extensions = parsed.extensions;
    for (size_t i = 0; i < reader->columns->n; i++) out->cells[i] = find_column(parsed.root, reader->columns->names[i]);
}

static bool is_blank(vocab_str line) {
    for (size_t i = 0; i < line.n; i++)
        if (line.at[i] != ' ' && line.at[i] != '\t' && line.at[i] != '\r') return false;
    return true;
}

static void read_line(vocab_record_reader *reader, vocab_record *out) {
    vocab_str line = vocab_str_without_bom(out->source); /* on any line: joined files keep each one's BOM */
    out->state = VOCAB_RECORD_BLANK;
    if (!is_blank(line)) vocab_read_json_object(reader, line, out);
    if (line.at != out->source.at)
        out->tidied = "a byte order mark inside the file was skipped, on which datasets fails";
    else if (out->whole && out->json_extensions)
        out->tidied = "NaN, Infinity, a lone surrogate or a number past 64 bits was accepted, on which datasets fails";
    else if (line.n > VOCAB_ARROW_LONGEST_LINE)
        out->tidied = "a line of over a megabyte was read, on which datasets fails with pyarrow 27";
}

static const vocab_text_syntax syntax = {.read = read_line};

const vocab_corpus_format vocab_format_jsonl = {
    .name = "jsonl", .suffixes = {".jsonl", ".ndjson"}, .container = &vocab_container_text, .syntax = &syntax};
