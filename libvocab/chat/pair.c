#include "chat/pair.h"

#include "base/unicode.h"
#include "chat/content.h"
#include "chat/turn.h"

void vocab_pair_free(vocab_pair *pair) {
    for (size_t side = 0; side < VOCAB_N_SIDES; side++) {
        free(pair->messages[side].at);
        vocab_chat_output_free(&pair->records[side].output);
    }
    vocab_chat_output_free(&pair->rendered_prompt);
    vocab_chat_output_free(&pair->scratch);
}

/* ---- Strings ---- */

/* TRL's extract_prompt: each side keeps a character at least, and the space before its first. */
static vocab_str shared_text(vocab_str chosen, vocab_str rejected) {
    size_t n_bytes = vocab_common_prefix(chosen, rejected);
    if (n_bytes && n_bytes == VOCAB_MIN(chosen.n, rejected.n))
        n_bytes = vocab_utf8_before(chosen.at, n_bytes);
    else if (n_bytes && chosen.at[n_bytes - 1] == ' ')
        n_bytes--;
    return vocab_str_slice(chosen, 0, n_bytes);
}

static bool read_strings(vocab_chat *chat, vocab_chat_cell prompt, const vocab_chat_cell *sides, vocab_pair *pair) {
    vocab_str end = vocab_jinja_text(vocab_chat_variable(chat, "eos_token")), texts[VOCAB_N_SIDES];
    bool is_explicit = vocab_json_is_set(prompt.json);
    if (is_explicit && !vocab_chat_read_text(chat, prompt, &pair->prompt)) return false;
    if (is_explicit) vocab_chat_scan(chat, prompt.column, vocab_jinja_string(pair->prompt));
    for (size_t side = 0; side < VOCAB_N_SIDES; side++) {
        if (!vocab_chat_read_text(chat, sides[side], &texts[side])) return false;
        vocab_str text = texts[side];
        if (vocab_str_ends(text, end)) text.n -= end.n;
        vocab_chat_scan(chat, sides[side].column, vocab_jinja_string(text));
        if (is_explicit) text = vocab_store_join(&chat->store, pair->prompt, text);
        pair->wholes[side] = vocab_store_join(&chat->store, text, end);
    }
    if (!is_explicit) pair->prompt = shared_text(texts[VOCAB_CHOSEN], texts[VOCAB_REJECTED]);
    return !(chat->faults->failed |= chat->store.arena.failed);
}

/* ---- Chats ---- */

static bool are_equal(vocab_jinja_value a, vocab_jinja_value b) {
    if (a.kind != b.kind || a.n != b.n) return false;
    if (a.kind == VOCAB_JINJA_STRING || a.kind == VOCAB_JINJA_BIG_INTEGER) return !memcmp(a.text, b.text, a.n);
    if (a.kind != VOCAB_JINJA_LIST && a.kind != VOCAB_JINJA_DICT) return a.integer == b.integer;
    for (size_t i = 0; i < a.n; i++) {
        bool is_list = a.kind == VOCAB_JINJA_LIST;
        const vocab_jinja_value *other = is_list ? &b.items[i] : vocab_jinja_find(b, vocab_jinja_text(a.items[2 * i]));
        if (!other || !are_equal(a.items[is_list ? i : 2 * i + 1], *other)) return false;
    }
    return true;
}

/* Each side keeps a message at least. */
static size_t count_shared(const vocab_jinja_values *chosen, const vocab_jinja_values *rejected) {
    size_t count = 0;
    while (count + 1 < VOCAB_MIN(chosen->n, rejected->n) && are_equal(chosen->at[count], rejected->at[count])) count++;
    return count;
}

static bool starts_with_answer(const vocab_json *side) {
    const vocab_json *first = side && side->n_inside ? side + 1 : NULL;
    return vocab_str_is(vocab_json_string(vocab_json_get(first, "role")), "assistant") ||
           vocab_str_is(vocab_json_string(vocab_json_get(first, "from")), "gpt");
}

