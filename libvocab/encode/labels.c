/* Integer labels. A number is read at full width, so 2^32 + 1 never passes for 1. */
#include <math.h>

#include "encode/encoder.h"

/* Whether a number is whole, as Python would hold it: 3.0 is. One past 64 bits is clamped. */
static bool read_whole(const vocab_cell *number, int64_t *id) {
    char *end;
    *id = strtoll(number->text, &end, 10);
    if (end == number->text + number->n) return true;
    double value = vocab_json_double(number);
    if (!isfinite(value) || value != floor(value)) return false;
    *id = value >= 0x1p63 ? INT64_MAX : value <= -0x1p63 ? INT64_MIN : (int64_t)value;
    return true;
}

static void report_non_label(const vocab_encoder *encoder, const vocab_cell *cell, size_t position,
                             vocab_batch *batch) {
    const char *column = encoder->column_names->names[encoder->columns[0]];
    vocab_faults *faults = &batch->faults;
    vocab_str text = cell ? (vocab_str){cell->text, cell->n} : vocab_str_of("");
    vocab_place place = batch->place;
    place.position = position;
    if (vocab_json_string(cell).n)
        vocab_faults_add(faults, VOCAB_UNKNOWN_SYMBOL, encoder->field, place, "\"%s\" is the string \"%.*s\"", column,
                         VOCAB_SHOWN(text));
    else if (vocab_json_is(cell, VOCAB_JSON_NUMBER))
        vocab_faults_add(faults, VOCAB_BAD_LABEL, encoder->field, place, "\"%s\" is %.*s", column, VOCAB_SHOWN(text));
    else
        vocab_faults_add(faults, VOCAB_BAD_LABEL, encoder->field, place, "\"%s\" is %s", column,
                         vocab_json_is(cell, VOCAB_JSON_STRING) ? "empty" : vocab_json_describe(cell));
}

/* Returns whether the cell was a whole number. */
static bool add_label(const vocab_encoder *encoder, const vocab_cell *cell, size_t position, vocab_batch *batch,
                      bool may_report) {
    int64_t id;
    if (!vocab_json_is(cell, VOCAB_JSON_NUMBER) || !read_whole(cell, &id)) {
        if (may_report) report_non_label(encoder, cell, position, batch);
        return false;
    }
    if (id == encoder->ignore_index)
        vocab_gate_ignored(batch, encoder->field);
    else
        vocab_gate_label(batch, encoder->field, position, id, (vocab_str){cell->text, cell->n});
    return true;
}

static bool encode(const vocab_encoder *encoder, void *lane, const vocab_record *record, vocab_batch *batch) {
    (void)lane;
    const vocab_cell *cell = record->cells[encoder->columns[0]];
    vocab_field_stats *stats = &batch->stats[encoder->field];
    uint32_t n_labels = 0, position = 0, mark = 0;
    if (vocab_json_is(cell, VOCAB_JSON_ARRAY)) {
        /* These findings count records, so only a list's first non-label is reported. */
        VOCAB_JSON_ITEMS(item, cell) {
            n_labels += add_label(encoder, item, position, batch, n_labels == position);
            position++;
        }
    } else if (add_label(encoder, cell, 0, batch, true)) {
        n_labels = 1;
        mark = VOCAB_SCALAR;
    }
    stats->longest = VOCAB_MAX(stats->longest, n_labels);
    VOCAB_PUSH(&batch->columns[encoder->field].lengths, n_labels | mark);
    return true;
}

const vocab_encoder_kind vocab_encode_labels = {.encode = encode};
