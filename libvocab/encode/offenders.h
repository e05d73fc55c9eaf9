/* Which ids of a field are out of range. What is kept depends only on the set of ids, and not on their order or on how
 * they were shared among threads: either each has its exact count, or there were too many and none has. */
#pragma once

#include "schema/field.h"

typedef struct {
    int64_t id;
    uint64_t count;
} vocab_offender;

typedef VOCAB_VEC(vocab_offender) vocab_offender_list;

/* Zeroed, it is empty. */
typedef struct {
    vocab_offender *slots; /* a hash table, in which a count of 0 is a free slot */
    size_t n_slots, n_distinct;
    bool is_overflowed; /* n_distinct is then one more than could be kept */
    bool has_ordinary;  /* one of them is no added token */
    bool failed;        /* out of memory */
} vocab_offenders;

void vocab_offenders_add(vocab_offenders *offenders, const vocab_field *field, int64_t id);
void vocab_offenders_add_counted(vocab_offenders *offenders, const vocab_field *field, vocab_offender more);
void vocab_offenders_add_all(vocab_offenders *offenders, const vocab_field *field, const int32_t *ids, size_t n_ids);
void vocab_offenders_merge(vocab_offenders *offenders, const vocab_field *field, const vocab_offenders *more);

/* Leaves it zeroed. */
void vocab_offenders_free(vocab_offenders *offenders);

/* By rising id, for the caller to free. Empty if there were too many. */
vocab_offender_list vocab_offenders_list(const vocab_offenders *offenders);
