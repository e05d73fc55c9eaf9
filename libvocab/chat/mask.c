#include "chat/mask.h"

#include "chat/content.h"
#include "chat/messages.h"
#include "chat/turn.h"

enum { N_KEPT_SLOTS = 16 }; /* one chat of hundreds of records must not hold its memory for the rest of the run */

typedef struct {
    vocab_chat *chat;
    vocab_jinja_value messages;
    size_t first_trained;
    vocab_chat_records *records;
} masker;

static void release_slots(vocab_chat_records *records, size_t n_kept) {
    while (records->slots.n > n_kept) vocab_chat_output_free(&records->slots.at[--records->slots.n].output);
}

void vocab_chat_records_free(vocab_chat_records *records) {
    release_slots(records, 0);
    free(records->slots.at);
    vocab_chat_output_free(&records->scratch);
}

/* The slot after the records; NULL when out of memory. */
static vocab_chat_record *spare_slot(const masker *m) {
    vocab_chat_records *records = m->records;
    if (records->n == records->slots.n) VOCAB_PUSH(&records->slots, (vocab_chat_record){0});
    return (m->chat->faults->failed |= records->slots.failed) ? NULL : &records->slots.at[records->n];
}

static bool add_target(const masker *m, vocab_chat_record *record, vocab_jinja_span target) {
    VOCAB_PUSH(&record->output.generation, target);
    return !(m->chat->faults->failed |= record->output.generation.failed);
}

/* ---- Which turns are trained ---- */

static bool is_answer(const masker *m, size_t index) {
    return vocab_message_author(m->messages.items[index]) == VOCAB_BY_ASSISTANT;
}

static bool is_trained(const masker *m, size_t index) {
    return index >= m->first_trained && is_answer(m, index) && !vocab_message_has_no_weight(m->messages.items[index]);
}

static void keep_only_last_turn(masker *m) {
    size_t end = m->messages.n;
    while (end && !is_trained(m, end - 1)) end--;
    if (end) m->first_trained = end - 1;
}

/* Each turn renders the chat anew, and may store it anew, so the cost grows with the square of its length. */
static bool check_cost(const masker *m, size_t n_bytes) {
    size_t n_turns = 0;
    for (size_t i = 0; i < m->messages.n; i++) n_turns += is_trained(m, i);
    if (n_turns * n_bytes <= VOCAB_MAX_RECORD_BYTES) return true;
    return vocab_chat_report(m->chat, VOCAB_BAD_RECORD,
                             "its %zu trained turns times its %zu bytes pass the limit of 1 GiB; split it", n_turns,
                             n_bytes);
}

/* ---- The whole chat as one record ---- */

static vocab_chat_record *render_whole(const masker *m) {
    vocab_chat_record *record = spare_slot(m);
    if (!record || !vocab_chat_render(m->chat, m->messages, VOCAB_NO_GENERATION_PROMPT, &record->output)) return NULL;
    record->n_messages = m->messages.n;
    m->records->n++;
    return record;
}

static bool train_on_all(const masker *m) {
    vocab_chat_record *record = render_whole(m);
    if (!record) return false;
    record->output.generation.n = 0;
    return add_target(m, record, (vocab_jinja_span){0, record->output.text.n});
}

static bool count_tagged(const masker *m, size_t n_messages, size_t *n_spans) {
    vocab_jinja_output *scratch = &m->records->scratch;
    vocab_jinja_value first = vocab_jinja_list(m->messages.items, n_messages);
    *n_spans = 0;
    if (n_messages && !vocab_chat_render(m->chat, first, VOCAB_NO_GENERATION_PROMPT, scratch)) return false;
    if (n_messages) *n_spans = scratch->generation.n;
    return true;
}

