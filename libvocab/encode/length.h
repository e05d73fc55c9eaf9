/* A record's length against the model's positions, and the cuts that --truncate makes. */
#pragma once

#include "encode/batch.h"

/* Tests the current record's length. Returns how many ids to cut: 0 if it fits, or if it is reported as too long.
 * n_fixed of its ids are special, and cannot be cut. */
size_t vocab_gate_length(vocab_batch *batch, size_t field, size_t n_ids, size_t n_fixed);

/* The cut that takes n_excess ids out of one stretch of a record. */
vocab_cut vocab_cut_within(size_t n_whole, vocab_stretch text, size_t n_excess, bool cuts_left);

/* The same for a pair of texts, of which the longer loses first. */
vocab_cut vocab_cut_pair(size_t n_whole, const vocab_stretch texts[2], size_t n_excess, bool cuts_left);

static inline size_t vocab_cut_length(const vocab_cut *cut) {
    return cut->n_whole - cut->gaps[0].n - cut->gaps[1].n - cut->gaps[2].n;
}

static inline bool vocab_cut_keeps(const vocab_cut *cut, size_t position) {
    for (size_t i = 0; i < VOCAB_COUNT(cut->gaps); i++)
        if (position - cut->gaps[i].start < cut->gaps[i].n) return false;
    return true;
}

/* Cuts the record that ends the values. */
void vocab_cut_apply(const vocab_cut *cut, vocab_u32s *values);

/* Cuts the record that ends a field's values, and passes the rest through the gate. */
void vocab_gate_cut_record(vocab_batch *batch, size_t field, vocab_cut cut);

/* The same for a record with no special ids, which is cut from the right if it must be. */
void vocab_gate_plain_record(vocab_batch *batch, size_t field, size_t n_ids);

/* Reports a list of labels in which all are ignored: its loss would be NaN. Call it once the record has passed. */
void vocab_gate_targets(vocab_batch *batch, size_t field, size_t n_labels);
