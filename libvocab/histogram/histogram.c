/* The public histogram functions, for ids in host memory or in a GPU's. */
#include "base/error.h"
#include "histogram/counter.h"
#include "histogram/gpu_counter.h"

static vocab_status check_ids(const vocab_ids *ids, vocab_error *err) {
    if (ids->type > VOCAB_I64) return vocab_fail(err, VOCAB_ERR_USAGE, "there is no type of id %d", ids->type);
    if ((uintptr_t)ids->at % vocab_id_bytes(ids->type))
        return vocab_fail(err, VOCAB_ERR_USAGE, "ids must be aligned to their type");
    return VOCAB_OK;
}

static vocab_status count(vocab_device *device, const vocab_ids *ids, vocab_bins bins, uint64_t *counts,
                          vocab_tally *tally, vocab_error *err) {
    vocab_counter *counter;
    VOCAB_TRY(check_ids(ids, err));
    VOCAB_TRY(vocab_counter_open(device, bins, 1, &counter, err));
    vocab_status rc = vocab_device_required_gpu(device)
                          ? vocab_counter_add_resident(counter, (uintptr_t)ids->at, ids->type, ids->n, 0, err)
                          : vocab_counter_add(counter, 0, ids->at, ids->type, ids->n, 0, err);
    if (!rc) rc = vocab_counter_drain(counter, counts, tally, err);
    vocab_counter_free(counter);
    return rc;
}

vocab_status vocab_histogram(const vocab_ids *ids, const vocab_bins *bins, uint64_t *counts, vocab_tally *tally,
                             vocab_error *err) {
    vocab_device *cpu;
    VOCAB_TRY(vocab_device_open(VOCAB_DEVICE_CPU, 0, &cpu, err));
    vocab_status rc = count(cpu, ids, *bins, counts, tally, err);
    vocab_device_free(cpu);
    return rc;
}

/* Makes *kept the device that holds the ids, and has it work on the caller's stream. */
static vocab_status use_device_of_ids(vocab_device **kept, void *stream, const vocab_ids *ids, vocab_error *err) {
    if (*kept && !vocab_gpu_is_at(vocab_device_required_gpu(*kept), (uintptr_t)ids->at)) {
        vocab_device_free(*kept);
        *kept = NULL;
    }
    if (!*kept) VOCAB_TRY(vocab_device_open_at((uintptr_t)ids->at, kept, err));
    vocab_gpu_borrow_stream(vocab_device_required_gpu(*kept), stream);
    return VOCAB_OK;
}

vocab_status vocab_histogram_cuda(vocab_device **kept, void *stream, const vocab_ids *ids, const vocab_bins *bins,
                                  uint64_t *counts, vocab_tally *tally, vocab_error *err) {
    if (!ids->n) return vocab_histogram(ids, bins, counts, tally, err); /* an empty array has no CUDA context */
    VOCAB_TRY(use_device_of_ids(kept, stream, ids, err));
    return count(*kept, ids, *bins, counts, tally, err);
}

vocab_status vocab_histogram_cuda_add(vocab_device **kept, void *stream, const vocab_ids *ids, const vocab_bins *bins,
                                      uint64_t *totals, vocab_tally *tally, vocab_error *err) {
    VOCAB_TRY(check_ids(ids, err));
    VOCAB_TRY(vocab_bins_check(*bins, err));
    if (!ids->n) return VOCAB_OK;
    VOCAB_TRY(use_device_of_ids(kept, stream, ids, err));
    return vocab_gpu_add_to_totals(vocab_device_required_gpu(*kept), ids, *bins, (uintptr_t)totals, tally, err);
}
