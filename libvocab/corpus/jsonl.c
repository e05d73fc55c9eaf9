/* JSON Lines: an object a line, which means what Python's json.loads says. */
#include "corpus/record.h"

static bool is_blank(vocab_str line) {
    for (size_t i = 0; i < line.n; i++)
        if (line.at[i] != ' ' && line.at[i] != '\t' && line.at[i] != '\r') return false;
    return true;
}

static void read_line(vocab_record_reader *reader, vocab_str line, vocab_record *out) {
    static const vocab_record_state states[] = {
        [VOCAB_JSON_PARSED] = VOCAB_RECORD_MALFORMED,
        [VOCAB_JSON_MALFORMED] = VOCAB_RECORD_MALFORMED,
        [VOCAB_JSON_NOT_UTF8] = VOCAB_RECORD_NOT_UTF8,
        [VOCAB_JSON_NO_MEMORY] = VOCAB_RECORD_NO_MEMORY,
    };
    line = vocab_str_without_bom(line); /* on any line: `cat` keeps each file's mark */
    out->state = VOCAB_RECORD_BLANK;
    if (is_blank(line)) return;
    vocab_json_result parsed = vocab_json_parse(reader->json, line.at, line.n);
    if (vocab_json_is(parsed.root, VOCAB_JSON_OBJECT)) {
        vocab_record_select(reader, parsed.root, out);
        return;
    }
    out->state = vocab_utf8_valid(line.at, line.n) ? states[parsed.outcome] : VOCAB_RECORD_NOT_UTF8;
    out->problem = parsed.root ? "it is a list, not an object" : parsed.problem;
}

const vocab_corpus_format vocab_format_jsonl = {"jsonl", {".jsonl", ".ndjson"}, read_line};
