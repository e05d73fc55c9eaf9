/* Nudges that come during a sync are all answered by the next one. */
#include "shard/flusher.h"

#include <errno.h>
#include <unistd.h>

static void *flush_when_due(void *argument) {
    vocab_flusher *flusher = argument;
    pthread_mutex_lock(&flusher->lock);
    while (!flusher->must_end && !flusher->failure) {
        if (!flusher->is_due) {
            pthread_cond_wait(&flusher->changed, &flusher->lock);
            continue;
        }
        flusher->is_due = false;
        pthread_mutex_unlock(&flusher->lock);
        flusher->failure = fdatasync(flusher->fd) ? errno : 0;
        pthread_mutex_lock(&flusher->lock);
    }
    pthread_mutex_unlock(&flusher->lock);
    return NULL;
}

static void raise_flag(vocab_flusher *flusher, bool *flag) {
    pthread_mutex_lock(&flusher->lock);
    *flag = true;
    pthread_cond_signal(&flusher->changed);
    pthread_mutex_unlock(&flusher->lock);
}

/* If no thread can be started, the closing fsync only takes longer. */
void vocab_flusher_nudge(vocab_flusher *flusher, int fd) {
    raise_flag(flusher, &flusher->is_due);
    if (flusher->is_running) return;
    flusher->fd = fd;
    flusher->is_running = !pthread_create(&flusher->thread, NULL, flush_when_due, flusher);
}

int vocab_flusher_stop(vocab_flusher *flusher) {
    raise_flag(flusher, &flusher->must_end);
    if (flusher->is_running) pthread_join(flusher->thread, NULL);
    int failure = flusher->failure;
    flusher->failure = flusher->is_running = flusher->is_due = flusher->must_end = false;
    return failure;
}
