/* Records as text for people to read, with their targets marked: for `dump --show` and for the HTML page. */
#pragma once

#include "schema/field.h"

/* These stand around each run of targets. In users' text they are escaped, as control characters are. */
#define VOCAB_TARGET_START "⟦"
#define VOCAB_TARGET_END "⟧"

/* One record's part of a field. */
typedef struct {
    const uint32_t *at;
    uint32_t tagged_length;
} vocab_record_values;

/* Moves `record`, which has an entry for each field, to the record at `index`: the first, or the one after its own. */
void vocab_advance_record(vocab_record_values *record, const vocab_field_data *data, size_t n_fields, size_t index);

/* How a vocab's tokens show where words part. */
typedef enum {
    VOCAB_WHOLE_WORDS, /* they do not */
    VOCAB_PLAIN_SPACES,
    VOCAB_METASPACES,   /* ▁the, with <0x0A> for a byte */
    VOCAB_WORD_PIECES,  /* ##ing */
    VOCAB_WORD_ENDINGS, /* the</w> */
    VOCAB_N_SPACINGS,
} vocab_spacing;

typedef struct {
    const vocab_field *fields;
    size_t n_fields;
    const vocab_tokens *tokens[VOCAB_MAX_FIELDS]; /* NULL where ids are shown as numbers */
    vocab_spacing spacings[VOCAB_MAX_FIELDS];
    bool abridges; /* leaves out the middle of each long run, and the end of a long record */
} vocab_record_layout;

vocab_record_layout vocab_record_layout_of(const vocab_field *fields, size_t n_fields, bool abridges);

/* Whether a loss mask, token labels or preference pairs pick targets out of the text. */
bool vocab_fields_have_targets(const vocab_field *fields, size_t n_fields);

/* Adds a line that names each field of tokens or labels, and then its text, indented. It is safe to print. */
void vocab_add_record_text(vocab_buf *out, const vocab_record_layout *layout, const vocab_record_values *record);

/* Adds such a text, with `before` and `after` around each run of targets and its marks. */
void vocab_add_wrapping_targets(vocab_buf *out, vocab_str text, const char *before, const char *after);
