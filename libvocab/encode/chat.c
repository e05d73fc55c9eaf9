/* A chat into the ids of its records, and their labels. */
#include "chat/mask.h"
#include "encode/chat_cells.h"
#include "encode/entry.h"
#include "encode/snippets.h"
#include "encode/truncate.h"

typedef struct {
    vocab_chat chat;
    vocab_jinja_values messages;
    vocab_chat_records records;
    vocab_tokenizer_worker *tokenizer;
    vocab_offset_list offsets;
} chat_worker;

static void worker_free(void *worker) {
    chat_worker *w = worker;
    vocab_chat_close(&w->chat);
    vocab_chat_records_free(&w->records);
    vocab_tokenizer_worker_free(w->tokenizer);
    free(w->messages.at);
    free(w->offsets.at);
    free(w);
}

static void *worker_new(const vocab_encoder *encoder) {
    chat_worker *w = calloc(1, sizeof *w);
    if (!w) return NULL;
    w->tokenizer = vocab_tokenizer_worker_new(encoder->tokenizer, encoder->n_cache_bytes);
    if (w->tokenizer && vocab_chat_open(&w->chat, encoder->chat_format)) return w;
    worker_free(w);
    return NULL;
}

static bool make_records(const vocab_encoder *encoder, chat_worker *w, const vocab_record *record, vocab_batch *batch) {
    vocab_chat_cell cells[VOCAB_MOST_CHAT_CELLS], system = {0};
    size_t n_cells, n_prompt_messages = 0;
    w->messages.n = 0;
    if (!vocab_begin_chat(encoder, &w->chat, record, batch, cells, &n_cells)) return false;
    if (n_cells > 1 && !strcmp(cells[n_cells - 1].column, "system")) system = cells[--n_cells];
    bool is_read = n_cells == 1 ? vocab_chat_read_messages(&w->chat, cells[0], &w->messages)
                                : vocab_chat_read_exchange(&w->chat, cells, n_cells, &w->messages, &n_prompt_messages);
    size_t n_after_prompt = w->messages.n - n_prompt_messages;
    return is_read && vocab_chat_add_system(&w->chat, system, &w->messages) &&
           vocab_chat_mask(&w->chat, vocab_jinja_list(w->messages.at, w->messages.n), w->messages.n - n_after_prompt,
                           &w->records);
}

static bool count_outputs(const vocab_encoder *encoder, void *worker, const vocab_record *record, vocab_batch *batch,
                          size_t *n_outputs) {
    chat_worker *w = worker;
    *n_outputs = make_records(encoder, w, record, batch) ? w->records.n : 0;
    return !batch->faults.failed;
}

/* A token is a target if it overlaps one. */
static void add_labels(vocab_u32s *labels, const uint32_t *ids, const vocab_offset_list *offsets,
                       const vocab_jinja_output *output) {
    const vocab_jinja_span *targets = output->generation.at;
    if (!VOCAB_RESERVE(labels, offsets->n)) return;
    for (size_t i = 0, next = 0; i < offsets->n; i++) {
        while (next < output->generation.n && offsets->at[i].start >= targets[next].end) next++;
        bool is_target = next < output->generation.n && offsets->at[i].end > targets[next].start;
        labels->at[labels->n++] = is_target ? ids[i] : (uint32_t)VOCAB_IGNORE;
    }
}

static bool encode(const vocab_encoder *encoder, void *worker, const vocab_record *record, vocab_batch *batch) {
    (void)record;
    chat_worker *w = worker;
    const vocab_jinja_output *output = &w->records.slots.at[batch->output_index].output;
    size_t field = encoder->fields[0], labels = encoder->fields[1];
    vocab_u32s *ids = &batch->data[field].values, *targets = &batch->data[labels].values;
    vocab_text_remarks remarks = {0};
    vocab_str text = vocab_buf_str(&output->text);
    size_t n_before = ids->n;
    VOCAB_REUSE(&w->offsets);
    if (!VOCAB_RESERVE(ids, 1) || !vocab_tokenize_spelled(w->tokenizer, text, ids, &w->offsets, &remarks)) return false;
    size_t n_ids = ids->n - n_before;
    add_labels(targets, ids->at + n_before, &w->offsets, output);
    if (targets->failed) return false;
    vocab_report_chat_remarks(remarks, field, batch);
    vocab_cut cut = vocab_cut_plain(batch, field, n_ids);
    vocab_check_stop_kept(encoder, labels, &cut, batch);
    vocab_end_list(batch, field, cut);
    vocab_end_list(batch, labels, cut);
    for (size_t i = 0; vocab_needs_snippets(batch) && i < encoder->n_fields; i++)
        vocab_snippets_from_text(batch, encoder->fields[i], w->tokenizer, text, (vocab_stretch){0, n_ids});
    return true;
}

const vocab_encoder_kind vocab_encode_chat = {
    .worker_new = worker_new, .worker_free = worker_free, .count_outputs = count_outputs, .encode = encode};
