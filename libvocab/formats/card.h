/* A dataset card: the YAML header of the README.md of a dataset on the Hugging Face Hub. */
#pragma once

#include "parse/value.h"

/* Zeroed, it is empty. */
typedef struct {
    vocab_arena arena;
    bool exists;
    const vocab_value *configs; /* a list, or NULL */
    const vocab_value *info;    /* its `dataset_info`; or NULL */
} vocab_card;

/* A folder need not have one. The card is to be freed even if this fails. */
vocab_status vocab_card_read(const char *dir, vocab_card *card, vocab_error *err);
void vocab_card_free(vocab_card *card);

/* Where a card lists a file. */
typedef struct {
    vocab_str split; /* empty if it lists it nowhere */
    size_t config;   /* the index of the first configuration that has it */
    bool is_first;   /* under that configuration's first pattern */
} vocab_card_listing;

/* For a path from the card's folder. */
vocab_card_listing vocab_card_find(const vocab_card *card, const char *path);

/* The `names` of a column's ClassLabel, in the configuration that has that path; or NULL. */
const vocab_value *vocab_card_class_names(const vocab_card *card, const char *path, const char *column);
