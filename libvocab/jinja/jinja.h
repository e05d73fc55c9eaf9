/* Chat templates: the part of Jinja that they use, set up as transformers sets it up. A template gives exactly the
 * bytes that transformers gives, or an error that starts with its path and line. */
#pragma once

#include <time.h>

#include "jinja/value.h"

/* ---- Compiling ---- */

typedef struct vocab_jinja_template vocab_jinja_template; /* never changes, so threads may share it */

/* Copies what it needs. `path` is only for messages. Bad syntax and unsupported statements are VOCAB_ERR_FORMAT;
 * unsupported filters and methods fail only when they are reached, since templates have dead branches. */
vocab_status vocab_jinja_compile(vocab_str source, const char *path, vocab_jinja_template **out, vocab_error *err);
void vocab_jinja_template_free(vocab_jinja_template *template);

bool vocab_jinja_has_generation_tags(const vocab_jinja_template *template);

/* Whether it may read a variable or global of that name, such as "tools" or "strftime_now". */
bool vocab_jinja_reads(const vocab_jinja_template *template, const char *name);

/* ---- Rendering ---- */

typedef enum {
    VOCAB_JINJA_RENDERED,
    VOCAB_JINJA_RAISED,      /* it called raise_exception; the error ends with its message */
    VOCAB_JINJA_FAILED,      /* Python raises too, as on adding None to a string */
    VOCAB_JINJA_UNSUPPORTED, /* Python may render this, but we cannot promise its bytes */
    VOCAB_JINJA_PAST_LIMIT,  /* of steps, depth or memory */
    VOCAB_JINJA_NO_MEMORY,
} vocab_jinja_outcome;

typedef struct {
    size_t start, end; /* bytes */
} vocab_jinja_span;

/* Zeroed, it is empty. The caller keeps it between renders, for its memory, and releases both vectors. */
typedef struct {
    vocab_buf text;                         /* followed by VOCAB_PADDING readable bytes */
    VOCAB_VEC(vocab_jinja_span) generation; /* what each {% generation %} block gave, in order */
} vocab_jinja_output;

typedef struct vocab_jinja_renderer vocab_jinja_renderer; /* one thread at a time; keeps its memory between renders */

/* `now` is what strftime_now sees, and is copied. NULL if memory runs out. */
vocab_jinja_renderer *vocab_jinja_renderer_new(const struct tm *now);
void vocab_jinja_renderer_free(vocab_jinja_renderer *renderer);

/* Replaces what `out` holds. `variables` is a dict with strings for keys, such as "messages" and "bos_token"; if a key
 * comes twice the first counts. Every outcome but the first sets err: to VOCAB_ERR_MEMORY, or else VOCAB_ERR_FORMAT. */
vocab_jinja_outcome vocab_jinja_render(vocab_jinja_renderer *renderer, const vocab_jinja_template *template,
                                       vocab_jinja_value variables, vocab_jinja_output *out, vocab_error *err);
