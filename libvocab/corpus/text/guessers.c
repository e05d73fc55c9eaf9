/* They stay only a little ahead, so that what they have read is still in the page cache when its chunk is loaded. */
#include "corpus/text/guessers.h"

#include <errno.h>
#include <pthread.h>

#include "corpus/text/guess.h"

enum { AHEAD_A_THREAD = 4 };

typedef struct {
    uint64_t mebibyte;
    vocab_guess guess;
} slot;

struct vocab_guessers {
    const vocab_input *input;
    vocab_dialect dialect;
    size_t n_ahead, n_threads;
    pthread_t threads[VOCAB_MOST_SCOUTS];

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t has_room, has_guess;
    bool must_end;
    uint64_t wanted, next; /* mebibytes: the cutter's, and the first that no thread has begun */
    slot slots[VOCAB_MOST_SCOUTS * AHEAD_A_THREAD];
};

/* Entered and left with the lock held. */
static void guess_next(vocab_guessers *g, vocab_buf *bytes) {
    slot made = {.mebibyte = g->next++};
    pthread_mutex_unlock(&g->lock);
    made.guess = vocab_guess_chunk(g->input, g->dialect, made.mebibyte, bytes);
    pthread_mutex_lock(&g->lock);
    /* If a long record has taken the cutter past it, its slot may be another's by now. */
    if (made.mebibyte >= g->wanted) g->slots[made.mebibyte % g->n_ahead] = made;
    if (made.mebibyte == g->wanted) pthread_cond_signal(&g->has_guess);
}

static void *guesser(void *guessers) {
    vocab_guessers *g = guessers;
    vocab_buf bytes = {0};
    pthread_mutex_lock(&g->lock);
    while (!g->must_end) {
        if (g->next < g->wanted + g->n_ahead)
            guess_next(g, &bytes);
        else
            pthread_cond_wait(&g->has_room, &g->lock);
    }
    pthread_mutex_unlock(&g->lock);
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
    for (; g->n_threads < n_threads; g->n_threads++)
        if ((errno = pthread_create(&g->threads[g->n_threads], NULL, guesser, g)))
            return vocab_fail_os(err, "cannot start a thread; lower --threads");
    return VOCAB_OK;
}

uint64_t vocab_guessers_find_end(vocab_guessers *g, uint64_t start) {
    uint64_t mebibyte = start / VOCAB_CHUNK_BYTES;
    const slot *awaited = &g->slots[mebibyte % g->n_ahead];
    pthread_mutex_lock(&g->lock);
    for (size_t i = 0; i < VOCAB_MIN(mebibyte - g->wanted, g->n_threads); i++) pthread_cond_signal(&g->has_room);
    g->wanted = mebibyte;
    g->next = VOCAB_MAX(g->next, mebibyte);
    while (awaited->mebibyte != mebibyte) pthread_cond_wait(&g->has_guess, &g->lock);
    uint64_t end = vocab_guess_end(&awaited->guess, start);
    pthread_mutex_unlock(&g->lock);
    return end;
}

void vocab_guessers_free(vocab_guessers *g) {
    if (!g) return;
    pthread_mutex_lock(&g->lock);
    g->must_end = true;
    pthread_cond_broadcast(&g->has_room);
    pthread_mutex_unlock(&g->lock);
    for (size_t i = 0; i < g->n_threads; i++) pthread_join(g->threads[i], NULL);
    free(g);
}
