/* Finds the descriptors' symptoms in the text of an error, or in a log of any length.
 *
 * Only letters are compared. So an error is found whatever its numbers are, and however a terminal has wrapped it or a
 * web page has changed its quotes. */
#pragma once

#include "findings/catalogue.h"

/* Zeroed, it has read nothing. */
typedef struct {
    bool is_found[VOCAB_N_CODES][VOCAB_MAX_SYMPTOMS];
    vocab_buf letters; /* the last that were read, in which a symptom may have begun */
} vocab_symptom_search;

/* Reads the next piece of the text. */
vocab_status vocab_symptoms_find(vocab_symptom_search *search, vocab_str text, vocab_error *err);
void vocab_symptom_search_free(vocab_symptom_search *search);