/* Many datasets repeat, as a string, the prompt that their sides begin with. */
static bool read_messages(vocab_chat *chat, vocab_chat_cell prompt, const vocab_chat_cell *sides, vocab_pair *pair,
                          size_t *n_prompt_messages) {
    bool is_explicit = vocab_json_is(prompt.json, VOCAB_JSON_STRING) ? starts_with_answer(sides->json)
                                                                     : vocab_json_is_set(prompt.json);
    for (size_t side = 0; side < VOCAB_N_SIDES; side++) {
        vocab_jinja_values *messages = &pair->messages[side];
        messages->n = 0;
        if (!is_explicit) {
            if (!vocab_chat_read_messages(chat, sides[side], messages)) return false;
            continue;
        }
        if (!vocab_chat_read_exchange(chat, (vocab_chat_cell[]){prompt, sides[side]}, 2, messages, n_prompt_messages))
            return false;
        if (are_equal(messages->at[0], messages->at[*n_prompt_messages]))
            return vocab_chat_report(chat, VOCAB_BAD_RECORD, "\"%s\" repeats \"%s\", which would then come twice",
                                     sides[side].column, prompt.column);
    }
    if (!is_explicit) *n_prompt_messages = count_shared(&pair->messages[VOCAB_CHOSEN], &pair->messages[VOCAB_REJECTED]);
    return *n_prompt_messages ||
           vocab_chat_report(chat, VOCAB_BAD_RECORD, "it has no prompt, and its sides begin with different messages");
}

static bool render_side(vocab_chat *chat, size_t side, vocab_jinja_value history, vocab_pair *pair) {
    vocab_jinja_value messages = vocab_jinja_list(pair->messages[side].at, pair->messages[side].n);
    vocab_chat_record *record = &pair->records[side];
    if (!vocab_chat_render(chat, messages, VOCAB_NO_GENERATION_PROMPT, &record->output)) return false;
    record->n_messages = messages.n;
    pair->wholes[side] = vocab_buf_str(&record->output.text);
    if (!vocab_check_prompt(chat, history, pair->prompt, pair->wholes[side], &pair->scratch)) return false;
    record->output.generation.n = 0;
    VOCAB_PUSH(&record->output.generation,
               (vocab_jinja_span){vocab_common_prefix(pair->prompt, pair->wholes[side]), pair->wholes[side].n});
    if ((chat->faults->failed |= record->output.generation.failed)) return false;
    vocab_content_search search = {.chat = chat, .records = record, .n_records = 1};
    vocab_check_tools_kept(&search);
    for (size_t i = 0; i < messages.n; i++) vocab_check_message_kept(&search, messages, i, i >= history.n);
    return true;
}

static bool read_chats(vocab_chat *chat, vocab_chat_cell prompt, const vocab_chat_cell *sides, vocab_pair *pair) {
    size_t n_prompt_messages = 0;
    if (!read_messages(chat, prompt, sides, pair, &n_prompt_messages)) return false;
    vocab_jinja_value history = vocab_jinja_list(pair->messages[VOCAB_CHOSEN].at, n_prompt_messages);
    if (!vocab_chat_render(chat, history, VOCAB_WITH_GENERATION_PROMPT, &pair->rendered_prompt)) return false;
    pair->prompt = vocab_buf_str(&pair->rendered_prompt.text);
    return render_side(chat, VOCAB_CHOSEN, history, pair) && render_side(chat, VOCAB_REJECTED, history, pair);
}

/* The format has a template if the corpus's first pairs are chats. */
bool vocab_pair_read(vocab_chat *chat, vocab_chat_cell prompt, const vocab_chat_cell sides[VOCAB_N_SIDES],
                     vocab_pair *pair) {
    pair->is_rendered = chat->template->compiled;
    return (pair->is_rendered ? read_chats : read_strings)(chat, prompt, sides, pair);
}
