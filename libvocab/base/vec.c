/* The one place where vectors grow. */
#include "base/vec.h"

#include <string.h>

#include "base/cpu.h"

enum { CACHE_LINE = 64, LARGE_BYTES = 1 << 16 };

/* malloc puts a large block 16 bytes into a page. Some AMD processors copy five times more slowly between addresses so
 * close in their pages, which is what reading a file into such a block does. */
static void *resize(void *block, size_t n_bytes) {
    if (block || n_bytes < LARGE_BYTES) return realloc(block, n_bytes);
    return aligned_alloc(CACHE_LINE, n_bytes + -n_bytes % CACHE_LINE);
}

void *vocab_vec_grow(void *items, size_t *capacity, bool *failed, size_t n_wanted, size_t item_size) {
    size_t n_items = VOCAB_MAX(n_wanted + 1, *capacity + *capacity / 2 + 8);
    bool possible = !*failed && n_wanted < SIZE_MAX / 4 / item_size;
    char *grown = possible ? resize(items, n_items * item_size + VOCAB_PADDING) : NULL;
    if (!grown) {
        *failed = true;
        return items;
    }
    vocab_pages_prefer_huge(grown, n_items * item_size);
    *capacity = n_items;
    return grown;
}

void vocab_strings_take(vocab_strings *strings, char *string) {
    if (string && VOCAB_RESERVE(strings, 1)) {
        strings->at[strings->n++] = string;
    } else {
        strings->failed = true;
        free(string);
    }
}

bool vocab_strings_has(const vocab_strings *strings, const char *string) {
    for (size_t i = 0; i < strings->n; i++)
        if (!strcmp(strings->at[i], string)) return true;
    return false;
}

void vocab_strings_free(vocab_strings *strings) {
    for (size_t i = 0; i < strings->n; i++) free(strings->at[i]);
    VOCAB_RELEASE(strings);
}
