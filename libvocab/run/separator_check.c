/* Only the end of a text counts: an empty record has none, and a packed row of one sequence may be a text's start. */
#include "run/separator_check.h"

#include <inttypes.h>

static bool is_one_packed_sequence(const vocab_batch *batch, size_t record) {
    for (size_t i = 0; i < batch->n_fields; i++)
        if (batch->fields[i].table.kind == VOCAB_TABLE_SEQUENCE_LENGTHS)
            return vocab_length(batch->data[i].lengths.at[record]) == 1;
    return false;
}

void vocab_check_separator(vocab_separator_check *check, const vocab_batch *batch, uint64_t first_record) {
    const vocab_field_data *column = &batch->data[check->field];
    for (size_t i = 0, end = 0; check->faults && i < column->lengths.n; i++) {
        uint32_t n_ids = vocab_length(column->lengths.at[i]);
        end += n_ids;
        if (!n_ids || is_one_packed_sequence(batch, i)) continue;
        uint32_t last = column->values.at[end - 1];
        if (check->separator < 0) check->separator = last;
        if (last == check->separator) continue;
        vocab_place place = vocab_whole_file(batch->place.file);
        place.record = first_record + i;
        vocab_faults_add(check->faults, VOCAB_NO_SEPARATOR, check->field, place,
                         "it ends in id %" PRIu32 ", and what comes before it in id %" PRId64, last, check->separator);
        check->faults = NULL;
    }
}
