#include "chat/turn.h"

#include "base/unicode.h"
#include "chat/messages.h"
#include "io/path.h"

enum { SHOWN_BYTES = 32 }; /* of a rendered text, in a finding */

/* ---- Where the target starts ---- */

size_t vocab_common_prefix(vocab_str first, vocab_str second) {
    size_t n_bytes = 0, n_most = VOCAB_MIN(first.n, second.n);
    if (!memcmp(first.at, second.at, n_most)) return n_most;
    while (first.at[n_bytes] == second.at[n_bytes]) n_bytes++;
    while (vocab_utf8_continues(first.at[n_bytes])) n_bytes--;
    return n_bytes;
}

bool vocab_check_prompt(vocab_chat *chat, vocab_jinja_value history, vocab_str prompt, vocab_str answered,
                        vocab_jinja_output *scratch) {
    if (vocab_str_starts(answered, prompt)) return true;
    size_t n_shared = vocab_common_prefix(prompt, answered);
    vocab_str in_prompt = vocab_store_copy(&chat->store, vocab_clip(vocab_str_from(prompt, n_shared), SHOWN_BYTES));
    vocab_str in_answered = vocab_clip(vocab_str_from(answered, n_shared), SHOWN_BYTES);
    if (!vocab_chat_render(chat, history, VOCAB_NO_GENERATION_PROMPT, scratch)) return false;
    vocab_str bare = vocab_buf_str(&scratch->text);
    bool is_in_history = vocab_common_prefix(bare, answered) >= n_shared &&
                         vocab_common_prefix(vocab_str_from(bare, n_shared), in_prompt) > 0;
    vocab_chat_report(chat, is_in_history ? VOCAB_PROMPT_NOT_PREFIX : VOCAB_PROMPT_DIFFERS,
                      "the prompt for message %u has \"%.*s\" where the answered chat has \"%.*s\"", history.n,
                      VOCAB_SHOWN(in_prompt), VOCAB_SHOWN(in_answered));
    return !is_in_history;
}

/* ---- Where it ends ---- */

/* The end of the first stop token that ends after `from`; or 0. */
static size_t find_stop_end(const vocab_chat_format *format, vocab_str text, size_t from) {
    size_t end = 0;
    for (size_t i = 0; i < format->stops.n_ends; i++) {
        vocab_str stop = vocab_chat_token(format, format->stops.ends[i]);
        if (!stop.n) continue;
        vocab_str searched = vocab_str_slice(text, from - VOCAB_MIN(from, stop.n - 1), end ? end : text.n);
        const char *found = vocab_jinja_search(searched, stop);
        if (found) end = found + stop.n - text.at;
    }
    return end;
}

static vocab_jinja_value without_stop_tokens(vocab_chat *chat, vocab_jinja_value value) {
    if (vocab_jinja_is_string(value)) {
        vocab_str copy = vocab_store_copy(&chat->store, vocab_jinja_text(value));
        for (size_t end = 0; (end = find_stop_end(chat->format, copy, end));) {
            size_t last = vocab_utf8_before(copy.at, end);
            memset((char *)copy.at + last, '?', end - last);
        }
        return vocab_jinja_string(copy);
    }
    if (!vocab_jinja_n_inside(value)) return value;
    vocab_jinja_value *items, clean = vocab_store_clone(&chat->store, value, &items);
    for (size_t i = 0; i < vocab_jinja_n_inside(clean); i++) items[i] = without_stop_tokens(chat, items[i]);
    return clean;
}

/* A stop token that is typed in the turn must not end it. So the template's own is sought in a rendering without those,
 * and lies as far from the end of the real one. */
static size_t find_untyped_stop_end(vocab_chat *chat, vocab_jinja_value through_turn, vocab_str text, size_t start,
                                    vocab_jinja_output *scratch) {
    if (!chat->spells_control_token) return find_stop_end(chat->format, text, start);
    vocab_jinja_value *messages, clean = vocab_store_clone(&chat->store, through_turn, &messages);
    if (messages) messages[clean.n - 1] = without_stop_tokens(chat, messages[clean.n - 1]);
    if (!vocab_chat_try_render(chat, clean, scratch) || scratch->text.n < start) return 0;
    size_t end = find_stop_end(chat->format, vocab_buf_str(&scratch->text), start), n_after = scratch->text.n - end;
    return end && n_after < text.n - start ? text.n - n_after : 0;
}

/* What the template writes after the answer in a made-up chat; NULL text if it raises, or leaves the answer out. */
static vocab_str render_after_answer(vocab_chat *chat, vocab_jinja_value messages, vocab_str answer,
                                     vocab_jinja_output *out) {
    if (!vocab_chat_try_render(chat, messages, out)) return (vocab_str){0};
    vocab_str text = vocab_buf_str(&out->text);
    const char *found = vocab_jinja_search(text, answer);
    return found ? vocab_str_from(text, found + answer.n - text.at) : (vocab_str){0};
}

