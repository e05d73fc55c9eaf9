/* A CSV does not say whether 1 is a number or a name, so a value has one key however it is written. */
#include "encode/classes.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "encode/numbers.h"

enum { KEY_BYTES = 64 };

static size_t count_digits(vocab_str text) {
    size_t n = 0;
    while (n < text.n && text.at[n] >= '0' && text.at[n] <= '9') n++;
    return n;
}

bool vocab_class_is_number(vocab_str name) {
    name = vocab_str_from(name, name.n && (*name.at == '-' || *name.at == '+'));
    size_t n_whole = count_digits(name);
    vocab_str rest = vocab_str_from(name, n_whole);
    return n_whole && (!rest.n || (*rest.at == '.' && 1 + count_digits(vocab_str_from(rest, 1)) == rest.n));
}

/* The key may lie in `room`. */
static vocab_str key_of(const vocab_classes *classes, vocab_str name, char room[KEY_BYTES]) {
    if (!classes->renumbers || name.n >= KEY_BYTES) return name;
    memcpy(room, name.at, name.n);
    room[name.n] = '\0';
    if (strlen(room) < name.n) return name;
    if (!strcasecmp(room, "true")) return vocab_str_of("true");
    if (!strcasecmp(room, "false")) return vocab_str_of("false");
    if (!vocab_class_is_number(name)) return name;
    int64_t whole;
    vocab_cell number = {.text = room, .n = name.n, .type = VOCAB_JSON_NUMBER};
    if (!vocab_number_is_whole(&number, &whole))
        snprintf(room, KEY_BYTES, "%a", vocab_json_double(&number));
    else if (whole != INT64_MAX && whole != INT64_MIN)
        snprintf(room, KEY_BYTES, "%" PRId64, whole);
    return vocab_str_of(room);
}

bool vocab_classes_add(vocab_classes *classes, vocab_str name, uint32_t id) {
    char room[KEY_BYTES];
    vocab_str key = key_of(classes, name, room);
    if (!VOCAB_RESERVE(&classes->by_key, 1) || !vocab_tokens_set(&classes->names, id, name, 0)) return false;
    char *copy = strndup(key.at, key.n);
    if (copy) classes->by_key.at[classes->by_key.n++] = (vocab_class){copy, id};
    return copy;
}

static int by_key(const void *a, const void *b) {
    return strcmp(((const vocab_class *)a)->key, ((const vocab_class *)b)->key);
}

const char *vocab_classes_finish(vocab_classes *classes) {
    const vocab_class *all = classes->by_key.at;
    if (classes->by_key.n) qsort(classes->by_key.at, classes->by_key.n, sizeof *all, by_key);
    for (size_t i = 1; i < classes->by_key.n; i++)
        if (!by_key(&all[i - 1], &all[i])) return all[i].key;
    return NULL;
}

static int against_key(const void *sought, const void *class) {
    const vocab_str *text = sought;
    vocab_str key = vocab_str_of(((const vocab_class *)class)->key);
    int order = memcmp(text->at, key.at, VOCAB_MIN(text->n, key.n));
    return order ? order : (text->n > key.n) - (text->n < key.n);
}

bool vocab_classes_find(const vocab_classes *classes, const vocab_cell *cell, int64_t *id) {
    char room[KEY_BYTES];
    vocab_str name;
    if (vocab_json_is(cell, VOCAB_JSON_TRUE) || vocab_json_is(cell, VOCAB_JSON_FALSE))
        name = vocab_str_of(cell->type == VOCAB_JSON_TRUE ? "true" : "false");
    else if (vocab_json_is(cell, VOCAB_JSON_STRING) || vocab_json_is(cell, VOCAB_JSON_NUMBER))
        name = (vocab_str){cell->text, cell->n};
    else
        return false;
    vocab_str key = key_of(classes, name, room);
    const vocab_class *all = classes->by_key.at;
    const vocab_class *found = all ? bsearch(&key, all, classes->by_key.n, sizeof *all, against_key) : NULL;
    if (found) *id = found->id;
    return found;
}

void vocab_classes_free(vocab_classes *classes) {
    for (size_t i = 0; i < classes->by_key.n; i++) free(classes->by_key.at[i].key);
    free(classes->by_key.at);
    vocab_tokens_free(&classes->names);
}
