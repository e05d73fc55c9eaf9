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
    [VOCAB_BAD_RECORD] = {"bad-record", "the corpus cannot be read", "record",
                          "mend or remove those records; each must be whole, with text as a string and ids as a list"},
    [VOCAB_BAD_UTF8] = {"bad-utf8", "the text is not valid UTF-8", "record",
                        "if the file has another encoding, name it as iconv does, such as --encoding cp1252; "
                        "if not, mend or remove those records"},
    [VOCAB_EMPTY] = {"empty", "the corpus has no records", NULL,
                     "check the paths, and the step that made the corpus; a blank line is no record"},
    [VOCAB_DAMAGED] = {"damaged", "the stored data is damaged", "place",
                       "copy the folder again from a sound copy, or compile it again with --force"},
    [VOCAB_WIDTH_TOO_SMALL] = {"width-too-small", "ids are stored in a type too small for the vocab", "file",
                               "an id that wrapped passes every range check, so tokenize again into 32 bits; or give "
                               "the vocab that the ids were made with"},
    [VOCAB_SKIPPED_SYMBOL] = {"skipped-symbol", "the vocab leaves characters out", "record",
                              "its own library drops them too; to keep them, use a vocab that covers every byte"},
    [VOCAB_UNICODE_VERSION] = {"unicode-version", "the vocab's pattern meets a recently assigned character", "record",
                               "the vocab's own library may split the text there in another way; compare their ids"},
    [VOCAB_VOCAB_CONFLICT] = {"vocab-conflict", "the vocab's files contradict each other", "place",
                              "make them agree, since a trainer may load the vocab the other way"},
    [VOCAB_WIDER_DTYPE] = {"wider-dtype", "the ids look like halves of wider ones", "file",
                           "check --dtype against the code that wrote the file; if it is wrong, so is this report"},
    [VOCAB_NO_SEPARATOR] = {"no-separator", "the records end in no common token, and this format joins them", NULL,
                            "compile again with --append-eos, so that a model can tell where a record ends"},
    [VOCAB_SPECIAL_ID_RANGE] = {"special-id-range", "a declared special id is past the table", NULL,
                                "resize the table, or declare a token that it has"},
    [VOCAB_TOO_LONG] = {"too-long", "a record is longer than the model allows", NULL, "pass --truncate or --drop-bad"},
    [VOCAB_NO_TARGETS] = {"no-targets", "every label of a record is ignored", NULL,
                          "mend those records, or pass --drop-bad"},
    [VOCAB_LENGTH_MISMATCH] = {"length-mismatch", "lengths that must agree do not", NULL,
                               "mend the step that made them"},
    [VOCAB_SIZE_CONFLICT] = {"size-conflict", "the config and the weights disagree", NULL,
                             "make the config state the size of the weights"},
    [VOCAB_VOCAB_MISMATCH] = {"vocab-mismatch", "the ids were made with another vocab than the model's", NULL,
                              "tokenize again with the model's vocab"},
    [VOCAB_VOCAB_EXCEEDS_TABLE] = {"vocab-exceeds-table", "the vocab can give an id past the table", NULL,
                                   "resize the table"},
    [VOCAB_VOCAB_DUPLICATE] = {"vocab-duplicate", "the vocab lists a symbol twice", NULL, "remove one of the two"},
    [VOCAB_VOCAB_HOLES] = {"vocab-holes", "the vocab has ids without a token", NULL,
                           "size the table by the highest id"},
    [VOCAB_SPECIAL_IN_TEXT] = {"special-in-text", "the text spells a special token", NULL,
                               "pass --specials-as-text, if it is meant as text"},
    [VOCAB_DOUBLE_BOS] = {"double-bos", "a record starts with two start tokens", NULL, "pass --no-special-tokens"},
    [VOCAB_UNKNOWN_RATE] = {"unknown-rate", "many ids are the unknown token", NULL, "use a vocab that covers the text"},
    [VOCAB_UNUSED_CLASS] = {"unused-class", "a class has no record", NULL, "check the labels"},
    [VOCAB_UNCHECKED_COLUMN] = {"unchecked-column", "a column that looks like ids was not read", NULL,
                                "name it with --label, or in a plan file"},
    [VOCAB_DROPPED] = {"dropped", "records were dropped", NULL, "mend them, to keep them"},
    [VOCAB_TRUNCATED] = {"truncated", "records were cut", NULL, "split them, to keep all their text"},
    [VOCAB_FITS_ONLY_COMPILED] = {"fits-only-compiled", "the data fits only once it is repaired", NULL,
                                  "train on the output of compile"},
};

static const wording named_label = {NULL, "a label is a string, not a number", "record",
                                    "replace each label with the number of its class, counted from 0, without quotes"};

static const wording damaged_input = {NULL, "the input is damaged", "place",
                                      "download or copy it again, or run the step that wrote it again"};

const char *vocab_code_name(vocab_code code) {
    return wordings[code].name;
}

void vocab_advise(vocab_finding *finding, const vocab_evidence *evidence) {
    if (finding->code == VOCAB_ID_RANGE) {
        vocab_advise_range(finding, evidence);
        return;
    }
    bool is_named_label = finding->code == VOCAB_UNKNOWN_SYMBOL && !evidence->fields[finding->field].tokens;
    bool is_damaged_input = finding->code == VOCAB_DAMAGED && !evidence->is_compiled;
    const wording *words = is_named_label ? &named_label : is_damaged_input ? &damaged_input : &wordings[finding->code];
    vocab_buf_add_text(&finding->message, words->message);
    if (words->counts) {
        vocab_buf_add_text(&finding->message, " in ");
        vocab_buf_add_count(&finding->message, finding->count, words->counts);
    }
    vocab_buf_add_text(&finding->help, words->help);
}
