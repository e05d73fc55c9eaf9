/* Sends each batch of ids to the GPU or to a worker's partial histogram, and checks that no id is lost. */
#include "histogram/counter.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/limits.h"
#include "histogram/gpu_counter.h"
#include "histogram/partial.h"

struct vocab_counter {
    vocab_device *device;
    vocab_bins bins;
    size_t table;                       /* the device's number for those bins */
    vocab_gpu_counter *on_required_gpu; /* NULL unless the device requires a GPU */
    _Atomic uint64_t n_ids;             /* summed as they come in, as an independent check on the counting */
    size_t n_workers;
    vocab_hist_partial partials[];
};

vocab_status vocab_bins_check(vocab_bins bins, vocab_error *err) {
    if (bins.n_rows >= 1 && bins.n_rows <= VOCAB_MAX_ROWS) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_LIMIT, "a table has 1 to %d rows, not %" PRIu32, VOCAB_MAX_ROWS, bins.n_rows);
}

vocab_status vocab_counter_open(vocab_device *device, vocab_bins bins, size_t n_workers, vocab_counter **out,
                                vocab_error *err) {
    *out = NULL;
    VOCAB_TRY(vocab_bins_check(bins, err));
    vocab_counter *counter = calloc(1, sizeof *counter + n_workers * sizeof(vocab_hist_partial));
    if (!counter) return vocab_fail_memory(err);
    counter->device = device;
    counter->bins = bins;
    counter->table = vocab_device_add_table(device, bins);
    counter->n_workers = n_workers;
    vocab_gpu *gpu = vocab_device_required_gpu(device);
    vocab_status rc = gpu ? vocab_gpu_counter_open(gpu, bins, &counter->on_required_gpu, err) : VOCAB_OK;
    if (rc) vocab_counter_free(counter);
    if (!rc) *out = counter;
    return rc;
}

void vocab_counter_free(vocab_counter *counter) {
    if (!counter) return;
    for (size_t i = 0; i < counter->n_workers; i++) vocab_hist_partial_release(&counter->partials[i]);
    vocab_gpu_counter_free(counter->on_required_gpu);
    free(counter);
}

vocab_status vocab_counter_add(vocab_counter *counter, size_t worker, const void *ids, vocab_id_type type, size_t n_ids,
                               uint64_t first_position, vocab_error *err) {
    if (!n_ids) return VOCAB_OK;
    counter->n_ids += n_ids;
    vocab_gpu_counter *on_gpu = counter->on_required_gpu;
    if (!on_gpu) on_gpu = vocab_device_route(counter->device, counter->table, n_ids * vocab_id_bytes(type));
    if (on_gpu) {
        vocab_status rc = vocab_gpu_counter_add(on_gpu, ids, type, n_ids, first_position, err);
        bool cpu_takes_over = rc && !vocab_device_uses_gpu(counter->device); /* no counts are lost with that GPU */
        if (!cpu_takes_over) return rc;
    }
    return vocab_hist_partial_add(&counter->partials[worker], counter->bins, ids, type, n_ids, first_position, err);
}

vocab_status vocab_counter_add_resident(vocab_counter *counter, uint64_t address, vocab_id_type type, size_t n_ids,
                                        uint64_t first_position, vocab_error *err) {
    if (!counter->on_required_gpu)
        return vocab_fail(err, VOCAB_ERR_USAGE, "ids in a GPU's memory can only be counted with CUDA");
    if (address % vocab_id_bytes(type))
        return vocab_fail(err, VOCAB_ERR_USAGE, "ids in a GPU's memory must be aligned to their type");
    counter->n_ids += n_ids;
    return vocab_gpu_counter_add_resident(counter->on_required_gpu, address, type, n_ids, first_position, err);
}

/* The GPU counter that may hold some of the counts, or NULL. */
static vocab_gpu_counter *gpu_share(const vocab_counter *counter) {
    if (counter->on_required_gpu) return counter->on_required_gpu;
    return vocab_device_uses_gpu(counter->device) ? vocab_device_auto_counter(counter->device, counter->table) : NULL;
}

vocab_status vocab_counter_drain(vocab_counter *counter, uint64_t *counts, vocab_tally *tally, vocab_error *err) {
    vocab_hist_sum sum = {.counts = counts, .tally = VOCAB_EMPTY_TALLY};
    vocab_gpu_counter *on_gpu = gpu_share(counter);
    if (on_gpu) VOCAB_TRY(vocab_gpu_counter_drain(on_gpu, &sum, err));
    for (size_t i = 0; i < counter->n_workers; i++) vocab_hist_partial_drain(&counter->partials[i], &sum);
    *tally = sum.tally;
    tally->n_ids = counter->n_ids;
    counter->n_ids = 0;
    uint64_t n_found = sum.n_binned + tally->n_ignored + tally->n_offenders;
    if (n_found == tally->n_ids) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_INTERNAL, "the histogram accounts for %" PRIu64 " of %" PRIu64 " ids", n_found,
                      tally->n_ids);
}
