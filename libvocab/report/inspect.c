/* What a compiled folder says of itself, without a shard being read. */
#include <inttypes.h>

#include "base/json.h"
#include "report/fields.h"
#include "report/printer.h"
#include "shard/dataset.h"

static void add_text_summary(vocab_buf *out, const vocab_dataset *dataset) {
    const vocab_manifest *manifest = &dataset->manifest;
    vocab_buf_add_escaped(out, vocab_str_of(dataset->dir));
    vocab_buf_add_text(out, ": ");
    vocab_buf_add_count(out, manifest->n_records, "record");
    vocab_buf_add_text(out, " in ");
    vocab_buf_add_count(out, manifest->shards.n, "shard");
    vocab_buf_add_text(out, " (");
    vocab_buf_add_size(out, vocab_manifest_bytes(manifest));
    vocab_buf_add_text(out, ")\n\n");
    vocab_fields_add_table(out, manifest->fields, manifest->stats, manifest->layout.n_fields);
    if (manifest->n_vocabs) VOCAB_PUSH(out, '\n');
    for (size_t i = 0; i < manifest->layout.n_fields; i++) {
        if (manifest->vocab_of_field[i] == VOCAB_NO_VOCAB) continue;
        const vocab_stored_vocab *vocab = &manifest->vocabs[manifest->vocab_of_field[i]];
        vocab_buf_add_text(out, "vocab of ");
        vocab_buf_add_escaped(out, vocab_str_of(manifest->fields[i].name));
        vocab_buf_printf(out, ": %" PRIu64 " ids, fingerprint ", vocab->n_ids);
        vocab_buf_add_escaped(out, vocab_str_of(vocab->fingerprint));
        VOCAB_PUSH(out, '\n');
    }
}

static void add_json_field(vocab_buf *out, const vocab_manifest *manifest, size_t i) {
    const vocab_field *field = &manifest->fields[i];
    vocab_field_open_json(out, field, &manifest->stats[i]);
    vocab_buf_printf(out,
                     ", \"role\": \"%s\", \"type\": \"%s\", \"width\": %d, \"vocab\": ", vocab_role_name(field->role),
                     vocab_type_name(field->type), manifest->layout.fields[i].width);
    if (manifest->vocab_of_field[i] == VOCAB_NO_VOCAB) {
        vocab_buf_add_text(out, "null}");
        return;
    }
    const vocab_stored_vocab *vocab = &manifest->vocabs[manifest->vocab_of_field[i]];
    vocab_buf_printf(out, "{\"ids\": %" PRIu64 ", \"fingerprint\": ", vocab->n_ids);
    vocab_json_add_text(out, vocab->fingerprint);
    vocab_buf_add_text(out, "}}");
}

static void add_json_summary(vocab_buf *out, const vocab_dataset *dataset) {
    const vocab_manifest *manifest = &dataset->manifest;
    vocab_buf_printf(out, "{\n  \"records\": %" PRIu64 ",\n  \"shards\": %zu,\n  \"bytes\": %" PRIu64 ",\n",
                     manifest->n_records, manifest->shards.n, vocab_manifest_bytes(manifest));
    for (size_t i = 0; i < manifest->layout.n_fields; i++) {
        vocab_buf_add_text(out, i ? ",\n    " : "  \"fields\": {\n    ");
        add_json_field(out, manifest, i);
    }
    vocab_buf_add_text(out, "}\n}\n");
}

vocab_status vocab_dataset_summary(const vocab_dataset *dataset, bool json, vocab_write_fn *write, void *context,
                                   vocab_error *err) {
    vocab_printer printer = {.write = write, .context = context};
    (json ? add_json_summary : add_text_summary)(&printer.text, dataset);
    return vocab_printer_finish(&printer, VOCAB_OK, err);
}

/* ---- Histograms ---- */

static vocab_status print_counts(vocab_printer *printer, const vocab_u64s *counts, const vocab_tokens *tokens,
                                 vocab_error *err) {
    for (size_t id = 0; id < counts->n; id++) {
        vocab_str token;
        if (!counts->at[id]) continue;
        vocab_buf_printf(&printer->text, "%zu\t%" PRIu64 "\t", id, counts->at[id]);
        if (vocab_tokens_get(tokens, id, &token)) vocab_buf_add_escaped(&printer->text, token);
        VOCAB_PUSH(&printer->text, '\n');
        VOCAB_TRY(vocab_printer_flush_if_full(printer, err));
    }
    return VOCAB_OK;
}

vocab_status vocab_dataset_histogram(const vocab_dataset *dataset, const char *field, vocab_write_fn *write,
                                     void *context, vocab_error *err) {
    size_t index;
    VOCAB_TRY(vocab_dataset_field(dataset, field, &index, err));
    if (dataset->manifest.fields[index].type != VOCAB_VALUES_IDS)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s holds floats, which have no histogram", field);
    int vocab = dataset->manifest.vocab_of_field[index];
    vocab_printer printer = {.write = write, .context = context};
    vocab_u64s counts = {0};
    vocab_tokens tokens = {0};
    vocab_path damaged;
    vocab_status rc = vocab_dataset_counts(dataset, index, &counts, &damaged, err);
    if (!rc && vocab != VOCAB_NO_VOCAB) rc = vocab_dataset_tokens(dataset, vocab, &tokens, &damaged, err);
    if (!rc) rc = print_counts(&printer, &counts, &tokens, err);
    free(counts.at);
    vocab_tokens_free(&tokens);
    return vocab_printer_finish(&printer, vocab_name_damage(rc, &damaged, err), err);
}
