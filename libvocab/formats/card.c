/* Each of a card's `configs` has `data_files`: patterns for the split "train", or a list of splits and theirs. */
#include "formats/card.h"

#include <fnmatch.h>
#include <stdio.h>

#include "io/file.h"
#include "parse/yaml.h"

/* Other Markdown has such headers too, so it takes one of a card's own keys. */
static vocab_status parse_header(vocab_str text, vocab_card *card, vocab_error *err) {
    static const char *const keys[] = {"configs",         "dataset_info", "task_categories",
                                       "size_categories", "pretty_name",  "license"};
    const vocab_value *root;
    if (!vocab_str_is(vocab_str_trim(vocab_str_take_line(&text), " \r"), "---")) return VOCAB_OK;
    const char *end = memmem(text.at, text.n, "\n---", 4);
    if (!end) return VOCAB_OK;
    vocab_status rc = vocab_yaml_parse(vocab_str_slice(text, 0, end + 1 - text.at), &card->arena, &root, err);
    if (rc) return rc == VOCAB_ERR_FORMAT ? VOCAB_OK : rc;
    for (size_t i = 0; i < VOCAB_COUNT(keys); i++) card->exists |= vocab_value_get(root, keys[i]) != NULL;
    const vocab_value *configs = vocab_value_get(root, "configs");
    if (vocab_value_is(configs, VOCAB_VALUE_LIST)) card->configs = configs;
    card->info = vocab_value_get(root, "dataset_info");
    return VOCAB_OK;
}

vocab_status vocab_card_read(const char *dir, vocab_card *card, vocab_error *err) {
    vocab_path path;
    vocab_file_info info;
    vocab_buf text = {0};
    VOCAB_TRY(vocab_path_join(&path, dir, "README.md", err));
    VOCAB_TRY(vocab_path_probe(path.text, &info, err));
    if (info.type == VOCAB_FOLDER || !info.n_bytes) return VOCAB_OK;
    vocab_status rc = vocab_file_read(path.text, &text, err);
    if (!rc) rc = parse_header(vocab_str_without_bom(vocab_buf_str(&text)), card, err);
    free(text.at);
    return rc;
}

void vocab_card_free(vocab_card *card) {
    vocab_arena_free(&card->arena);
}

/* Two stars stand for any number of folders, or none. */
static bool matches(vocab_str folder, vocab_str pattern, const char *path) {
    vocab_path whole;
    if (vocab_str_starts(pattern, vocab_str_of("./"))) pattern = vocab_str_from(pattern, 2);
    snprintf(whole.text, sizeof whole.text, "%.*s%s%s", (int)folder.n, folder.at, folder.n ? "/" : "", pattern.at);
    char *stars = strstr(whole.text, "**");
    if (stars && stars[2] == '/') stars[2] = '*';
    return !fnmatch(whole.text, path, stars ? 0 : FNM_PATHNAME);
}

/* `patterns` is one, or a list of them. */
static bool matches_any(vocab_str folder, const vocab_value *patterns, const char *path, bool *is_first) {
    bool is_list = vocab_value_is(patterns, VOCAB_VALUE_LIST);
    for (size_t i = 0; i < (is_list ? patterns->n_items : 1); i++) {
        *is_first = !i;
        if (matches(folder, vocab_value_string(is_list ? patterns->items[i] : patterns), path)) return true;
    }
    return false;
}

vocab_card_listing vocab_card_find(const vocab_card *card, const char *path) {
    const vocab_value *entry, *split;
    bool is_first;
    for (size_t config = 0; (entry = vocab_value_item(card->configs, config)); config++) {
        const vocab_value *files = vocab_value_get(entry, "data_files");
        vocab_str folder = vocab_str_trim(vocab_value_string(vocab_value_get(entry, "data_dir")), "./");
        if (matches_any(folder, files, path, &is_first))
            return (vocab_card_listing){vocab_str_of("train"), config, is_first};
        for (size_t i = 0; (split = vocab_value_item(files, i)); i++)
            if (matches_any(folder, vocab_value_get(split, "path"), path, &is_first))
                return (vocab_card_listing){vocab_value_string(vocab_value_get(split, "split")), config,
                                            is_first && !i};
    }
    return (vocab_card_listing){.split = vocab_str_of("")};
}

/* ---- Features ---- */

/* The item of a list that has that string under the key; or NULL. */
static const vocab_value *find_item(const vocab_value *list, const char *key, vocab_str text) {
    const vocab_value *item;
    for (size_t i = 0; (item = vocab_value_item(list, i)); i++)
        if (vocab_str_equal(vocab_value_string(vocab_value_get(item, key)), text)) return item;
    return NULL;
}

/* With several configurations, `dataset_info` is a list. */
static const vocab_value *info_of(const vocab_card *card, const char *path) {
    if (!vocab_value_is(card->info, VOCAB_VALUE_LIST)) return card->info;
    vocab_card_listing listing = vocab_card_find(card, path);
    if (!listing.split.n) return card->info->n_items == 1 ? card->info->items[0] : NULL;
    const vocab_value *name = vocab_value_get(vocab_value_item(card->configs, listing.config), "config_name");
    return find_item(card->info, "config_name", vocab_value_string(name));
}

const vocab_value *vocab_card_class_names(const vocab_card *card, const char *path, const char *column) {
    static const char *const type_keys[] = {"dtype", "list", "sequence", "large_list"};
    const vocab_value *feature =
        find_item(vocab_value_get(info_of(card, path), "features"), "name", vocab_str_of(column));
    for (size_t i = 0; i < VOCAB_COUNT(type_keys); i++) {
        const vocab_value *classes = vocab_value_get(vocab_value_get(feature, type_keys[i]), "class_label");
        if (classes) return vocab_value_get(classes, "names");
    }
    return NULL;
}
