/* Text through a tokenizer. */
#include "encode/encoder.h"

static void *lane_new(const vocab_encoder *encoder) {
    return vocab_tokenizer_lane_new(encoder->tokenizer, encoder->n_cache_bytes);
}

static void lane_free(void *lane) {
    vocab_tokenizer_lane_free(lane);
}

static bool read_texts(const vocab_encoder *encoder, const vocab_record *record, vocab_batch *batch, vocab_str *texts) {
    for (size_t i = 0; i < encoder->n_columns; i++) {
        const vocab_cell *cell = record->cells[encoder->columns[i]];
        const char *column = encoder->column_names->names[encoder->columns[i]];
        texts[i] = vocab_json_string(cell);
        if (vocab_json_is(cell, VOCAB_JSON_STRING)) continue;
        if (vocab_json_is(cell, VOCAB_JSON_SURROGATE_STRING))
            vocab_faults_add(&batch->faults, VOCAB_BAD_UTF8, VOCAB_NO_FIELD, batch->place,
                             "\"%s\" holds a lone surrogate", column);
        else
            vocab_faults_add(&batch->faults, VOCAB_BAD_RECORD, VOCAB_NO_FIELD, batch->place, "\"%s\" is %s%s", column,
                             vocab_json_describe(cell), cell ? ", not a string" : "");
        return false;
    }
    return true;
}

static void report_remarks(const vocab_text_remarks *remarks, size_t field, vocab_batch *batch) {
    static const struct {
        vocab_code code;
        const char *text;
    } meanings[] = {
        [VOCAB_TEXT_UNKNOWN_SYMBOL] = {VOCAB_UNKNOWN_SYMBOL, "no token for the text that starts with"},
        [VOCAB_TEXT_SKIPPED_SYMBOL] = {VOCAB_SKIPPED_SYMBOL, "no token for"},
        [VOCAB_TEXT_UNICODE_SKEW] = {VOCAB_UNICODE_VERSION, "the text holds"},
        [VOCAB_TEXT_PATTERN_FAILED] = {VOCAB_BAD_RECORD, "the vocab's pattern backtracks without end, from"},
        [VOCAB_TEXT_OVERGROWN] = {VOCAB_BAD_RECORD, "the vocab rewrites it to over 256 times its length, from"},
    };
    for (size_t i = 0; i < VOCAB_TEXT_N_REMARKS; i++)
        if (remarks->made[i])
            vocab_faults_add(&batch->faults, meanings[i].code, field, batch->place, "%s U+%04X", meanings[i].text,
                             (unsigned)remarks->character[i]);
}

static bool encode(const vocab_encoder *encoder, void *lane, const vocab_record *record, vocab_batch *batch) {
    vocab_column *ids = &batch->columns[encoder->field], *segments = encoder->n_columns == 2 ? ids + 1 : NULL;
    vocab_str texts[2];
    vocab_text_remarks remarks = {0};
    size_t n_before = ids->values.n;
    if (read_texts(encoder, record, batch, texts) &&
        !vocab_tokenize(lane, texts, &ids->values, segments ? &segments->values : NULL, &remarks))
        return false;
    report_remarks(&remarks, encoder->field, batch);
    size_t n_ids = ids->values.n - n_before;
    if (n_ids >= VOCAB_SCALAR)
        vocab_faults_add(&batch->faults, VOCAB_BAD_RECORD, encoder->field, batch->place, "it has 2^31 ids or more");
    for (size_t i = 0; i < encoder->n_columns; i++) {
        VOCAB_PUSH(&ids[i].lengths, n_ids);
        vocab_gate_record(batch, encoder->field + i, n_ids);
    }
    return true;
}

const vocab_encoder_kind vocab_encode_subwords = {lane_new, lane_free, encode};
