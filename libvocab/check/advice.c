/* Each code's name and wording. To add a finding, give it a code in encode/faults.h and a row here. */
#include "check/advice.h"

typedef struct {
    const char *name;
    const char *message; /* followed by " in N things", if it counts any */
    const char *counts;
    const char *help;
} wording;

static const wording wordings[] = {
    [VOCAB_ID_RANGE] = {"id-range", NULL, NULL, NULL},
    [VOCAB_UNKNOWN_SYMBOL] = {"unknown-symbol", "the vocab has no token for some text", "record",
                              "remove that text, or use a vocab that has an unknown token or covers every byte"},
    [VOCAB_BAD_LABEL] = {"bad-label", "a label is not a whole number", "record",
                         "give each record the number of its class, or the ignore index (-100 by default) for none"},
    [VOCAB_BAD_RECORD] = {"bad-record", "the text cannot be read", "record",
                          "mend or remove those lines; in JSONL, each is one whole object with its text as a string"},
    [VOCAB_BAD_UTF8] = {"bad-utf8", "the text is not valid UTF-8", "record",
                        "mend or remove those lines, or convert a whole file: iconv -f ENCODING -t UTF-8 FILE"},
    [VOCAB_EMPTY] = {"empty", "the corpus has no records", NULL,
                     "check the paths, and the step that made the corpus; a blank line is no record"},
    [VOCAB_DAMAGED] = {"damaged", "the stored data is damaged", "place",
                       "copy the folder again from a sound copy, or compile it again with --force"},
    [VOCAB_SKIPPED_SYMBOL] = {"skipped-symbol", "the vocab leaves characters out", "record",
                              "its own library drops them too; to keep them, use a vocab that covers every byte"},
    [VOCAB_UNICODE_VERSION] = {"unicode-version", "the vocab's pattern meets a recently assigned character", "record",
                               "the vocab's own library may split the text there in another way; compare their ids"},
    [VOCAB_VOCAB_CONFLICT] = {"vocab-conflict", "the vocab's files contradict each other", "place",
                              "make them agree, since a trainer may load the vocab the other way"},
};

static const wording named_label = {NULL, "a label is a string, not a number", "record",
                                    "replace each label with the number of its class, counted from 0, without quotes"};

const char *vocab_code_name(vocab_code code) {
    return wordings[code].name;
}

void vocab_advise(vocab_finding *finding, const vocab_evidence *evidence) {
    if (finding->code == VOCAB_ID_RANGE) {
        vocab_advise_range(finding, evidence);
        return;
    }
    bool is_named_label = finding->code == VOCAB_UNKNOWN_SYMBOL && !evidence->fields[finding->field].tokens;
    const wording *words = is_named_label ? &named_label : &wordings[finding->code];
    vocab_buf_add_text(&finding->message, words->message);
    if (words->counts) {
        vocab_buf_add_text(&finding->message, " in ");
        vocab_buf_add_count(&finding->message, finding->count, words->counts);
    }
    vocab_buf_add_text(&finding->help, words->help);
}
