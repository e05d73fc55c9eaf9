/* The functions that every template can call: Jinja's, and those that transformers adds. */
#include <locale.h>

#include "jinja/builtins/builtins.h"
#include "jinja/python/access.h"
#include "jinja/python/compare.h"
#include "jinja/python/str.h"

enum { SANDBOX_MAX_RANGE = 100000 };

static vocab_jinja_value range(const vocab_jinja_call *call) {
    vocab_jinja_runtime *rt = call->rt;
    if (!call->n_args || call->n_args > 3 || call->keywords.n)
        vocab_jinja_fail(rt, "`range` takes one to three integers");
    __int128 next = call->n_args > 1 ? vocab_jinja_need_integer(rt, call->args[0]) : 0;
    int64_t stop = vocab_jinja_need_integer(rt, call->args[call->n_args > 1]);
    int64_t step = call->n_args > 2 ? vocab_jinja_need_integer(rt, call->args[2]) : 1;
    if (!step) vocab_jinja_fail(rt, "`range` cannot have a step of zero");
    __int128 n_items = VOCAB_MAX((stop - next + step - (step > 0 ? 1 : -1)) / step, 0);
    if (n_items > SANDBOX_MAX_RANGE) vocab_jinja_fail(rt, "Jinja forbids a range of over %d", SANDBOX_MAX_RANGE);
    vocab_jinja_value *items = vocab_jinja_new_items(rt, n_items);
    for (int i = 0; i < n_items; i++, next += step) items[i] = vocab_jinja_integer((int64_t)next);
    return vocab_jinja_as(VOCAB_JINJA_RANGE, vocab_jinja_list(items, n_items));
}

static vocab_jinja_value dict(const vocab_jinja_call *call) {
    if (!call->n_args) return call->keywords;
    if (call->n_args > 1 || call->args[0].kind != VOCAB_JINJA_DICT)
        vocab_jinja_refuse(call->rt, "making a dict or a namespace of anything but a dict and keywords");
    const vocab_jinja_value *old = call->args[0].items, *new = call->keywords.items;
    vocab_jinja_items entries = {0};
    for (size_t i = 0; i < 2 * (size_t)call->args[0].n; i++) vocab_jinja_push(call->rt, &entries, old[i]);
    for (size_t i = 0; i < call->keywords.n; i++) vocab_jinja_put(call->rt, &entries, new[2 * i], new[2 * i + 1]);
    return vocab_jinja_dict_of(entries);
}

static vocab_jinja_value namespace(const vocab_jinja_call *call) {
    vocab_jinja_value given = dict(call), made = {.kind = VOCAB_JINJA_NAMESPACE};
    made.object = vocab_jinja_allocate(call->rt, sizeof(vocab_jinja_items));
    for (size_t i = 0; i < given.n; i++)
        vocab_jinja_set_attribute(call->rt, made, given.items[2 * i], given.items[2 * i + 1]);
    return made;
}

static vocab_jinja_value raise_exception(const vocab_jinja_call *call) {
    vocab_str message = vocab_jinja_text(vocab_jinja_str(call->rt, call->args[0]));
    vocab_jinja_throw(call->rt, VOCAB_JINJA_RAISED, "the template raised: %.*s", (int)message.n, message.at);
}

static vocab_jinja_value strftime_now(const vocab_jinja_call *call) {
    vocab_jinja_runtime *rt = call->rt;
    vocab_str format = vocab_jinja_need_string(rt, call->args[0]);
    const char *directives = vocab_jinja_copy(rt, format);
    /* Python gives these to the C library as they are. It has its own rules for some others, such as %Z and %f. */
    for (const char *at = directives; (at = strchr(at, '%')); at++) {
        at += at[1] == '-' ? 2 : 1;
        if (!*at || !strchr("aAbBdDeFHIjmMpSTyY%", *at))
            vocab_jinja_refuse(rt, "the date format \"%.*s\"", VOCAB_SHOWN(format));
    }
    if (strlen(directives) != format.n) vocab_jinja_refuse(rt, "a date format with NUL in it");
    size_t capacity = 8 * format.n + 1; /* no directive gives more than "September" or a date */
    char *text = vocab_jinja_allocate(rt, capacity);
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); /* a static object: this cannot fail */
    size_t n_bytes = strftime_l(text, capacity, directives, &rt->now, plain);
    freelocale(plain);
    return vocab_jinja_string((vocab_str){text, n_bytes});
}

/* These are in the table so that they are defined. */
static vocab_jinja_value refuse(const vocab_jinja_call *call) {
    vocab_jinja_refuse(call->rt, "`cycler`, `joiner` or `lipsum`");
}

const vocab_jinja_builtin vocab_jinja_globals[] = {
    {"dict", dict, .is_variadic = true},
    {"namespace", namespace, .is_variadic = true},
    {"raise_exception", raise_exception, .parameters = {{.name = "message"}}},
    {"range", range, .is_variadic = true},
    {"strftime_now", strftime_now, .parameters = {{.name = "format"}}},

    {"cycler", refuse, .is_variadic = true},
    {"joiner", refuse, .is_variadic = true},
    {"lipsum", refuse, .is_variadic = true},
    {0},
};
