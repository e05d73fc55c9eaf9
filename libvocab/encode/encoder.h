/* Encoders turn a record's cells into fields. To add one, write its file, and give it an encoding in plan/encoders.c.
 */
#pragma once

#include "chat/format.h"
#include "encode/batch.h"
#include "encode/classes.h"

typedef struct vocab_encoder vocab_encoder;

typedef struct {
    /* Makes one thread's state, or NULL when out of memory. An encoder that needs none leaves both hooks NULL. */
    void *(*worker_new)(const vocab_encoder *encoder);
    void (*worker_free)(void *worker);

    /* Sets how many records one record of the corpus gives; NULL if that is always one. `encode` is then called for
     * each, with its number in batch->output_index. Returns false only when out of memory. */
    bool (*count_outputs)(const vocab_encoder *encoder, void *worker, const vocab_record *record, vocab_batch *batch,
                          size_t *n_outputs);

    /* Appends one record to each of its fields. What it cannot read goes to the batch's faults. Returns false only when
     * out of memory. */
    bool (*encode)(const vocab_encoder *encoder, void *worker, const vocab_record *record, vocab_batch *batch);
} vocab_encoder_kind;

struct vocab_encoder {
    const vocab_encoder_kind *kind;
    uint8_t columns[VOCAB_MAX_FIELDS], fields[VOCAB_MAX_FIELDS]; /* the cells that it reads; the fields that it fills */
    size_t n_columns, n_fields;
    const vocab_column_names *column_names;
    const vocab_encoder *inner; /* that it hands a part of its work to; or NULL */

    const vocab_tokenizer *tokenizer; /* for ids it is optional, and says which are special */
    size_t n_cache_bytes;
    const vocab_chat_format *chat_format;
    const vocab_tensor_input *tensor;
    const struct vocab_symbols *symbols;
    vocab_str separator; /* for joining a list of strings */

    int64_t ignore_index;         /* in labels */
    const vocab_classes *classes; /* or NULL */
    bool takes_booleans;
    bool takes_scalars; /* as an input too */
    bool skips_absent;  /* a record may lack the column of images */
};

/* A text, or a pair of texts, into token ids. A second field gets their segment ids. */
extern const vocab_encoder_kind vocab_encode_subwords;

/* The same for a question and its context. A third column has the answers, whose span fills two more fields. */
extern const vocab_encoder_kind vocab_encode_question;

/* A prompt, its completion and the end token as one text. The second field has the same ids, with the prompt's
 * ignored. */
extern const vocab_encoder_kind vocab_encode_prompt_completion;

/* The last columns of the next two, which are a chat's tools and its template's keyword arguments. */
enum { VOCAB_N_CHAT_COLUMNS = 2 };

/* A chat into the ids of one or more records. The second field has the same ids, with all but the targets ignored. */
extern const vocab_encoder_kind vocab_encode_chat;

/* A preference pair into a field for its prompt and one for each side; or into two whose sides keep the prompt. */
extern const vocab_encoder_kind vocab_encode_preference;

/* A list of words into token ids. An inner encoder of ids reads a tag for each word, or one class. */
extern const vocab_encoder_kind vocab_encode_pretokenized;

/* Joins a list of strings, and gives the inner encoder the text as its cell 0. Any other cell is passed on as it is. */
extern const vocab_encoder_kind vocab_encode_joined;

/* Whole numbers as they are, or classes by name: a list of them or, for a label, one alone. */
extern const vocab_encoder_kind vocab_encode_ids;

/* Appends one such value, and says whether the cell was one. */
bool vocab_encode_id_cell(const vocab_encoder *encoder, const vocab_cell *cell, size_t position, vocab_batch *batch,
                          bool may_report);

/* A list of lists of such numbers. The second field gets the inner lengths. */
extern const vocab_encoder_kind vocab_encode_nested;

/* A place in the ids that its field points into. */
extern const vocab_encoder_kind vocab_encode_position;

/* Each sets a column of images, or of their grids, against the placeholders in its field, which is filled already. */
extern const vocab_encoder_kind vocab_encode_images, vocab_encode_image_grids;

/* Sets the length of a record's audio against the CTC target in its field, which is filled already. */
extern const vocab_encoder_kind vocab_encode_audio_length;

/* Sets a sound or a picture against the model's input, and a sound also against such a target. */
extern const vocab_encoder_kind vocab_encode_tensor;

/* As many floats as the field's table has rows. */
extern const vocab_encoder_kind vocab_encode_floats;
