/* What was read is hashed, not the files: a vocab may come from a checkpoint of many gigabytes. */
#include "plan/digest.h"

#include "base/digest.h"
#include "encode/remap.h"

static void add_symbols(uint64_t *digest, const vocab_symbols *symbols) {
    const vocab_tokens *spellings = &symbols->entries.tokens;
    vocab_digest_buf(digest, &spellings->bytes);
    vocab_digest_bytes(digest, spellings->by_id.at, spellings->by_id.n * sizeof *spellings->by_id.at);
    vocab_digest_bytes(digest, symbols->ids.at, symbols->ids.n * sizeof *symbols->ids.at);
}

static void add_classes(uint64_t *digest, const vocab_classes *classes) {
    for (size_t i = 0; i < classes->by_key.n; i++) {
        vocab_digest_text(digest, classes->by_key.at[i].key);
        vocab_digest_number(digest, classes->by_key.at[i].id);
    }
}

static void add_remap(uint64_t *digest, const vocab_id_remap *remap) {
    int64_t unknown[] = {remap->has_unknown, remap->overflows_to_unknown, remap->unknown}, pair[2];
    vocab_digest_bytes(digest, unknown, sizeof unknown);
    for (size_t cursor = 0; vocab_remap_next(remap, &cursor, &pair[0], &pair[1]);)
        vocab_digest_bytes(digest, pair, sizeof pair);
}

static void add_field(uint64_t *digest, const vocab_field *field, const vocab_field_source *source) {
    const uint64_t numbers[] = {source->encoding,      source->is_lenient, field->side,          field->alignment.kind,
                                field->alignment.with, field->shape,       field->needs_targets, field->limit.scope};
    vocab_digest_bytes(digest, numbers, sizeof numbers);
    for (size_t i = 0; i < source->n_columns; i++) vocab_digest_text(digest, source->columns[i].name);
    if (source->separator) vocab_digest_bytes(digest, source->separator->at, source->separator->n);
    if (source->tokenizer) vocab_digest_number(digest, vocab_tokenizer_origin(source->tokenizer)->digest);
    if (source->symbols) add_symbols(digest, source->symbols);
    if (source->classes) add_classes(digest, source->classes);
    if (field->remap) add_remap(digest, field->remap);
}

uint64_t vocab_plan_digest(const vocab_plan *plan) {
    uint64_t digest = 0;
    for (size_t i = 0; i < plan->n_fields; i++) add_field(&digest, &plan->fields[i], &plan->sources[i]);
    for (size_t i = 0; i < plan->n_forbidden_columns; i++) vocab_digest_text(&digest, plan->forbidden_columns[i]);
    vocab_chat_format_digest(&plan->chat_format, &digest);
    return digest;
}
