/* One field's histogram of ids, counted on the CPU or a GPU with identical results. */
#pragma once

#include "histogram/device.h"

/* Threads may add at once, each under its own worker number. */
typedef struct vocab_counter vocab_counter;

/* Fails unless a table of this size can be counted. */
vocab_status vocab_bins_check(vocab_bins bins, vocab_error *err);

/* Open all of a device's counters before adding to any: see vocab_device_add_table. */
vocab_status vocab_counter_open(vocab_device *device, vocab_bins bins, size_t n_workers, vocab_counter **out,
                                vocab_error *err);
void vocab_counter_free(vocab_counter *counter);

/* ids[i] has the position first_position + i. Calls may come in any order, and ids may be reused on return. */
vocab_status vocab_counter_add(vocab_counter *counter, size_t worker, const void *ids, vocab_id_type type, size_t n_ids,
                               uint64_t first_position, vocab_error *err);

/* The same for ids in the GPU's memory, aligned to their type, with no write to them still queued. The device must
 * have been opened with VOCAB_DEVICE_CUDA. Returns when the ids have been read. */
vocab_status vocab_counter_add_resident(vocab_counter *counter, uint64_t address, vocab_id_type type, size_t n_ids,
                                        uint64_t first_position, vocab_error *err);

/* Adds all that was counted since the last drain to counts[n_rows], sets *tally for the same ids, and resets the
 * counter. Fails unless bins + ignored + offenders = ids. No add may be under way. */
vocab_status vocab_counter_drain(vocab_counter *counter, uint64_t *counts, vocab_tally *tally, vocab_error *err);
