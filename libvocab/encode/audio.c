#include "encode/audio.h"

#include <inttypes.h>

#include "encode/cells.h"

/* A blank must part equal neighbours. */
static size_t count_needed_frames(const vocab_batch *batch, size_t field) {
    size_t n_frames = 0;
    int32_t previous = VOCAB_IGNORE;
    for (size_t i = 0; i < vocab_entry_length(batch, field); i++) {
        int32_t label = vocab_entry_value(batch, field, i);
        if (label == VOCAB_IGNORE) continue;
        n_frames += 1 + (label == previous);
        previous = label;
    }
    return n_frames;
}

void vocab_check_audio_frames(const char *column, uint64_t n_inputs, size_t field, vocab_batch *batch) {
    const vocab_audio_frames *frames = &batch->fields[field].frames;
    uint64_t n_frames = n_inputs < frames->window ? 0 : (n_inputs - frames->window) / frames->stride + 1;
    if (n_inputs < frames->n_fewest_inputs) {
        vocab_faults_add(&batch->faults, VOCAB_AUDIO_TOO_SHORT, (int)field, batch->place,
                         "\"%s\" gives a length of %" PRIu64 ", and SpecAugment crashes on a batch below %" PRIu64,
                         column, n_inputs, frames->n_fewest_inputs);
        return;
    }
    if (!vocab_field_is_targets(&batch->fields[field])) return;
    /* Most audio has frames enough even if every label is repeated. */
    if (!vocab_entry_is_sound_list(batch, field) || n_frames >= 2 * vocab_entry_length(batch, field)) return;
    size_t n_needed = count_needed_frames(batch, field);
    if (n_needed <= n_frames) return;
    vocab_example_describe(vocab_faults_count_as(&batch->faults, VOCAB_AUDIO_TOO_SHORT, !frames->zeroes_infinity,
                                                 (int)field, batch->place),
                           "\"%s\" gives %" PRIu64 " frames, and the target needs %zu, so its loss is %s", column,
                           n_frames, n_needed, frames->zeroes_infinity ? "0" : "infinite");
}

static bool encode(const vocab_encoder *encoder, void *worker, const vocab_record *record, vocab_batch *batch) {
    (void)worker;
    const char *column = vocab_encoder_column(encoder, 0);
    uint64_t n_inputs;
    if (vocab_json_u64(record->cells[encoder->columns[0]], UINT64_MAX, &n_inputs))
        vocab_check_audio_frames(column, n_inputs, encoder->fields[0], batch);
    else
        vocab_faults_add(&batch->faults, VOCAB_BAD_RECORD, VOCAB_NO_FIELD, batch->place, "\"%s\" is no length", column);
    return true;
}

const vocab_encoder_kind vocab_encode_audio_length = {.encode = encode};
