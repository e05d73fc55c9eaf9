/* A histogram in a GPU's memory. The calls mirror those of counter.h, and threads may add at once. */
#pragma once

#include "histogram/gpu.h"
#include "histogram/ids.h"

typedef struct vocab_gpu_counter vocab_gpu_counter;

vocab_status vocab_gpu_counter_open(vocab_gpu *gpu, vocab_bins bins, vocab_gpu_counter **out, vocab_error *err);
void vocab_gpu_counter_free(vocab_gpu_counter *counter);

vocab_status vocab_gpu_counter_add(vocab_gpu_counter *counter, const void *ids, vocab_id_type type, size_t n_ids,
                                   uint64_t first_position, vocab_error *err);
vocab_status vocab_gpu_counter_add_resident(vocab_gpu_counter *counter, cu_address ids, vocab_id_type type,
                                            size_t n_ids, uint64_t first_position, vocab_error *err);

/* Adds the counts to the sum, and resets them. Fails if any call to this GPU has ever failed. */
vocab_status vocab_gpu_counter_drain(vocab_gpu_counter *counter, vocab_hist_sum *sum, vocab_error *err);

/* Counts resident ids into totals that the caller owns, as vocab_histogram_cuda_add describes. */
vocab_status vocab_gpu_add_to_totals(vocab_gpu *gpu, const vocab_ids *ids, vocab_bins bins, cu_address totals,
                                     vocab_tally *tally, vocab_error *err);
