/* The steps that cut text into words. */
#pragma once

#include "tokenizer/split/pattern.h"

/* What becomes of a match. */
typedef enum {
    VOCAB_REMOVED,
    VOCAB_ISOLATED,
    VOCAB_MERGED_WITH_PREVIOUS,
    VOCAB_MERGED_WITH_NEXT,
    VOCAB_CONTIGUOUS,
} vocab_split_behavior;

/* Takes the pattern over. Inverted, what lies between the matches is treated so. */
void vocab_add_split(vocab_steps *steps, vocab_pattern *pattern, vocab_split_behavior behavior, bool is_inverted);

/* Hugging Face's WhitespaceSplit, Whitespace and BertPreTokenizer. */
void vocab_add_whitespace_split(vocab_steps *steps);
void vocab_add_word_split(vocab_steps *steps);
void vocab_add_bert_split(vocab_steps *steps);

/* Cutters serve only the word cache, and must change no id, so a plain lane leaves them out. */

/* Cuts before each of these ASCII characters. */
void vocab_add_cutter(vocab_steps *steps, const char *breaks);

/* Where a model's tokens let a text be cut. */
typedef struct {
    bool between[256][256];   /* the last byte of a character, and the first of the next */
    uint32_t mark, mark_mask; /* the bytes of a character that counts as a space when it comes next */
} vocab_seams;

static inline uint8_t vocab_seam_byte(const vocab_seams *seams, const char *next) {
    return (vocab_load_u32(next) & seams->mark_mask) == seams->mark ? ' ' : *next;
}

void vocab_add_seam_cutter(vocab_steps *steps, const vocab_seams *seams);

/* Follows a splitter that leaves no gap, and cuts those of its words that are not ASCII. It knows no mark. */
void vocab_add_word_cutter(vocab_steps *steps, const vocab_seams *seams);
