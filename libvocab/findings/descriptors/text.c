/* Findings on how text became tokens. */
#include <math.h>

#include "findings/catalogue.h"

VOCAB_DESCRIBE(VOCAB_SKIPPED_SYMBOL) = {
    .name = "skipped-symbol",
    .severity = VOCAB_SEVERITY_WARNING,
    .counts = "record",
    .is_droppable = true,
    .message = "the vocab leaves characters out",
    .help = "its own library drops them too; to keep them, use a vocab that covers every byte",
    .summary = "the vocab drops a character that it has no token for",
    .causes = "A BPE vocab with no unknown token and no byte fallback leaves such characters out. So does its own "
              "library, so the ids are the ones that a trainer would get.",
    .fixes = "To keep the characters, use a vocab that covers every byte.",
};

VOCAB_DESCRIBE(VOCAB_UNICODE_VERSION) = {
    .name = "unicode-version",
    .severity = VOCAB_SEVERITY_WARNING,
    .counts = "record",
    .is_droppable = true,
    .message = "the vocab's pattern meets a recently assigned character",
    .help = "the vocab's own library may split the text there in another way; compare their ids",
    .summary = "a split pattern meets a recently assigned character",
    .causes = "The character is so new that the regex engine here and the one in the vocab's own library may class it "
              "differently, and so split the text in other places.",
    .fixes = "Compare the ids of those records with the library's.",
};

static void advise_special_in_text(const vocab_wording *w) {
    if (!w->request->has_chats && !w->request->has_pairs) return;
    vocab_buf_add_text(
        w->help,
        vocab_is_error_by_itself(w)
            ? "this tokenizer sets sanitize_control_tokens, and vocabc cannot encode the spelling as plain text; take "
              "it out of the messages"
            : "it becomes that token's id, so the model sees a turn begin or end there; take it out of the messages");
}

VOCAB_DESCRIBE(VOCAB_SPECIAL_IN_TEXT) = {
    .name = "special-in-text",
    .severity = VOCAB_SEVERITY_WARNING,
    .counts = "record",
    .is_droppable = true,
    .message = "the text spells out a special token",
    .help = "it becomes that token's id, which is right for a chat template; if it is only text, tokenize with "
            "split_special_tokens=True",
    .repair = "--specials-as-text",
    .advise = advise_special_in_text,
    .summary = "the text spells out a special token",
    .causes = "The tokenizer turns the spelling into the special id, as its own library does. That is intended in text "
              "from a chat template. In scraped text, or in source code that mentions the token, it ends a document or "
              "a turn in the wrong place.",
    .fixes = "To encode the spelling as plain text, tokenize with `split_special_tokens=True`, or compile with "
             "`--specials-as-text`. If the tokens are meant, nothing needs to change; under `--strict`, pass `--allow "
             "special-in-text`.",
};

static void advise_double_bos(const vocab_wording *w) {
    if (!w->state->is_compiled && w->request->is_tokenized) return;
    vocab_buf_add_text(w->help, "take it out of the text; or, if every text begins with it, tokenize with "
                                "add_special_tokens=False");
    vocab_help_or_repair(w, "--no-special-tokens");
}

VOCAB_DESCRIBE(VOCAB_DOUBLE_BOS) = {
    .name = "double-bos",
    .severity = VOCAB_SEVERITY_WARNING,
    .counts = "record",
    .is_droppable = true,
    .message = "the start token comes twice",
    .help = "tokenize text that already has it with add_special_tokens=False",
    .advise = advise_double_bos,
    .summary = "a record begins with two start tokens",
    .causes = "A chat template wrote the start token into the text, and the tokenizer added its own. Nothing crashes, "
              "but the model is trained on a prefix that it will not see in use.",
    .fixes = "Tokenize with `add_special_tokens=False`, or compile with `--no-special-tokens`. If only some records "
             "have it, remove it from their text.",
};

/* In whole tenths of a percent, since %f would follow the locale. */
static void say_unknown_rate(const vocab_wording *w) {
    long tenths = lround(1000.0 * (double)w->finding->count / (double)(w->stats->n_ids - w->stats->n_ignored));
    vocab_buf_printf(w->message, "%ld.%ld%% of the ids in %s are the unknown token", tenths / 10, tenths % 10,
                     w->field->name);
}

static void advise_unknown_rate(const vocab_wording *w) {
    vocab_buf_add_text(w->help, "the model never sees that text; use a vocab that covers it");
    if (!w->request->vocab || w->request->is_tokenized || w->state->is_compiled) return;
    vocab_buf_add_text(w->help, "; if it is an uncased vocab.txt, lowercase the text");
    vocab_help_or_repair(w, "--lowercase");
}

VOCAB_DESCRIBE(VOCAB_UNKNOWN_RATE) = {
    .name = "unknown-rate",
    .severity = VOCAB_SEVERITY_WARNING,
    .counts = "id",
    .write_message = say_unknown_rate,
    .advise = advise_unknown_rate,
    .summary = "over 2% of a field's ids are the unknown token",
    .causes = "The vocab was made for another language, script or kind of text, or an uncased `vocab.txt` is used "
              "without lowercasing. The model never sees what those tokens stood for. Fewer than ten must be over 10% "
              "of the ids.",
    .fixes = "Use a model whose vocab covers the text, or add tokens. For an uncased `vocab.txt`, pass `--lowercase`.",
};
