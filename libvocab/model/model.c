/* Loading a model from its files. */
#include "model/model.h"

#include <stdio.h>

#include "model/files.h"
#include "model/reading.h"

static vocab_library find_library(const vocab_model_files *files) {
    if (*files->setfit_head.text || *files->setfit_config.text) return VOCAB_LIBRARY_SETFIT;
    if (*files->sentence_modules.text) return VOCAB_LIBRARY_SENTENCE_TRANSFORMERS;
    return *files->adapter_config.text ? VOCAB_LIBRARY_PEFT : VOCAB_LIBRARY_UNKNOWN;
}

/* Leaves *n alone unless the file is there and gives a whole number. */
static vocab_status read_number(const char *path, const char *key, uint64_t *n, vocab_error *err) {
    vocab_config config = {0};
    uint64_t stated;
    vocab_status rc = vocab_config_read(path, &config, err);
    if (!rc && vocab_json_u64(vocab_json_get(config.json.root, key), UINT32_MAX, &stated)) *n = stated;
    vocab_json_file_free(&config.json);
    return rc;
}

/* Without a max_seq_length, sentence-transformers takes the lesser of the tokenizer's length and the config's. */
static vocab_status read_truncation(const vocab_model_files *files, vocab_model *model, vocab_error *err) {
    uint64_t length = UINT64_MAX;
    VOCAB_TRY(read_number(files->tokenizer_config.text, "model_max_length", &length, err));
    length = VOCAB_MIN(length, (uint64_t)model->positions.table.n);
    VOCAB_TRY(read_number(files->sentence_config.text, "max_seq_length", &length, err));
    vocab_set_truncation(model, length);
    return VOCAB_OK;
}

static vocab_status read_files(vocab_model_files *files, vocab_model_reading *reading) {
    vocab_model *model = reading->model;
    if (*files->adapter_config.text) VOCAB_TRY(vocab_open_adapter(reading, files));
    VOCAB_TRY(vocab_config_read(files->config.text, &reading->config, reading->err));
    VOCAB_TRY(vocab_config_read(files->generation_config.text, &reading->generation, reading->err));
    if (*files->weights.text) VOCAB_TRY(vocab_weights_read(files->weights.text, &reading->weights, reading->err));
    if (*files->weights.text && !reading->weights.tensors.n)
        return vocab_fail(reading->err, VOCAB_ERR_FORMAT, "%s: it holds no tensor", files->weights.text);
    if (*files->unread_weights.text && !*files->weights.text)
        vocab_strings_take(&model->not_checked, vocab_format("the weights of %s were not compared with the config",
                                                             files->unread_weights.text));
    VOCAB_TRY(vocab_read_tables(reading));
    VOCAB_TRY(vocab_subtract_prompt(model, reading->adapter.prompt.n, reading->err));
    if (model->library == VOCAB_LIBRARY_SETFIT) VOCAB_TRY(vocab_read_setfit_head(reading, files));
    if (*files->sentence_modules.text) VOCAB_TRY(read_truncation(files, model, reading->err));
    return (model->folder = strdup(files->folder.text)) ? VOCAB_OK : vocab_fail_memory(reading->err);
}

static void suggest_flags(vocab_error *err) {
    size_t n_used = strlen(err->text);
    snprintf(err->text + n_used, sizeof err->text - n_used,
             ". To do without the model's files, give --vocab and --embedding-size in place of --model, with "
             "--head-size and --max-length where they apply");
}

/* Frees the weights but for their paths, which the sizes of tables point to. */
static void keep_paths(vocab_weights *weights, vocab_model *model) {
    for (size_t i = 0; i < weights->files.n; i++) vocab_strings_take(&model->weight_files, weights->files.at[i]);
    weights->files.n = 0;
    vocab_weights_free(weights);
}

vocab_status vocab_model_load(const char *name, vocab_model *model, vocab_error *err) {
    vocab_model_files files = {0};
    VOCAB_TRY(vocab_model_locate(name, true, &files, err));
    model->library = find_library(&files);
    vocab_model_reading reading = {.model = model, .conflicts = &model->conflicts, .err = err};
    vocab_status rc = read_files(&files, &reading);
    if (rc && rc != VOCAB_ERR_MEMORY && !*files.adapter_config.text) suggest_flags(err);
    vocab_json_file_free(&reading.config.json);
    vocab_json_file_free(&reading.generation.json);
    vocab_json_file_free(&reading.adapter.config.json);
    keep_paths(&reading.weights, model);
    keep_paths(&reading.adapter.weights, model);
    return !rc && model->weight_files.failed ? vocab_fail_memory(err) : rc;
}

void vocab_model_free(vocab_model *model) {
    for (size_t i = 0; i < model->classes.n; i++) free(model->classes.at[i].name);
    free(model->classes.at);
    free(model->declared.at);
    vocab_strings_free(&model->conflicts);
    vocab_strings_free(&model->not_checked);
    vocab_strings_free(&model->weight_files);
    free(model->folder);
    *model = (vocab_model){0};
}
