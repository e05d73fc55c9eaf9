/* The Unigram model: of all ways to spell a text, the one whose tokens' scores have the highest sum. */
#pragma once

#include "tokenizer/model/dictionary.h"
#include "tokenizer/trie.h"

typedef struct {
    const vocab_dictionary *dictionary;
    vocab_trie trie;
    VOCAB_VEC(double) scores; /* by id */
    double unknown_score;
    uint32_t unknown_id; /* may be VOCAB_NO_ID */
    bool falls_back_to_bytes;
    bool is_sentencepiece; /* sums in float32, and never looks up a run of unknown characters */
    uint32_t byte_ids[256];

    bool is_chained; /* see vocab_add_unigram_chain */
    double largest_score;
} vocab_unigram;

/* The caller fills in the trie, the scores, the unknown token and the switches. NULL on failure. */
vocab_unigram *vocab_add_unigram(vocab_steps *steps, const vocab_dictionary *dictionary);

/* The state of a step, if it is this model; else NULL. */
vocab_unigram *vocab_unigram_of(const vocab_step *step);

/* Appends a step that lets the steps after it cut a sentence into words, although the model would take it whole.
 *
 * Rounding makes a close choice depend on the sum of all that came before. So the sum is carried from word to word,
 * and a word is cached only if its choices are too clear for any rounding to change. */
void vocab_add_unigram_chain(vocab_steps *steps, vocab_unigram *model);

typedef struct {
    double sum, runner_up; /* of the two best ways to here */
    uint32_t start, id;    /* of the best way's last token */
} vocab_lattice_node;

/* One thread's state. */
typedef struct {
    VOCAB_VEC(vocab_lattice_node) nodes;
    double sum, largest_sum; /* of the sentence so far */
    size_t n_ids_summed;
} vocab_lattice;
