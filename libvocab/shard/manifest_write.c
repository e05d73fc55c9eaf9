/* Writes a manifest with a line for each field, vocab and shard, so that it reads and compares well as text. */
#include <inttypes.h>
#include <xxhash.h>

#include "parse/json.h"
#include "schema/columns.h"
#include "shard/manifest.h"
#include "shard/public_name.h"

const vocab_stored_file *vocab_manifest_file(const vocab_manifest *manifest, size_t index) {
    if (index < manifest->shards.n) return &manifest->shards.at[index].file;
    index -= manifest->shards.n;
    for (size_t i = 0; i < manifest->layout.n_fields; i++)
        if (*manifest->histograms[i].name && !index--) return &manifest->histograms[i];
    if (index < manifest->n_vocabs) return &manifest->vocabs[index].file;
    return index == manifest->n_vocabs && manifest->n_dropped ? &manifest->dropped : NULL;
}

uint64_t vocab_manifest_bytes(const vocab_manifest *manifest) {
    uint64_t n_bytes = 0;
    const vocab_stored_file *file;
    for (size_t i = 0; (file = vocab_manifest_file(manifest, i)); i++) n_bytes += file->n_bytes;
    return n_bytes;
}

static void open_file(vocab_buf *out, const vocab_stored_file *file) {
    vocab_buf_printf(out, "{\"file\": \"%s\", \"bytes\": %" PRIu64, file->name, file->n_bytes);
}

static void add_size_origin(vocab_buf *out, const vocab_table *table) {
    char *name = vocab_public_name(table->size_from);
    vocab_json_add_text(out, *table->size_from ? name : NULL);
    out->failed |= !name;
    free(name);
}

static void add_field(vocab_buf *out, const vocab_manifest *manifest, size_t i) {
    const vocab_field *field = &manifest->fields[i];
    const vocab_field_stats *stats = &manifest->stats[i];
    vocab_buf_add_text(out, "{\"name\": ");
    vocab_json_add_text(out, field->name);
    vocab_buf_printf(out,
                     ", \"role\": \"%s\", \"type\": \"%s\", \"width\": %d, \"table\": ", vocab_role_name(field->role),
                     vocab_type_name(field->type), manifest->layout.fields[i].width);
    vocab_json_add_text(out, vocab_table_kind_name(field->table.kind));
    vocab_buf_printf(out, ", \"size\": %" PRIu32 ", \"size_from\": ", field->table.n_rows);
    add_size_origin(out, &field->table);
    if (field->side != vocab_default_side(field))
        vocab_buf_printf(out, ", \"side\": \"%s\"", vocab_side_name(field->side));
    if (field->alignment.is_from_plan) vocab_buf_printf(out, ", \"aligned_with\": %zu", field->alignment.with);
    vocab_buf_printf(out, ", \"values\": %" PRIu64 ", \"ignored\": %" PRIu64 ", \"longest\": %" PRIu64, stats->n_ids,
                     stats->n_ignored, stats->longest);
    if (vocab_stats_has_ids(stats))
        vocab_buf_printf(out, ", \"min\": %" PRId64 ", \"max\": %" PRId64, stats->min, stats->max);
    if (manifest->vocab_of_field[i] != VOCAB_NO_VOCAB)
        vocab_buf_printf(out, ", \"vocab\": %d", manifest->vocab_of_field[i]);
    if (field->type == VOCAB_VALUES_IDS) {
        vocab_buf_add_text(out, ", \"histogram\": ");
        open_file(out, &manifest->histograms[i]);
        VOCAB_PUSH(out, '}');
    }
    if (manifest->length_limits[i]) vocab_buf_printf(out, ", \"max_length\": %" PRIu32, manifest->length_limits[i]);
    if (field->limit.n_positions) vocab_buf_printf(out, ", \"positions\": %" PRIu32, field->limit.n_positions);
    if (vocab_lengths_total(&manifest->lengths[i])) {
        vocab_buf_add_text(out, ", \"lengths\": ");
        vocab_lengths_add_json(out, &manifest->lengths[i]);
    }
    VOCAB_PUSH(out, '}');
}

static void add_vocab(vocab_buf *out, const vocab_manifest *manifest, size_t i) {
    const vocab_stored_vocab *vocab = &manifest->vocabs[i];
    open_file(out, &vocab->file);
    vocab_buf_printf(out, ", \"ids\": %" PRIu64 ", \"fingerprint\": \"%s\"}", vocab->n_ids, vocab->fingerprint);
}

static void add_shard(vocab_buf *out, const vocab_manifest *manifest, size_t i) {
    size_t n_fields = manifest->layout.n_fields;
    open_file(out, &manifest->shards.at[i].file);
    vocab_buf_printf(out, ", \"records\": %" PRIu64 ", \"values\": [", manifest->shards.at[i].n_records);
    for (size_t k = 0; k < n_fields; k++)
        vocab_buf_printf(out, "%s%" PRIu64, k ? ", " : "", manifest->shard_values.at[i * n_fields + k]);
    vocab_buf_add_text(out, "]}");
}

static void add_list(vocab_buf *out, const vocab_manifest *manifest, const char *key, size_t n_items,
                     void (*add_item)(vocab_buf *, const vocab_manifest *, size_t)) {
    vocab_buf_printf(out, "  \"%s\": [", key);
    for (size_t i = 0; i < n_items; i++) {
        vocab_buf_add_text(out, i ? ",\n    " : "\n    ");
        add_item(out, manifest, i);
    }
    vocab_buf_add_text(out, "\n  ],\n");
}

void vocab_manifest_write(const vocab_manifest *manifest, vocab_buf *out) {
    out->n = 0;
    vocab_buf_printf(out, VOCAB_MANIFEST_START "  \"version\": %d,\n  \"records\": %" PRIu64 ",\n",
                     VOCAB_FORMAT_VERSION, manifest->n_records);
    if (*manifest->provenance.command) {
        vocab_buf_add_text(out, "  \"provenance\": ");
        vocab_provenance_add_json(out, &manifest->provenance);
        vocab_buf_add_text(out, ",\n");
    }
    add_list(out, manifest, "fields", manifest->layout.n_fields, add_field);
    add_list(out, manifest, "vocabs", manifest->n_vocabs, add_vocab);
    if (manifest->n_dropped) {
        vocab_buf_add_text(out, "  \"dropped\": ");
        open_file(out, &manifest->dropped);
        vocab_buf_printf(out, ", \"records\": %" PRIu64 "},\n", manifest->n_dropped);
    }
    add_list(out, manifest, "shards", manifest->shards.n, add_shard);
    vocab_buf_add_text(out, "  \"checksum\": \"");
    vocab_buf_printf(out, "%016" PRIx64 VOCAB_MANIFEST_END, (uint64_t)XXH3_64bits(out->at, out->n));
}
