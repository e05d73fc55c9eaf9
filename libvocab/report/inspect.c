/* What a compiled folder says of itself, without a shard being read. */
#include <inttypes.h>

#include "base/shell.h"
#include "parse/json.h"
#include "report/json.h"
#include "report/printer.h"
#include "report/statistics.h"
#include "shard/dataset.h"

typedef struct {
    const vocab_dataset *dataset;
    vocab_field fields[VOCAB_MAX_FIELDS];  /* with their limits and their tokens */
    vocab_tokens tokens[VOCAB_MAX_FIELDS]; /* by vocab */
    vocab_profile profiles[VOCAB_MAX_FIELDS];
    vocab_strings not_shown;
} summary;

static vocab_field_view view_of(const summary *s, size_t field) {
    return (vocab_field_view){
        .field = &s->fields[field], .stats = &s->dataset->manifest.stats[field], .profile = &s->profiles[field]};
}

/* The manifest alone is enough for a summary, so a file that cannot be read only leaves something out. */
static vocab_status note_unread(summary *s, vocab_status rc, const vocab_path *damaged, vocab_error *err) {
    if (vocab_name_damage(rc, damaged, err) == VOCAB_ERR_MEMORY) return rc;
    if (rc) vocab_strings_take(&s->not_shown, strdup(err->text));
    return VOCAB_OK;
}

static vocab_status profile_field(summary *s, size_t i, vocab_error *err) {
    const vocab_manifest *manifest = &s->dataset->manifest;
    vocab_field *field = &s->fields[i];
    int vocab = manifest->vocab_of_field[i];
    *field = manifest->fields[i];
    field->limit.n_ids = manifest->length_limits[i];
    if (vocab != VOCAB_NO_VOCAB && s->tokens[vocab].by_id.n) field->tokens = &s->tokens[vocab];
    vocab_profile_lengths(&s->profiles[i], &manifest->lengths[i]);
    if (field->type != VOCAB_VALUES_IDS) return VOCAB_OK;
    vocab_u64s counts = {0};
    vocab_path damaged;
    vocab_status rc = vocab_dataset_counts(s->dataset, i, &counts, &damaged, err);
    if (!rc) vocab_profile_counts(&s->profiles[i], field, counts.at, counts.n);
    free(counts.at);
    return note_unread(s, rc, &damaged, err);
}

