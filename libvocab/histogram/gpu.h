/* A GPU: its context, the kernels, and the streams that all counters share. */
#pragma once

#include <pthread.h>

#include "histogram/driver.h"

enum { VOCAB_N_CHANNELS = 3, VOCAB_CHANNEL_BYTES = 2 << 20 };

/* A channel carries ids to the GPU: a CUDA stream, with a pinned buffer on the host and a buffer on the device. With
 * three, one can run its kernel while a second copies and the host fills a third. */
typedef struct {
    pthread_mutex_t lock;
    cu_stream stream;
    void *pinned;
    cu_address buffer;
} vocab_channel;

/* The device and context that own a GPU address. Pool memory and mapped virtual memory have no context. */
typedef struct {
    int ordinal;
    cu_context context;
} vocab_gpu_owner;

typedef struct vocab_gpu {
    vocab_driver driver;
    vocab_gpu_owner owner;    /* with no context, the device's primary one is used */
    bool uses_callers_stream; /* opened by vocab_gpu_open_at */
    int device;
    cu_context context;
    cu_module module;
    cu_function kernels[VOCAB_I64 + 1]; /* by id type */
    uint32_t n_multiprocessors, n_block_threads, max_slice_rows;
    uint32_t max_slices, max_launch_ids; /* tests and benchmarks may lower these two */
    vocab_channel channels[VOCAB_N_CHANNELS];
    cu_address scratch; /* see vocab_gpu_scratch */
    size_t n_scratch_bytes;
    _Atomic unsigned next_channel;
    _Atomic cu_result failure; /* once a call has failed, no count is trusted */
    _Atomic bool has_counted;  /* a kernel has been launched, so the GPU may hold counts */
} vocab_gpu;

/* Opens the first visible GPU, and waits for its context to start. */
vocab_status vocab_gpu_open(vocab_gpu **out, vocab_error *err);
void vocab_gpu_free(vocab_gpu *gpu);

/* Opens the GPU and context that own an address. The result has no streams of its own and counts only ids that are in
 * its memory, on the stream last given to vocab_gpu_borrow_stream. */
vocab_status vocab_gpu_open_at(cu_address address, vocab_gpu **out, vocab_error *err);
void vocab_gpu_borrow_stream(vocab_gpu *gpu, cu_stream stream);

/* Memory for the one counter that such a GPU has at a time. It is kept between counters, since freeing may wait for the
 * whole GPU, and allocating fails once the caller's framework has taken all its memory. The context must be current. */
vocab_status vocab_gpu_scratch(vocab_gpu *gpu, size_t n_bytes, cu_address *out, vocab_error *err);

/* Whether the GPU can be reused for this address: it has the same owner, and no call has failed. */
bool vocab_gpu_is_at(vocab_gpu *gpu, cu_address address);

/* Turns a driver call's result into a status, and remembers a failure. */
vocab_status vocab_gpu_check(vocab_gpu *gpu, cu_result result, const char *call, vocab_error *err);
#define VOCAB_CUDA(gpu, err, call, ...) vocab_gpu_check(gpu, (gpu)->driver.call(__VA_ARGS__), #call, err)

typedef vocab_status vocab_channel_fn(const vocab_channel *channel, void *context, vocab_error *err);

/* Locks the next channel, waits until its buffers are free, and calls `work` with the GPU's context current. `work` may
 * leave operations queued, but not on a caller's stream. */
vocab_status vocab_gpu_with_channel(vocab_gpu *gpu, vocab_channel_fn *work, void *context, vocab_error *err);

/* Waits for all streams. Fails if any call has ever failed. */
vocab_status vocab_gpu_finish(vocab_gpu *gpu, vocab_error *err);
