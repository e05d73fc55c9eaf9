/* Models by name. In the Hugging Face cache, models--org--name/refs/REVISION names a folder under snapshots/. */
#include <errno.h>
#include <stdio.h>

#include "io/remote.h"
#include "model/files.h"

#define NAME_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_."

/* The first variable that is set decides, in huggingface_hub's order. */
static const struct {
    const char *variable, *below;
} places[] = {
    {"HF_HUB_CACHE", ""},
    {"HUGGINGFACE_HUB_CACHE", ""},
    {"HF_HOME", "/hub"},
    {"XDG_CACHE_HOME", "/huggingface/hub"},
    {"HOME", "/.cache/huggingface/hub"},
};

static void find_cache(vocab_path *cache) {
    const char *home = getenv("HOME");
    cache->text[0] = '\0';
    for (size_t i = 0; i < VOCAB_COUNT(places) && !cache->text[0]; i++) {
        const char *value = getenv(places[i].variable);
        if (!value || !*value) continue;
        bool is_in_home = home && value[0] == '~' && (value[1] == '/' || !value[1]);
        snprintf(cache->text, sizeof cache->text, "%s%s%s", is_in_home ? home : "", value + is_in_home,
                 places[i].below);
    }
}

typedef struct {
    vocab_str id, org, name; /* org is empty in the oldest names, such as gpt2 */
    const char *revision;    /* NULL for main */
} repository;

static bool parse_name(const char *text, repository *out) {
    size_t n_org = strspn(text, NAME_BYTES);
    const char *name = text[n_org] == '/' && n_org ? text + n_org + 1 : text;
    const char *end = name + strspn(name, NAME_BYTES);
    *out = (repository){
        .id = {text, end - text},
        .org = {text, name > text ? n_org : 0},
        .name = {name, end - name},
        .revision = *end ? end + 1 : NULL,
    };
    if (end == name || *text == '.' || *text == '-' || *name == '.') return false;
    if (!out->revision) return true;
    return *end == '@' && *out->revision && !out->revision[strspn(out->revision, NAME_BYTES "/")];
}

/* A revision with no ref is itself a commit. */
static vocab_status find_snapshot(const char *folder, const char *revision, vocab_path *snapshot, vocab_error *err) {
    vocab_path refs, ref, snapshots;
    VOCAB_TRY(vocab_path_join(&refs, folder, "refs", err));
    VOCAB_TRY(vocab_path_join(&ref, refs.text, revision, err));
    VOCAB_TRY(vocab_path_join(&snapshots, folder, "snapshots", err));
    bool has_ref;
    VOCAB_TRY(vocab_path_find(ref.text, &has_ref, err));
    if (!has_ref) return vocab_path_join(snapshot, snapshots.text, revision, err);
    vocab_buf commit = {0};
    vocab_status rc = vocab_file_read(ref.text, &commit, err);
    if (!rc) {
        commit.at[strcspn(commit.at, " \r\n")] = '\0';
        rc = vocab_path_join(snapshot, snapshots.text, *commit.at ? commit.at : revision, err);
    }
    free(commit.at);
    return rc;
}

static vocab_status fail_no_model(const char *name, vocab_error *err) {
    vocab_error_set(err, VOCAB_ERR_IO, "there is no model at %s", name);
    err->os_error = ENOENT;
    return VOCAB_ERR_IO;
}

/* A name that ends as a file's does, or starts with a local folder, is far more likely a mistyped path. */
static vocab_status check_not_path(const char *name, repository wanted, vocab_error *err) {
    static const char *const suffixes[] = {".json", ".safetensors", ".bin", ".pt", ".pth", ".ckpt", ".t7", ".gguf"};
    for (size_t i = 0; i < VOCAB_COUNT(suffixes); i++)
        if (vocab_str_ends(wanted.name, vocab_str_of(suffixes[i]))) return fail_no_model(name, err);
    if (wanted.revision) return VOCAB_OK;
    vocab_path org;
    vocab_file_info info;
    snprintf(org.text, sizeof org.text, "%.*s", (int)wanted.org.n, wanted.org.at);
    VOCAB_TRY(vocab_path_probe(org.text, &info, err));
    if (info.type != VOCAB_FOLDER) return VOCAB_OK;
    vocab_error_set(err, VOCAB_ERR_IO,
                    "there is no model at %s, in the local folder %s; if you mean one on the Hub, write %s@main", name,
                    org.text, name);
    err->os_error = ENOENT;
    return VOCAB_ERR_IO;
}

