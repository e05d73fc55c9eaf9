/* The order of the steps, and the first of them: the model's shape, and its tables of tokens and segments. */
#include <stdio.h>

#include "model/reading.h"

static const char embedding_tensors[] =
    "word_embeddings wte embed_tokens embed_in tok_embeddings shared tokens_embed token_embedding";
static const char head_tensors[] =
    "lm_head lm_head.decoder predictions.decoder vocab_projector embed_out proj_out generator_lm_head";

static vocab_model_shape find_shape(const vocab_config *config) {
    const vocab_json *root = config->json.root;
    vocab_model_shape usual = config->input.family->shape;
    if (config->has_own_decoder) return VOCAB_MODEL_ENCODER_DECODER;
    /* One half of an encoder-decoder, or an encoder put to work as a decoder. */
    if (vocab_config_is(config, "EncoderModel ForMaskedLM WithLMHeadModel XLNetLMHeadModel"))
        return VOCAB_MODEL_ENCODER;
    if (vocab_config_is(config, "ForCausalLM LMHeadModel")) return VOCAB_MODEL_DECODER;
    if (usual == VOCAB_MODEL_ENCODER_DECODER && vocab_config_is(config, "ForTokenClassification"))
        return VOCAB_MODEL_ENCODER;
    return vocab_json_flag(root, "is_encoder_decoder", false) ? VOCAB_MODEL_ENCODER_DECODER : usual;
}

/* A table with a row for each token. */
typedef struct {
    vocab_size size; /* the config's, until the weights have been searched */
    bool is_stored;
} token_table;

static vocab_status search_weights(vocab_model_reading *reading, const char *usual_names, const char *own_name,
                                   vocab_tensor_side side, token_table *table) {
    char names[256];
    snprintf(names, sizeof names, "%s %s", usual_names, own_name ? own_name : "");
    return vocab_prefer_weights(reading, (vocab_table_query){.names = names, .side = side}, &table->size,
                                &table->is_stored);
}

/* Tied tables are one tensor, which a file may store under the name of either. */
static void tie(token_table *table, token_table *other) {
    if (!other->is_stored)
        *other = *table;
    else if (!table->is_stored)
        *table = *other;
}

/* *is_shared says that the decoder has no vocab of its own. */
static vocab_status read_stated_sizes(vocab_model_reading *reading, vocab_size *input, vocab_size *output,
                                      bool *is_shared) {
    const vocab_config *config = &reading->config;
    VOCAB_TRY(vocab_config_size(&config->input, "src_vocab_size vocab_size", input, reading->err));
    if (input->n) input->n += config->input.family->n_input_only;
    if (!vocab_json_flag(config->json.root, "share_encoder_decoder_embeddings", false))
        VOCAB_TRY(vocab_config_size(&config->decoder, "decoder_vocab_size tgt_vocab_size", output, reading->err));
    *is_shared = !output->n && !config->has_own_decoder;
    return output->n ? VOCAB_OK : vocab_config_size(&config->decoder, "vocab_size", output, reading->err);
}

static bool has_tied_head(const vocab_config_view *view) {
    return !view->family->n_input_only &&
           !vocab_json_is(vocab_config_get(view, "tie_word_embeddings", NULL), VOCAB_JSON_FALSE);
}

static vocab_status read_token_tables(vocab_model_reading *reading) {
    const vocab_config *config = &reading->config;
    vocab_model *model = reading->model;
    bool has_decoder = model->shape == VOCAB_MODEL_ENCODER_DECODER, is_shared;
    token_table input = {0}, head = {0};
    VOCAB_TRY(read_stated_sizes(reading, &input.size, &head.size, &is_shared));
    token_table decoder = head;
    uint32_t n_stated = input.size.n;
    VOCAB_TRY(
        search_weights(reading, embedding_tensors, config->input.family->embedding, vocab_input_side(reading), &input));
    if (has_decoder)
        VOCAB_TRY(search_weights(reading, embedding_tensors, config->decoder.family->embedding, VOCAB_DECODER_TENSORS,
                                 &decoder));
    VOCAB_TRY(search_weights(reading, head_tensors, config->decoder.family->head, VOCAB_EITHER_TENSORS, &head));
    /* An adapter with a resized embedding loads only after resize_token_embeddings, which these tables follow. */
    bool is_resized = reading->adapter.weights.tensors.n && n_stated && input.size.n != n_stated;
    if (is_resized && head.size.n == n_stated) head.size = input.size;
    if (is_resized && decoder.size.n == n_stated) decoder.size = input.size;
    /* An adapter that classifies leaves out the head that its base stores. */
    bool has_head = !model->is_classifier || (head.is_stored && !reading->config.architecture.n);

    if (has_decoder && is_shared) tie(&input, &decoder);
    if (has_tied_head(&config->decoder)) tie(has_decoder ? &decoder : &input, &head);
    if (has_decoder && is_shared) tie(&input, &decoder); /* in case only the head was stored */
    model->embedding = input.size;
    if (has_decoder) model->decoder_embedding = decoder.size;
    if (has_head) model->lm_head = head.size;
    return VOCAB_OK;
}

