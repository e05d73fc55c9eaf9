/* The longest record that each side of a model takes, by its family's rule. */
#include <stdio.h>

#include "model/reading.h"

static const char position_tensors[] = "position_embeddings wpe embed_positions positions_embed position_embedding";

enum { USUAL_PAD_ID = 1 }; /* the default pad_token_id of every family whose positions count from it */

static vocab_positions_kind kind_in(const vocab_config_view *view, const vocab_position_rule *rule) {
    const vocab_json *value = rule->unless.key ? vocab_config_get(view, rule->unless.key, NULL) : NULL;
    if (!value || value->type >= VOCAB_JSON_ARRAY) return rule->kind;
    return vocab_str_is((vocab_str){value->text, value->n}, rule->unless.value) ? rule->unless.instead : rule->kind;
}

static uint64_t count_reserved(const vocab_config_view *view, const vocab_position_rule *rule) {
    uint64_t pad;
    if (!rule->follows_pad) return rule->n_reserved;
    if (!vocab_json_u64(vocab_config_get(view, "pad_token_id", NULL), UINT32_MAX, &pad)) pad = USUAL_PAD_ID;
    return pad + 1 + rule->n_reserved;
}

static void read_configured(const vocab_config_view *view, const vocab_position_rule *rule, vocab_size *out) {
    const vocab_json *value = rule->key ? vocab_config_get(view, rule->key, out) : NULL;
    if (!value) value = vocab_config_get(view, "max_position_embeddings", out);
    uint64_t n;
    if (vocab_json_u64(value, INT32_MAX, &n)) out->n = n;
}

/* `what` says what takes those positions. */
static void shorten(vocab_size *longest, uint32_t n_taken, const char *what) {
    size_t n_used = strlen(longest->from);
    snprintf(longest->from + n_used, sizeof longest->from - n_used, ", less %u %s", n_taken, what);
    longest->n -= n_taken;
}

static vocab_status read_side(vocab_model_reading *reading, const vocab_config_view *view,
                              const vocab_position_rule *rule, vocab_tensor_side side, vocab_positions *out) {
    vocab_positions found = {.kind = kind_in(view, rule)};
    if (found.kind < VOCAB_POSITIONS_SOFT) {
        *out = found;
        return VOCAB_OK;
    }
    read_configured(view, rule, &found.longest);
    if (found.kind == VOCAB_POSITIONS_HARD) {
        vocab_table_query query = {.names = position_tensors, .side = side, .n_extra = rule->n_extra};
        VOCAB_TRY(vocab_prefer_weights(reading, query, &found.longest, NULL));
        if (!found.longest.n && (found.longest.n = rule->n_default))
            vocab_size_name_source(&found.longest, view->file, "max_position_embeddings, which is %d by default",
                                   rule->n_default);
        found.table = found.longest;
        uint64_t n_reserved = count_reserved(view, rule);
        if (found.longest.n && found.longest.n <= n_reserved)
            return vocab_fail(reading->err, VOCAB_ERR_FORMAT, "%s leaves no position after those that %.*s reserves",
                              found.longest.from, VOCAB_SHOWN(view->type));
        if (found.longest.n && n_reserved) shorten(&found.longest, n_reserved, "reserved");
    }
    if (found.longest.n) *out = found;
    return VOCAB_OK;
}

vocab_status vocab_read_positions(vocab_model_reading *reading) {
    const vocab_config *config = &reading->config;
    vocab_model *model = reading->model;
    VOCAB_TRY(read_side(reading, &config->input, &config->input.family->positions, vocab_input_side(reading),
                        &model->positions));
    if (model->shape != VOCAB_MODEL_ENCODER_DECODER) return VOCAB_OK;
    const vocab_family *family = config->decoder.family;
    const vocab_position_rule *rule = family->decoder_positions.kind ? &family->decoder_positions : &family->positions;
    return read_side(reading, &config->decoder, rule, VOCAB_DECODER_TENSORS, &model->decoder_positions);
}

static vocab_status subtract(uint32_t n_tokens, vocab_size *longest, vocab_error *err) {
    if (!longest->n || !n_tokens) return VOCAB_OK;
    if (longest->n <= n_tokens)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s leaves no position after %u virtual tokens", longest->from,
                          n_tokens);
    shorten(longest, n_tokens, "virtual tokens");
    return VOCAB_OK;
}

vocab_status vocab_subtract_prompt(vocab_model *model, uint32_t n_tokens, vocab_error *err) {
    VOCAB_TRY(subtract(n_tokens, &model->positions.longest, err));
    return subtract(n_tokens, &model->decoder_positions.longest, err);
}

void vocab_set_truncation(vocab_model *model, uint64_t max_seq_length) {
    const vocab_positions *positions = &model->positions;
    model->truncates_text = positions->kind != VOCAB_POSITIONS_HARD || max_seq_length <= positions->longest.n;
}
