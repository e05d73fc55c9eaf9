#include "chat/values.h"

void vocab_store_free(vocab_value_store *store) {
    vocab_arena_free(&store->arena);
    vocab_json_parser_free(store->parser);
}

vocab_str vocab_store_join(vocab_value_store *store, vocab_str first, vocab_str second) {
    static const char empty[VOCAB_PADDING];
    char *joined = vocab_arena_take(&store->arena, first.n + second.n + VOCAB_PADDING);
    if (!joined) return (vocab_str){empty, 0};
    memcpy(mempcpy(joined, first.at, first.n), second.at, second.n);
    joined[first.n + second.n] = '\0';
    return (vocab_str){joined, first.n + second.n};
}

/* Values borrow their strings, and the parser's last only until its next document. */
static const vocab_json *keep(vocab_value_store *store, const vocab_json *json) {
    size_t n_values = 1 + json->n_inside;
    vocab_json *kept = vocab_arena_take(&store->arena, n_values * sizeof *kept);
    for (size_t i = 0; kept && i < n_values; i++) {
        kept[i] = json[i];
        if (json[i].type == VOCAB_JSON_STRING) kept[i].text = vocab_store_copy(store, vocab_json_string(&json[i])).at;
    }
    return store->arena.failed ? NULL : kept;
}

/* The parser takes only containers, so the text is put in a list. */
bool vocab_store_parse(vocab_value_store *store, vocab_str text, vocab_jinja_value *out) {
    vocab_str list = vocab_store_join(store, vocab_store_join(store, vocab_str_of("["), text), vocab_str_of("]"));
    if (!store->parser) store->parser = vocab_json_parser_new();
    if ((store->arena.failed |= !store->parser)) return false;
    vocab_json_result parsed = vocab_json_parse(store->parser, list.at, list.n);
    store->arena.failed |= parsed.outcome == VOCAB_JSON_NO_MEMORY;
    const vocab_json *json = !parsed.outcome && parsed.root->n == 1 ? keep(store, parsed.root + 1) : NULL;
    vocab_error ignored;
    return json && !vocab_jinja_from_json(&store->arena, json, out, &ignored);
}

static vocab_jinja_value *copy_items(vocab_value_store *store, vocab_jinja_value container, size_t n_spare) {
    size_t n_items = vocab_jinja_n_inside(container);
    vocab_jinja_value *items = vocab_arena_take(&store->arena, (n_items + n_spare) * sizeof *items);
    if (items && n_items) memcpy(items, container.items, n_items * sizeof *items);
    return items;
}

vocab_jinja_value vocab_store_clone(vocab_value_store *store, vocab_jinja_value container, vocab_jinja_value **items) {
    *items = copy_items(store, container, 1);
    return (vocab_jinja_value){.kind = container.kind, .n = *items ? container.n : 0, .items = *items};
}

vocab_jinja_value vocab_store_set(vocab_value_store *store, vocab_jinja_value dict, const char *key,
                                  vocab_jinja_value value) {
    const vocab_jinja_value *old = vocab_jinja_find(dict, vocab_str_of(key));
    vocab_jinja_value *items = copy_items(store, dict, 2);
    if (!items) return vocab_jinja_dict(NULL, 0);
    vocab_jinja_value *entry = items + (old ? (size_t)(old - 1 - dict.items) : vocab_jinja_n_inside(dict));
    entry[0] = vocab_jinja_literal(key);
    entry[1] = value;
    return vocab_jinja_dict(items, dict.n + !old);
}
