#include "chat/content.h"

#include "chat/adapt.h"
#include "io/path.h"

/* ---- Finding a text ---- */

/* Preparing to search for a long needle costs more than the search, so the needle's start is tried first. */
static const char *find(vocab_str text, vocab_str needle) {
    enum { N_FIRST_BYTES = 16 };
    const char *found = vocab_jinja_search(text, vocab_str_slice(needle, 0, VOCAB_MIN(needle.n, N_FIRST_BYTES)));
    if (!found) return NULL;
    text = vocab_str_from(text, found - text.at);
    return vocab_str_starts(text, needle) ? found : vocab_jinja_search(text, needle);
}

/* Goes on from the last find, and only then looks everywhere. */
static bool has_exactly(vocab_content_search *s, vocab_str needle) {
    if (!needle.n) return true;
    vocab_str text = vocab_buf_str(&s->records[s->record].output.text);
    const char *found = find(vocab_str_from(text, s->offset), needle);
    if (found) s->offset = found + needle.n - text.at;
    for (size_t i = 0; !found && i < s->n_records; i++)
        found = find(vocab_buf_str(&s->records[(s->record + i) % s->n_records].output.text), needle);
    return found;
}

/* The length of what a template may escape or rewrite at the start of the text: a character, or a tag like <think>. */
static size_t count_rewritable(vocab_str text) {
    enum { MOST_TAG_BYTES = 24 };
    const char *tag_end = *text.at == '<' ? memchr(text.at, '>', VOCAB_MIN(text.n, MOST_TAG_BYTES)) : NULL;
    if (tag_end) return tag_end + 1 - text.at;
    return (uint8_t)*text.at < ' ' || *text.at == '"' || *text.at == '\\';
}

/* Looks for the text whole, and then piece by piece, between what a template may rewrite. */
static bool has_text(vocab_content_search *s, vocab_str text) {
    if (has_exactly(s, vocab_strip(text))) return true;
    size_t start = 0;
    for (size_t at = 0; at < text.n; at = VOCAB_MAX(at + 1, start)) {
        size_t n_skipped = count_rewritable(vocab_str_from(text, at));
        if (!n_skipped) continue;
        if (!has_exactly(s, vocab_strip(vocab_str_slice(text, start, at)))) return false;
        start = at + n_skipped;
    }
    return has_exactly(s, vocab_strip(vocab_str_from(text, start)));
}

static bool has_in_target(vocab_content_search *s, vocab_str needle) {
    for (size_t i = s->record; i < s->n_records; i++) {
        const vocab_jinja_output *output = &s->records[i].output;
        for (size_t k = 0; k < output->generation.n; k++) {
            vocab_jinja_span target = output->generation.at[k];
            if (find(vocab_str_slice(vocab_buf_str(&output->text), target.start, target.end), needle)) return true;
        }
    }
    return false;
}

/* ---- What to find ---- */

static vocab_str after_reasoning(vocab_str content) {
    const vocab_str closing = vocab_str_of("</think>");
    for (const char *found; (found = vocab_jinja_search(content, closing));)
        content = vocab_str_from(content, found + closing.n - content.at);
    return content;
}

static bool has_content(vocab_content_search *s, vocab_jinja_value content, bool with_reasoning) {
    for (size_t i = 0; content.kind == VOCAB_JINJA_LIST && i < content.n; i++)
        if (!has_content(s, vocab_jinja_member(content.items[i], "text"), with_reasoning)) return false;
    vocab_str text = vocab_jinja_text(content);
    return has_text(s, text) || (!with_reasoning && has_text(s, after_reasoning(text)));
}

/* Anthropic's and Mistral's formats hold reasoning, calls and their results in parts, which most templates skip. */
static bool has_other_parts(vocab_content_search *s, vocab_jinja_value content, bool with_reasoning) {
    for (size_t i = 0; content.kind == VOCAB_JINJA_LIST && i < content.n; i++) {
        vocab_jinja_value part = content.items[i];
        if (with_reasoning && !has_content(s, vocab_jinja_member(part, "thinking"), true)) return false;
        if (!has_content(s, vocab_jinja_member(part, "content"), true)) return false;
        if (!has_content(s, vocab_jinja_member(part, "name"), true)) return false;
    }
    return true;
}

static bool has_names(vocab_content_search *s, vocab_jinja_value functions,
                      bool (*has_name)(vocab_content_search *, vocab_str)) {
    for (size_t i = 0; functions.kind == VOCAB_JINJA_LIST && i < functions.n; i++)
        if (!has_name(s, vocab_jinja_text(vocab_jinja_member(vocab_function_of(functions.items[i]), "name"))))
            return false;
    return true;
}

void vocab_check_tools_kept(vocab_content_search *s) {
    if (!has_names(s, vocab_chat_variable(s->chat, "tools"), has_text))
        vocab_chat_report(s->chat, VOCAB_DROPPED_CONTENT, "the template leaves out the tools");
    s->offset = 0;
}

/* What the records lack of the message, but for its calls; or NULL. */
static const char *find_dropped(vocab_content_search *s, vocab_jinja_value message, bool is_trained) {
    vocab_jinja_value content = vocab_jinja_member(message, "content");
    if (is_trained && !has_text(s, vocab_jinja_text(vocab_jinja_member(message, "reasoning_content"))))
        return "reasoning";
    if (!has_content(s, content, is_trained)) return "text";
    return has_other_parts(s, content, is_trained) ? NULL : "part that is no text";
}

/* Without its calls, such a turn would teach the model to stop at once. */
static bool is_only_calls(vocab_jinja_value message) {
    vocab_jinja_value content = vocab_jinja_member(message, "content");
    return content.kind != VOCAB_JINJA_LIST && !vocab_strip(vocab_jinja_text(content)).n;
}

void vocab_check_message_kept(vocab_content_search *s, vocab_jinja_value messages, size_t index, bool is_trained) {
    vocab_chat *chat = s->chat;
    vocab_jinja_value message = messages.items[index];
    for (; s->record + 1 < s->n_records && s->records[s->record].n_messages <= index; s->record++) s->offset = 0;

    /* The list of tools has the calls' names too, so only a target shows that a call is there. */
    bool has_calls = has_names(s, vocab_jinja_member(message, "tool_calls"), is_trained ? has_in_target : has_text);
    if (!has_calls && is_trained && is_only_calls(message) && chat->format->train_on != VOCAB_TRAIN_ON_ALL)
        vocab_chat_report(chat, VOCAB_TEMPLATE_ERROR, "%s leaves out the tool call that is all of message %zu",
                          vocab_path_name(chat->template->path.at), index);
    if (chat->reported & vocab_code_bit(VOCAB_DROPPED_CONTENT)) return;
    const char *dropped = has_calls ? find_dropped(s, message, is_trained) : "tool call";
    if (dropped)
        vocab_chat_report(chat, VOCAB_DROPPED_CONTENT, "the %s of message %zu, by the %.*s, %s", dropped, index,
                          VOCAB_SHOWN(vocab_jinja_text(vocab_jinja_member(message, "role"))),
                          index < s->records[s->record].n_messages ? "is left out by the template"
                                                                   : "follows the last turn that is trained");
}
