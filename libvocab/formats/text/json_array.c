/* A JSON array of objects, read an item at a time. A record runs from the bracket or comma before its item to the next
 * comma, so the last one is the only one with no comma after it, and must close the array. */
#include "formats/text/syntax.h"

/* Stops at the next comma that lies directly in the array, and outside strings. */
bool vocab_find_json_item_end(vocab_record_scan *scan, vocab_str text, vocab_csv_dialect dialect) {
    (void)dialect;
    if (scan->at == scan->start && scan->at < text.n && text.at[scan->at] == ',') {
        scan->at++;
        scan->depth = 1;
    }
    while (scan->at < text.n) {
        scan->at += strcspn(text.at + scan->at, scan->is_quoted ? "\"\\" : "\",[]{}");
        if (scan->at >= text.n) break;
        char c = text.at[scan->at];
        if (c == ',' && scan->depth == 1) return true;
        scan->is_quoted ^= c == '"';
        scan->depth += (c == '[' || c == '{') - (c == ']' || c == '}');
        scan->at += 1 + (c == '\\');
    }
    return false;
}

enum { LOADER_HEAD_BYTES = 100 }; /* datasets looks no further for the first object */

/* `opening` runs from the file's start to its first item, and is empty for a later item. */
static void note_tidying(vocab_str opening, vocab_record *out) {
    if (opening.n && (*opening.at != '[' || opening.n >= LOADER_HEAD_BYTES))
        out->tidied = "white space before the first record was skipped, on which datasets fails or infers other types";
    else if (out->whole && out->json_extensions & ~VOCAB_JSON_HAS_NAN)
        out->tidied = "a lone surrogate or a number past 64 bits was accepted, on which datasets fails";
}

static void read_item(vocab_record_reader *reader, vocab_record *out) {
    vocab_str source = out->source, text = vocab_json_trim(source);
    bool opens = vocab_str_starts(text, vocab_str_of("[")), must_close = reader->chunk->is_last && !reader->rest.n;
    bool closes = must_close && vocab_str_ends(text, vocab_str_of("]"));
    text = out->source = vocab_json_trim(vocab_str_slice(text, text.n > 0, text.n - closes));
    if (must_close && !closes) {
        vocab_records_refuse(reader, out, "the file does not end with the array's ], as if cut short");
    } else if (opens && closes && !text.n) {
        out->state = VOCAB_RECORD_BLANK;
    } else {
        reader->copy.n = 0;
        vocab_buf_add_str(&reader->copy, text);
        text = vocab_buf_terminated(&reader->copy);
        out->state = VOCAB_RECORD_NO_MEMORY;
        if (!reader->copy.failed) vocab_read_json_object(reader, text, out);
        note_tidying(vocab_str_slice(source, 0, opens ? out->source.at - source.at : 0), out);
    }
}

static const vocab_text_syntax syntax = {.find_end = vocab_find_json_item_end, .read = read_item};

const vocab_corpus_format vocab_format_json = {
    .name = "json", .suffixes = {".json"}, .container = &vocab_container_text, .syntax = &syntax};
