/* Ids that a plan renumbers, or takes from another file, are not those that the fingerprint describes. */
#include "run/fingerprint_check.h"

#include <inttypes.h>

static int find_given_tokens(const vocab_plan *plan) {
    for (size_t i = 0; i < plan->n_fields; i++) {
        const vocab_field_source *source = &plan->sources[i];
        bool is_as_stored = vocab_encoding_is_integers(source->encoding) && !source->file && !plan->fields[i].remap;
        if (is_as_stored && vocab_field_is_tokens(&plan->fields[i])) return (int)i;
    }
    return VOCAB_NO_FIELD;
}

const char *vocab_check_fingerprint(const vocab_plan *plan, const vocab_chunk *chunk, const char *file,
                                    vocab_faults *faults) {
    int field = find_given_tokens(plan);
    if (field == VOCAB_NO_FIELD) return NULL;
    const vocab_tokens *tokens = plan->fields[field].tokens;
    if (!*chunk->fingerprint.text) return "it does not say which vocab made its ids, so their meaning was not checked";
    if (!tokens) return "no vocab was given to compare with its fingerprint, so the ids' meaning was not checked";
    uint64_t n_ids = vocab_export_fingerprint_ids(&chunk->fingerprint);
    if (n_ids > tokens->by_id.n)
        vocab_faults_add(faults, VOCAB_VOCAB_MISMATCH, field, vocab_whole_file(file),
                         "its vocab has %" PRIu64 " ids, and the model's only %zu; were tokens added to it?", n_ids,
                         tokens->by_id.n);
    else if (!vocab_export_fingerprint_matches(&chunk->fingerprint, tokens))
        vocab_faults_add(faults, VOCAB_VOCAB_MISMATCH, field, vocab_whole_file(file), "it is marked \"%s\"",
                         chunk->fingerprint.text);
    return NULL;
}
