/* Integer labels, and ids that are already tokens. A number is read at full width, so 2^32 + 1 never passes for 1. */
#include <math.h>

#include "encode/encoder.h"

/* Whether a number is whole, as Python would hold it: 3.0 is. One past 64 bits is clamped. */
static bool read_whole(const vocab_cell *number, int64_t *id) {
    char *end;
    if (vocab_json_u64(number, INT64_MAX, (uint64_t *)id)) return true;
    *id = strtoll(number->text, &end, 10);
    if (end == number->text + number->n) return true;
    double value = vocab_json_double(number);
    if (!isfinite(value) || value != floor(value)) return false;
    *id = value >= 0x1p63 ? INT64_MAX : value <= -0x1p63 ? INT64_MIN : (int64_t)value;
    return true;
}

static const char *column_name(const vocab_encoder *encoder) {
    return encoder->column_names->names[encoder->columns[0]];
}

static bool is_label(const vocab_encoder *encoder, const vocab_batch *batch) {
    return batch->fields[encoder->field].role == VOCAB_ROLE_LABEL;
}

static void report_non_id(const vocab_encoder *encoder, const vocab_cell *cell, size_t position, vocab_batch *batch) {
    const char *column = column_name(encoder);
    bool is_name = vocab_json_string(cell).n;
    vocab_code code = !is_label(encoder, batch) ? VOCAB_BAD_RECORD : is_name ? VOCAB_UNKNOWN_SYMBOL : VOCAB_BAD_LABEL;
    vocab_faults *faults = &batch->faults;
    vocab_str text = cell ? (vocab_str){cell->text, cell->n} : vocab_str_of("");
    vocab_place place = batch->place;
    place.position = position;
    if (is_name)
        vocab_faults_add(faults, code, encoder->field, place, "\"%s\" is the string \"%.*s\"", column,
                         VOCAB_SHOWN(text));
    else if (vocab_json_is(cell, VOCAB_JSON_NUMBER))
        vocab_faults_add(faults, code, encoder->field, place, "\"%s\" is %.*s", column, VOCAB_SHOWN(text));
    else
        vocab_faults_add(faults, code, encoder->field, place, "\"%s\" is %s", column,
                         vocab_json_is(cell, VOCAB_JSON_STRING) ? "empty" : vocab_json_describe(cell));
}

static void add_id(const vocab_encoder *encoder, int64_t id, vocab_str spelling, size_t position, vocab_batch *batch) {
    if (id == encoder->ignore_index && is_label(encoder, batch))
        vocab_gate_ignored(batch, encoder->field);
    else
        vocab_gate_label(batch, encoder->field, position, id, spelling);
}

/* Returns whether the cell was a whole number; or true or false, in a mask. */
static bool add_cell(const vocab_encoder *encoder, const vocab_cell *cell, size_t position, vocab_batch *batch,
                     bool may_report) {
    int64_t id = vocab_json_is(cell, VOCAB_JSON_TRUE);
    bool is_whole = vocab_json_is(cell, VOCAB_JSON_NUMBER)
                        ? read_whole(cell, &id)
                        : encoder->takes_booleans && (id || vocab_json_is(cell, VOCAB_JSON_FALSE));
    if (is_whole)
        add_id(encoder, id, (vocab_str){cell->text, cell->n}, position, batch);
    else if (may_report)
        report_non_id(encoder, cell, position, batch);
    return is_whole;
}

/* These findings count records, so only a list's first non-id is reported. */
static uint32_t add_list(const vocab_encoder *encoder, const vocab_cell *list, vocab_batch *batch) {
    uint32_t n_ids = 0, position = 0;
    VOCAB_JSON_ITEMS(item, list) {
        n_ids += add_cell(encoder, item, position, batch, n_ids == position);
        position++;
    }
    return n_ids;
}

/* Ids that all fit 32 bits, with no mark to translate, pass the gate at once. */
static uint32_t add_packed(const vocab_encoder *encoder, vocab_integers ids, vocab_batch *batch) {
    vocab_u32s *values = &batch->columns[encoder->field].values;
    if (!VOCAB_RESERVE(values, ids.n)) return 0;
    if ((encoder->ignore_index == VOCAB_IGNORE || !is_label(encoder, batch)) &&
        vocab_integers_load(ids, values->at + values->n)) {
        values->n += ids.n;
        vocab_gate_record(batch, encoder->field, ids.n);
        return ids.n;
    }
    for (size_t i = 0; i < ids.n; i++) {
        char digits[24] = "";
        int64_t id = vocab_integer_at(ids, i);
        if (id == INT64_MAX || id == INT64_MIN) vocab_integer_spell(ids, i, digits, sizeof digits);
        add_id(encoder, id, vocab_str_of(digits), i, batch);
    }
    return ids.n;
}

static bool encode(const vocab_encoder *encoder, void *lane, const vocab_record *record, vocab_batch *batch) {
    (void)lane;
    const vocab_cell *cell = record->cells[encoder->columns[0]];
    const vocab_integers *packed = vocab_record_packed(record, encoder->columns[0]);
    vocab_field_stats *stats = &batch->stats[encoder->field];
    uint32_t length = 0;
    if (packed)
        length = add_packed(encoder, *packed, batch);
    else if (vocab_json_is(cell, VOCAB_JSON_ARRAY))
        length = add_list(encoder, cell, batch);
    else if (!is_label(encoder, batch))
        vocab_faults_add(&batch->faults, VOCAB_BAD_RECORD, encoder->field, batch->place, "\"%s\" is %s%s",
                         column_name(encoder), vocab_json_describe(cell), cell ? ", not a list of ids" : "");
    else if (add_cell(encoder, cell, 0, batch, true))
        length = 1 | VOCAB_SCALAR;
    stats->longest = VOCAB_MAX(stats->longest, vocab_length(length));
    VOCAB_PUSH(&batch->columns[encoder->field].lengths, length);
    return true;
}

const vocab_encoder_kind vocab_encode_ids = {.encode = encode};

static bool encode_absence(const vocab_encoder *encoder, void *lane, const vocab_record *record, vocab_batch *batch) {
    (void)lane;
    if (record->cells[encoder->columns[0]])
        vocab_faults_add(&batch->faults, VOCAB_BAD_RECORD, VOCAB_NO_FIELD, batch->place,
                         "it has \"%s\", which the corpus's first records lack", column_name(encoder));
    return true;
}

const vocab_encoder_kind vocab_encode_absence = {.encode = encode_absence};
