/* A field's histogram: sends ids to a lane, and checks that none is lost. */
#include "count/count.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/limits.h"
#include "count/lane.h"

struct vocab_counter {
    vocab_device *device;
    vocab_bins bins;
    _Atomic uint64_t n_ids; /* as offered, so that the drain's check owes nothing to the counting */
    size_t n_lanes;
    vocab_lane lanes[];
};

vocab_status vocab_counter_open(vocab_device *device, vocab_bins bins, size_t n_lanes, vocab_counter **out,
                                vocab_error *err) {
    *out = NULL;
    if (bins.n_rows < 1 || bins.n_rows > VOCAB_MAX_ROWS)
        return vocab_fail(err, VOCAB_ERR_LIMIT, "a table has 1 to %d rows, not %" PRIu32, VOCAB_MAX_ROWS, bins.n_rows);
    vocab_counter *counter = calloc(1, sizeof *counter + n_lanes * sizeof(vocab_lane));
    if (!counter) return vocab_fail_memory(err);
    counter->device = device;
    counter->bins = bins;
    counter->n_lanes = n_lanes;
    *out = counter;
    return VOCAB_OK;
}

void vocab_counter_free(vocab_counter *counter) {
    if (!counter) return;
    for (size_t i = 0; i < counter->n_lanes; i++) vocab_lane_release(&counter->lanes[i]);
    free(counter);
}

vocab_status vocab_counter_add(vocab_counter *counter, size_t lane, const void *ids, vocab_id_type type, size_t n_ids,
                               uint64_t first_position, vocab_error *err) {
    if (!n_ids) return VOCAB_OK;
    counter->n_ids += n_ids;
    return vocab_lane_add(&counter->lanes[lane], counter->bins, ids, type, n_ids, first_position, err);
}

vocab_status vocab_counter_drain(vocab_counter *counter, uint64_t *counts, vocab_tally *tally, vocab_error *err) {
    vocab_drain drain = {.counts = counts, .tally = VOCAB_EMPTY_TALLY};
    for (size_t i = 0; i < counter->n_lanes; i++) vocab_lane_drain(&counter->lanes[i], &drain);
    *tally = drain.tally;
    tally->n_ids = counter->n_ids;
    counter->n_ids = 0;
    uint64_t n_found = drain.n_binned + tally->n_ignored + tally->n_offenders;
    if (n_found == tally->n_ids) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_INTERNAL, "the histogram accounts for %" PRIu64 " of %" PRIu64 " ids", n_found,
                      tally->n_ids);
}
