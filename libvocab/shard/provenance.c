/* Keeping a provenance, and writing it as JSON. */
#include "shard/provenance.h"

#include "parse/json.h"

void vocab_provenance_add_option(vocab_provenance *provenance, const char *name, const char *value) {
    vocab_strings_take(&provenance->options, value ? vocab_format("--%s=%s", name, value) : vocab_format("--%s", name));
}

static void copy_strings(vocab_strings *to, const vocab_strings *from) {
    for (size_t i = 0; i < from->n; i++) vocab_strings_take(to, strdup(from->at[i]));
}

void vocab_provenance_copy(vocab_provenance *to, const vocab_provenance *from) {
    memcpy(to->command, from->command, sizeof to->command);
    copy_strings(&to->inputs, &from->inputs);
    copy_strings(&to->options, &from->options);
}

void vocab_provenance_free(vocab_provenance *provenance) {
    vocab_strings_free(&provenance->inputs);
    vocab_strings_free(&provenance->options);
}

static void add_json_list(vocab_buf *out, const char *key, const vocab_strings *strings) {
    vocab_buf_printf(out, ", \"%s\": [", key);
    for (size_t i = 0; i < strings->n; i++) {
        if (i) vocab_buf_add_text(out, ", ");
        vocab_json_add_text(out, strings->at[i]);
    }
    VOCAB_PUSH(out, ']');
}

void vocab_provenance_add_json(vocab_buf *out, const vocab_provenance *provenance) {
    if (!*provenance->command) {
        vocab_buf_add_text(out, "null");
        return;
    }
    vocab_buf_add_text(out, "{\"command\": ");
    vocab_json_add_text(out, provenance->command);
    add_json_list(out, "inputs", &provenance->inputs);
    add_json_list(out, "options", &provenance->options);
    VOCAB_PUSH(out, '}');
}
