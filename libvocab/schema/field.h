/* A field is one array of values for each record, together with the model's table that those values index. */
#pragma once

#include "base/limits.h"
#include "model/facts.h"
#include "schema/values.h"
#include "tokenizer/tokens.h"

enum { VOCAB_IGNORE = -100 }; /* how "no label" is always held and stored */

typedef enum { VOCAB_ROLE_INPUT, VOCAB_ROLE_LABEL } vocab_role;
typedef enum { VOCAB_VALUES_IDS, VOCAB_VALUES_FLOATS } vocab_value_type;

/* Which half of an encoder-decoder reads a field. Any other model treats the two alike. */
typedef enum { VOCAB_ENCODER_SIDE, VOCAB_DECODER_SIDE } vocab_side;

/* Whether each record has one bare value, or a list. */
typedef enum { VOCAB_ANY_SHAPE, VOCAB_SCALARS, VOCAB_LISTS } vocab_shape;

typedef enum {
    VOCAB_TABLE_GENERIC, /* of a plan file, which need not say what it is for */
    VOCAB_TABLE_EMBEDDING,
    VOCAB_TABLE_LM_HEAD,
    VOCAB_TABLE_CLASS_HEAD,
    VOCAB_TABLE_SEGMENTS,
    VOCAB_TABLE_POSITIONS,
    VOCAB_TABLE_MASK,
    VOCAB_TABLE_LOSS_MASK,
    VOCAB_TABLE_SEQUENCE_LENGTHS, /* no table of the model: the lengths of the sequences in a packed record */
    VOCAB_TABLE_BOXES,            /* the 2-D position tables */
    VOCAB_TABLE_ANSWER_POSITIONS, /* no table either: places in the record's own ids */
    VOCAB_TABLE_ROW_LENGTHS,      /* the field just before is a list of lists, held flat; these are the inner lengths */
    VOCAB_TABLE_EITHER_HEAD,      /* only until the binder has picked one */
    VOCAB_N_TABLE_KINDS,
} vocab_table_kind;

/* As messages and manifests spell it. */
const char *vocab_table_kind_name(vocab_table_kind kind);

/* Generic for any name that is not one of those. */
vocab_table_kind vocab_table_kind_named(const char *name);

/* Where a table's number of rows comes from. */
typedef enum {
    VOCAB_SIZE_UNKNOWN, /* n_rows is only a bound for storing the ids */
    VOCAB_SIZE_BY_DEFINITION,
    VOCAB_SIZE_FROM_MODEL,
    VOCAB_SIZE_FROM_FLAG,
    VOCAB_SIZE_FROM_PLAN,
    VOCAB_SIZE_FROM_MANIFEST,
} vocab_size_origin;

typedef struct {
    vocab_table_kind kind;
    uint32_t n_rows;
    vocab_size_origin origin;
    char size_from[256];   /* the origin in words, for reports; empty if it is unknown */
    uint32_t n_model_rows; /* where a plan file gives the size: what the model or a flag says, or 0 */
    bool is_default;       /* the config states no class count, so the model gets two */
} vocab_table;

/* The most ids that a record may have. Zeroed, there is no limit. */
typedef struct {
    uint32_t n_ids;
    bool needs_packing; /* the model has a position table, so a longer record runs only if the trainer packs */
    bool is_packed;     /* the trainer joins the records and cuts them anew, so it pads none */
    bool is_hard;       /* else a longer record is only a warning */
    enum {
        VOCAB_LIMIT_RECORDS,
        VOCAB_LIMIT_SEQUENCES,   /* each packed sequence, whose lengths are in `scope_field` */
        VOCAB_LIMIT_WITH_PROMPT, /* the record after its prompt, which is in `scope_field` */
        VOCAB_LIMIT_POSITIONS,   /* the record's own position ids are range-checked in its place */
        VOCAB_LIMIT_REPACKED,    /* --packed says that the trainer joins records and cuts them anew */
    } scope;
    size_t scope_field;
    uint32_t n_model_ids; /* where a plan file gives the limit: the hard one of the model or the flag, or 0 */
    uint32_t n_positions; /* the longest sequence that the model's position table allows; 0 if it has none */
    char from[256];
} vocab_length_limit;

/* How a field's lists stand to those of an earlier field. */
typedef enum {
    VOCAB_ALIGNMENT_UNSTATED, /* only until the binder has decided */
    VOCAB_UNALIGNED,
    VOCAB_ALIGNED,          /* it has a value for each id, and is truncated with them */
    VOCAB_ALIGNED_IF_EQUAL, /* the same, but only in records where it is as long */
    VOCAB_SHIFTED,          /* it is as long, but is truncated on its own */
    VOCAB_SUMS_TO_LENGTH,   /* its values add up to the other's length */
    VOCAB_ROWS_ALIGNED,     /* each of its values, the length of a row, is the other's length */
    VOCAB_POINTS_INTO,      /* its one value is a place in the other's list */
} vocab_alignment_kind;

typedef struct {
    vocab_alignment_kind kind;
    size_t with;       /* the earlier field */
    bool is_from_plan; /* a plan file states it, so a manifest must too */
} vocab_field_alignment;

typedef struct {
    bool is_known;
    uint32_t id;
} vocab_special_id;

/* What warnings need to know of a vocab. Zeroed, nothing is known. */
typedef struct {
    vocab_special_id start, unknown;
    bool may_have_holes; /* its library sizes a table by the highest id, so unused ids mislead no one */
} vocab_special_ids;