/* The start of a turn of that role, if that is a stop token with at most white space before it; or else nothing. The
 * chat is made up, since a template may rewrite a real answer once another turn follows it. */
static vocab_str find_opening_stop(vocab_chat *chat, vocab_str role, vocab_jinja_output *scratch) {
    const vocab_str answer = vocab_str_of("ANSWER"), words = vocab_str_of("Go on."), none = vocab_str_of("");
    const vocab_jinja_value messages[] = {vocab_chat_make_message(chat, vocab_str_of("user"), words),
                                          vocab_chat_make_message(chat, vocab_str_of("assistant"), answer),
                                          vocab_chat_make_message(chat, role, words)};
    size_t n_closing = render_after_answer(chat, vocab_jinja_list(messages, 2), answer, scratch).n;
    vocab_str after = render_after_answer(chat, vocab_jinja_list(messages, 3), answer, scratch);
    if (after.n <= n_closing) return none;
    vocab_str opening = vocab_str_from(after, n_closing);
    size_t n_spaces = vocab_space_end(opening, 0);
    for (size_t i = 0; i < chat->format->stops.n_ends; i++) {
        vocab_str stop = vocab_chat_token(chat->format, chat->format->stops.ends[i]);
        if (stop.n && vocab_str_starts(vocab_str_from(opening, n_spaces), stop))
            return vocab_str_slice(opening, 0, n_spaces + stop.n);
    }
    return none;
}

/* After the last turn would come the result of its call, or else the user. */
static vocab_str find_next_turns_stop(vocab_chat *chat, vocab_jinja_value messages, size_t index,
                                      vocab_jinja_output *scratch) {
    if (index + 1 < messages.n)
        return find_opening_stop(chat, vocab_jinja_text(vocab_jinja_member(messages.items[index + 1], "role")),
                                 scratch);
    vocab_str stop = {0};
    if (vocab_jinja_member(messages.items[index], "tool_calls").n)
        stop = find_opening_stop(chat, vocab_str_of("tool"), scratch);
    return stop.n ? stop : find_opening_stop(chat, vocab_str_of("user"), scratch);
}

static bool report_no_stop(vocab_chat *chat, size_t index, vocab_str turn) {
    vocab_str ending = vocab_str_from(turn, vocab_clip(turn, turn.n - VOCAB_MIN(turn.n, SHOWN_BYTES)).n);
    return vocab_chat_report(chat, VOCAB_TEMPLATE_ERROR,
                             "%s ends message %zu with \"%.*s\", which has no stop token; name it with --stop-token",
                             vocab_path_name(chat->template->path.at), index, VOCAB_SHOWN(ending));
}

/* A template that drops a whole answer would teach the model to stop at once. */
static bool check_has_answer(vocab_chat *chat, vocab_jinja_value message, size_t index, vocab_str target) {
    vocab_str content = vocab_jinja_text(vocab_jinja_member(message, "content"));
    vocab_str said = vocab_str_from(target, vocab_space_end(target, 0));
    if (!vocab_strip(content).n && !vocab_jinja_member(message, "tool_calls").n) return true;
    for (size_t i = 0; i < chat->format->stops.n_ends; i++)
        if (vocab_str_ends(vocab_chat_token(chat->format, chat->format->stops.ends[i]), said))
            return vocab_chat_report(chat, VOCAB_TEMPLATE_ERROR, "%s writes nothing of message %zu but a stop token",
                                     vocab_path_name(chat->template->path.at), index);
    return true;
}

bool vocab_turn_render(vocab_chat *chat, vocab_jinja_value messages, size_t index, vocab_jinja_output *out,
                       vocab_jinja_span *target, vocab_jinja_output *scratch) {
    vocab_jinja_value history = vocab_jinja_list(messages.items, index);
    vocab_jinja_value through_turn = vocab_jinja_list(messages.items, index + 1);
    if (!vocab_chat_render(chat, through_turn, VOCAB_NO_GENERATION_PROMPT, out) ||
        !vocab_chat_render(chat, history, VOCAB_WITH_GENERATION_PROMPT, scratch))
        return false;
    vocab_str text = vocab_buf_str(&out->text), prompt = vocab_buf_str(&scratch->text);
    target->start = vocab_common_prefix(prompt, text);
    if (!vocab_check_prompt(chat, history, prompt, text, scratch)) return false;
    size_t end = find_untyped_stop_end(chat, through_turn, text, target->start, scratch);
    if (end) {
        out->text.n = end;
    } else {
        vocab_str stop = find_next_turns_stop(chat, messages, index, scratch);
        if (!stop.n) return report_no_stop(chat, index, vocab_str_from(text, target->start));
        vocab_buf_add_str(&out->text, stop);
    }
    target->end = out->text.n;
    return !(chat->faults->failed |= out->text.failed) &&
           check_has_answer(chat, messages.items[index], index,
                            vocab_str_from(vocab_buf_str(&out->text), target->start));
}
