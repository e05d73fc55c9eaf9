/* They stay only a little ahead, so that what they have read is still in the page cache when its chunk is loaded. */
#include "corpus/text/guessers.h"

#include "corpus/crew.h"
#include "corpus/text/guess.h"

enum { AHEAD_A_THREAD = 4 };

typedef struct {
    uint64_t mebibyte;
    vocab_guess guess;
} slot;

struct vocab_guessers {
    const vocab_input *input;
    vocab_dialect dialect;
    size_t n_ahead;

    vocab_crew crew; /* whose lock guards the rest */
    pthread_cond_t has_guess;
    uint64_t wanted, next; /* mebibytes: the cutter's, and the first that no thread has begun */
    slot slots[VOCAB_MOST_IN_CREW * AHEAD_A_THREAD];
};

/* Entered and left with the lock held. */
static void guess_next(vocab_guessers *g, vocab_buf *bytes) {
    slot made = {.mebibyte = g->next++};
    pthread_mutex_unlock(&g->crew.lock);
    made.guess = vocab_guess_chunk(g->input, g->dialect, made.mebibyte, bytes);
    pthread_mutex_lock(&g->crew.lock);
    /* If a long record has taken the cutter past it, its slot may be another's by now. */
    if (made.mebibyte >= g->wanted) g->slots[made.mebibyte % g->n_ahead] = made;
    if (made.mebibyte == g->wanted) pthread_cond_signal(&g->has_guess);
}

static void *guesser(void *guessers) {
    vocab_guessers *g = guessers;
    vocab_buf bytes = {0};
    pthread_mutex_lock(&g->crew.lock);
    while (!g->crew.must_end) {
        if (g->next < g->wanted + g->n_ahead)
            guess_next(g, &bytes);
        else
            pthread_cond_wait(&g->crew.has_room, &g->crew.lock);
    }
    pthread_mutex_unlock(&g->crew.lock);
    free(bytes.at);
    return NULL;
}

vocab_status vocab_guessers_start(const vocab_input *input, vocab_dialect dialect, size_t n_threads,
                                  vocab_guessers **out, vocab_error *err) {
    vocab_guessers *g = *out = calloc(1, sizeof *g);
    if (!g) return vocab_fail_memory(err);
    g->input = input;
    g->dialect = dialect;
    g->n_ahead = n_threads * AHEAD_A_THREAD;
    g->wanted = g->next = 1;
    return vocab_crew_start(&g->crew, n_threads, guesser, g, err);
}

uint64_t vocab_guessers_find_end(vocab_guessers *g, uint64_t start) {
    uint64_t mebibyte = start / VOCAB_CHUNK_BYTES;
    const slot *awaited = &g->slots[mebibyte % g->n_ahead];
    pthread_mutex_lock(&g->crew.lock);
    for (size_t i = 0; i < VOCAB_MIN(mebibyte - g->wanted, g->crew.n_threads); i++)
        pthread_cond_signal(&g->crew.has_room);
    g->wanted = mebibyte;
    g->next = VOCAB_MAX(g->next, mebibyte);
    while (awaited->mebibyte != mebibyte) pthread_cond_wait(&g->has_guess, &g->crew.lock);
    uint64_t end = vocab_guess_end(&awaited->guess, start);
    pthread_mutex_unlock(&g->crew.lock);
    return end;
}

void vocab_guessers_free(vocab_guessers *g) {
    if (!g) return;
    vocab_crew_end(&g->crew);
    free(g);
}
