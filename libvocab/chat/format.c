#include "chat/format.h"

#include "base/digest.h"

void vocab_chat_format_free(vocab_chat_format *format) {
    vocab_jinja_template_free(format->plain.compiled);
    vocab_jinja_template_free(format->for_tools.compiled);
    vocab_jinja_template_free(format->to_json);
    free(format->variables.at);
    vocab_trie_free(&format->control_tokens);
    vocab_store_free(&format->store);
}

bool vocab_chat_format_reads(const vocab_chat_format *format, const char *name) {
    return (format->plain.compiled && vocab_jinja_reads(format->plain.compiled, name)) ||
           (format->for_tools.compiled && vocab_jinja_reads(format->for_tools.compiled, name));
}

/* The variables come from the job's options and the tokenizer's files, which have digests of their own. */
void vocab_chat_format_digest(const vocab_chat_format *format, uint64_t *digest) {
    vocab_digest_bytes(digest, format->plain.source.at, format->plain.source.n);
    vocab_digest_bytes(digest, format->for_tools.source.at, format->for_tools.source.n);
    vocab_digest_bytes(digest, format->stops.ends, format->stops.n_ends * sizeof *format->stops.ends);
}
