/* A plan lists a run's fields, and how each is made from a record. Flags, a plan file and a manifest each state one;
 * schema/bind.h then sets it against the model, and plan/encoders.h makes its encoders. */
#pragma once

#include "chat/format.h"
#include "encode/classes.h"
#include "encode/symbols.h"
#include "plan/context.h"

typedef enum {
    VOCAB_AS_SUBWORD, /* a text, or a pair of texts, through a tokenizer */
    VOCAB_AS_WORDS,   /* these two through a table of symbols */
    VOCAB_AS_CHARS,
    VOCAB_AS_CLASSES,
    VOCAB_AS_IDS,
    VOCAB_AS_FLOATS,
    VOCAB_AS_PRETOKENIZED, /* a list of words, each through a tokenizer */
    VOCAB_AS_COMPLETION,   /* a text that continues the field that this one is aligned with, as its labels */
    VOCAB_AS_SEGMENTS,     /* the segment ids of the field that this one is aligned with */
    VOCAB_AS_ANSWERS, /* where the answer starts in the pair that this field points into; in a second, where it ends */
    VOCAB_AS_ROW_LENGTHS, /* makes the field before a list of lists, and has their lengths */
    VOCAB_AS_CHAT,        /* the plan's first field reads the columns, and has the ids; the second has their labels */
    VOCAB_AS_PREFERENCE,  /* the same for the first two or three fields: the prompt if there are three, and the sides */
    VOCAB_AS_STORED,      /* read from shards */
} vocab_encoding;

static inline bool vocab_encoding_is_integers(vocab_encoding encoding) {
    return encoding == VOCAB_AS_CLASSES || encoding == VOCAB_AS_IDS;
}

/* Whether it may go through a chat template. */
static inline bool vocab_encoding_renders(vocab_encoding encoding) {
    return encoding == VOCAB_AS_CHAT || encoding == VOCAB_AS_PREFERENCE;
}

static inline bool vocab_encoding_tokenizes(vocab_encoding encoding) {
    return encoding == VOCAB_AS_SUBWORD || encoding == VOCAB_AS_PRETOKENIZED || vocab_encoding_renders(encoding);
}

typedef struct {
    const char *name;
    const char *named_by; /* "--text" or "the plan", for messages; NULL if it was found unasked */
    bool is_optional;     /* a file may lack it */
} vocab_source_column;

/* How one field is made. It borrows all that it points to. */
typedef struct {
    vocab_encoding encoding;
    vocab_source_column columns[6]; /* the most are those of a chat in Alpaca's spelling */
    size_t n_columns;
    const char *file;           /* whose lines stand for the column; or NULL */
    const vocab_str *separator; /* that joins a list of strings into one text; or NULL */
    bool is_lenient;            /* it takes booleans, and a bare number as an input */

    bool has_own_vocab; /* else it gets the job's tokenizer or classes, if its table calls for them */
    const vocab_tokenizer *tokenizer;
    const vocab_symbols *symbols;
    const vocab_classes *classes;
} vocab_field_source;

enum { VOCAB_N_TOKENIZER_USES = 4 }; /* for pairs or not, and with an end token or not */

/* It points into itself and into the job, so neither may move. Zeroed, it is empty. */
typedef struct {
    size_t n_fields;
    vocab_field fields[VOCAB_MAX_FIELDS];
    vocab_field_source sources[VOCAB_MAX_FIELDS];

    /* Columns that would have become fields, had the corpus's first records had them. */
    const char *forbidden_columns[VOCAB_MAX_FIELDS];
    size_t n_forbidden_columns;

    /* A column that is stored in no field, but set against the main field's ids or the model's input. */
    struct {
        const char *column; /* or NULL */
        enum { VOCAB_IMAGES, VOCAB_IMAGE_GRIDS, VOCAB_AUDIO_LENGTH, VOCAB_TENSOR } kind;
        vocab_tensor_input tensor;
        bool may_be_absent; /* the first records lack it, so a record without it may have its media elsewhere */
    } media;

    /* The job's own vocab and classes, which plan/vocabs.h loads. */
    vocab_tokenizer *tokenizers[VOCAB_N_TOKENIZER_USES];
    const vocab_tokenizer *tokenizer; /* the first of them, or NULL */
    vocab_classes classes;

    vocab_chat_format chat_format; /* which plan/chats.h loads */
} vocab_plan;

/* Returns the new field. */
vocab_field *vocab_plan_add_field(vocab_plan *plan, vocab_field field, vocab_field_source source);

/* Whether the field has a tag for each word, and is the first that is so aligned with a list of words. */
bool vocab_plan_is_tags(const vocab_plan *plan, size_t field);

/* Whether a later field continues this one's text. */
bool vocab_plan_has_completion(const vocab_plan *plan, size_t field);

/* The field of input ids or, in a plan without one, the first. Findings about the vocab are reported on it. */
size_t vocab_plan_main_field(const vocab_plan *plan);

/* Makes the plan's fields the run's, and tells advice which columns they come from. */
void vocab_plan_attach(const vocab_plan *plan, vocab_run_state *state);

void vocab_plan_free(vocab_plan *plan);
