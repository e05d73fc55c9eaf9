/* Reading a model: its shape, and its tables of tokens and segments. */
#include "model/model.h"

#include <stdio.h>

#include "model/locate.h"
#include "model/tables.h"

static const char embedding_tensors[] =
    "word_embeddings wte embed_tokens embed_in tok_embeddings shared tokens_embed token_embedding";
static const char head_tensors[] =
    "lm_head lm_head.decoder predictions.decoder vocab_projector embed_out proj_out generator_lm_head";

typedef struct {
    char text[VOCAB_MAX(sizeof embedding_tensors, sizeof head_tensors) + 32];
} tensor_names;

static tensor_names with_own(const char *usual, const char *own) {
    tensor_names names;
    snprintf(names.text, sizeof names.text, "%s %s", usual, own ? own : "");
    return names;
}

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

/* *out is the decoder's size in the config; *is_own says that it is no mere copy of the input's. */
static vocab_status read_decoder_size(vocab_model_reading *reading, vocab_size *out, bool *is_own) {
    const vocab_config *config = &reading->config;
    if (!vocab_json_flag(config->json.root, "share_encoder_decoder_embeddings", false))
        VOCAB_TRY(vocab_config_size(&config->decoder, "decoder_vocab_size tgt_vocab_size", out, reading->err));
    *is_own = out->n || config->has_own_decoder;
    return out->n ? VOCAB_OK : vocab_config_size(&config->decoder, "vocab_size", out, reading->err);
}

static vocab_status read_embedding(vocab_model_reading *reading) {
    vocab_size *embedding = &reading->model->embedding;
    VOCAB_TRY(vocab_config_size(&reading->config.input, "src_vocab_size vocab_size", embedding, reading->err));
    if (embedding->n) embedding->n += reading->config.input.family->n_input_only;
    tensor_names names = with_own(embedding_tensors, reading->config.input.family->embedding);
    return vocab_prefer_weights(reading, names.text, vocab_input_side(reading), 0, embedding, NULL);
}

/* A head that is not stored is tied to the embedding, unless the config says that it is not. */
static vocab_status read_head(vocab_model_reading *reading, vocab_size stated, const vocab_size *embedding) {
    const vocab_config_view *view = &reading->config.decoder;
    vocab_model *model = reading->model;
    bool is_stored;
    tensor_names names = with_own(head_tensors, view->family->head);
    VOCAB_TRY(vocab_prefer_weights(reading, names.text, VOCAB_EITHER_SIDE, 0, &stated, &is_stored));
    bool is_tied = !vocab_json_is(vocab_config_get(view, "tie_word_embeddings", NULL), VOCAB_JSON_FALSE) &&
                   !view->family->n_input_only;
    if (is_stored || !model->is_classifier) model->lm_head = !is_stored && is_tied ? *embedding : stated;
    return VOCAB_OK;
}

static vocab_status read_token_tables(vocab_model_reading *reading) {
    vocab_model *model = reading->model;
    vocab_size stated = {0};
    bool is_own, is_stored;
    VOCAB_TRY(read_embedding(reading));
    VOCAB_TRY(read_decoder_size(reading, &stated, &is_own));
    if (model->shape != VOCAB_MODEL_ENCODER_DECODER) return read_head(reading, stated, &model->embedding);
    model->decoder_embedding = stated;
    VOCAB_TRY(
        vocab_prefer_weights(reading, embedding_tensors, VOCAB_DECODER_SIDE, 0, &model->decoder_embedding, &is_stored));
    if (!is_stored && !is_own) model->decoder_embedding = model->embedding;
    return read_head(reading, stated, &model->decoder_embedding);
}

static vocab_status read_segments(vocab_model_reading *reading) {
    const vocab_config_view *view = &reading->config.input;
    vocab_model *model = reading->model;
    if (view->family->segments == VOCAB_SEGMENTS_IGNORED) {
        model->ignores_segments = true;
    } else if (view->family->segments == VOCAB_SEGMENTS_EMBEDDING) {
        model->segments = model->embedding;
    } else {
        VOCAB_TRY(vocab_config_size(view, "type_vocab_size", &model->segments, reading->err));
        VOCAB_TRY(vocab_prefer_weights(reading, "token_type_embeddings", vocab_input_side(reading), 0, &model->segments,
                                       NULL));
        model->ignores_segments = !model->segments.n && vocab_config_get(view, "type_vocab_size", NULL);
    }
    return VOCAB_OK;
}

static void note_doubts(const vocab_model_files *files, const vocab_config_view *view, vocab_model *model) {
    if (*files->unread_weights.text && !*files->weights.text)
        vocab_strings_take(&model->not_checked, vocab_format("the weights of %s were not compared with the config",
                                                             files->unread_weights.text));
    if (view->type.n && !*view->family->types)
        vocab_strings_take(&model->not_checked,
                           vocab_format("the model type %.*s is not a known one, so its use of positions is not known",
                                        VOCAB_SHOWN(view->type)));
}

static vocab_status read_files(const vocab_model_files *files, vocab_model_reading *reading) {
    vocab_model *model = reading->model;
    VOCAB_TRY(vocab_config_read(files->config.text, &reading->config, reading->err));
    if (*files->weights.text) VOCAB_TRY(vocab_weights_read(files->weights.text, &reading->weights, reading->err));
    if (*files->weights.text && !reading->weights.tensors.n)
        return vocab_fail(reading->err, VOCAB_ERR_FORMAT, "%s: it holds no tensor", files->weights.text);
    model->shape = find_shape(&reading->config);
    VOCAB_TRY(vocab_read_classes(reading, files->is_setfit));
    VOCAB_TRY(read_token_tables(reading));
    VOCAB_TRY(read_segments(reading));
    VOCAB_TRY(vocab_read_positions(reading));
    vocab_read_declared_ids(reading);
    note_doubts(files, &reading->config.input, model);
    model->folder = strdup(files->folder.text);
    bool failed = !model->folder || model->declared.failed || model->conflicts.failed || model->not_checked.failed;
    return failed ? vocab_fail_memory(reading->err) : VOCAB_OK;
}

static void add_way_out(vocab_error *err) {
    size_t n_used = strlen(err->text);
    snprintf(err->text + n_used, sizeof err->text - n_used,
             ". To do without the model's files, give --vocab and --embedding-size in place of --model, with "
             "--head-size and --max-length where they apply");
}

vocab_status vocab_model_load(const char *name, vocab_model *model, vocab_error *err) {
    vocab_model_files files = {0};
    VOCAB_TRY(vocab_model_locate(name, &files, err));
    vocab_model_reading reading = {.model = model, .err = err};
    vocab_status rc = read_files(&files, &reading);
    if (rc && rc != VOCAB_ERR_MEMORY) add_way_out(err);
    vocab_json_file_free(&reading.config.json);
    vocab_weights_free(&reading.weights);
    return rc;
}

void vocab_model_free(vocab_model *model) {
    for (size_t i = 0; i < model->classes.n; i++) free(model->classes.at[i].name);
    free(model->classes.at);
    free(model->declared.at);
    vocab_strings_free(&model->conflicts);
    vocab_strings_free(&model->not_checked);
    free(model->folder);
    *model = (vocab_model){0};
}
