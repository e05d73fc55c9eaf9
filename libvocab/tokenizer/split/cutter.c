/* Makes words for the cache where the vocab's own splitter is slow, or where it has none. */
#include "tokenizer/lane.h"
#include "tokenizer/split/splitters.h"

/* Appends the cuts among the VOCAB_SIEVE_BYTES places from `at` on, and returns the new count. */
typedef size_t find_cuts(const void *state, vocab_str text, size_t at, uint32_t *cuts, size_t n_cuts);

static inline void cut(const vocab_step *step, vocab_lane *lane, vocab_piece piece, find_cuts *find) {
    uint32_t bounds[1 + VOCAB_BATCH_ROOM];
    size_t n = bounds[0] = 0;
    for (size_t at = 1; at < piece.text.n && !lane->is_plain; at += VOCAB_SIEVE_BYTES) {
        if ((n = find(step->state, piece.text, at, bounds + 1, n)) < VOCAB_BATCH) continue;
        vocab_run_words(step + 1, lane, piece, (vocab_words){bounds, bounds + 1, n});
        bounds[0] = bounds[n];
        n = 0;
    }
    bounds[++n] = piece.text.n;
    vocab_run_words(step + 1, lane, piece, (vocab_words){bounds, bounds + 1, n});
}

static inline size_t find_breaks(const void *sieve, vocab_str text, size_t at, uint32_t *cuts, size_t n_cuts) {
    uint64_t inside = ((uint64_t)1 << VOCAB_MIN(text.n - at, (size_t)VOCAB_SIEVE_BYTES)) - 1;
    for (uint32_t places = vocab_sieve_block(sieve, text.at + at) & inside; places; places &= places - 1)
        cuts[n_cuts++] = at + __builtin_ctz(places);
    return n_cuts;
}

static void run_breaks(const vocab_step *step, vocab_lane *lane, vocab_piece piece) {
    cut(step, lane, piece, find_breaks);
}

void vocab_add_cutter(vocab_steps *steps, const char *breaks) {
    static const vocab_step_kind kind = {.run = run_breaks};
    vocab_sieve *sieve = vocab_steps_add(steps, &kind, sizeof *sieve, (vocab_step_traits){0});
    if (sieve) *sieve = vocab_sieve_of(breaks, 0x100);
}

static inline size_t find_seams(const void *state, vocab_str text, size_t at, uint32_t *restrict cuts, size_t n_cuts) {
    const vocab_seams *seams = state;
    for (size_t end = VOCAB_MIN(text.n, at + VOCAB_SIEVE_BYTES); at < end; at++) {
        cuts[n_cuts] = at;
        n_cuts += seams->between[(uint8_t)text.at[at - 1]][vocab_seam_byte(seams, text.at + at)];
    }
    return n_cuts;
}

static void run_seams(const vocab_step *step, vocab_lane *lane, vocab_piece piece) {
    cut(step, lane, piece, find_seams);
}

void vocab_add_seam_cutter(vocab_steps *steps, const vocab_seams *seams) {
    static const vocab_step_kind kind = {.run = run_seams};
    vocab_seams *copy = vocab_steps_add(steps, &kind, sizeof *copy, (vocab_step_traits){0});
    if (copy) *copy = *seams;
}
