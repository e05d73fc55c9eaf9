#include "validate/tags.h"

enum { FEWEST_TAGS = 8 }; /* fewer small labels could be masked punctuation */

static bool is_input_at(const vocab_batch *batch, size_t ids, size_t position, int32_t label) {
    return position < vocab_entry_length(batch, ids) && vocab_entry_value(batch, ids, position) == label;
}

/* An encoder-decoder's target may be padded to the length of its input, but then an end token precedes the padding. */
static bool is_own_sequence(const vocab_batch *batch, size_t field) {
    const vocab_field *about = &batch->fields[field];
    size_t n_labels = vocab_entry_length(batch, field);
    if (about->alignment.kind == VOCAB_ALIGNED) return false;
    if (!n_labels || n_labels != vocab_entry_length(batch, about->alignment.with)) return true;
    int32_t last = vocab_entry_value(batch, field, n_labels - 1), before_padding = last;
    while (before_padding == last && --n_labels) before_padding = vocab_entry_value(batch, field, n_labels - 1);
    return vocab_is_end_id(&about->model_ids, last) || vocab_is_end_id(&about->model_ids, before_padding);
}

/* A label that copies an input id is a token however small it is, as in answers of one letter. */
void vocab_count_tag_like(vocab_batch *batch, size_t field) {
    const vocab_field *about = &batch->fields[field];
    size_t ids = about->alignment.with;
    if (!about->tagger.n_most_tags || batch->stats[field].max >= about->tagger.n_most_tags) return;
    if (!vocab_entry_is_sound_list(batch, ids) || is_own_sequence(batch, field)) return;
    for (size_t i = 0; i < vocab_entry_length(batch, field); i++) {
        int32_t label = vocab_entry_value(batch, field, i);
        batch->stats[field].n_tag_like +=
            label >= 0 && !is_input_at(batch, ids, i, label) && !is_input_at(batch, ids, i + 1, label);
    }
}

/* Tags that fit the tagger's head train as they are, so they get only a warning. */
void vocab_check_tags(vocab_run_state *state, size_t field) {
    const vocab_tagger *tagger = &state->fields[field].tagger;
    const vocab_field_stats *labels = &state->stats[field];
    if (labels->n_tag_like < FEWEST_TAGS || labels->max >= tagger->n_most_tags) return;
    if (state->stats[state->fields[field].alignment.with].max < tagger->n_most_tags)
        return; /* the tokens are small too */
    vocab_faults_count_as(&state->faults, VOCAB_TAGS_AS_TOKENS, labels->max >= tagger->n_classes, (int)field,
                          vocab_whole_file(state->request.input));
}
