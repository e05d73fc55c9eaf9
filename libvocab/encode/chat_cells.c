#include "encode/chat_cells.h"

#include "encode/cells.h"

static vocab_chat_cell cell_at(const vocab_encoder *encoder, const vocab_record *record, size_t index) {
    return (vocab_chat_cell){.json = record->cells[encoder->columns[index]],
                             .column = vocab_encoder_column(encoder, index)};
}

bool vocab_begin_chat(const vocab_encoder *encoder, vocab_chat *chat, const vocab_record *record, vocab_batch *batch,
                      vocab_chat_cell cells[VOCAB_MOST_CHAT_CELLS], size_t *n_cells) {
    *n_cells = encoder->n_columns - VOCAB_N_CHAT_COLUMNS;
    for (size_t i = 0; i < *n_cells; i++) cells[i] = cell_at(encoder, record, i);
    vocab_chat_begin(chat, &batch->faults, batch->place);
    return vocab_chat_read_variables(chat, cell_at(encoder, record, *n_cells), cell_at(encoder, record, *n_cells + 1));
}

void vocab_report_chat_remarks(vocab_text_remarks remarks, size_t field, vocab_batch *batch) {
    remarks.made[VOCAB_TEXT_SPECIAL] = false;
    vocab_report_remarks(&remarks, field, batch);
}

void vocab_check_stop_kept(const vocab_encoder *encoder, size_t field, const vocab_cut *cut, vocab_batch *batch) {
    const vocab_u32s *values = &batch->data[field].values;
    size_t n_cut = cut->n_whole - vocab_cut_length(cut);
    for (size_t i = values->n - n_cut; i < values->n; i++) {
        if (!vocab_is_end_id(&encoder->chat_format->stops, values->at[i])) continue;
        vocab_faults_add(&batch->faults, VOCAB_STOP_TOKEN_CUT, (int)field, batch->place, "it loses %zu ids", n_cut);
        return;
    }
}
