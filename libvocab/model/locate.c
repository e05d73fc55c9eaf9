/* The layouts of model folders: transformers, sentence-transformers, SetFit and PEFT. */
#include "model/files.h"

/* In the order in which transformers looks for them. */
static const struct {
    const char *name, *shard_suffix;
} usual_weights[] = {
    {"model.safetensors", NULL},
    {"model.safetensors.index.json", ".safetensors"},
    {"pytorch_model.bin", NULL},
    {"pytorch_model.bin.index.json", ".bin"},
};

/* Sets *out to the file's path, or empties it if there is none. A dangling link counts as a file, so that reading it
 * fails and says so. */
static vocab_status find(vocab_path *out, const vocab_model_files *files, const char *name, vocab_error *err) {
    vocab_file_info info;
    VOCAB_TRY(vocab_path_join(out, files->folder.text, name, err));
    VOCAB_TRY(vocab_path_probe_link(out->text, &info, err));
    if (info.type == VOCAB_ABSENT) out->text[0] = '\0';
    return VOCAB_OK;
}

/* Counts the names with a suffix, and gives the last. An adapter's weights and a trainer's arguments are not the
 * model's. */
static size_t count_suffix(const vocab_strings *names, const char *suffix, const char **last) {
    size_t n_found = 0;
    for (size_t i = 0; i < names->n; i++) {
        const char *name = names->at[i];
        if (*name == '.' || !vocab_path_has_suffix(name, suffix)) continue;
        if (vocab_str_starts(vocab_str_of(name), vocab_str_of("adapter_")) || !strcmp(name, "training_args.bin"))
            continue;
        *last = name;
        n_found++;
    }
    return n_found;
}

static vocab_status find_weights(vocab_model_files *files, const vocab_strings *names, vocab_error *err) {
    const char *name;
    for (size_t i = 0; i < VOCAB_COUNT(usual_weights); i++) {
        const char *shard_suffix = usual_weights[i].shard_suffix;
        vocab_path path;
        VOCAB_TRY(find(&path, files, usual_weights[i].name, err));
        if (!*path.text) continue;
        if (!shard_suffix || count_suffix(names, shard_suffix, &name)) {
            files->weights = path;
            return VOCAB_OK;
        }
        files->unread_weights = path;
    }
    size_t n_others = count_suffix(names, ".safetensors", &name);
    return n_others ? find(n_others == 1 ? &files->weights : &files->unread_weights, files, name, err) : VOCAB_OK;
}

static vocab_status explain_no_model(const vocab_model_files *files, const vocab_strings *names, vocab_error *err) {
    const char *folder = files->folder.text, *name;
    if (count_suffix(names, ".gguf", &name))
        return vocab_fail(err, VOCAB_ERR_UNSUPPORTED,
                          "%s holds only GGUF, which is not read; name the model that it was converted from", folder);
    return vocab_fail(err, VOCAB_ERR_USAGE,
                      "%s holds no config.json, model.safetensors or pytorch_model.bin; name the model's own folder or "
                      "file, or give --vocab and --embedding-size in place of --model",
                      folder);
}

static vocab_status search_folder(vocab_model_files *files, bool must_hold_model, vocab_error *err) {
    vocab_strings names = {0};
    vocab_status rc = vocab_folder_list(files->folder.text, &names, err);
    if (!rc) rc = find(&files->config, files, "config.json", err);
    if (!rc) rc = find_weights(files, &names, err);
    if (!rc && must_hold_model && !*files->config.text && !*files->weights.text)
        rc = explain_no_model(files, &names, err);
    vocab_strings_free(&names);
    return rc;
}

static vocab_status find_adapter(vocab_model_files *files, vocab_error *err) {
    VOCAB_TRY(find(&files->adapter_config, files, "adapter_config.json", err));
    VOCAB_TRY(find(&files->adapter_weights, files, "adapter_model.safetensors", err));
    return *files->adapter_weights.text ? VOCAB_OK : find(&files->adapter_weights, files, "adapter_model.bin", err);
}

static vocab_status locate_in_folder(vocab_model_files *files, vocab_error *err) {
    /* Older sentence-transformers keep the transformer in a folder of its own. */
    static const char *const inner_folders[] = {"0_Transformer", "0_BERT", "0_RoBERTa", "0_DistilBERT"};
    for (size_t i = 0; i < VOCAB_COUNT(inner_folders); i++) {
        vocab_path inner;
        VOCAB_TRY(find(&inner, files, inner_folders[i], err));
        if (*inner.text) files->folder = inner;
    }
    VOCAB_TRY(find_adapter(files, err));
    return search_folder(files, !*files->adapter_config.text, err);
}

static vocab_status locate_around_file(const char *path, vocab_model_files *files, vocab_error *err) {
    const char *name = vocab_path_name(path);
    if (vocab_str_starts(vocab_str_of(name), vocab_str_of("adapter_"))) {
        VOCAB_TRY(find_adapter(files, err));
        if (*files->adapter_config.text) return search_folder(files, false, err);
    }
    if (vocab_path_has_suffix(name, ".yml") || vocab_path_has_suffix(name, ".yaml"))
        return vocab_fail(err, VOCAB_ERR_USAGE,
                          "%s: --model reads only Hugging Face configs; name this one's keys, as in --embedding-size "
                          "FILE#model.vocab_size",
                          path);
    if (!vocab_path_has_suffix(name, ".json") || vocab_path_has_suffix(name, ".index.json")) {
        vocab_path_end_with(&files->weights, path, 0, "");
        return find(&files->config, files, "config.json", err);
    }
    VOCAB_TRY(search_folder(files, false, err));
    if (*files->weights.text) files->unread_weights = files->weights;
    files->weights.text[0] = '\0';
    vocab_path_end_with(&files->config, path, 0, "");
    return VOCAB_OK;
}

/* Without a slash at its end, since messages show it. */
static void set_folder_of(vocab_model_files *files, const char *path) {
    files->folder = vocab_path_folder(path);
    char *last = files->folder.text + strlen(files->folder.text) - 1;
    if (*last == '/' && last > files->folder.text) *last = '\0';
}

vocab_status vocab_model_locate(const char *name, bool may_fetch, vocab_model_files *files, vocab_error *err) {
    vocab_file_info info;
    VOCAB_TRY(vocab_path_probe(name, &info, err));
    bool is_file = info.type != VOCAB_ABSENT && info.type != VOCAB_FOLDER;
    if (is_file)
        set_folder_of(files, name);
    else if (info.type == VOCAB_FOLDER)
        vocab_path_end_with(&files->folder, name, 0, "");
    else
        VOCAB_TRY(vocab_hub_find(name, may_fetch, &files->folder, err));
    VOCAB_TRY(find(&files->setfit_head, files, "model_head.pkl", err));
    VOCAB_TRY(find(&files->setfit_config, files, "config_setfit.json", err));
    VOCAB_TRY(find(&files->sentence_modules, files, "modules.json", err));
    VOCAB_TRY(is_file ? locate_around_file(name, files, err) : locate_in_folder(files, err));
    VOCAB_TRY(find(&files->sentence_config, files, "sentence_bert_config.json", err));
    VOCAB_TRY(find(&files->tokenizer_config, files, "tokenizer_config.json", err));
    return find(&files->generation_config, files, "generation_config.json", err);
}