/* The spans of a turn that is not trained are those that it adds to the messages before it. */
static bool mask_by_tags(const masker *m) {
    vocab_chat_record *record = render_whole(m);
    if (!record) return false;
    vocab_jinja_output *output = &record->output;
    for (size_t i = m->messages.n, first, end; i--;) {
        if (!is_answer(m, i) || is_trained(m, i)) continue;
        bool is_all_before = i < m->first_trained;
        if (!count_tagged(m, is_all_before ? 0 : i, &first) || !count_tagged(m, i + 1, &end)) return false;
        for (size_t k = first; k < VOCAB_MIN(end, output->generation.n); k++)
            output->generation.at[k] = (vocab_jinja_span){0};
        if (is_all_before) break;
    }
    return true;
}

/* ---- Turn by turn ---- */

/* The target is compared first, since that is where a template that rewrites earlier turns differs. */
static vocab_chat_record *find_record_with(const masker *m, vocab_str turn, vocab_jinja_span target) {
    for (vocab_chat_record *record = m->records->slots.at; record < m->records->slots.at + m->records->n; record++) {
        vocab_str text = vocab_buf_str(&record->output.text);
        if (text.n < turn.n) continue;
        if (vocab_str_starts(vocab_str_from(text, target.start), vocab_str_from(turn, target.start)) &&
            vocab_str_starts(text, turn))
            return record;
    }
    return NULL;
}

static bool add_turn(const masker *m, size_t index) {
    vocab_chat_record *own = spare_slot(m);
    vocab_jinja_span target;
    if (!own || !vocab_turn_render(m->chat, m->messages, index, &own->output, &target, &m->records->scratch))
        return false;
    if (!m->records->n && !check_cost(m, own->output.text.n)) return false;
    vocab_chat_record *later = find_record_with(m, vocab_buf_str(&own->output.text), target);
    if (later) return add_target(m, later, target);
    own->n_messages = index + 1;
    m->records->n++;
    return add_target(m, own, target);
}

static int by_start(const void *a, const void *b) {
    return ((const vocab_jinja_span *)a)->start < ((const vocab_jinja_span *)b)->start ? -1 : 1;
}

static int by_last_turn(const void *a, const void *b) {
    return ((const vocab_chat_record *)a)->n_messages < ((const vocab_chat_record *)b)->n_messages ? -1 : 1;
}

/* A turn that opens the chat is context only, since transformers cannot prompt a model with no message. */
static bool mask_turns(const masker *m) {
    vocab_chat_records *records = m->records;
    for (size_t i = m->messages.n - 1; i > 0; i--)
        if (is_trained(m, i) && !add_turn(m, i)) return false;
    if (!records->n) return vocab_chat_report(m->chat, VOCAB_NO_TARGETS, "it has no assistant turn to train on");
    qsort(records->slots.at, records->n, sizeof *records->slots.at, by_last_turn);
    for (vocab_chat_record *record = records->slots.at; record < records->slots.at + records->n; record++)
        qsort(record->output.generation.at, record->output.generation.n, sizeof(vocab_jinja_span), by_start);
    return true;
}

/* ---- The whole ---- */

static void check_content(const masker *m) {
    vocab_content_search search = {.chat = m->chat, .records = m->records->slots.at, .n_records = m->records->n};
    bool trains_all = m->chat->format->train_on == VOCAB_TRAIN_ON_ALL;
    vocab_check_tools_kept(&search);
    for (size_t i = 0; i < m->messages.n; i++)
        vocab_check_message_kept(&search, m->messages, i, trains_all || is_trained(m, i));
}

bool vocab_chat_mask(vocab_chat *chat, vocab_jinja_value messages, size_t first_trained, vocab_chat_records *records) {
    masker m = {.chat = chat, .messages = messages, .first_trained = first_trained, .records = records};
    vocab_train_on train_on = chat->format->train_on;
    records->n = 0;
    release_slots(records, N_KEPT_SLOTS);
    if (train_on == VOCAB_TRAIN_ON_LAST) keep_only_last_turn(&m);
    bool is_sound = train_on == VOCAB_TRAIN_ON_ALL                              ? train_on_all(&m)
                    : vocab_jinja_has_generation_tags(chat->template->compiled) ? mask_by_tags(&m)
                                                                                : mask_turns(&m);
    if (is_sound) check_content(&m);
    return is_sound;
}
