/* Once the map has overflowed it costs nothing more, which bounds its memory and the time that a wholly bad corpus
 * takes. */
#include "encode/offenders.h"

/* Advice lists every class, but needs only to know that there are many tokens. */
enum { MOST_CLASSES = 1 << 16, MOST_TOKENS = 1 << 10, FIRST_SLOTS = 16 };

static vocab_offender *slot_for(const vocab_offenders *offenders, int64_t id) {
    size_t mask = offenders->n_slots - 1, at = (uint64_t)id * 0x9E3779B97F4A7C15 >> __builtin_clzll(mask);
    while (offenders->slots[at].count && offenders->slots[at].id != id) at = (at + 1) & mask;
    return &offenders->slots[at];
}

static bool grow(vocab_offenders *offenders) {
    vocab_offenders grown = *offenders;
    grown.n_slots = VOCAB_MAX(2 * offenders->n_slots, (size_t)FIRST_SLOTS);
    if (!(grown.slots = calloc(grown.n_slots, sizeof *grown.slots))) return false;
    for (size_t i = 0; i < offenders->n_slots; i++)
        if (offenders->slots[i].count) *slot_for(&grown, offenders->slots[i].id) = offenders->slots[i];
    free(offenders->slots);
    *offenders = grown;
    return true;
}

static void count(vocab_offenders *offenders, const vocab_field *field, vocab_offender more) {
    if (offenders->is_overflowed) return;
    if (2 * offenders->n_distinct >= offenders->n_slots && !grow(offenders)) {
        offenders->failed = true;
        return;
    }
    vocab_offender *slot = slot_for(offenders, more.id);
    if (!slot->count)
        offenders->is_overflowed =
            ++offenders->n_distinct > (vocab_field_is_classes(field) ? MOST_CLASSES : MOST_TOKENS);
    *slot = (vocab_offender){more.id, slot->count + more.count};
}

static bool is_added(const vocab_tokens *tokens, int64_t id) {
    return tokens && (uint64_t)id < tokens->by_id.n && tokens->by_id.at[id].flags & VOCAB_TOKEN_ADDED;
}

void vocab_offenders_add_counted(vocab_offenders *offenders, const vocab_field *field, vocab_offender more) {
    if (!offenders->has_ordinary) offenders->has_ordinary = !is_added(field->tokens, more.id);
    count(offenders, field, more);
}

void vocab_offenders_add(vocab_offenders *offenders, const vocab_field *field, int64_t id) {
    vocab_offenders_add_counted(offenders, field, (vocab_offender){id, 1});
}

void vocab_offenders_add_all(vocab_offenders *offenders, const vocab_field *field, const int32_t *ids, size_t n_ids) {
    for (size_t i = 0; i < n_ids && !offenders->has_ordinary; i++)
        offenders->has_ordinary = !is_added(field->tokens, ids[i]);
    for (size_t i = 0; i < n_ids && !offenders->is_overflowed; i++) {
        vocab_offender *slot = offenders->n_slots ? slot_for(offenders, ids[i]) : NULL;
        if (slot && slot->count)
            slot->count++;
        else
            count(offenders, field, (vocab_offender){ids[i], 1});
    }
}

void vocab_offenders_merge(vocab_offenders *offenders, const vocab_field *field, const vocab_offenders *more) {
    offenders->has_ordinary |= more->has_ordinary;
    offenders->failed |= more->failed;
    for (size_t i = 0; i < more->n_slots && !offenders->is_overflowed; i++)
        if (more->slots[i].count) count(offenders, field, more->slots[i]);
}

void vocab_offenders_free(vocab_offenders *offenders) {
    free(offenders->slots);
    *offenders = (vocab_offenders){0};
}

static int by_id(const void *a, const void *b) {
    int64_t first = ((const vocab_offender *)a)->id, second = ((const vocab_offender *)b)->id;
    return (first > second) - (first < second);
}

vocab_offender_list vocab_offenders_list(const vocab_offenders *offenders) {
    vocab_offender_list list = {.failed = offenders->failed};
    for (size_t i = 0; i < offenders->n_slots && !offenders->is_overflowed; i++)
        if (offenders->slots[i].count) VOCAB_PUSH(&list, offenders->slots[i]);
    if (list.n) qsort(list.at, list.n, sizeof *list.at, by_id);
    return list;
}