static vocab_status fail_not_cached(const char *name, repository wanted, const char *cache, vocab_error *err) {
    static const char small_files[] = "--include '*.json' --include '*.txt' --include '*.model' --include '*.jinja' "
                                      "--include '*.spm' --include '*.pkl' --include 'adapter_model.*'";
    vocab_error_set(err, VOCAB_ERR_IO,
                    "%s is no file or folder, and is not in the Hugging Face cache (%s). The vocabc command that pip "
                    "installs fetches it; or download its small files: hf download %.*s%s%s %s",
                    name, cache, (int)wanted.id.n, wanted.id.at, wanted.revision ? " --revision " : "",
                    wanted.revision ? wanted.revision : "", small_files);
    err->os_error = ENOENT;
    return VOCAB_ERR_IO;
}

/* Empties *snapshot if the cache has none. */
static vocab_status find_cached(repository wanted, const char *cache, vocab_path *snapshot, vocab_error *err) {
    char *folder = vocab_format("%s/models--%.*s%s%.*s", cache, (int)wanted.org.n, wanted.org.at,
                                wanted.org.n ? "--" : "", (int)wanted.name.n, wanted.name.at);
    if (!folder) return vocab_fail_memory(err);
    vocab_status rc = find_snapshot(folder, wanted.revision ? wanted.revision : "main", snapshot, err);
    free(folder);
    vocab_file_info info;
    if (!rc) rc = vocab_path_probe(snapshot->text, &info, err);
    if (!rc && info.type != VOCAB_FOLDER) snapshot->text[0] = '\0';
    return rc;
}

vocab_status vocab_hub_find(const char *name, bool may_fetch, vocab_path *folder, vocab_error *err) {
    repository wanted;
    vocab_path cache;
    if (!parse_name(name, &wanted)) return fail_no_model(name, err);
    find_cache(&cache);
    VOCAB_TRY(find_cached(wanted, cache.text, folder, err));
    if (!*folder->text) VOCAB_TRY(check_not_path(name, wanted, err));
    if (may_fetch && vocab_remote_is_available()) return vocab_remote_find_model(name, folder->text, folder, err);
    return *folder->text ? VOCAB_OK : fail_not_cached(name, wanted, cache.text, err);
}

enum { COMMIT_DIGITS = 7 };

/* hf://org/name@commit/file, of a model that was fetched. */
static void shorten_url(const char *url, vocab_path *out) {
    const char *id = url + strlen("hf://"), *at_sign = strchr(id, '@'), *file = at_sign ? strchr(at_sign, '/') : NULL;
    if (file && strspn(at_sign + 1, "0123456789abcdef") == 40)
        snprintf(out->text, sizeof out->text, "%.*s%s", (int)(at_sign + 1 + COMMIT_DIGITS - id), id, file);
}

void vocab_hub_shorten(const char *path, vocab_path *out) {
    static const char models[] = "/models--", snapshots[] = "/snapshots/";
    vocab_path_end_with(out, path, 0, "");
    if (vocab_str_starts(vocab_str_of(path), vocab_str_of("hf://"))) shorten_url(path, out);
    const char *id = strstr(path, models);
    if (!id) return;
    id += strlen(models);
    const char *id_end = strchrnul(id, '/');
    if (!vocab_str_starts(vocab_str_of(id_end), vocab_str_of(snapshots))) return;
    const char *commit = id_end + strlen(snapshots), *file = strchr(commit, '/');
    if (!file) return;
    const char *dashes = memmem(id, id_end - id, "--", 2), *name = dashes ? dashes + 2 : id;
    snprintf(out->text, sizeof out->text, "%.*s%s%.*s@%.*s%s", (int)(dashes ? dashes - id : 0), id, dashes ? "/" : "",
             (int)(id_end - name), name, (int)VOCAB_MIN(file - commit, COMMIT_DIGITS), commit, file);
}
