/* What compiling and rendering run on: memory, a budget of steps, and a way out on errors.
 *
 * All memory belongs to the arena or the text, so an error needs no clean-up. It jumps straight back to
 * vocab_jinja_try, as an exception would in Python, and no function in between returns a status. */
#pragma once

#include <setjmp.h>

#include "jinja/jinja.h"
#include "jinja/limits.h"

typedef struct {
    vocab_arena arena;
    vocab_buf *text; /* the output. A string is built at its end too, and then moved by vocab_jinja_take_text */
    int64_t n_steps_left;
    int n_nested; /* levels that vocab_jinja_descend has entered */
    struct tm now;

    const char *path;
    uint32_t line;
    vocab_error *err;
    vocab_jinja_outcome outcome;
    jmp_buf on_error;
} vocab_jinja_runtime;

/* Runs work(context) with a fresh budget. */
vocab_jinja_outcome vocab_jinja_try(vocab_jinja_runtime *rt, void (*work)(void *), void *context);

/* ---- Errors ---- */

_Noreturn void vocab_jinja_throw(vocab_jinja_runtime *rt, vocab_jinja_outcome outcome, const char *format, ...)
    VOCAB_PRINTF(3);

/* For what Python raises an error on too. */
#define vocab_jinja_fail(rt, ...) vocab_jinja_throw(rt, VOCAB_JINJA_FAILED, __VA_ARGS__)

/* For what Python may render. The text names the construct. */
#define vocab_jinja_refuse(rt, ...)                                                                                    \
    vocab_jinja_throw(rt, VOCAB_JINJA_UNSUPPORTED, "vocabc does not support " __VA_ARGS__)

_Noreturn void vocab_jinja_past_limit(vocab_jinja_runtime *rt, int limit, const char *unit);
_Noreturn void vocab_jinja_out_of_memory(vocab_jinja_runtime *rt);

/* ---- Bounds on work ---- */

static inline void vocab_jinja_spend(vocab_jinja_runtime *rt, size_t n_steps) {
    if ((rt->n_steps_left -= (int64_t)n_steps) < 0) vocab_jinja_past_limit(rt, VOCAB_JINJA_MAX_STEPS, "steps");
}

/* For one pass over a text. */
static inline void vocab_jinja_spend_on(vocab_jinja_runtime *rt, vocab_str text) {
    vocab_jinja_spend(rt, text.n / 16);
}

/* Around each level of a recursion over nested syntax or nested values. */
void vocab_jinja_descend(vocab_jinja_runtime *rt);

static inline void vocab_jinja_ascend(vocab_jinja_runtime *rt) {
    rt->n_nested--;
}

/* ---- Memory ---- */

void *vocab_jinja_allocate(vocab_jinja_runtime *rt, size_t n_bytes);   /* zeroed */
const char *vocab_jinja_copy(vocab_jinja_runtime *rt, vocab_str text); /* followed by NUL */

static inline vocab_jinja_value *vocab_jinja_new_items(vocab_jinja_runtime *rt, size_t n_items) {
    return vocab_jinja_allocate(rt, n_items * sizeof(vocab_jinja_value));
}

/* Values whose number is not known beforehand. Zeroed, it is empty. */
typedef struct {
    vocab_jinja_value *at;
    size_t n, capacity;
} vocab_jinja_items;

void vocab_jinja_push(vocab_jinja_runtime *rt, vocab_jinja_items *items, vocab_jinja_value item);

/* ---- Text ---- */

void vocab_jinja_grow_text(vocab_jinja_runtime *rt, size_t n_more_bytes);

static inline void vocab_jinja_write(vocab_jinja_runtime *rt, vocab_str piece) {
    vocab_buf *text = rt->text;
    if (text->n + piece.n >= VOCAB_MIN(text->capacity, (size_t)VOCAB_JINJA_MAX_BYTES))
        vocab_jinja_grow_text(rt, piece.n);
    memcpy(text->at + text->n, piece.at, piece.n);
    text->n += piece.n;
}

static inline void vocab_jinja_write_text(vocab_jinja_runtime *rt, const char *piece) {
    vocab_jinja_write(rt, vocab_str_of(piece));
}

void vocab_jinja_write_character(vocab_jinja_runtime *rt, uint32_t c);

/* For a number or an escape, of under 32 bytes. */
void vocab_jinja_printf(vocab_jinja_runtime *rt, const char *format, ...) VOCAB_PRINTF(2);

/* Moves what was written since the text had `start` bytes into a string, which is followed by NUL. */
vocab_jinja_value vocab_jinja_take_text(vocab_jinja_runtime *rt, size_t start);
