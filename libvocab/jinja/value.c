/* JSON as Python's values. */
#include "jinja/value.h"

#include "jinja/limits.h"

static vocab_jinja_value number(const vocab_json *json) {
    bool is_negative = *json->text == '-', overflows = false;
    int64_t integer = 0;
    for (size_t i = is_negative; i < json->n; i++) {
        int digit = json->text[i] - '0';
        if (digit < 0 || digit > 9) return vocab_jinja_float(vocab_json_double(json));
        overflows |= __builtin_mul_overflow(integer, 10, &integer);
        overflows |= __builtin_add_overflow(integer, is_negative ? -digit : digit, &integer);
    }
    if (overflows) return (vocab_jinja_value){.kind = VOCAB_JINJA_BIG_INTEGER, .n = json->n, .text = json->text};
    return vocab_jinja_integer(integer);
}

static vocab_status convert_array(vocab_arena *arena, const vocab_json *array, vocab_jinja_value *out,
                                  vocab_error *err) {
    vocab_jinja_value *items = vocab_arena_take(arena, array->n * sizeof *items);
    if (arena->failed) return vocab_fail_memory(err);
    *out = vocab_jinja_list(items, array->n);
    const char *lazy_text = array->text;
    for (size_t i = 0; vocab_json_is_lazy(array) && i < array->n; i++) {
        vocab_json item = vocab_json_take_lazy_item(&lazy_text);
        VOCAB_TRY(vocab_jinja_from_json(arena, &item, items++, err));
    }
    VOCAB_JSON_ITEMS(item, array) VOCAB_TRY(vocab_jinja_from_json(arena, item, items++, err));
    return VOCAB_OK;
}

static vocab_status convert_object(vocab_arena *arena, const vocab_json *object, vocab_jinja_value *out,
                                   vocab_error *err) {
    if (object->n > VOCAB_JINJA_MAX_KEYS)
        return vocab_fail(err, VOCAB_ERR_FORMAT, "an object has more keys than the limit of %d", VOCAB_JINJA_MAX_KEYS);
    vocab_jinja_value *entries = vocab_arena_take(arena, 2 * (size_t)object->n * sizeof *entries);
    if (arena->failed) return vocab_fail_memory(err);
    *out = vocab_jinja_dict(entries, 0);
    VOCAB_JSON_KEYS(key, object) {
        /* A repeated key keeps its first place and its last value. */
        const vocab_jinja_value *earlier = vocab_jinja_find(*out, (vocab_str){key->text, key->n});
        size_t at = earlier ? (size_t)(earlier - 1 - entries) : 2 * (size_t)out->n++;
        VOCAB_TRY(vocab_jinja_from_json(arena, key, &entries[at], err));
        VOCAB_TRY(vocab_jinja_from_json(arena, key + 1, &entries[at + 1], err));
    }
    return VOCAB_OK;
}

vocab_status vocab_jinja_from_json(vocab_arena *arena, const vocab_json *json, vocab_jinja_value *out,
                                   vocab_error *err) {
    switch (json->type) {
    case VOCAB_JSON_NULL: *out = vocab_jinja_none(); return VOCAB_OK;
    case VOCAB_JSON_FALSE: *out = vocab_jinja_bool(false); return VOCAB_OK;
    case VOCAB_JSON_TRUE: *out = vocab_jinja_bool(true); return VOCAB_OK;
    case VOCAB_JSON_NUMBER: *out = number(json); return VOCAB_OK;
    case VOCAB_JSON_STRING: *out = vocab_jinja_string(vocab_json_string(json)); return VOCAB_OK;
    case VOCAB_JSON_ARRAY: return convert_array(arena, json, out, err);
    case VOCAB_JSON_OBJECT: return convert_object(arena, json, out, err);
    default: return vocab_fail(err, VOCAB_ERR_FORMAT, "a string holds half of a surrogate pair");
    }
}