enum { VOCAB_MAX_END_IDS = 8 };

/* The ids that mean something to the model itself. Zeroed, it has none. */
typedef struct {
    vocab_special_id blank; /* of CTC, which no target may hold */
    vocab_special_id pad;   /* see vocab_own_pad_id */
    vocab_image_placeholder image;
    uint32_t ends[VOCAB_MAX_END_IDS]; /* that stop a decoder; known only for a field that says what it learns */
    size_t n_ends;
    bool pads_with_end;
    bool classifies_by_end; /* as BART does, which needs equally many in all records of a batch; `ends` are known then
                               too */
} vocab_model_ids;

static inline bool vocab_is_end_id(const vocab_model_ids *ids, int64_t id) {
    for (size_t i = 0; i < ids->n_ends; i++)
        if (ids->ends[i] == id) return true;
    return false;
}

/* What a pretrained model would take if it were loaded as a tagger. Zeroed, the labels cannot be meant for one. */
typedef struct {
    uint32_t n_most_tags; /* labels from here on are tokens */
    uint32_t n_classes;   /* of the head that it gets unless num_labels is set */
} vocab_tagger;

/* A field's part in a pair of a chosen and a rejected answer. */
typedef enum { VOCAB_NO_PREFERENCE, VOCAB_PREFERENCE_PROMPT, VOCAB_PREFERENCE_ANSWER } vocab_preference;

typedef struct {
    char name[64];
    vocab_role role;
    vocab_value_type type;
    vocab_side side;
    vocab_preference preference;
    vocab_table table;
    vocab_special_ids special_ids;
    vocab_field_alignment alignment;
    vocab_length_limit limit;
    vocab_model_ids model_ids;
    uint32_t n_ids_if_empty; /* the special ids that an empty text gives */

    /* Of labels. */
    uint32_t n_embedding_rows; /* beside a language-model head: the model's embedding, or 0 if unknown */
    vocab_tagger tagger;       /* beside a language-model head too */
    vocab_audio_frames frames; /* of a speech encoder */
    vocab_shape shape;         /* where it decides between the heads, every record must have it */
    bool takes_models_task;    /* the model's task decides whether they are classes or floats */
    bool is_causal;        /* a decoder predicts each id from those before, so never the first; of a loss mask too */
    bool needs_targets;    /* an empty list is an error */
    bool has_one_class;    /* its head scores a whole record, so a list may hold only one class */
    bool has_class_per_id; /* its head scores each token, so one bare class will not do */
    bool is_multi_label;   /* its floats are probabilities */

    bool allows_swapped_corners; /* of boxes */
    bool may_be_padded;          /* it comes as ids, for a model that must be told which are padding */
    bool repeats_ids;            /* the model needs it to hold the tokens of the field that it is aligned with */

    const vocab_tokens *tokens;         /* the vocab or the names of the classes; or NULL */
    const struct vocab_id_remap *remap; /* a plan file's remap and unknown id; or NULL */
} vocab_field;

static inline bool vocab_field_is_classes(const vocab_field *field) {
    return field->table.kind == VOCAB_TABLE_CLASS_HEAD;
}

static inline bool vocab_field_is_tokens(const vocab_field *field) {
    return field->table.kind == VOCAB_TABLE_EMBEDDING || field->table.kind == VOCAB_TABLE_LM_HEAD;
}

/* Whether it holds the labels of a language-model head. */
static inline bool vocab_field_is_targets(const vocab_field *field) {
    return field->role == VOCAB_ROLE_LABEL && field->table.kind == VOCAB_TABLE_LM_HEAD;
}

static inline bool vocab_field_is_mask(const vocab_field *field) {
    return field->table.kind == VOCAB_TABLE_MASK || field->table.kind == VOCAB_TABLE_LOSS_MASK;
}

/* Whether it holds lengths or places, which index no table of the model. Its size is then only a bound. */
static inline bool vocab_field_is_layout(const vocab_field *field) {
    vocab_table_kind kind = field->table.kind;
    return kind == VOCAB_TABLE_SEQUENCE_LENGTHS || kind == VOCAB_TABLE_ROW_LENGTHS ||
           kind == VOCAB_TABLE_ANSWER_POSITIONS;
}

/* Whether a field holds a list of lists, whose inner lengths are the next field. */
static inline bool vocab_field_is_nested(const vocab_field *fields, size_t n_fields, size_t index) {
    return index + 1 < n_fields && fields[index + 1].table.kind == VOCAB_TABLE_ROW_LENGTHS;
}

/* What a plan file or a manifest means by `aligned_with`. */
static inline vocab_field_alignment vocab_stated_alignment(const vocab_field *field, size_t with) {
    vocab_field_alignment alignment = {.kind = VOCAB_ALIGNED, .with = with, .is_from_plan = true};
    if (field->table.kind == VOCAB_TABLE_SEQUENCE_LENGTHS) alignment.kind = VOCAB_SUMS_TO_LENGTH;
    if (field->table.kind == VOCAB_TABLE_ANSWER_POSITIONS) alignment.kind = VOCAB_POINTS_INTO;
    return alignment;
}

/* The field that holds the model's input ids, or VOCAB_NO_FIELD. */
int vocab_find_input_ids(const vocab_field *fields, size_t n_fields);

bool vocab_has_labels(const vocab_field *fields, size_t n_fields);

/* The field of that name, or VOCAB_NO_FIELD. */
int vocab_find_field(const vocab_field *fields, size_t n_fields, const char *name);
