/* What a descriptor's functions are given, and the phrases that several of them use. Ids and sizes are written without
 * separators, so that they can be pasted into a config. */
#pragma once

#include "findings/finding.h"
#include "validate/run_state.h"

/* A finding that is being put into words, and the facts to draw on. */
typedef struct {
    vocab_finding *finding;
    vocab_buf *message, *help; /* the finding's */
    const vocab_run_state *state;
    const vocab_request *request;

    /* All NULL if the finding is about no field. */
    const vocab_field *field;
    const vocab_field_stats *stats;
    const char *column; /* that the field's values are read from; NULL too if they are made from text */
} vocab_wording;

vocab_wording vocab_wording_of(vocab_finding *finding, const vocab_run_state *state);

/* Whether the field has a vocab, and its largest id is past that too. */
static inline bool vocab_is_past_the_vocab(const vocab_wording *w) {
    return w->field->tokens && !vocab_field_is_classes(w->field) && w->stats->max >= (int64_t)w->field->tokens->by_id.n;
}

static inline bool vocab_is_of_mix(const vocab_wording *w) {
    return w->state->mixture.sources.n;
}

/* Whether the finding would refuse the run without --strict. */
bool vocab_is_error_by_itself(const vocab_wording *w);

/* Adds a token in double quotes, clipped if it is long. */
void vocab_add_token(vocab_buf *out, vocab_str token);

/* ---- Messages ---- */

/* "1 record is" or "2 records are", with the finding's count. */
void vocab_say_subject(const vocab_wording *w, const char *noun, const char *singular_verb, const char *plural_verb);

/* "TEXT in 2 records", with the finding's count; only the text if the noun is NULL. */
void vocab_say_counted(const vocab_wording *w, const char *text, const char *noun);

/* "embedding of 5 rows". */
void vocab_say_table(const vocab_wording *w, vocab_table_kind kind, uint32_t n_rows);

/* ---- Notes and help ---- */

#define vocab_note(w, ...) vocab_strings_take(&(w)->finding->notes, vocab_format(__VA_ARGS__))

/* Empties `sentence` into a note. */
void vocab_note_buf(const vocab_wording *w, vocab_buf *sentence);

/* Says where the size of the field's table came from. */
void vocab_note_size(const vocab_wording *w);

/* Follows a change to the data with the flag that makes the same change in vocabc's output, and nowhere else. */
void vocab_help_or_repair(const vocab_wording *w, const char *flag);
