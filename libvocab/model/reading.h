/* The steps that fill in a model from its config and weights, either of which may be empty. */
#pragma once

#include "model/config.h"
#include "model/files.h"
#include "model/weights.h"

/* Zeroed, the model has no adapter. */
typedef struct {
    vocab_config config;
    vocab_weights weights; /* they outrank the base's */
    vocab_size prompt;     /* the virtual tokens of prompt tuning */
} vocab_adapter;

typedef struct {
    vocab_config config;
    vocab_config generation; /* generation_config.json, if there is one */
    vocab_weights weights;
    vocab_adapter adapter;
    bool has_no_embedding; /* it reads sound or pictures, and has no decoder */
    vocab_model *model;
    vocab_strings *conflicts;         /* where the sizes go on which the config and the weights disagree */
    VOCAB_VEC(const void *) reported; /* the tensors and config values that a conflict or a note has named */
    vocab_error *err;
} vocab_model_reading;

/* Runs all the steps, and so fills in the model but for its folder. */
vocab_status vocab_read_tables(vocab_model_reading *reading);

void vocab_read_objective(vocab_model_reading *reading);
void vocab_read_image_placeholder(vocab_model_reading *reading);
void vocab_read_audio_frames(vocab_model_reading *reading);
void vocab_read_tensor_input(vocab_model_reading *reading);

/* Each needs the model's shape to be known. */
vocab_status vocab_read_classes(vocab_model_reading *reading);
vocab_status vocab_read_positions(vocab_model_reading *reading);
void vocab_read_declared_ids(vocab_model_reading *reading);

/* Takes `name`, which is NULL if making it failed. Once all are added, drop those that several classes share. */
vocab_status vocab_add_class_name(vocab_model_reading *reading, char *name, int64_t id);
void vocab_drop_ambiguous_names(vocab_model *model);

/* ---- What other libraries put around a model ---- */

/* Before the steps. Adds the files of the adapter's base to `files`. */
vocab_status vocab_open_adapter(vocab_model_reading *reading, vocab_model_files *files);

/* After them. */
vocab_status vocab_read_setfit_head(vocab_model_reading *reading, const vocab_model_files *files);

/* The virtual tokens of prompt tuning take positions from every record. */
vocab_status vocab_subtract_prompt(vocab_model *model, uint32_t n_tokens, vocab_error *err);

/* sentence-transformers cuts text to `max_seq_length`, which is no help if that is past the position table. */
void vocab_set_truncation(vocab_model *model, uint64_t max_seq_length);

/* ---- Finding a table among the weights ---- */

/* The half of an encoder-decoder that a tensor must belong to. */
typedef enum { VOCAB_EITHER_TENSORS, VOCAB_ENCODER_TENSORS, VOCAB_DECODER_TENSORS } vocab_tensor_side;

/* The half that takes input_ids. */
vocab_tensor_side vocab_input_side(const vocab_model_reading *reading);

typedef struct {
    const char *names; /* what may come before ".weight", with spaces between; the first that any tensor has wins */
    vocab_tensor_side side;
    uint32_t n_extra; /* rows that the tensor has beyond what the config states */
} vocab_table_query;

/* *size comes in as the config has it, and is replaced by the tensor's if that can be trusted; if they differ, that is
 * a conflict. Sets *is_stored, which may be NULL, if there is any such tensor. */
vocab_status vocab_prefer_weights(vocab_model_reading *reading, vocab_table_query query, vocab_size *size,
                                  bool *is_stored);
