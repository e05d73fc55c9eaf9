/* Makes words for the cache where the vocab's own splitter is slow, or where it has none. */
#include "tokenizer/lane.h"
#include "tokenizer/split/splitters.h"

typedef struct {
    vocab_sieve sieve;
    uint32_t next, next_mask; /* the bytes of a character */
} cutter;

static void run(const vocab_step *step, vocab_lane *lane, vocab_piece piece) {
    const cutter *c = step->state;
    vocab_str text = piece.text;
    uint32_t bounds[1 + VOCAB_BATCH_ROOM];
    size_t n = bounds[0] = 0;
    for (size_t at = 0; at + 1 < text.n && !lane->is_plain; at += VOCAB_SIEVE_BYTES) {
        uint64_t inside = ((uint64_t)1 << VOCAB_MIN(text.n - 1 - at, (size_t)VOCAB_SIEVE_BYTES)) - 1;
        for (uint32_t places = vocab_sieve_block(&c->sieve, text.at + at) & inside; places; places &= places - 1) {
            bounds[n + 1] = at + 1 + __builtin_ctz(places);
            n += (vocab_load_u32(text.at + bounds[n + 1]) & c->next_mask) == c->next;
        }
        if (n < VOCAB_BATCH) continue;
        vocab_run_words(step + 1, lane, piece, (vocab_words){bounds, bounds + 1, n});
        bounds[0] = bounds[n];
        n = 0;
    }
    bounds[++n] = text.n;
    vocab_run_words(step + 1, lane, piece, (vocab_words){bounds, bounds + 1, n});
}

void vocab_add_cutter(vocab_steps *steps, vocab_sieve sieve, vocab_str next) {
    static const vocab_step_kind kind = {.run = run};
    cutter *c = vocab_steps_add(steps, &kind, sizeof *c, (vocab_step_traits){0});
    if (!c) return;
    c->sieve = sieve;
    memcpy(&c->next, next.at, next.n);
    memset(&c->next_mask, 0xFF, next.n);
}
