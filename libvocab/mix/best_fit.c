/* No search is needed. The rows that have room for the current length are a stack, with the fullest on top: a row that
 * is filled further stays the fullest, and a row that comes into reach as the length falls has less room than any. */
#include "mix/best_fit.h"

#define NONE UINT32_MAX

typedef struct {
    uint32_t room;
    uint32_t next; /* in the stack or the list that it is in */
} open_row;

typedef struct {
    uint32_t length;
    VOCAB_VEC(open_row) rows;
    uint32_t fullest;  /* the top of the stack */
    uint32_t *by_room; /* the first of each list of rows that are out of reach */
} packer;

static void move_first(packer *p, uint32_t *from, uint32_t *to) {
    uint32_t row = *from;
    *from = p->rows.at[row].next;
    p->rows.at[row].next = *to;
    *to = row;
}

static uint32_t place(packer *p, uint32_t n_ids) {
    if (p->fullest == NONE) {
        p->fullest = p->rows.n++;
        p->rows.at[p->fullest] = (open_row){.room = p->length, .next = NONE};
    }
    uint32_t row = p->fullest, room = p->rows.at[row].room -= n_ids;
    if (room < n_ids) move_first(p, &p->fullest, &p->by_room[room]);
    return row;
}

static void pack(packer *p, const vocab_sequences *sequences, uint32_t *by_length, uint32_t *rows) {
    for (size_t n_ids = 0; n_ids <= p->length; n_ids++) by_length[n_ids] = p->by_room[n_ids] = NONE;
    /* Until a sequence has its row, its item of `rows` links it to the next that is as long. */
    for (size_t i = sequences->n; i--;) {
        rows[i] = by_length[sequences->at[i].n_ids];
        by_length[sequences->at[i].n_ids] = i;
    }
    for (uint32_t n_ids = p->length; n_ids; n_ids--) {
        while (p->by_room[n_ids] != NONE) move_first(p, &p->by_room[n_ids], &p->fullest);
        for (uint32_t i = by_length[n_ids], next; i != NONE; i = next) {
            next = rows[i];
            rows[i] = place(p, n_ids);
        }
    }
}

vocab_status vocab_best_fit(const vocab_sequences *sequences, uint32_t length, uint32_t *rows, size_t *n_rows,
                            vocab_error *err) {
    uint32_t *by_length = malloc((length + 1) * sizeof *by_length);
    packer p = {.length = length, .fullest = NONE, .by_room = malloc((length + 1) * sizeof *p.by_room)};
    bool has_memory = by_length && p.by_room && VOCAB_RESERVE(&p.rows, sequences->n);
    if (has_memory) pack(&p, sequences, by_length, rows);
    *n_rows = p.rows.n;
    free(p.rows.at);
    free(p.by_room);
    free(by_length);
    return has_memory ? VOCAB_OK : vocab_fail_memory(err);
}
