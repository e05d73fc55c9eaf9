/* The layouts of model folders: transformers, sentence-transformers, SetFit and PEFT. */
#include "model/locate.h"

#include <sys/stat.h>

#include "base/doubt.h"
#include "model/files.h"
#include "model/hub.h"

/* In the order in which transformers looks for them. */
static const struct {
    const char *name, *shard_suffix;
} usual_weights[] = {
    {"model.safetensors", NULL},
    {"model.safetensors.index.json", ".safetensors"},
    {"pytorch_model.bin", NULL},
    {"pytorch_model.bin.index.json", ".bin"},
};

/* A link to nothing counts, so that reading it fails and says so. Empties *out if there is no such file. */
static bool find(vocab_path *out, const char *folder, const char *name) {
    vocab_error ignored;
    struct stat about;
    if (!vocab_path_join(out, folder, name, &ignored)) {
        if (!lstat(out->text, &about)) return true;
        vocab_doubt_unless_absent(out->text);
    }
    out->text[0] = '\0';
    return false;
}

static bool holds(const char *folder, const char *name) {
    vocab_path path;
    return find(&path, folder, name);
}

/* How many names end so, with the last of them. An adapter's weights and a trainer's arguments are not the model's. */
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

static void find_weights(vocab_model_files *files, const vocab_strings *names) {
    const char *name;
    for (size_t i = 0; i < VOCAB_COUNT(usual_weights); i++) {
        const char *shard_suffix = usual_weights[i].shard_suffix;
        if (!holds(files->folder.text, usual_weights[i].name)) continue;
        bool is_whole = !shard_suffix || count_suffix(names, shard_suffix, &name);
        find(is_whole ? &files->weights : &files->unread_weights, files->folder.text, usual_weights[i].name);
        if (is_whole) return;
    }
    size_t n_others = count_suffix(names, ".safetensors", &name);
    if (n_others) find(n_others == 1 ? &files->weights : &files->unread_weights, files->folder.text, name);
}

static vocab_status refuse_adapter(const char *config, vocab_error *err) {
    vocab_json_file file = {0};
    vocab_status rc = vocab_model_json_read(config, &file, err);
    vocab_str base = vocab_json_string(vocab_json_get(file.root, "base_model_name_or_path"));
    if (!rc)
        rc = vocab_fail(err, VOCAB_ERR_UNSUPPORTED,
                        "%s: a PEFT adapter does not hold its model's tables; name its base model%s%.*s, and give "
                        "--embedding-size or --head-size for a table that was resized",
                        config, base.n ? ", with --model " : "", (int)base.n, base.at);
    vocab_json_file_free(&file);
    return rc;
}

static vocab_status explain_no_model(const char *folder, const vocab_strings *names, vocab_error *err) {
    vocab_path adapter;
    const char *name;
    if (find(&adapter, folder, "adapter_config.json")) return refuse_adapter(adapter.text, err);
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
    if (!rc) {
        find(&files->config, files->folder.text, "config.json");
        find_weights(files, &names);
        if (must_hold_model && !*files->config.text && !*files->weights.text)
            rc = explain_no_model(files->folder.text, &names, err);
    }
    vocab_strings_free(&names);
    return rc;
}

static vocab_status locate_in_folder(vocab_model_files *files, vocab_error *err) {
    /* Older sentence-transformers keep the transformer in a folder of its own. */
    static const char *const inner_folders[] = {"0_Transformer", "0_BERT", "0_RoBERTa", "0_DistilBERT"};
    vocab_path inner;
    for (size_t i = 0; i < VOCAB_COUNT(inner_folders); i++)
        if (find(&inner, files->folder.text, inner_folders[i])) files->folder = inner;
    return search_folder(files, true, err);
}

static vocab_status locate_around_file(const char *path, vocab_model_files *files, vocab_error *err) {
    vocab_path adapter;
    const char *name = vocab_path_name(path);
    if (vocab_str_starts(vocab_str_of(name), vocab_str_of("adapter_")) &&
        find(&adapter, files->folder.text, "adapter_config.json"))
        return refuse_adapter(adapter.text, err);
    if (vocab_path_has_suffix(name, ".yml") || vocab_path_has_suffix(name, ".yaml"))
        return vocab_fail(err, VOCAB_ERR_USAGE,
                          "%s: --model reads only Hugging Face configs; name this one's keys, as in --embedding-size "
                          "FILE#model.vocab_size",
                          path);
    if (!vocab_path_has_suffix(name, ".json") || vocab_path_has_suffix(name, ".index.json")) {
        find(&files->config, files->folder.text, "config.json");
        vocab_path_end_with(&files->weights, path, 0, "");
        return VOCAB_OK;
    }
    VOCAB_TRY(search_folder(files, false, err));
    if (*files->weights.text) files->unread_weights = files->weights;
    files->weights.text[0] = '\0';
    vocab_path_end_with(&files->config, path, 0, "");
    return VOCAB_OK;
}

vocab_status vocab_model_locate(const char *name, vocab_model_files *files, vocab_error *err) {
    bool is_file = false;
    if (!vocab_path_exists(name))
        VOCAB_TRY(vocab_hub_find(name, &files->folder, err));
    else if ((is_file = !vocab_path_is_folder(name)))
        vocab_path_parent(&files->folder, name);
    else
        vocab_path_end_with(&files->folder, name, 0, "");
    files->is_setfit = holds(files->folder.text, "model_head.pkl") || holds(files->folder.text, "config_setfit.json");
    return is_file ? locate_around_file(name, files, err) : locate_in_folder(files, err);
}
