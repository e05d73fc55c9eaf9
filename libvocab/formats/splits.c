/* A file's split is the one that a dataset card lists it under, or else the one that its path names. */
#include "formats/splits.h"

#include <fnmatch.h>

#include "formats/card.h"
#include "formats/datasets.h"
#include "io/file.h"

typedef struct {
    const char *dir;
    vocab_input *files;
    size_t n_files;
    vocab_card card;
    bool is_cache;   /* of the datasets library */
    bool is_dataset; /* beyond doubt */
    bool is_listed;  /* the card's patterns match some of the files */
} folder;

static const char *path_within(const folder *f, size_t file) {
    const char *path = f->files[file].path + strlen(f->dir);
    return path + strspn(path, "/");
}

/* ---- Names ---- */

/* The usual split that a word of the text names; empty if none does. */
static vocab_str find_keyword(vocab_str text) {
    static const struct {
        const char *word, *split;
    } keywords[] = {
        {"train", "train"},      {"training", "train"}, {"validation", "validation"},
        {"valid", "validation"}, {"dev", "validation"}, {"val", "validation"},
        {"test", "test"},        {"testing", "test"},   {"eval", "test"},
        {"evaluation", "test"},
    };
    for (size_t start = 0, end = 0; end <= text.n; end++) {
        if (end < text.n && !strchr("/-._ 0123456789", text.at[end])) continue;
        for (size_t i = 0; i < VOCAB_COUNT(keywords); i++)
            if (vocab_str_is(vocab_str_slice(text, start, end), keywords[i].word))
                return vocab_str_of(keywords[i].split);
        start = end + 1;
    }
    return vocab_str_of("");
}

/* SPLIT, in SPLIT-00000-of-00004.parquet, or in a cache's NAME-SPLIT.arrow; empty for any other name. */
static vocab_str split_of_shard(const char *name, bool is_cache) {
    const char *end = strchr(name, '-');
    while (end && fnmatch("-[0-9][0-9][0-9][0-9][0-9]-of-[0-9]*", end, 0)) end = strchr(end + 1, '-');
    if (!end && is_cache) end = strrchr(name, '.');
    if (!end) return vocab_str_of("");
    const char *dash = memrchr(name, '-', end - name), *start = dash ? dash + 1 : name;
    return (vocab_str){start, end - start};
}

static vocab_str split_by_path(const char *path, bool is_cache) {
    const char *name = vocab_path_name(path);
    vocab_str of_shard = split_of_shard(name, is_cache);
    vocab_str of_folder = find_keyword((vocab_str){path, name - path}), of_name = find_keyword(vocab_str_of(name));
    if (is_cache || find_keyword(of_shard).n) return of_shard;
    return of_folder.n ? of_folder : of_name.n ? of_name : of_shard;
}

/* ---- Files ---- */

/* Whether a file of a dataset's folder is no data: a script or a picture, or what the card does not list. */
static bool is_left_out(const folder *f, size_t file) {
    static const char *const anywhere[] = {"*.py", "*.pyc", "*.sh", "*.ipynb", "*.md", "*.png", "*.jpg", "*.svg"};
    static const char *const at_the_top[] = {"*.yaml", "*.yml", "*.cff", "*.bib", "config.json", "requirements.txt"};
    const char *path = path_within(f, file);
    if (f->is_listed) return !vocab_card_find(&f->card, path).split.n;
    if (f->is_cache) return !vocab_path_has_suffix(path, ".arrow");
    if (!f->is_dataset || split_by_path(path, false).n) return f->is_dataset && vocab_path_has_suffix(path, ".py");
    for (size_t i = 0; i < VOCAB_COUNT(anywhere); i++)
        if (!fnmatch(anywhere[i], path, 0)) return true;
    for (size_t i = 0; i < VOCAB_COUNT(at_the_top); i++)
        if (!fnmatch(at_the_top[i], path, FNM_PATHNAME)) return true;
    return false;
}

static vocab_str split_of(const folder *f, size_t file) {
    const char *path = path_within(f, file);
    return f->is_listed ? vocab_card_find(&f->card, path).split : split_by_path(path, f->is_cache);
}

/* ---- The folder ---- */

