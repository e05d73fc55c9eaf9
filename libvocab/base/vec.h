/* Growable arrays. A failed allocation sets `failed` and later additions are skipped, so a long run of appends needs
 * one check at its end. A zeroed vector is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* Bytes that may be read or overwritten past a vector's capacity, so that wide loads and stores need no tail case. */
enum { VOCAB_PADDING = 64 };

#define VOCAB_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define VOCAB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define VOCAB_MAX(a, b) ((a) > (b) ? (a) : (b))

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define VOCAB_VEC(type)                                                                                                \
    struct {                                                                                                           \
        type *at;                                                                                                      \
        size_t n, capacity;                                                                                            \
        bool failed;                                                                                                   \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

typedef VOCAB_VEC(uint32_t) vocab_u32s;
typedef VOCAB_VEC(uint64_t) vocab_u64s;
typedef VOCAB_VEC(char *) vocab_strings;

/* Returns the moved items; or the old ones, with *failed set. */
void *vocab_vec_grow(void *items, size_t *capacity, bool *failed, size_t n_wanted, size_t item_size);

/* Makes room for `extra` more items, and says whether there is. */
#define VOCAB_RESERVE(v, extra)                                                                                        \
    ((v)->capacity - (v)->n > (size_t)(extra) ||                                                                       \
     ((v)->at = (__typeof__((v)->at))vocab_vec_grow((v)->at, &(v)->capacity, &(v)->failed, (v)->n + (extra),           \
                                                    sizeof *(v)->at),                                                  \
      !(v)->failed))

#define VOCAB_PUSH(v, ...) (VOCAB_RESERVE(v, 1) ? (void)((v)->at[(v)->n++] = (__VA_ARGS__)) : (void)0)

#define VOCAB_RELEASE(v) (free((v)->at), (v)->at = NULL, (v)->n = (v)->capacity = 0, (v)->failed = false)

/* Empties a vector, and keeps its memory unless one huge item of work has blown it up. */
#define VOCAB_REUSE(v) ((v)->capacity * sizeof *(v)->at > 16 << 20 ? (void)VOCAB_RELEASE(v) : (void)((v)->n = 0))

/* Takes ownership of a string; NULL counts as a failed allocation. */
void vocab_strings_take(vocab_strings *strings, char *string);
bool vocab_strings_has(const vocab_strings *strings, const char *string);
void vocab_strings_free(vocab_strings *strings);
