/* Errors, limits and memory. */
#include "jinja/runtime.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/limits.h"
#include "base/unicode.h"

vocab_jinja_outcome vocab_jinja_try(vocab_jinja_runtime *rt, void (*work)(void *), void *context) {
    rt->n_steps_left = VOCAB_JINJA_MAX_STEPS;
    rt->n_nested = 0;
    rt->line = 1;
    rt->outcome = VOCAB_JINJA_RENDERED;
    if (!setjmp(rt->on_error)) work(context);
    return rt->outcome;
}

void vocab_jinja_throw(vocab_jinja_runtime *rt, vocab_jinja_outcome outcome, const char *format, ...) {
    char cause[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    vocab_error_set(rt->err, VOCAB_ERR_FORMAT, "%s:%u: %s", rt->path, rt->line, cause);
    rt->outcome = outcome;
    longjmp(rt->on_error, 1);
}

void vocab_jinja_past_limit(vocab_jinja_runtime *rt, int limit, const char *unit) {
    vocab_jinja_throw(rt, VOCAB_JINJA_PAST_LIMIT, "the template goes past the limit of %d %s", limit, unit);
}

void vocab_jinja_out_of_memory(vocab_jinja_runtime *rt) {
    (void)vocab_fail_memory(rt->err);
    rt->outcome = VOCAB_JINJA_NO_MEMORY;
    longjmp(rt->on_error, 1);
}

void vocab_jinja_descend(vocab_jinja_runtime *rt) {
    if (++rt->n_nested > VOCAB_MAX_NESTING) vocab_jinja_past_limit(rt, VOCAB_MAX_NESTING, "levels of nesting");
}

void *vocab_jinja_allocate(vocab_jinja_runtime *rt, size_t n_bytes) {
    if (rt->arena.n_bytes + n_bytes > VOCAB_JINJA_MAX_BYTES)
        vocab_jinja_past_limit(rt, VOCAB_JINJA_MAX_BYTES >> 20, "MiB of values");
    void *memory = vocab_arena_take(&rt->arena, n_bytes ? n_bytes : 1);
    if (!memory) vocab_jinja_out_of_memory(rt);
    return memory;
}

const char *vocab_jinja_copy(vocab_jinja_runtime *rt, vocab_str text) {
    return memcpy(vocab_jinja_allocate(rt, text.n + 1), text.at, text.n);
}

void vocab_jinja_push(vocab_jinja_runtime *rt, vocab_jinja_items *items, vocab_jinja_value item) {
    if (items->n == items->capacity) {
        vocab_jinja_value *grown = vocab_jinja_new_items(rt, items->capacity = 2 * items->n + 4);
        for (size_t i = 0; i < items->n; i++) grown[i] = items->at[i];
        items->at = grown;
    }
    items->at[items->n++] = item;
}

void vocab_jinja_grow_text(vocab_jinja_runtime *rt, size_t n_more_bytes) {
    if (rt->text->n + n_more_bytes > VOCAB_JINJA_MAX_BYTES)
        vocab_jinja_past_limit(rt, VOCAB_JINJA_MAX_BYTES >> 20, "MiB of text");
    if (!VOCAB_RESERVE(rt->text, n_more_bytes)) vocab_jinja_out_of_memory(rt);
}

void vocab_jinja_write_character(vocab_jinja_runtime *rt, uint32_t c) {
    vocab_jinja_grow_text(rt, 4);
    vocab_utf8_add(rt->text, c);
}

void vocab_jinja_printf(vocab_jinja_runtime *rt, const char *format, ...) {
    char piece[32];
    va_list args;
    va_start(args, format);
    vsnprintf(piece, sizeof piece, format, args);
    va_end(args);
    vocab_jinja_spend(rt, 8);
    vocab_jinja_write_text(rt, piece);
}

vocab_jinja_value vocab_jinja_take_text(vocab_jinja_runtime *rt, size_t start) {
    vocab_str written = vocab_str_from(vocab_buf_str(rt->text), start);
    written.at = vocab_jinja_copy(rt, written);
    rt->text->n = start;
    return vocab_jinja_string(written);
}
