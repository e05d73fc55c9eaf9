/* The layouts of well-known public datasets, and of the trainers' tutorials. */
#include "run/likely_flags.h"

#include <strings.h>

enum { TEXT, WORDS, PAIR, TARGET, ANSWERS, LABEL, MESSAGES, N_FLAGS };

static const char *const flags[N_FLAGS] = {
    [TEXT] = "--text",       [WORDS] = "--words", [PAIR] = "--text-pair",   [TARGET] = "--target",
    [ANSWERS] = "--answers", [LABEL] = "--label", [MESSAGES] = "--messages"};

/* The first whose columns are all there wins. */
static const char *const layouts[][N_FLAGS] = {
    {[MESSAGES] = "conversation"},
    {[MESSAGES] = "chat"},
    {[TEXT] = "question", [PAIR] = "context", [ANSWERS] = "answers"},
    {[TEXT] = "sentence1", [PAIR] = "sentence2"},
    {[TEXT] = "sentence_a", [PAIR] = "sentence_b"},
    {[TEXT] = "premise", [PAIR] = "hypothesis"},
    {[TEXT] = "question1", [PAIR] = "question2"},
    {[TEXT] = "text1", [PAIR] = "text2"},
    {[TEXT] = "text_a", [PAIR] = "text_b"},
    {[TEXT] = "question", [PAIR] = "sentence"},
    {[TEXT] = "question", [PAIR] = "passage"},
    {[WORDS] = "tokens", [LABEL] = "ner_tags"},
    {[WORDS] = "tokens", [LABEL] = "tags"},
    {[WORDS] = "words", [LABEL] = "ner_tags"},
    {[WORDS] = "tokens"},
    {[WORDS] = "words"},
    {[TEXT] = "prompt", [TARGET] = "completion"},
    {[TEXT] = "prompt", [TARGET] = "response"},
    {[TEXT] = "source", [TARGET] = "target"},
    {[TEXT] = "article", [TARGET] = "highlights"},
    {[TEXT] = "document", [TARGET] = "summary"},
    {[TEXT] = "dialogue", [TARGET] = "summary"},
    {[TEXT] = "question", [TARGET] = "answer"},
    {[TEXT] = "sentence"},
    {[TEXT] = "content"},
    {[TEXT] = "review"},
};

/* The column of that name, in any case; or NULL. A struct shows only as its fields. */
static const char *find(const vocab_strings *columns, const char *name) {
    size_t n_bytes = strlen(name);
    for (size_t i = 0; i < columns->n; i++) {
        const char *column = columns->at[i];
        if (!strncasecmp(column, name, n_bytes) && (!column[n_bytes] || column[n_bytes] == '.')) return column;
    }
    return NULL;
}

void vocab_add_likely_flags(const vocab_strings *columns, vocab_buf *out) {
    for (size_t i = 0; i < VOCAB_COUNT(layouts); i++) {
        const char *const *names = layouts[i];
        bool has_all = true;
        for (size_t k = 0; k < N_FLAGS; k++) has_all &= !names[k] || find(columns, names[k]);
        if (!has_all) continue;
        for (size_t k = 0; k < N_FLAGS; k++)
            if (names[k]) vocab_buf_printf(out, " %s %.*s", flags[k], (int)strlen(names[k]), find(columns, names[k]));
        return;
    }
}
