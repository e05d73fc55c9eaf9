/* Findings on what a record teaches, and on the spans and boxes that go with its ids. */
#include "findings/catalogue.h"

static bool is_about_boxes(const vocab_wording *w) {
    return w->field && w->field->table.kind == VOCAB_TABLE_BOXES;
}

static void say_bad_span(const vocab_wording *w) {
    vocab_say_counted(w, is_about_boxes(w) ? "a box is malformed" : "the answer is not at its stated place", "record");
}

static void advise_bad_span(const vocab_wording *w) {
    if (is_about_boxes(w))
        vocab_buf_add_text(w->help, "write each box as [left, top, right, bottom], and not with a width and a height");
    else if (w->request->is_tokenized || w->state->is_compiled)
        vocab_buf_add_text(w->help,
                           "find the answer's first and last token from the offsets, after truncation, and set "
                           "both positions to 0 where it was cut off");
}

VOCAB_DESCRIBE(VOCAB_BAD_SPAN) = {
    .name = "bad-span",
    .severity = VOCAB_SEVERITY_ERROR,
    .counts = "record",
    .is_droppable = true,
    .write_message = say_bad_span,
    .help = "count answer_start in characters of the context as it is stored, or leave those records out",
    .repair = "--drop-bad",
    .advise = advise_bad_span,
    .summary = "an answer does not lie in its record, or a box is malformed",
    .causes = "`start_positions` and `end_positions` must be places in the record's ids, in that order. The model "
              "clamps any others, and learns nothing from the record. With `--answers`, the context must hold the "
              "answer's text at `answer_start`. A box has four numbers, and its second corner is not before its first.",
    .fixes = "Compute the positions from the tokenizer's offsets, after truncation, and set both to 0 where the answer "
             "was cut off. Write a box as its left, top, right and bottom.",
    .symptoms = {VOCAB_LOOKUP_FAILS},
};

VOCAB_DESCRIBE(VOCAB_BLANK_IN_TARGET) = {
    .name = "blank-in-target",
    .severity = VOCAB_SEVERITY_ERROR,
    .counts = "record",
    .is_droppable = true,
    .message = "a CTC target holds the blank",
    .help = "pad the labels with -100, and not with the pad token; if that id is a character, set the model's "
            "pad_token_id to the vocab's pad token",
    .summary = "a CTC target holds the blank",
    .causes = "The CTC loss keeps one id, the model's `pad_token_id`, for its blank. A target that holds it gives a "
              "wrong or infinite loss, and PyTorch raises no error.",
    .fixes = "Pad the labels with -100, and make sure that `pad_token_id` is not the id of a character.",
};

static void advise_misaligned_labels(const vocab_wording *w) {
    if (w->field->role == VOCAB_ROLE_INPUT) {
        vocab_buf_add_text(w->help, "remove decoder_input_ids, which the model makes from the labels");
        return;
    }
    vocab_note(w, "if your own loss takes them as they are, as Megatron's does, pass --allow misaligned-labels");
    vocab_buf_add_text(w->help, "join each prompt and its answer in input_ids, and make the labels a copy, with -100 "
                                "where nothing is to be learnt; the model shifts them itself");
}

VOCAB_DESCRIBE(VOCAB_MISALIGNED_LABELS) = {
    .name = "misaligned-labels",
    .severity = VOCAB_SEVERITY_ERROR,
    .counts = "record",
    .is_droppable = true,
    .message = "the labels are not where the model's loss takes them",
    .advise = advise_misaligned_labels,
    .summary = "a decoder's labels are shifted already, or are not its ids",
    .causes = "A causal language model of `transformers` shifts its labels itself, so they must copy its `input_ids`. "
              "Labels made for Megatron or nanoGPT are shifted already, and a recipe for T5 puts the answer alone in "
              "them. An encoder-decoder's `decoder_input_ids` must be its labels, moved on by one. The run raises no "
              "error, and learns the wrong thing. Labels that are unrelated to the inputs get a warning, since some "
              "tasks map tokens to tokens.",
    .fixes = "Copy `input_ids` to `labels`, and set -100 where nothing is to be learnt. Leave `decoder_input_ids` to "
             "the model. If you compute the loss yourself, pass `--allow misaligned-labels`.",
};

static void say_no_end_token(const vocab_wording *w) {
    vocab_buf_add_text(w->message, w->field->model_ids.classifies_by_end
                                       ? "the model needs equally many end tokens in every record, and at least one"
                                       : "no end token is ever a target, so the model will not learn to stop");
}

static void advise_no_end_token(const vocab_wording *w) {
    if (w->field->model_ids.classifies_by_end)
        vocab_buf_add_text(w->help,
                           "let the tokenizer add its special tokens, and remove the end token from the texts");
    else if (w->field->model_ids.pads_with_end)
        vocab_note(w, "the pad token is the end token, so masking the padding by its id masks the end too");
    if (vocab_faults_find(&w->state->faults, VOCAB_TRUNCATED)) vocab_note(w, "truncation may have cut it off");
}

VOCAB_DESCRIBE(VOCAB_NO_END_TOKEN) = {
    .name = "no-end-token",
    .severity = VOCAB_SEVERITY_WARNING,
    .write_message = say_no_end_token,
    .help = "end each target with the model's end token, and mask padding by attention_mask, not by its id",
    .advise = advise_no_end_token,
    .summary = "no end token is ever a target",
    .causes = "The tokenizer adds no end token, truncation cuts it off, or it is masked with the padding because the "
              "pad token is the end token. For a classifier such as BART's or T5's, which reads the last end token, it "
              "is an error when records have none, or differ in how many they have.",
    .fixes = "End each target with the end token. Mask padding by `attention_mask`, and not by its id.",
    .symptoms = {{VOCAB_ON_CPU, "ValueError: All examples must have the same number of <eos> tokens."},
                 {VOCAB_ON_CPU, "ValueError: Each example must contain at least one <eos> token."}},
};
