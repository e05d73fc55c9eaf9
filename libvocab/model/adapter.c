/* A PEFT adapter: where its base is, what its task makes of that base, and the tables that it saved whole. */
#include <stdio.h>

#include "model/reading.h"
#include "tokenizer/tokenizer.h"

/* The class that PEFT loads the base as. Any other task leaves the base as it is. */
static const struct {
    const char *task_type, *architecture;
} tasks[] = {
    {"CAUSAL_LM", "ForCausalLM"},
    {"QUESTION_ANS", "ForQuestionAnswering"},
    {"SEQ_CLS", "ForSequenceClassification"},
    {"TOKEN_CLS", "ForTokenClassification"},
};

/* What PEFT's wrappers put between a layer's name and ".weight". */
static const char *const wrappers[] = {".base_layer", ".modules_to_save", ".original_module", ".token_adapter"};

static vocab_str find_architecture(const vocab_json *root) {
    for (size_t i = 0; i < VOCAB_COUNT(tasks); i++)
        if (vocab_str_is(vocab_json_string(vocab_json_get(root, "task_type")), tasks[i].task_type))
            return vocab_str_of(tasks[i].architecture);
    return vocab_json_string(vocab_json_get(vocab_json_get(root, "auto_mapping"), "base_model_class"));
}

static void unwrap(char *name) {
    for (size_t i = 0; i < VOCAB_COUNT(wrappers); i++) {
        char *part = strstr(name, wrappers[i]);
        if (part) memmove(part, part + strlen(wrappers[i]), strlen(part) - strlen(wrappers[i]) + 1);
    }
}

static vocab_status locate_base(const vocab_json *root, vocab_model_files *base, vocab_error *err) {
    vocab_str name = vocab_json_string(vocab_json_get(root, "base_model_name_or_path"));
    vocab_str revision = vocab_json_string(vocab_json_get(root, "revision"));
    if (!name.n) return vocab_fail(err, VOCAB_ERR_USAGE, "it is not set");
    vocab_path given;
    bool is_local;
    snprintf(given.text, sizeof given.text, "%.*s", (int)name.n, name.at);
    VOCAB_TRY(vocab_path_find(given.text, &is_local, err));
    if (revision.n && !is_local)
        snprintf(given.text, sizeof given.text, "%.*s@%.*s", (int)name.n, name.at, (int)revision.n, revision.at);
    VOCAB_TRY(vocab_model_locate(given.text, true, base, err));
    if (!*base->adapter_config.text || *base->weights.text) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_UNSUPPORTED, "%s is an adapter too", given.text);
}

/* As in transformers, a config or weights beside the adapter outrank those of the base that it names. */
static vocab_status add_base_files(const vocab_json *root, vocab_model_files *files, vocab_error *err) {
    if (*files->weights.text) return VOCAB_OK;
    vocab_model_files base = {0};
    vocab_status rc = locate_base(root, &base, err);
    if (rc && *files->config.text && !vocab_is_system_failure(rc, err)) return VOCAB_OK;
    if (rc) {
        vocab_error_prefix(err, "base_model_name_or_path");
        vocab_error_prefix(err, files->adapter_config.text);
        return rc;
    }
    bool has_vocab;
    VOCAB_TRY(vocab_folder_find_vocab(files->folder.text, &has_vocab, err));
    if (!has_vocab) files->folder = base.folder;
    if (!*files->config.text) files->config = base.config;
    if (!*files->generation_config.text) files->generation_config = base.generation_config;
    files->weights = base.weights;
    files->unread_weights = base.unread_weights;
    return VOCAB_OK;
}

vocab_status vocab_open_adapter(vocab_model_reading *reading, vocab_model_files *files) {
    vocab_adapter *adapter = &reading->adapter;
    VOCAB_TRY(vocab_config_read(files->adapter_config.text, &adapter->config, reading->err));
    const vocab_json *root = adapter->config.json.root;
    reading->config.architecture = find_architecture(root);
    VOCAB_TRY(vocab_config_size(&adapter->config.input, "num_virtual_tokens", &adapter->prompt, reading->err));
    if (!*files->adapter_weights.text)
        return vocab_fail(reading->err, VOCAB_ERR_USAGE,
                          "%s has no adapter_model.safetensors or adapter_model.bin, which may hold its tables",
                          files->folder.text);
    VOCAB_TRY(vocab_weights_read(files->adapter_weights.text, &adapter->weights, reading->err));
    for (size_t i = 0; i < adapter->weights.tensors.n; i++) unwrap(adapter->weights.tensors.at[i].name);
    return add_base_files(root, files, reading->err);
}
