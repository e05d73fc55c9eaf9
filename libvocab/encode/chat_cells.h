/* What the encoders of chats and of preference pairs share. */
#pragma once

#include "chat/messages.h"
#include "encode/encoder.h"

enum { VOCAB_MOST_CHAT_CELLS = 4 };

/* Starts on a record, and gives the cells of its other columns. Returns false if it is not sound. */
bool vocab_begin_chat(const vocab_encoder *encoder, vocab_chat *chat, const vocab_record *record, vocab_batch *batch,
                      vocab_chat_cell cells[VOCAB_MOST_CHAT_CELLS], size_t *n_cells);

/* vocab_report_remarks, for a text in which special tokens are meant. */
void vocab_report_chat_remarks(vocab_text_remarks remarks, size_t field, vocab_batch *batch);

/* Counts a cut that would take the last stop token out of the list that ends the field's values. */
void vocab_check_stop_kept(const vocab_encoder *encoder, size_t field, const vocab_cut *cut, vocab_batch *batch);
