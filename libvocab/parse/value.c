/* Making values in an arena, and looking inside them. */
#include "parse/value.h"

enum { BLOCK_BYTES = 64 << 10, MOST_KEPT_BYTES = 8 << 20 };

void *vocab_arena_take(vocab_arena *arena, size_t n_bytes) {
    n_bytes = (n_bytes + sizeof(void *) - 1) / sizeof(void *) * sizeof(void *);
    if (arena->failed) return NULL;
    if (n_bytes > arena->n_spare) {
        arena->n_spare = VOCAB_MAX(n_bytes, arena->n_expected + BLOCK_BYTES);
        vocab_strings_take(&arena->blocks, calloc(1, arena->n_spare));
        if ((arena->failed = arena->blocks.failed)) return NULL;
        arena->spare = arena->blocks.at[arena->blocks.n - 1];
    }
    arena->n_bytes += n_bytes;
    arena->n_spare -= n_bytes;
    arena->spare += n_bytes;
    return arena->spare - n_bytes;
}

void vocab_arena_free(vocab_arena *arena) {
    vocab_strings_free(&arena->blocks);
    *arena = (vocab_arena){0};
}

void vocab_arena_reuse(vocab_arena *arena) {
    size_t n_used = arena->n_bytes;
    if (arena->blocks.n == 1 && !arena->failed && n_used <= MOST_KEPT_BYTES) {
        arena->spare = memset(arena->blocks.at[0], 0, n_used);
        arena->n_spare += n_used;
        arena->n_bytes = arena->n_values = 0;
    } else {
        vocab_arena_free(arena);
        arena->n_expected = VOCAB_MIN(2 * n_used, (size_t)MOST_KEPT_BYTES);
    }
}

vocab_value *vocab_value_new(vocab_arena *arena, vocab_value_kind kind) {
    vocab_value *value = vocab_arena_take(arena, sizeof *value);
    if (value) *value = (vocab_value){.kind = kind, .serial = arena->n_values++, .text = {"", 0}};
    return value;
}

vocab_value *vocab_value_new_text(vocab_arena *arena, vocab_value_kind kind, vocab_str text) {
    vocab_value *value = vocab_value_new(arena, kind);
    char *copy = vocab_arena_take(arena, text.n + 1);
    if (!value || !copy) return NULL;
    value->text = (vocab_str){memcpy(copy, text.at, text.n), text.n};
    return value;
}

void vocab_value_add(vocab_arena *arena, vocab_value *container, const vocab_value *item) {
    size_t n = container->n_items;
    if (!(n & (n - 1))) {
        const vocab_value **grown = (const vocab_value **)vocab_arena_take(arena, (n ? 2 * n : 1) * sizeof(void *));
        if (!grown) return;
        for (size_t i = 0; i < n; i++) grown[i] = container->items[i];
        container->items = grown;
    }
    container->items[container->n_items++] = item;
}

const vocab_value *vocab_value_members(const vocab_value *value) {
    if (vocab_value_is(value, VOCAB_VALUE_MAP)) return value;
    const vocab_value *state = vocab_value_is(value, VOCAB_VALUE_OBJECT) ? value->call->state : NULL;
    if (vocab_value_is(state, VOCAB_VALUE_LIST) && state->n_items == 2) /* __dict__ or None, then __slots__ */
        state = state->items[!vocab_value_is(state->items[0], VOCAB_VALUE_MAP)];
    return vocab_value_is(state, VOCAB_VALUE_MAP) ? state : NULL;
}

const vocab_value *vocab_value_get(const vocab_value *value, const char *key) {
    const vocab_value *map = vocab_value_members(value);
    for (size_t end = map ? map->n_items : 0; end; end -= 2) {
        const vocab_value *name = map->items[end - 2];
        if (name->kind == VOCAB_VALUE_STRING && vocab_str_is(name->text, key)) return map->items[end - 1];
    }
    return NULL;
}

const char *vocab_value_describe(const vocab_value *value) {
    static const char *const names[] = {
        [VOCAB_VALUE_NONE] = "null",
        [VOCAB_VALUE_BOOL] = "true or false",
        [VOCAB_VALUE_INTEGER] = "a whole number",
        [VOCAB_VALUE_NUMBER] = "a float or a huge number",
        [VOCAB_VALUE_STRING] = "a string",
        [VOCAB_VALUE_BYTES] = "bytes",
        [VOCAB_VALUE_LIST] = "a list",
        [VOCAB_VALUE_SET] = "a set",
        [VOCAB_VALUE_MAP] = "a map",
        [VOCAB_VALUE_GLOBAL] = "a Python class or function",
        [VOCAB_VALUE_OBJECT] = "a Python object",
        [VOCAB_VALUE_PERSISTENT] = "a tensor's storage",
    };
    return value ? names[value->kind] : "missing";
}
