/* Makes a file durable while it grows, on a thread that does nothing else. A disk with a cache of its own, or a file
 * server, would otherwise do all that in the closing fsync, for which every thread must wait. */
#pragma once

#include <pthread.h>

#include "base/error.h"

/* Zeroed, it is idle. One thread at a time may call it. */
typedef struct {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int fd, failure;
    bool is_running, is_due, must_end;
} vocab_flusher;

/* Asks for what has been written to be synced soon. The descriptor must stay open until the flusher is stopped. */
void vocab_flusher_nudge(vocab_flusher *flusher, int fd);

/* Gives the errno of a sync that failed, or 0. The system reports a lost write only once, so no later fsync will. */
int vocab_flusher_stop(vocab_flusher *flusher);
