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

/* Cuts between the two bytes that the sieve finds, if `next` follows there. It serves only the word cache, and must
 * change no id, so a plain lane leaves it out. `next` is empty or one character. */
void vocab_add_cutter(vocab_steps *steps, vocab_sieve sieve, vocab_str next);
