/* A model that the caller describes. It is read as its files would be, but its tables are then simply what they are:
 * code may have replaced one and left the config as it was. */
#include "model/described.h"

#include "base/doubt.h"
#include "model/locate.h"
#include "model/tables.h"

static char *copy_text(const char *text) {
    return strdup(text ? text : "");
}

vocab_status vocab_described_copy(vocab_described *out, const vocab_model_description *model, vocab_error *err) {
    vocab_described_free(out);
    if (!(out->name = copy_text(model->name)) || !(out->config = copy_text(model->config)) ||
        !(out->origin = copy_text(model->origin)))
        return vocab_fail_memory(err);
    for (size_t i = 0; i < model->n_tensors; i++) {
        const vocab_tensor_description *given = &model->tensors[i];
        vocab_tensor tensor = {.file = out->name, .n_rows = given->n_rows, .n_dimensions = 2};
        VOCAB_TRY(vocab_weights_add(&out->weights, vocab_str_of(given->name), tensor, err));
        VOCAB_PUSH(&out->uses, given->use);
    }
    return out->uses.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

void vocab_described_free(vocab_described *described) {
    free(described->name);
    free(described->config);
    free(described->origin);
    vocab_weights_free(&described->weights);
    free(described->uses.at);
    *described = (vocab_described){0};
}

static bool has_a_decoder(const vocab_weights *weights) {
    for (size_t i = 0; i < weights->tensors.n; i++) {
        const char *part = strstr(weights->tensors.at[i].name, "decoder.");
        if (part && strcmp(part, "decoder.weight") != 0) return true;
    }
    return false;
}

static void put_to_use(vocab_model *model, vocab_tensor_use use, const vocab_size *size) {
    if (use == VOCAB_USE_EMBEDDING) {
        if (!strcmp(model->lm_head.from, model->embedding.from) && model->lm_head.n) model->lm_head = *size;
        model->embedding = *size;
    } else if (use == VOCAB_USE_LM_HEAD) {
        model->lm_head = *size;
    } else if (use == VOCAB_USE_CLASS_HEAD) {
        model->class_head = *size;
        model->lm_head = (vocab_size){0};
        model->is_classifier = true;
    } else if (use == VOCAB_USE_POSITIONS) {
        model->positions = (vocab_positions){VOCAB_POSITIONS_HARD, *size};
    } else if (use == VOCAB_USE_SEGMENTS) {
        model->segments = *size;
    }
}

/* With no config, nothing says that a head is tied, or what kind of model this is. */
static void do_without_config(const vocab_described *described, vocab_model *model) {
    vocab_strings_take(
        &model->not_checked,
        vocab_format("%s has no config, so its tables were told by their names and shapes alone", described->name));
    if (!strcmp(model->lm_head.from, model->embedding.from)) model->lm_head = (vocab_size){0};
    if (model->is_classifier) return;
    model->class_head = model->lm_head;
    if (model->lm_head.n && !has_a_decoder(&described->weights)) model->shape = VOCAB_MODEL_DECODER;
}

static vocab_status take_as_it_is(const vocab_described *described, vocab_model *model, vocab_error *err) {
    for (size_t i = 0; i < described->uses.n; i++) {
        vocab_size size;
        if (!described->uses.at[i]) continue;
        VOCAB_TRY(vocab_tensor_size(&described->weights.tensors.at[i], &size, err));
        put_to_use(model, described->uses.at[i], &size);
    }
    if (!model->is_classifier) model->class_head = (vocab_size){0};
    model->has_default_classes &= model->class_head.n && !strstr(model->class_head.from, ".weight");
    if (!*described->config) do_without_config(described, model);
    for (size_t i = 0; i < model->conflicts.n; i++)
        vocab_strings_take(&model->not_checked,
                           vocab_format("%s; the table was used, but the model's own loss may follow the config",
                                        model->conflicts.at[i]));
    vocab_strings_free(&model->conflicts);
    return model->not_checked.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

/* An origin that is gone only leaves the model without a vocab. */
static vocab_status find_origin(const char *origin, vocab_model *model, vocab_error *err) {
    vocab_model_files files = {0};
    if (!*origin) return VOCAB_OK;
    if (vocab_model_locate(origin, &files, err)) {
        vocab_doubt_note(err);
        return VOCAB_OK;
    }
    return (model->folder = strdup(files.folder.text)) ? VOCAB_OK : vocab_fail_memory(err);
}

vocab_status vocab_described_load(const vocab_described *described, vocab_model *model, vocab_error *err) {
    vocab_model_reading reading = {.weights = described->weights, .model = model, .err = err};
    vocab_json_file *json = &reading.config.json;
    vocab_buf_add_text(&json->text, *described->config ? described->config : "{}");
    vocab_buf_terminated(&json->text);
    vocab_status rc = json->text.failed ? vocab_fail_memory(err) : vocab_json_file_parse(json, err);
    if (rc) vocab_error_prefix(err, described->name);
    if (!rc) vocab_config_find_sections(described->name, &reading.config);
    if (!rc) rc = vocab_read_tables(&reading, false);
    if (!rc) rc = take_as_it_is(described, model, err);
    if (!rc) rc = find_origin(described->origin, model, err);
    vocab_json_file_free(json);
    return rc;
}
