/* Opens and closes a GPU, and lends its channels to threads. */
#include "histogram/gpu.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/vec.h"
#include "histogram/launch.h"

/* Each slice reads every id again, so at some point global atomics are cheaper. Eight cover the largest vocabs in use
 * on an A100 or an H100. */
enum { MAX_SLICES = 8 };

static const char *const kernel_names[] = {
    [VOCAB_U16] = "vocab_count_u16",
    [VOCAB_U32] = "vocab_count_u32",
    [VOCAB_I32] = "vocab_count_i32",
    [VOCAB_I64] = "vocab_count_i64",
};

vocab_status vocab_gpu_check(vocab_gpu *gpu, cu_result result, const char *call, vocab_error *err) {
    if (!result) return VOCAB_OK;
    gpu->failure = result;
    const char *meaning = NULL;
    gpu->driver.cuGetErrorString(result, &meaning);
    return vocab_fail(err, VOCAB_ERR_CUDA, "CUDA error %u in %s: %s", result, call, meaning ? meaning : "unknown");
}

/* The context is pushed and popped, since the calling thread may have one of its own, such as PyTorch's. */
static vocab_status push_context(vocab_gpu *gpu, vocab_error *err) {
    return VOCAB_CUDA(gpu, err, cuCtxPushCurrent, gpu->context);
}

/* Returns rc if that is a failure already. */
static vocab_status pop_context(vocab_gpu *gpu, vocab_status rc, vocab_error *err) {
    cu_context popped;
    cu_result result = gpu->driver.cuCtxPopCurrent(&popped);
    return rc ? rc : vocab_gpu_check(gpu, result, "cuCtxPopCurrent", err);
}

/* A driver that is older than the toolkit which built the kernels refuses them, so a failure names both. */
static vocab_status load_module(vocab_gpu *gpu, vocab_error *err) {
    cu_result result = gpu->driver.cuModuleLoadData(&gpu->module, vocab_kernel_image());
    if (!result) return VOCAB_OK;
    int driver = 0; /* 12040 is 12.4 */
    gpu->driver.cuDriverGetVersion(&driver);
    char call[128];
    snprintf(call, sizeof call, "cuModuleLoadData (the kernels were built with CUDA %s; the driver supports %d.%d)",
             vocab_kernel_toolkit, driver / 1000, driver % 1000 / 10);
    return vocab_gpu_check(gpu, result, call, err);
}

static vocab_status load_kernels(vocab_gpu *gpu, vocab_error *err) {
    int n_multiprocessors, n_threads, n_shared_bytes;
    VOCAB_TRY(VOCAB_CUDA(gpu, err, cuDeviceGetAttribute, &n_multiprocessors, CU_N_MULTIPROCESSORS, gpu->device));
    VOCAB_TRY(VOCAB_CUDA(gpu, err, cuDeviceGetAttribute, &n_threads, CU_MAX_BLOCK_THREADS, gpu->device));
    VOCAB_TRY(VOCAB_CUDA(gpu, err, cuDeviceGetAttribute, &n_shared_bytes, CU_MAX_OPT_IN_SHARED_BYTES, gpu->device));
    gpu->n_multiprocessors = n_multiprocessors;
    gpu->n_block_threads = VOCAB_MIN(n_threads, VOCAB_BLOCK_THREADS);
    gpu->max_slice_rows = n_shared_bytes / sizeof(uint32_t) - VOCAB_N_EXTRA_WORDS;

    VOCAB_TRY(load_module(gpu, err));
    for (size_t i = 0; i < VOCAB_COUNT(kernel_names); i++) {
        VOCAB_TRY(VOCAB_CUDA(gpu, err, cuModuleGetFunction, &gpu->kernels[i], gpu->module, kernel_names[i]));
        VOCAB_TRY(
            VOCAB_CUDA(gpu, err, cuFuncSetAttribute, gpu->kernels[i], CU_MAX_DYNAMIC_SHARED_BYTES, n_shared_bytes));
    }
    return VOCAB_OK;
}

static vocab_status open_channel(vocab_gpu *gpu, vocab_channel *channel, vocab_error *err) {
    VOCAB_TRY(VOCAB_CUDA(gpu, err, cuMemAllocHost, &channel->pinned, VOCAB_CHANNEL_BYTES));
    if (gpu->uses_callers_stream) return VOCAB_OK;
    VOCAB_TRY(VOCAB_CUDA(gpu, err, cuStreamCreate, &channel->stream, CU_NON_BLOCKING));
    return VOCAB_CUDA(gpu, err, cuMemAlloc, &channel->buffer, VOCAB_CHANNEL_BYTES);
}

static vocab_status find_owner(vocab_gpu *gpu, cu_address address, vocab_gpu_owner *owner, vocab_error *err) {
    if (gpu->driver.cuPointerGetAttribute(&owner->context, CU_OWNING_CONTEXT, address)) owner->context = NULL;
    return VOCAB_CUDA(gpu, err, cuPointerGetAttribute, &owner->ordinal, CU_OWNING_DEVICE, address);
}

