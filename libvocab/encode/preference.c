/* A preference pair into the ids of its prompt and of each side, as TRL's DPOTrainer makes them. With no field for the
 * prompt each side begins with it, as RewardTrainer needs. */
#include "chat/pair.h"
#include "encode/chat_cells.h"
#include "encode/entry.h"
#include "encode/truncate.h"

enum { PROMPT = VOCAB_N_SIDES }; /* its index among the texts, after the sides */

typedef struct {
    vocab_chat chat;
    vocab_pair pair;
    vocab_tokenizer_worker *tokenizer;
    vocab_u32s ids[VOCAB_N_SIDES + 1];
} pair_worker;

static void worker_free(void *worker) {
    pair_worker *w = worker;
    vocab_chat_close(&w->chat);
    vocab_pair_free(&w->pair);
    vocab_tokenizer_worker_free(w->tokenizer);
    for (size_t i = 0; i < VOCAB_COUNT(w->ids); i++) free(w->ids[i].at);
    free(w);
}

static void *worker_new(const vocab_encoder *encoder) {
    pair_worker *w = calloc(1, sizeof *w);
    if (!w) return NULL;
    w->tokenizer = vocab_tokenizer_worker_new(encoder->tokenizer, encoder->n_cache_bytes);
    if (w->tokenizer && vocab_chat_open(&w->chat, encoder->chat_format)) return w;
    worker_free(w);
    return NULL;
}

static bool read_pair(const vocab_encoder *encoder, pair_worker *w, const vocab_record *record, vocab_batch *batch) {
    vocab_chat_cell cells[VOCAB_MOST_CHAT_CELLS], no_prompt = {0};
    size_t n_cells;
    return vocab_begin_chat(encoder, &w->chat, record, batch, cells, &n_cells) &&
           vocab_pair_read(&w->chat, n_cells > VOCAB_N_SIDES ? cells[0] : no_prompt, cells + n_cells - VOCAB_N_SIDES,
                           &w->pair);
}

/* The prompt is most likely in a column that is not read, such as "question". */
static bool check_has_prompt(pair_worker *w) {
    return w->pair.prompt.n ||
           vocab_chat_report(&w->chat, VOCAB_BAD_RECORD,
                             "it has no prompt, and its sides share no start; name the prompt's column \"prompt\"");
}

static bool tokenize(pair_worker *w, size_t index, vocab_text_remarks *remarks) {
    vocab_str text = index == PROMPT ? w->pair.prompt : w->pair.wholes[index];
    vocab_u32s *ids = &w->ids[index];
    VOCAB_REUSE(ids);
    if (!VOCAB_RESERVE(ids, 1)) return false;
    return w->pair.is_rendered ? vocab_tokenize_bare(w->tokenizer, text, ids, remarks)
                               : vocab_tokenize(w->tokenizer, &text, ids, NULL, remarks);
}

/* A token that spans the end of the prompt goes to the sides. */
static size_t count_prompt_ids(const pair_worker *w) {
    const vocab_u32s *prompt = &w->ids[PROMPT], *chosen = &w->ids[VOCAB_CHOSEN], *rejected = &w->ids[VOCAB_REJECTED];
    size_t count = 0, most = VOCAB_MIN(prompt->n, VOCAB_MIN(chosen->n, rejected->n));
    while (count < most && prompt->at[count] == chosen->at[count] && prompt->at[count] == rejected->at[count]) count++;
    return count;
}

static bool append(vocab_u32s *values, const uint32_t *ids, size_t n_ids) {
    if (!VOCAB_RESERVE(values, n_ids)) return false;
    memcpy(values->at + values->n, ids, n_ids * sizeof *ids);
    values->n += n_ids;
    return true;
}

/* The trainer cuts the prompt with each side from the right. A side is left whole if its prompt has no room to spare,
 * and so stays too long. */
static bool add_side(const vocab_encoder *encoder, size_t field, const vocab_u32s *whole, size_t n_prompt_ids,
                     vocab_batch *batch) {
    size_t n_ids = whole->n - n_prompt_ids, n_most = batch->fields[field].limit.n_ids;
    bool is_cut = batch->handling.truncates && whole->n > n_most && n_prompt_ids < n_most;
    if (!append(&batch->data[field].values, whole->at + n_prompt_ids, n_ids)) return false;
    vocab_cut cut = vocab_cut_within(n_ids, (vocab_stretch){0, n_ids}, is_cut ? whole->n - n_most : 0, false);
    cut = vocab_confirm_last_cut(batch, field, cut);
    vocab_check_stop_kept(encoder, field, &cut, batch);
    vocab_end_list(batch, field, cut);
    return true;
}

/* Equal sides have equal rewards, so their gradients cancel. */
static void check_sides_differ(const uint8_t *fields, vocab_batch *batch) {
    size_t chosen = fields[VOCAB_CHOSEN], rejected = fields[VOCAB_REJECTED], n_ids = vocab_entry_length(batch, chosen);
    if (vocab_entry_length(batch, rejected) != n_ids ||
        memcmp(vocab_batch_last_values(batch, chosen, n_ids), vocab_batch_last_values(batch, rejected, n_ids),
               n_ids * sizeof(uint32_t)) != 0)
        return;
    bool is_cut = n_ids < VOCAB_MAX(batch->entries[chosen].cut.n_whole, batch->entries[rejected].cut.n_whole);
    vocab_faults_add(&batch->faults, VOCAB_SAME_PAIR, VOCAB_NO_FIELD, batch->place, "%s",
                     is_cut ? "they differ only in what --truncate cuts off" : "");
}

static bool encode(const vocab_encoder *encoder, void *worker, const vocab_record *record, vocab_batch *batch) {
    pair_worker *w = worker;
    bool has_prompt = encoder->n_fields > VOCAB_N_SIDES;
    const uint8_t *side_fields = encoder->fields + has_prompt;
    vocab_text_remarks remarks = {0};
    if (!read_pair(encoder, w, record, batch) || (has_prompt && !check_has_prompt(w))) return !batch->faults.failed;
    for (size_t i = 0; i < VOCAB_N_SIDES + (size_t)has_prompt; i++)
        if (!tokenize(w, i, &remarks)) return false;
    vocab_report_chat_remarks(remarks, encoder->fields[0], batch);
    size_t n_prompt_ids = has_prompt ? count_prompt_ids(w) : 0;
    if (has_prompt) {
        if (!append(&batch->data[encoder->fields[0]].values, w->ids[PROMPT].at, n_prompt_ids)) return false;
        vocab_end_list(batch, encoder->fields[0], (vocab_cut){.n_whole = n_prompt_ids});
    }
    for (size_t side = 0; side < VOCAB_N_SIDES; side++)
        if (!add_side(encoder, side_fields[side], &w->ids[side], n_prompt_ids, batch)) return false;
    if (vocab_batch_failed(batch)) return false;
    check_sides_differ(side_fields, batch);
    return true;
}

const vocab_encoder_kind vocab_encode_preference = {
    .worker_new = worker_new, .worker_free = worker_free, .encode = encode};
