/* Copies ids to the GPU, launches the kernels, and copies their counts back. */
#include "histogram/gpu_counter.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/vec.h"
#include "histogram/launch.h"

/* A block clears and flushes its slice however few ids it reads, so a small launch gets few blocks. */
enum { MIN_THREAD_IDS = 16 };

struct vocab_gpu_counter {
    vocab_gpu *gpu;
    vocab_bins bins;
    cu_address totals; /* laid out as launch.h says */
};

/* Ids to count. Those from the host fit one channel's buffer; those already on the GPU may take several launches. */
typedef struct {
    const vocab_gpu_counter *counter;
    const void *on_host; /* NULL if they are on the GPU already */
    cu_address on_gpu;
    vocab_id_type type;
    size_t n_ids;
    uint64_t first_position;
} batch;

static uint32_t divide_up(uint32_t n, uint32_t divisor) {
    return (n + divisor - 1) / divisor;
}

static void *as_pointer(cu_address address) {
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static size_t total_bytes(const vocab_gpu_counter *counter) {
    return (VOCAB_N_TOTALS + counter->bins.n_rows) * sizeof(uint64_t);
}

static vocab_status wait_for(vocab_gpu *gpu, cu_stream stream, vocab_error *err) {
    return VOCAB_CUDA(gpu, err, cuStreamSynchronize, stream);
}

static vocab_status launch(batch ids, cu_stream stream, vocab_error *err) {
    vocab_gpu *gpu = ids.counter->gpu;
    vocab_bins bins = ids.counter->bins;
    uint32_t n_slices = VOCAB_MIN(divide_up(bins.n_rows, gpu->max_slice_rows), gpu->max_slices);
    vocab_launch arguments = {
        .ids = as_pointer(ids.on_gpu),
        .totals = as_pointer(ids.counter->totals),
        .first_position = ids.first_position,
        .ignore = bins.ignore,
        .has_ignore = bins.has_ignore,
        .n_ids = ids.n_ids,
        .n_rows = bins.n_rows,
        .n_slices = n_slices,
        .slice_rows = VOCAB_MIN(divide_up(bins.n_rows, n_slices), gpu->max_slice_rows),
    };
    uint32_t max_groups = VOCAB_MAX(gpu->n_multiprocessors / n_slices, 1);
    uint32_t n_groups = VOCAB_MIN(divide_up(ids.n_ids, gpu->n_block_threads * MIN_THREAD_IDS), max_groups);
    uint32_t n_shared_bytes = (VOCAB_N_EXTRA_WORDS + arguments.slice_rows) * sizeof(uint32_t);
    return VOCAB_CUDA(gpu, err, cuLaunchKernel, gpu->kernels[ids.type], n_groups * n_slices, 1, 1, gpu->n_block_threads,
                      1, 1, n_shared_bytes, stream, (void *[]){&arguments}, NULL);
}

static vocab_status queue_launches(batch all, cu_stream stream, vocab_error *err) {
    size_t max_ids = all.counter->gpu->max_launch_ids;
    for (size_t done = 0; done < all.n_ids; done += max_ids) {
        batch part = all;
        part.on_gpu += done * vocab_id_bytes(all.type);
        part.first_position += done;
        part.n_ids = VOCAB_MIN(all.n_ids - done, max_ids);
        VOCAB_TRY(launch(part, stream, err));
        all.counter->gpu->has_counted = true;
    }
    return VOCAB_OK;
}

static vocab_status upload(batch ids, const vocab_channel *channel, vocab_error *err) {
    size_t n_bytes = ids.n_ids * vocab_id_bytes(ids.type);
    return VOCAB_CUDA(ids.counter->gpu, err, cuMemcpyHtoDAsync, ids.on_gpu, channel->pinned, n_bytes, channel->stream);
}

static vocab_status count_from_host(const vocab_channel *channel, void *context, vocab_error *err) {
    batch ids = *(const batch *)context;
    size_t n_bytes = ids.n_ids * vocab_id_bytes(ids.type);
    ids.on_gpu = channel->buffer;
    memcpy(channel->pinned, ids.on_host, n_bytes);
    VOCAB_TRY(upload(ids, channel, err));
    return queue_launches(ids, channel->stream, err);
}

static vocab_status count_resident(const vocab_channel *channel, void *context, vocab_error *err) {
    const batch *ids = context;
    VOCAB_TRY(queue_launches(*ids, channel->stream, err));
    return wait_for(ids->counter->gpu, channel->stream, err); /* the caller may free the ids next */
}

vocab_status vocab_gpu_counter_add(vocab_gpu_counter *counter, const void *ids, vocab_id_type type, size_t n_ids,
                                   uint64_t first_position, vocab_error *err) {
    size_t max_ids = VOCAB_CHANNEL_BYTES / vocab_id_bytes(type);
    for (size_t done = 0; done < n_ids; done += max_ids) {
        batch part = {.counter = counter,
                      .on_host = vocab_ids_from(ids, type, done),
                      .type = type,
                      .n_ids = VOCAB_MIN(n_ids - done, max_ids),
                      .first_position = first_position + done};
        VOCAB_TRY(vocab_gpu_with_channel(counter->gpu, count_from_host, &part, err));
    }
    return VOCAB_OK;
}

vocab_status vocab_gpu_counter_add_resident(vocab_gpu_counter *counter, cu_address ids, vocab_id_type type,
                                            size_t n_ids, uint64_t first_position, vocab_error *err) {
    batch all = {.counter = counter, .on_gpu = ids, .type = type, .n_ids = n_ids, .first_position = first_position};
    return vocab_gpu_with_channel(counter->gpu, count_resident, &all, err);
}

static vocab_status clear(const vocab_gpu_counter *counter, cu_stream stream, vocab_error *err) {
    vocab_gpu *gpu = counter->gpu;
    cu_address first_offender = counter->totals + VOCAB_TOTAL_FIRST_OFFENDER * sizeof(uint64_t);
    VOCAB_TRY(VOCAB_CUDA(gpu, err, cuMemsetD8Async, counter->totals, 0, total_bytes(counter), stream));
    VOCAB_TRY(VOCAB_CUDA(gpu, err, cuMemsetD8Async, first_offender, 0xff, sizeof(uint64_t), stream));
    return wait_for(gpu, stream, err); /* the next launch may be on another stream */
}

/* Copies the histogram's words [first, first + n_words) to the channel's pinned buffer. */
static vocab_status fetch(const vocab_gpu_counter *counter, const vocab_channel *channel, size_t first, size_t n_words,
                          vocab_error *err) {
    vocab_gpu *gpu = counter->gpu;
    cu_address from = counter->totals + first * sizeof(uint64_t);
    size_t n_bytes = n_words * sizeof(uint64_t);
    VOCAB_TRY(VOCAB_CUDA(gpu, err, cuMemcpyDtoHAsync, channel->pinned, from, n_bytes, channel->stream));
    return wait_for(gpu, channel->stream, err); /* the buffer is read next */
}

/* Sets all of the tally but n_ids. */
static vocab_status fetch_tally(const vocab_gpu_counter *counter, const vocab_channel *channel, vocab_tally *tally,
                                vocab_error *err) {
    const uint64_t *words = channel->pinned;
    VOCAB_TRY(fetch(counter, channel, 0, VOCAB_N_TOTALS, err));
    tally->n_ignored = words[VOCAB_TOTAL_IGNORED];
    tally->n_offenders = words[VOCAB_TOTAL_OFFENDERS];
    tally->first_offender = words[VOCAB_TOTAL_FIRST_OFFENDER];
    return VOCAB_OK;
}

typedef struct {
    batch ids;
    vocab_tally *tally;
} tally_request;

static vocab_status count_and_fetch_tally(const vocab_channel *channel, void *context, vocab_error *err) {
    const tally_request *request = context;
    VOCAB_TRY(queue_launches(request->ids, channel->stream, err));
    request->tally->n_ids += request->ids.n_ids;
    return fetch_tally(request->ids.counter, channel, request->tally, err);
}

vocab_status vocab_gpu_add_to_totals(vocab_gpu *gpu, const vocab_ids *ids, vocab_bins bins, cu_address totals,
                                     vocab_tally *tally, vocab_error *err) {
    const vocab_gpu_counter counter = {.gpu = gpu, .bins = bins, .totals = totals};
    const batch all = {.counter = &counter,
                       .on_gpu = (uintptr_t)ids->at,
                       .type = ids->type,
                       .n_ids = ids->n,
                       .first_position = tally->n_ids};
    return vocab_gpu_with_channel(gpu, count_and_fetch_tally, &(tally_request){.ids = all, .tally = tally}, err);
}

typedef struct {
    const vocab_gpu_counter *counter;
    vocab_hist_sum *sum;
} download_request;

static vocab_status download_and_clear(const vocab_channel *channel, void *context, vocab_error *err) {
    const download_request *request = context;
    const vocab_gpu_counter *counter = request->counter;
    vocab_hist_sum *sum = request->sum;
    const uint64_t *words = channel->pinned;
    vocab_tally tally = {0};
    VOCAB_TRY(fetch_tally(counter, channel, &tally, err));
    vocab_tally_merge(&sum->tally, tally);
    for (size_t row = 0, n_rows; row < counter->bins.n_rows; row += n_rows) {
        n_rows = VOCAB_MIN(counter->bins.n_rows - row, VOCAB_CHANNEL_BYTES / sizeof *words);
        VOCAB_TRY(fetch(counter, channel, VOCAB_N_TOTALS + row, n_rows, err));
        for (size_t i = 0; i < n_rows; i++) vocab_hist_sum_row(sum, row + i, words[i]);
    }
    return clear(counter, channel->stream, err);
}

vocab_status vocab_gpu_counter_drain(vocab_gpu_counter *counter, vocab_hist_sum *sum, vocab_error *err) {
    VOCAB_TRY(vocab_gpu_finish(counter->gpu, err));
    download_request request = {.counter = counter, .sum = sum};
    return vocab_gpu_with_channel(counter->gpu, download_and_clear, &request, err);
}

static vocab_status allocate(const vocab_channel *channel, void *context, vocab_error *err) {
    vocab_gpu_counter *counter = context;
    vocab_gpu *gpu = counter->gpu;
    VOCAB_TRY(gpu->uses_callers_stream ? vocab_gpu_scratch(gpu, total_bytes(counter), &counter->totals, err)
                                       : VOCAB_CUDA(gpu, err, cuMemAlloc, &counter->totals, total_bytes(counter)));
    return clear(counter, channel->stream, err);
}

static vocab_status release(const vocab_channel *channel, void *context, vocab_error *err) {
    (void)channel;
    const vocab_gpu_counter *counter = context;
    return VOCAB_CUDA(counter->gpu, err, cuMemFree, counter->totals);
}

vocab_status vocab_gpu_counter_open(vocab_gpu *gpu, vocab_bins bins, vocab_gpu_counter **out, vocab_error *err) {
    *out = NULL;
    vocab_gpu_counter *counter = malloc(sizeof *counter);
    if (!counter) return vocab_fail_memory(err);
    *counter = (vocab_gpu_counter){.gpu = gpu, .bins = bins};
    vocab_status rc = vocab_gpu_with_channel(gpu, allocate, counter, err);
    if (rc) vocab_gpu_counter_free(counter);
    if (!rc) *out = counter;
    return rc;
}

void vocab_gpu_counter_free(vocab_gpu_counter *counter) {
    if (!counter) return;
    vocab_error unreported; /* the GPU remembers a failure for the counters that remain */
    vocab_gpu_finish(counter->gpu, &unreported);
    bool owns_totals = counter->totals && !counter->gpu->uses_callers_stream;
    if (owns_totals) vocab_gpu_with_channel(counter->gpu, release, counter, &unreported);
    free(counter);
}