static vocab_status start(vocab_gpu *gpu, cu_address address, vocab_error *err) {
    if (!vocab_kernel_image())
        return vocab_fail(err, VOCAB_ERR_CUDA, "this build has no CUDA kernels: nvcc was not found when it was made");
    VOCAB_TRY(vocab_driver_load(&gpu->driver, err));
    VOCAB_TRY(VOCAB_CUDA(gpu, err, cuInit, 0));
    if (gpu->uses_callers_stream) VOCAB_TRY(find_owner(gpu, address, &gpu->owner, err));
    VOCAB_TRY(VOCAB_CUDA(gpu, err, cuDeviceGet, &gpu->device, gpu->owner.ordinal));
    gpu->context = gpu->owner.context;
    if (!gpu->context) VOCAB_TRY(VOCAB_CUDA(gpu, err, cuDevicePrimaryCtxRetain, &gpu->context, gpu->device));
    VOCAB_TRY(push_context(gpu, err));
    vocab_status rc = load_kernels(gpu, err);
    for (size_t i = 0; !rc && i < VOCAB_N_CHANNELS; i++) rc = open_channel(gpu, &gpu->channels[i], err);
    return pop_context(gpu, rc, err);
}

static vocab_status open_gpu(bool uses_callers_stream, cu_address address, vocab_gpu **out, vocab_error *err) {
    *out = NULL;
    vocab_gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) return vocab_fail_memory(err);
    gpu->uses_callers_stream = uses_callers_stream;
    gpu->max_slices = MAX_SLICES;
    gpu->max_launch_ids = VOCAB_MAX_LAUNCH_IDS;
    for (size_t i = 0; i < VOCAB_N_CHANNELS; i++) pthread_mutex_init(&gpu->channels[i].lock, NULL);
    vocab_status rc = start(gpu, address, err);
    if (rc) vocab_gpu_free(gpu);
    if (!rc) *out = gpu;
    return rc;
}

vocab_status vocab_gpu_open(vocab_gpu **out, vocab_error *err) {
    return open_gpu(false, 0, out, err);
}

vocab_status vocab_gpu_open_at(cu_address address, vocab_gpu **out, vocab_error *err) {
    return open_gpu(true, address, out, err);
}

void vocab_gpu_borrow_stream(vocab_gpu *gpu, cu_stream stream) {
    for (size_t i = 0; i < VOCAB_N_CHANNELS; i++) gpu->channels[i].stream = stream;
}

vocab_status vocab_gpu_scratch(vocab_gpu *gpu, size_t n_bytes, cu_address *out, vocab_error *err) {
    if (n_bytes > gpu->n_scratch_bytes) {
        cu_address smaller = gpu->scratch;
        gpu->scratch = 0;
        gpu->n_scratch_bytes = 0;
        if (smaller) VOCAB_TRY(VOCAB_CUDA(gpu, err, cuMemFree, smaller));
        VOCAB_TRY(VOCAB_CUDA(gpu, err, cuMemAlloc, &gpu->scratch, n_bytes));
        gpu->n_scratch_bytes = n_bytes;
    }
    *out = gpu->scratch;
    return VOCAB_OK;
}

bool vocab_gpu_is_at(vocab_gpu *gpu, cu_address address) {
    vocab_gpu_owner owner;
    vocab_error unreported; /* the caller opens the GPU again, and gets the error then */
    if (gpu->failure || find_owner(gpu, address, &owner, &unreported)) return false;
    return owner.ordinal == gpu->owner.ordinal && owner.context == gpu->owner.context;
}

/* Ignores failures: they cannot affect counts, which were checked when they were drained. */
static void stop(const vocab_gpu *gpu) {
    const vocab_driver *driver = &gpu->driver;
    if (!driver->cuCtxPushCurrent(gpu->context)) {
        for (size_t i = 0; i < VOCAB_N_CHANNELS; i++) {
            const vocab_channel *channel = &gpu->channels[i];
            if (channel->stream && !gpu->uses_callers_stream) driver->cuStreamDestroy(channel->stream);
            if (channel->pinned) driver->cuMemFreeHost(channel->pinned);
            if (channel->buffer) driver->cuMemFree(channel->buffer);
        }
        if (gpu->scratch) driver->cuMemFree(gpu->scratch);
        if (gpu->module) driver->cuModuleUnload(gpu->module);
        driver->cuCtxPopCurrent(&(cu_context){NULL});
    }
    if (!gpu->owner.context) driver->cuDevicePrimaryCtxRelease(gpu->device);
}

void vocab_gpu_free(vocab_gpu *gpu) {
    if (!gpu) return;
    if (gpu->context) stop(gpu);
    for (size_t i = 0; i < VOCAB_N_CHANNELS; i++) pthread_mutex_destroy(&gpu->channels[i].lock);
    free(gpu);
}

vocab_status vocab_gpu_with_channel(vocab_gpu *gpu, vocab_channel_fn *work, void *context, vocab_error *err) {
    VOCAB_TRY(push_context(gpu, err));
    vocab_channel *channel = &gpu->channels[gpu->next_channel++ % VOCAB_N_CHANNELS];
    pthread_mutex_lock(&channel->lock);
    vocab_status rc = VOCAB_OK;
    if (!gpu->uses_callers_stream) rc = VOCAB_CUDA(gpu, err, cuStreamSynchronize, channel->stream);
    if (!rc) rc = work(channel, context, err);
    pthread_mutex_unlock(&channel->lock);
    return pop_context(gpu, rc, err);
}

vocab_status vocab_gpu_finish(vocab_gpu *gpu, vocab_error *err) {
    VOCAB_TRY(push_context(gpu, err));
    vocab_status rc = vocab_gpu_check(gpu, gpu->failure, "an earlier call", err);
    /* Even after a failure every stream is waited for, since the caller may go on to free what they use. */
    for (size_t i = 0; i < VOCAB_N_CHANNELS; i++)
        if (VOCAB_CUDA(gpu, err, cuStreamSynchronize, gpu->channels[i].stream)) rc = VOCAB_ERR_CUDA;
    return pop_context(gpu, rc, err);
}