static vocab_status read_segments(vocab_model_reading *reading) {
    const vocab_config_view *view = &reading->config.input;
    vocab_model *model = reading->model;
    if (view->family->segments == VOCAB_SEGMENTS_IGNORED) {
        model->ignores_segments = true;
    } else if (view->family->segments == VOCAB_SEGMENTS_EMBEDDING) {
        model->segments = model->embedding;
        model->segments_are_tokens = true;
    } else {
        VOCAB_TRY(vocab_config_size(view, "type_vocab_size", &model->segments, reading->err));
        vocab_table_query query = {.names = "token_type_embeddings", .side = vocab_input_side(reading)};
        VOCAB_TRY(vocab_prefer_weights(reading, query, &model->segments, NULL));
        model->ignores_segments = !model->segments.n && vocab_config_get(view, "type_vocab_size", NULL);
    }
    return VOCAB_OK;
}

static vocab_status read_boxes(vocab_model_reading *reading) {
    const vocab_config_view *view = &reading->config.input;
    vocab_model *model = reading->model;
    if (!view->family->boxes) return VOCAB_OK;
    model->clips_box_sizes = view->family->boxes == VOCAB_BOXES_SIZES_CLIPPED;
    VOCAB_TRY(vocab_config_size(view, "max_2d_position_embeddings", &model->boxes, reading->err));
    return vocab_prefer_weights(reading, (vocab_table_query){.names = "x_position_embeddings"}, &model->boxes, NULL);
}

/* A model of sound or pictures with no decoder. Any vocab_size in its config is that of a CTC head. */
static vocab_status read_head_alone(vocab_model_reading *reading) {
    vocab_model *model = reading->model;
    model->shape = VOCAB_MODEL_ENCODER;
    model->positions.kind = VOCAB_POSITIONS_ANY;
    model->ignores_segments = true;
    VOCAB_TRY(vocab_read_classes(reading));
    vocab_read_audio_frames(reading);
    if (model->objective != VOCAB_OBJECTIVE_CTC) return VOCAB_OK;
    VOCAB_TRY(vocab_config_size(&reading->config.input, "vocab_size", &model->lm_head, reading->err));
    vocab_read_declared_ids(reading);
    return vocab_prefer_weights(reading, (vocab_table_query){.names = "lm_head ctc_head"}, &model->lm_head, NULL);
}

static vocab_status read_text_model(vocab_model_reading *reading) {
    const vocab_config_view *view = &reading->config.input;
    vocab_model *model = reading->model;
    model->shape = find_shape(&reading->config);
    /* Half of an encoder-decoder, such as BartForCausalLM, leaves the shift to the whole. */
    model->shifts_labels = model->shape == VOCAB_MODEL_DECODER && view->family->shape != VOCAB_MODEL_ENCODER_DECODER &&
                           !view->family->takes_shifted_labels;
    VOCAB_TRY(vocab_read_classes(reading));
    VOCAB_TRY(read_token_tables(reading));
    VOCAB_TRY(read_segments(reading));
    VOCAB_TRY(vocab_read_positions(reading));
    VOCAB_TRY(read_boxes(reading));
    vocab_read_image_placeholder(reading);
    vocab_read_declared_ids(reading);
    if (view->type.n && !*view->family->types)
        vocab_strings_take(&model->not_checked,
                           vocab_format("the model type %.*s is not a known one, so its use of positions is not known",
                                        VOCAB_SHOWN(view->type)));
    return VOCAB_OK;
}

static vocab_status run_steps(vocab_model_reading *reading) {
    vocab_model *model = reading->model;
    vocab_str type = vocab_config_type(&reading->config);
    snprintf(model->type, sizeof model->type, "%.*s", (int)type.n, type.at);
    bool is_transformers = reading->config.input.type.n || vocab_json_get(reading->config.json.root, "architectures");
    if (!model->library && is_transformers) model->library = VOCAB_LIBRARY_TRANSFORMERS;
    vocab_read_objective(reading);
    vocab_read_tensor_input(reading);
    VOCAB_TRY(reading->has_no_embedding ? read_head_alone(reading) : read_text_model(reading));
    bool failed = model->declared.failed || model->conflicts.failed || model->not_checked.failed;
    return failed || reading->reported.failed ? vocab_fail_memory(reading->err) : VOCAB_OK;
}

vocab_status vocab_read_tables(vocab_model_reading *reading) {
    vocab_status rc = run_steps(reading);
    VOCAB_RELEASE(&reading->reported);
    return rc;
}
