/* The values of a pickle or a YAML file. One may be shared, or may contain itself, so a walk must bound its own work.
 * Every reader accepts NULL for a value that is absent. */
#pragma once

#include "base/buf.h"

typedef enum {
    VOCAB_VALUE_NONE,
    VOCAB_VALUE_BOOL,
    VOCAB_VALUE_INTEGER,
    VOCAB_VALUE_NUMBER, /* a float, or an integer past 64 bits */
    VOCAB_VALUE_STRING,
    VOCAB_VALUE_BYTES,
    VOCAB_VALUE_LIST, /* or a tuple */
    VOCAB_VALUE_SET,
    VOCAB_VALUE_MAP,        /* a dict, an OrderedDict, a defaultdict, a Counter, or any object that was given keys */
    VOCAB_VALUE_GLOBAL,     /* a class or a function; its text is "module.name" */
    VOCAB_VALUE_OBJECT,     /* a call that was not made */
    VOCAB_VALUE_PERSISTENT, /* something stored outside the pickle; its one item is its id */
} vocab_value_kind;

typedef struct vocab_value vocab_value;

/* How Python would have made a value. Each member may be NULL. */
typedef struct {
    const vocab_value *callable, *arguments, *state;
} vocab_call;

struct vocab_value {
    vocab_value_kind kind;
    uint32_t serial;           /* below its arena's n_values, for a walk to mark where it has been */
    uint32_t line : 31;        /* in YAML, from 1; otherwise 0 */
    uint32_t has_anchor : 1;   /* in YAML */
    uint32_t n_items;          /* a map has two for each entry: the key, then the value */
    const vocab_value **items; /* with room up to the next power of two */
    int64_t integer;           /* of a bool too */
    vocab_str text;            /* of a YAML scalar of any kind too; followed by NUL, except in bytes */
    vocab_call *call;          /* NULL for plain data */
};

/* Owns values. Zeroed, it is empty. After a failed allocation `failed` is set, and the calls below return NULL. */
typedef struct {
    vocab_strings blocks;
    char *spare;
    size_t n_spare, n_bytes;
    size_t n_expected; /* bytes for which the next block has room */
    uint32_t n_values;
    bool failed;
} vocab_arena;

void *vocab_arena_take(vocab_arena *arena, size_t n_bytes); /* zeroed */
void vocab_arena_free(vocab_arena *arena);

/* Empties it, so that taking as much again soon needs no allocation. */
void vocab_arena_reuse(vocab_arena *arena);

vocab_value *vocab_value_new(vocab_arena *arena, vocab_value_kind kind);
vocab_value *vocab_value_new_text(vocab_arena *arena, vocab_value_kind kind, vocab_str text); /* copies it */
void vocab_value_add(vocab_arena *arena, vocab_value *container, const vocab_value *item);

static inline bool vocab_value_is(const vocab_value *value, vocab_value_kind kind) {
    return value && value->kind == kind;
}

static inline const vocab_value *vocab_value_item(const vocab_value *value, size_t index) {
    return value && index < value->n_items ? value->items[index] : NULL;
}

/* Empty for anything but a string. */
static inline vocab_str vocab_value_string(const vocab_value *value) {
    return vocab_value_is(value, VOCAB_VALUE_STRING) ? value->text : (vocab_str){"", 0};
}

/* "module.name" of what would have been called to make the value; empty for plain data. */
static inline vocab_str vocab_value_maker(const vocab_value *value) {
    const vocab_value *callable = value && value->call ? value->call->callable : NULL;
    return callable && callable->kind == VOCAB_VALUE_GLOBAL ? callable->text : (vocab_str){"", 0};
}

static inline const vocab_value *vocab_value_argument(const vocab_value *value, size_t index) {
    return vocab_value_item(value && value->call ? value->call->arguments : NULL, index);
}

/* A map itself, or the map of an object's attributes; otherwise NULL. */
const vocab_value *vocab_value_members(const vocab_value *value);

/* The last member whose key is that string, as in Python; NULL if there is none. */
const vocab_value *vocab_value_get(const vocab_value *value, const char *key);

/* "a string", "a list" and so on. */
const char *vocab_value_describe(const vocab_value *value);