static vocab_status gather(summary *s, vocab_error *err) {
    const vocab_manifest *manifest = &s->dataset->manifest;
    for (size_t i = 0; i < manifest->n_vocabs; i++) {
        vocab_path damaged;
        vocab_status rc = vocab_dataset_tokens(s->dataset, i, &s->tokens[i], &damaged, err);
        if (rc) vocab_tokens_free(&s->tokens[i]);
        VOCAB_TRY(note_unread(s, rc, &damaged, err));
    }
    for (size_t i = 0; i < manifest->layout.n_fields; i++) VOCAB_TRY(profile_field(s, i, err));
    if (!s->profiles[0].has_lengths)
        vocab_strings_take(&s->not_shown, strdup("the manifest has no record lengths; `vocabc verify` counts them"));
    return s->not_shown.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

static void add_text_vocabs(vocab_buf *out, const vocab_manifest *manifest) {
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

static void add_text_word(vocab_buf *out, vocab_str word) {
    VOCAB_PUSH(out, ' ');
    vocab_buf_add_shell_word(out, word);
}

static void add_text_provenance(vocab_buf *out, const vocab_provenance *provenance) {
    enum { MOST_INPUTS_SHOWN = 8 };
    if (!*provenance->command) return;
    size_t n_shown = VOCAB_MIN(provenance->inputs.n, MOST_INPUTS_SHOWN);
    vocab_buf_add_text(out, "made by: vocabc");
    add_text_word(out, vocab_str_of(provenance->command));
    for (size_t i = 0; i < n_shown; i++) add_text_word(out, vocab_str_of(provenance->inputs.at[i]));
    if (n_shown < provenance->inputs.n) vocab_buf_printf(out, " (and %zu more)", provenance->inputs.n - n_shown);
    for (size_t i = 0; i < provenance->options.n; i++) {
        vocab_str option = vocab_str_of(provenance->options.at[i]);
        size_t n_name = strcspn(option.at, "=");
        add_text_word(out, vocab_str_slice(option, 0, n_name));
        if (n_name == option.n) continue;
        VOCAB_PUSH(out, '=');
        vocab_buf_add_shell_word(out, vocab_str_from(option, n_name + 1));
    }
    VOCAB_PUSH(out, '\n');
}

static void add_text_summary(vocab_buf *out, const summary *s) {
    const vocab_manifest *manifest = &s->dataset->manifest;
    vocab_buf_add_escaped(out, vocab_str_of(s->dataset->dir));
    vocab_buf_add_text(out, ": ");
    vocab_buf_add_count(out, manifest->n_records, "record");
    vocab_buf_add_text(out, " in ");
    vocab_buf_add_count(out, manifest->shards.n, "shard");
    vocab_buf_add_text(out, " (");
    vocab_buf_add_size(out, vocab_manifest_bytes(manifest));
    vocab_buf_add_text(out, ")\n");
    add_text_provenance(out, &manifest->provenance);
    if (manifest->n_dropped) {
        vocab_buf_add_count(out, manifest->n_dropped, "dropped record");
        vocab_buf_printf(out, ", listed in %s\n", manifest->dropped.name);
    }
    VOCAB_PUSH(out, '\n');
    vocab_fields_add_table(out, manifest->fields, manifest->stats, manifest->layout.n_fields);
    for (size_t i = 0; i < manifest->layout.n_fields; i++) vocab_statistics_add_text(out, view_of(s, i));
    add_text_vocabs(out, manifest);
    for (size_t i = 0; i < s->not_shown.n; i++)
        vocab_buf_printf(out, "%snote: %s\n", i ? "" : "\n", s->not_shown.at[i]);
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

static void add_json_summary(vocab_buf *out, const summary *s) {
    const vocab_manifest *manifest = &s->dataset->manifest;
    vocab_buf_add_text(out, VOCAB_JSON_START("inspect"));
    vocab_buf_printf(out, "  \"records\": %" PRIu64 ",\n  \"shards\": %zu,\n  \"bytes\": %" PRIu64 ",\n",
                     manifest->n_records, manifest->shards.n, vocab_manifest_bytes(manifest));
    vocab_buf_add_text(out, "  \"provenance\": ");
    vocab_provenance_add_json(out, &manifest->provenance);
    vocab_buf_add_text(out, ",\n");
    if (manifest->n_dropped)
        vocab_buf_printf(out, "  \"dropped\": {\"records\": %" PRIu64 ", \"file\": \"%s\"},\n", manifest->n_dropped,
                         manifest->dropped.name);
    else
        vocab_buf_add_text(out, "  \"dropped\": null,\n");
    for (size_t i = 0; i < manifest->layout.n_fields; i++) {
        vocab_buf_add_text(out, i ? ",\n    " : "  \"fields\": {\n    ");
        add_json_field(out, manifest, i);
    }
    for (size_t i = 0; i < manifest->layout.n_fields; i++) {
        vocab_buf_add_text(out, i ? ",\n    " : "},\n  \"statistics\": {\n    ");
        vocab_statistics_add_json(out, view_of(s, i));
    }
    vocab_buf_add_text(out, "},\n  \"not_shown\": ");
    vocab_add_json_sentences(out, &s->not_shown);
    vocab_buf_add_text(out, "\n}\n");
}

vocab_status vocab_dataset_summary(const vocab_dataset *dataset, bool json, vocab_write_fn *write, void *context,
                                   vocab_error *err) {
    vocab_printer printer = {.write = write, .context = context};
    summary *s = calloc(1, sizeof *s);
    if (!s) return vocab_fail_memory(err);
    s->dataset = dataset;
    vocab_status rc = gather(s, err);
    if (!rc) (json ? add_json_summary : add_text_summary)(&printer.text, s);
    for (size_t i = 0; i < dataset->manifest.n_vocabs; i++) vocab_tokens_free(&s->tokens[i]);
    vocab_strings_free(&s->not_shown);
    free(s);
    return vocab_printer_finish(&printer, rc, err);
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
