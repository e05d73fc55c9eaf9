/* Plain text: each line that is not empty is a record with the one column "text". */
#include "corpus/record.h"

static void read_line(vocab_record_reader *reader, vocab_str line, vocab_record *out) {
    out->state = line.n ? VOCAB_RECORD_NOT_UTF8 : VOCAB_RECORD_BLANK;
    if (!line.n || !vocab_utf8_valid(line.at, line.n)) return;
    vocab_cell *object = reader->plain_text;
    object[0] = (vocab_cell){.type = VOCAB_JSON_OBJECT, .n = 1, .n_inside = 2};
    object[1] = (vocab_cell){.type = VOCAB_JSON_STRING, .text = "text", .n = 4};
    object[2] = (vocab_cell){.type = VOCAB_JSON_STRING, .text = line.at, .n = line.n};
    vocab_record_select(reader, object, out);
}

const vocab_corpus_format vocab_format_text = {"text", {".txt", ".text"}, read_line};
