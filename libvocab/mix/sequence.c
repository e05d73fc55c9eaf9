/* For each field, a sequence has its length and then its values as byte planes. Compressing them would take longer
 * than writing them does. */
#include "mix/sequence.h"

#include "shard/planes.h"

/* A label may be negative. */
static size_t value_bytes(const vocab_field *field) {
    return field->role == VOCAB_ROLE_LABEL ? sizeof(uint32_t) : vocab_storage_for(field).width;
}

static uint64_t field_bytes(const vocab_field *field, uint32_t n_values) {
    return sizeof n_values + (uint64_t)n_values * value_bytes(field);
}

uint64_t vocab_record_bytes(const vocab_mix_schema *schema, const vocab_record_view *record) {
    uint64_t n_bytes = 0;
    for (size_t i = 0; i < schema->n_source_fields; i++)
        n_bytes += field_bytes(&schema->source_fields[i], vocab_view_length(record, i));
    return n_bytes;
}

uint64_t vocab_packed_sequence_bytes(const vocab_mix_schema *schema, uint32_t n_ids) {
    uint64_t n_bytes = 0;
    for (size_t i = 0; i < schema->n_source_fields; i++) n_bytes += field_bytes(&schema->source_fields[i], n_ids);
    return n_bytes;
}

void vocab_sequence_encode(const vocab_mix_schema *schema, const vocab_record_view *record, vocab_sequence sequence,
                           vocab_buf *out) {
    for (size_t i = 0; i < schema->n_source_fields; i++) {
        uint32_t length = schema->pack_length ? sequence.n_ids : record->columns[i].lengths.at[record->index];
        size_t n_values = vocab_length(length), width = value_bytes(&schema->source_fields[i]);
        vocab_buf_add_u32(out, length);
        if (!VOCAB_RESERVE(out, n_values * width)) return;
        vocab_lay_out(VOCAB_CODEC_PLANES, vocab_view_values(record, i) + sequence.start, n_values, width,
                      (uint8_t *)out->at + out->n);
        out->n += n_values * width;
    }
}

bool vocab_sequence_decode(const vocab_mix_schema *schema, vocab_str *bytes, vocab_field_data *columns,
                           uint32_t *lengths) {
    for (size_t i = 0; i < schema->n_source_fields; i++) {
        const vocab_field *field = &schema->source_fields[i];
        vocab_u32s *values = &columns[i].values;
        lengths[i] = vocab_load_u32(bytes->at);
        size_t n_values = vocab_length(lengths[i]);
        if (!VOCAB_RESERVE(values, n_values)) return false;
        vocab_gather(VOCAB_CODEC_PLANES, (const uint8_t *)bytes->at + sizeof *lengths, n_values, value_bytes(field),
                     values->at + values->n);
        values->n += n_values;
        *bytes = vocab_str_from(*bytes, field_bytes(field, n_values));
    }
    return true;
}
