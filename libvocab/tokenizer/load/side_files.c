/* The vocab file always wins. transformers may rebuild a tokenizer from these files, so each difference is noted. */
#include "tokenizer/load/side_files.h"

static const char *const token_keys[] = {"bos_token", "eos_token", "unk_token", "sep_token",
                                         "pad_token", "cls_token", "mask_token"};

static vocab_status read_one(vocab_json_file *file, const char *dir, const char *name, vocab_error *err) {
    vocab_path path;
    VOCAB_TRY(vocab_path_join(&path, dir, name, err));
    if (!vocab_path_exists(path.text)) return VOCAB_OK;
    VOCAB_TRY(vocab_file_read(path.text, &file->text, err));
    vocab_status rc = vocab_json_file_parse(file, err);
    if (!rc && file->root->type != VOCAB_JSON_OBJECT) rc = vocab_fail(err, VOCAB_ERR_FORMAT, "a list, not an object");
    if (rc) vocab_error_prefix(err, path.text);
    return rc;
}

vocab_status vocab_side_files_read(vocab_side_files *side, const char *dir, vocab_error *err) {
    VOCAB_TRY(read_one(&side->config, dir, "tokenizer_config.json", err));
    VOCAB_TRY(read_one(&side->special_tokens, dir, "special_tokens_map.json", err));
    VOCAB_TRY(read_one(&side->added_tokens, dir, "added_tokens.json", err));
    return read_one(&side->model_config, dir, "config.json", err);
}

void vocab_side_files_free(vocab_side_files *side) {
    vocab_json_file_free(&side->config);
    vocab_json_file_free(&side->special_tokens);
    vocab_json_file_free(&side->added_tokens);
    vocab_json_file_free(&side->model_config);
}

/* A token is named by a string, or by an object with its flags. */
static vocab_str content_of(const vocab_json *token) {
    return vocab_json_string(vocab_json_is(token, VOCAB_JSON_OBJECT) ? vocab_json_get(token, "content") : token);
}

vocab_str vocab_side_token(const vocab_side_files *side, const char *key, const char *usual) {
    vocab_str content = content_of(vocab_json_get(side->config.root, key));
    if (!content.n) content = content_of(vocab_json_get(side->special_tokens.root, key));
    return content.n ? content : vocab_str_of(usual);
}

static bool lists(const vocab_json *list, vocab_str content) {
    if (!vocab_json_is(list, VOCAB_JSON_ARRAY)) return false;
    VOCAB_JSON_ITEMS(item, list) {
        if (vocab_str_equal(content_of(item), content)) return true;
    }
    return false;
}

static bool is_named_special(const vocab_side_files *side, vocab_str content) {
    for (size_t i = 0; i < VOCAB_COUNT(token_keys); i++)
        if (vocab_str_equal(vocab_side_token(side, token_keys[i], ""), content)) return true;
    return lists(vocab_json_get(side->config.root, "additional_special_tokens"), content) ||
           lists(vocab_json_get(side->special_tokens.root, "additional_special_tokens"), content);
}

typedef struct {
    vocab_added_token token;
    vocab_json stated_id;
    uint64_t order;
    bool has_flags;
} listing;

typedef VOCAB_VEC(listing) listings;

static void add_listing(listings *all, vocab_added_token token, vocab_json stated_id, bool has_flags) {
    uint64_t id;
    vocab_json_u64(&stated_id, UINT32_MAX, &id);
    uint64_t order = id << 32 | all->n;
    VOCAB_PUSH(all, (listing){token, stated_id, order, has_flags});
}

static void collect(const vocab_side_files *side, listings *all) {
    const vocab_json *decoder = vocab_json_get(side->config.root, "added_tokens_decoder");
    if (vocab_json_is(decoder, VOCAB_JSON_OBJECT)) {
        VOCAB_JSON_KEYS(id, decoder) {
            vocab_json number = {.text = id->text, .n = id->n, .type = VOCAB_JSON_NUMBER};
            add_listing(all, vocab_added_token_from(id + 1), number, true);
        }
    }
    if (!side->added_tokens.root) return;
    VOCAB_JSON_KEYS(name, side->added_tokens.root) {
        vocab_str content = vocab_json_string(name);
        bool is_special = is_named_special(side, content);
        add_listing(all, (vocab_added_token){content, .is_special = is_special, .is_normalized = !is_special}, name[1],
                    false);
    }
}

static int by_order(const void *a, const void *b) {
    return ((const listing *)a)->order < ((const listing *)b)->order ? -1 : 1;
}

static bool match_alike(const vocab_added_token *a, const vocab_added_token *b) {
    return a->is_normalized == b->is_normalized && a->is_single_word == b->is_single_word &&
           a->strips_left == b->strips_left && a->strips_right == b->strips_right;
}

static vocab_status apply_listing(vocab_draft *draft, const listing *l, vocab_error *err) {
    vocab_str content = l->token.content;
    if (!content.n)
        return vocab_fail(err, VOCAB_ERR_FORMAT, "a side file lists the added token %u with no content",
                          (unsigned)(l->order >> 32));
    if (!draft->takes_added_tokens) {
        if (vocab_draft_id(draft, content) == VOCAB_NO_ID)
            vocab_draft_conflict(draft, "a side file adds the token \"%.*s\", which only a tokenizer.json would give",
                                 VOCAB_SHOWN(content));
        return VOCAB_OK;
    }
    uint32_t index = vocab_dictionary_find(&draft->added_by_content, content);
    if (index == VOCAB_NO_ID) return vocab_draft_add(draft, l->token, &l->stated_id, err);
    const vocab_added_token *known = &draft->added.at[index];
    if (l->order >> 32 != known->id || (l->has_flags && !match_alike(known, &l->token)))
        vocab_draft_conflict(draft, "a side file gives the added token \"%.*s\" %s; the vocab's own entry was used",
                             VOCAB_SHOWN(content), l->order >> 32 != known->id ? "another id" : "other flags");
    return VOCAB_OK;
}

vocab_status vocab_side_files_apply(vocab_draft *draft, vocab_error *err) {
    listings all = {0};
    collect(&draft->side, &all);
    vocab_status rc = all.failed ? vocab_fail_memory(err) : VOCAB_OK;
    if (all.n) qsort(all.at, all.n, sizeof *all.at, by_order);
    for (size_t i = 0; !rc && i < all.n; i++) rc = apply_listing(draft, &all.at[i], err);
    free(all.at);
    for (size_t i = 0; !rc && i < VOCAB_COUNT(token_keys); i++) {
        vocab_str content = vocab_side_token(&draft->side, token_keys[i], "");
        if (content.n && vocab_draft_id(draft, content) == VOCAB_NO_ID)
            vocab_draft_conflict(draft, "a side file names \"%.*s\" as the %s, but the vocab has no such token",
                                 VOCAB_SHOWN(content), token_keys[i]);
    }
    return rc;
}

void vocab_side_compare(vocab_draft *draft, const char *key, bool in_vocab) {
    if (vocab_json_flag(draft->side.config.root, key, in_vocab) != in_vocab)
        vocab_draft_conflict(draft,
                             "tokenizer_config.json sets %s to %s, but the vocab does otherwise, and was followed", key,
                             in_vocab ? "false" : "true");
}