static vocab_status classify(folder *f, bool is_named, vocab_error *err) {
    bool has_info, has_arrow = false, has_shards = false, has_other_config = false;
    size_t first_config = 0;
    VOCAB_TRY(vocab_card_read(f->dir, &f->card, err));
    VOCAB_TRY(vocab_folder_has(f->dir, VOCAB_DATASETS_INFO, &has_info, err));
    for (size_t i = 0; i < f->n_files; i++) {
        const char *path = path_within(f, i);
        has_arrow |= !fnmatch("*-*.arrow", path, FNM_PATHNAME);
        has_shards |= is_named && find_keyword(split_of_shard(vocab_path_name(path), false)).n;
        vocab_card_listing listing = vocab_card_find(&f->card, path);
        if (!listing.split.n) continue;
        if (!f->is_listed) first_config = listing.config;
        has_other_config |= listing.config != first_config;
        f->is_listed = true;
    }
    f->is_cache = has_info && has_arrow;
    f->is_dataset = f->card.exists || f->is_cache || has_shards;
    if (!f->is_listed) has_other_config = vocab_value_item(f->card.configs, 1);
    if (!has_other_config || !f->files->reading->needs_one_split) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE,
                      "%s holds several configurations of a dataset, which must not be mixed; name the folder or the "
                      "files of one",
                      f->dir);
}

/* Leaves `splits` empty if the folder has none. */
static vocab_status list_splits(const folder *f, vocab_strings *splits, vocab_error *err) {
    const vocab_reading *reading = f->files->reading;
    const char *stray = NULL;
    bool has_usual_split = f->is_listed || f->is_cache;
    for (size_t i = 0; i < f->n_files; i++) {
        if (is_left_out(f, i)) continue;
        vocab_str split = split_of(f, i);
        has_usual_split |= find_keyword(split).n > 0;
        if (split.n)
            vocab_strings_add_once(splits, split);
        else
            stray = f->files[i].path;
    }
    if (splits->failed) return vocab_fail_memory(err);
    if (stray && has_usual_split && f->is_dataset && (reading->split || (reading->needs_one_split && splits->n > 1)))
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s has splits, but %s is in none; name the files to read", f->dir,
                          stray);
    if (stray || !has_usual_split) vocab_strings_free(splits);
    return VOCAB_OK;
}

/* Gives how many files are left. */
static size_t keep_wanted(const folder *f, const char *split) {
    size_t n_kept = 0;
    for (size_t i = 0; i < f->n_files; i++) {
        if (is_left_out(f, i) || (split && !vocab_str_is(split_of(f, i), split)))
            vocab_input_free(&f->files[i]);
        else
            f->files[n_kept++] = f->files[i];
    }
    return n_kept;
}

/* Lower for the files that load_dataset reads sooner. */
static int rank_of(const folder *f, const vocab_input *file) {
    const char *path = path_within(f, file - f->files);
    if (f->is_listed) return !vocab_card_find(&f->card, path).is_first;
    vocab_str split = split_by_path(path, f->is_cache);
    return vocab_str_is(split, "train") ? 0 : vocab_str_is(split, "validation") ? 1 : 2;
}

/* load_dataset takes the columns and their types from the file that it reads first. */
static vocab_status order_as_loaded(const folder *f, vocab_error *err) {
    vocab_inputs ordered = {0};
    for (int rank = 0; rank <= 2; rank++)
        for (const vocab_input *file = f->files; file < f->files + f->n_files; file++)
            if (rank_of(f, file) == rank) VOCAB_PUSH(&ordered, *file);
    if (ordered.n && !ordered.failed) memcpy(f->files, ordered.at, ordered.n * sizeof *ordered.at);
    free(ordered.at);
    return ordered.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

vocab_status vocab_splits_select(const char *dir, bool is_named, vocab_inputs *inputs, size_t first, bool *has_splits,
                                 vocab_error *err) {
    if (inputs->n == first) return VOCAB_OK;
    folder f = {.dir = dir, .files = inputs->at + first, .n_files = inputs->n - first};
    const vocab_reading *reading = f.files->reading;
    vocab_strings splits = {0};
    vocab_status rc = classify(&f, is_named, err);
    if (!rc && (f.is_dataset || is_named)) rc = list_splits(&f, &splits, err);
    if (!rc && splits.n) rc = vocab_datasets_check_split(dir, &splits, reading, err);
    if (!rc && splits.n && !reading->needs_one_split) rc = order_as_loaded(&f, err);
    if (!rc) inputs->n = first + keep_wanted(&f, splits.n ? reading->split : NULL);
    for (size_t i = first; !rc && f.card.info && i < inputs->n; i++)
        if (!inputs->at[i].card_dir && !(inputs->at[i].card_dir = strdup(dir))) rc = vocab_fail_memory(err);
    *has_splits = splits.n;
    vocab_strings_free(&splits);
    vocab_card_free(&f.card);
    return rc;
}
