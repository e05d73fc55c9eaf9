/* What is known of a model: the sizes of its tables, its length limits, its classes and its special ids. */
#pragma once

#include "base/buf.h"

typedef enum { VOCAB_FLOAT16, VOCAB_BFLOAT16, VOCAB_FLOAT32, VOCAB_FLOAT64 } vocab_float_type;

/* Where a table's values lie. */
typedef struct {
    const char *file; /* NULL unless they are floats in a safetensors file */
    uint64_t offset, n_row_bytes;
    vocab_float_type type;
} vocab_table_data;

/* A number of rows or positions, and where it came from. Zeroed, it is unknown. */
typedef struct {
    uint32_t n;
    char from[256];       /* for messages: the file, and the key or tensor */
    bool is_from_weights; /* otherwise a config or a flag states it */
    const void *source;   /* identifies that tensor or config value while the model is being read; never followed */
    vocab_table_data data;
} vocab_size;

typedef enum {
    VOCAB_POSITIONS_UNKNOWN,
    VOCAB_POSITIONS_ANY,  /* the model has no limit */
    VOCAB_POSITIONS_SOFT, /* it was trained to this length, but runs on longer records */
    VOCAB_POSITIONS_HARD, /* it has a position table, and crashes on a longer record */
} vocab_positions_kind;

typedef struct {
    vocab_positions_kind kind;
    vocab_size longest; /* the most ids that a record may have */
    vocab_size table;   /* of a hard limit: the rows that a record's own position ids may index */
} vocab_positions;

typedef enum {
    VOCAB_MODEL_UNKNOWN,
    VOCAB_MODEL_ENCODER,
    VOCAB_MODEL_DECODER,
    VOCAB_MODEL_ENCODER_DECODER,
} vocab_model_shape;

/* What the model's architecture is trained to do. */
typedef enum {
    VOCAB_OBJECTIVE_OTHER, /* or unknown */
    VOCAB_OBJECTIVE_MASKED_LM,
    VOCAB_OBJECTIVE_MULTIPLE_CHOICE,
    VOCAB_OBJECTIVE_QUESTION_ANSWERING,
    VOCAB_OBJECTIVE_CTC, /* its head is `lm_head` */
} vocab_objective;

/* The token that a vision-language model replaces with a piece of an image. */
typedef struct {
    bool is_known;
    uint32_t id;
    uint32_t n_per_image;         /* 0 if that depends on the image */
    uint32_t n_patches_per_token; /* of the patches that image_grid_thw counts; 0 if the model takes no such grid */
} vocab_image_placeholder;

/* How a speech encoder's convolutions turn its input into frames. Zeroed, that is unknown. */
typedef struct {
    uint32_t window, stride;  /* the inputs that the first frame takes, and each further frame */
    uint64_t n_fewest_inputs; /* SpecAugment crashes on a batch that is shorter than one of its masks */
    bool zeroes_infinity;     /* ctc_zero_infinity */
} vocab_audio_frames;

/* Which lengths a model takes on an axis, given the axis's `n`. */
typedef enum {
    VOCAB_AXIS_FIXED,  /* that alone */
    VOCAB_AXIS_USUAL,  /* that, and perhaps others */
    VOCAB_AXIS_FROM,   /* any from that on, and perhaps less */
    VOCAB_AXIS_PADDED, /* any, and they may differ between records */
} vocab_axis_kind;

typedef struct {
    vocab_axis_kind kind;
    uint32_t n;
    uint32_t n_in_first_record; /* in a plan, where all records must agree with that; or 0 */
} vocab_axis;

enum { VOCAB_MAX_AXES = 4 };

/* The tensor that a model takes for one record's sound or picture. Zeroed, it is unknown or there is none. */
typedef struct {
    const char *column; /* static */
    bool is_sound;
    size_t n_axes;
    vocab_axis axes[VOCAB_MAX_AXES];
} vocab_tensor_input;

typedef enum { VOCAB_TASK_CLASSES, VOCAB_TASK_MULTI_LABEL, VOCAB_TASK_REGRESSION, VOCAB_TASK_UNSTATED } vocab_task;

typedef struct {
    char key[32]; /* "pad_token_id" and the like */
    int64_t id;
    char from[256];
    bool is_decoders;      /* it indexes decoder_embedding */
    bool is_stop_id_alone; /* an end id that only generation_config.json gives */
} vocab_declared_id;

typedef struct {
    char *name;
    int64_t id;
} vocab_class_name;

/* The library whose calls load, train and resize the model. */
typedef enum {
    VOCAB_LIBRARY_UNKNOWN,      /* plain PyTorch, or bare weights */
    VOCAB_LIBRARY_TRANSFORMERS, /* so it has resize_token_embeddings */
    VOCAB_LIBRARY_PEFT,
    VOCAB_LIBRARY_SENTENCE_TRANSFORMERS,
    VOCAB_LIBRARY_SETFIT,
} vocab_library;

/* Zeroed, it is empty. Where the weights and the config disagree, the size is that of the weights. */
typedef struct {
    char type[64]; /* the config's model_type, or empty */
    vocab_library library;
    vocab_model_shape shape;
    vocab_objective objective;
    vocab_image_placeholder image;
    vocab_audio_frames frames;
    vocab_tensor_input tensor;
    uint32_t blank_id;          /* for CTC */
    bool is_classifier;         /* its architecture ends in Classification, or its weights hold a class head */
    bool classifies_tokens;     /* its architecture ends in ForTokenClassification, so labels are lists */
    bool shifts_labels;         /* its loss sets each label against the output at the position before */
    bool reads_no_text;         /* its input is sound or pictures, so only its labels are ids */
    bool one_row_is_regression; /* its loss is then the squared error, as in a sequence classifier of transformers */
    bool truncates_text;        /* its library tokenizes text itself, and cuts it to a length that the positions take */

    vocab_size embedding, lm_head;
    vocab_size decoder_embedding; /* of an encoder-decoder; the same as `embedding` if they share it */
    vocab_size class_head;        /* it has been trained if its size is from the weights */
    vocab_size segments;
    vocab_size boxes; /* the rows of each 2-D position table */
    vocab_positions positions, decoder_positions;
    const char *no_class_head; /* why class_head is unknown, if there is more to say than that; static */
    bool has_default_classes;  /* the config states no class count, so class_head is the 2 that it would be given */
    bool has_ambiguous_head;   /* labels may be for another head than lm_head, of unknown size */
    bool ignores_segments;     /* the model is known to have no segment table */
    bool segments_are_tokens;  /* segment ids index the token embedding, as in GPT-2 */
    bool clips_box_sizes;      /* so a box whose corners are swapped does not crash it */

    vocab_task task;                     /* the config's problem_type */
    VOCAB_VEC(vocab_class_name) classes; /* its label2id */
    VOCAB_VEC(vocab_declared_id) declared;

    vocab_strings conflicts;    /* a sentence for each size on which the config and the weights disagree */
    vocab_strings not_checked;  /* a sentence for anything else that could not be established */
    vocab_strings weight_files; /* owns the paths in each table's data */
    char *folder;               /* where to look for its vocab; or NULL */
} vocab_model;

/* Whether the model is trained as transformers' Trainer does it. */
static inline bool vocab_library_has_trainer(vocab_library library) {
    return library == VOCAB_LIBRARY_TRANSFORMERS || library == VOCAB_LIBRARY_PEFT;
}
