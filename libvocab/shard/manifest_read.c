/* Reads a manifest, and trusts nothing in it: a sound checksum says only that the file is as somebody wrote it. */
#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "io/file.h"
#include "parse/json.h"
#include "schema/columns.h"
#include "shard/manifest.h"

/* Each getter notes the first key that is wrong and gives a harmless value, so there is one check at the end. */
typedef struct {
    vocab_manifest *manifest;
    const char *bad_key;
} parser;

static bool require(parser *p, bool holds, const char *key) {
    if (!holds && !p->bad_key) p->bad_key = key;
    return holds;
}

static uint64_t get_number(parser *p, const vocab_json *object, const char *key, uint64_t min, uint64_t max) {
    uint64_t number;
    return require(p, vocab_json_u64(vocab_json_get(object, key), max, &number) && number >= min, key) ? number : min;
}

static uint64_t get_count(parser *p, const vocab_json *object, const char *key) {
    return get_number(p, object, key, 0, INT64_MAX);
}

static void get_text(parser *p, const vocab_json *object, const char *key, char *out, size_t capacity) {
    vocab_str text = vocab_json_string(vocab_json_get(object, key));
    if (require(p, text.n && text.n < capacity && !memchr(text.at, 0, text.n), key)) memcpy(out, text.at, text.n);
}

/* Whether the value is the second of two words. */
static bool get_choice(parser *p, const vocab_json *object, const char *key, const char *first, const char *second) {
    vocab_str word = vocab_json_string(vocab_json_get(object, key));
    require(p, vocab_str_is(word, first) || vocab_str_is(word, second), key);
    return vocab_str_is(word, second);
}

static const vocab_json *get_list(parser *p, const vocab_json *object, const char *key, size_t min, size_t max) {
    static const vocab_json empty[] = {{.type = VOCAB_JSON_ARRAY}};
    const vocab_json *list = vocab_json_get(object, key);
    return require(p, vocab_json_is(list, VOCAB_JSON_ARRAY) && list->n >= min && list->n <= max, key) ? list : empty;
}

static bool has(const vocab_json *object, const char *key) {
    return vocab_json_is_set(vocab_json_get(object, key));
}

static vocab_stored_file get_file(parser *p, const vocab_json *object) {
    vocab_stored_file file = {0};
    require(p, vocab_stored_file_parse(vocab_json_string(vocab_json_get(object, "file")), &file), "file");
    file.n_bytes = get_count(p, object, "bytes");
    return file;
}

static void read_vocab(parser *p, const vocab_json *object) {
    vocab_stored_vocab *vocab = &p->manifest->vocabs[p->manifest->n_vocabs++];
    vocab->file = get_file(p, object);
    vocab->n_ids = get_number(p, object, "ids", 0, VOCAB_MAX_ROWS);
    get_text(p, object, "fingerprint", vocab->fingerprint, sizeof vocab->fingerprint);
}

static vocab_field_stats read_stats(parser *p, const vocab_json *object, const vocab_field *field) {
    vocab_field_stats stats = VOCAB_NO_STATS;
    stats.n_ids = get_count(p, object, "values");
    stats.n_ignored = get_number(p, object, "ignored", 0, stats.n_ids);
    stats.longest = get_count(p, object, "longest");
    if (field->type == VOCAB_VALUES_FLOATS || stats.n_ignored == stats.n_ids) return stats;
    stats.max = get_number(p, object, "max", 0, field->table.n_rows - 1);
    stats.min = get_number(p, object, "min", 0, stats.max);
    return stats;
}

static void read_lengths(parser *p, const vocab_json *object, size_t field) {
    vocab_manifest *manifest = p->manifest;
    vocab_lengths *lengths = &manifest->lengths[field];
    if (has(object, "max_length")) manifest->length_limits[field] = get_number(p, object, "max_length", 1, UINT32_MAX);
    if (has(object, "positions"))
        manifest->fields[field].limit.n_positions = get_number(p, object, "positions", 1, UINT32_MAX);
    if (!has(object, "lengths")) return;
    bool is_sound = vocab_lengths_from_json(vocab_json_get(object, "lengths"), lengths);
    require(p, is_sound && vocab_lengths_total(lengths) == manifest->n_records, "lengths");
}

static void read_table(parser *p, const vocab_json *field, vocab_table *table) {
    char kind[32] = "";
    get_text(p, field, "table", kind, sizeof kind);
    table->kind = vocab_table_kind_named(kind);
    table->n_rows = get_number(p, field, "size", 1, VOCAB_MAX_ROWS);
    if (!has(field, "size_from")) return;
    table->origin = VOCAB_SIZE_FROM_MANIFEST;
    get_text(p, field, "size_from", table->size_from, sizeof table->size_from);
}

static void read_field(parser *p, const vocab_json *object) {
    vocab_manifest *manifest = p->manifest;
    size_t i = manifest->layout.n_fields++;
    vocab_field *field = &manifest->fields[i];
    get_text(p, object, "name", field->name, sizeof field->name);
    for (size_t k = 0; k < i; k++) require(p, strcmp(field->name, manifest->fields[k].name) != 0, "name");
    field->role = get_choice(p, object, "role", vocab_role_name(0), vocab_role_name(1));
    field->type = get_choice(p, object, "type", vocab_type_name(0), vocab_type_name(1));
    read_table(p, object, &field->table);
    field->side = has(object, "side") ? get_choice(p, object, "side", vocab_side_name(0), vocab_side_name(1))
                                      : vocab_default_side(field);
    if (has(object, "aligned_with") && require(p, i > 0, "aligned_with"))
        field->alignment = vocab_stated_alignment(field, get_number(p, object, "aligned_with", 0, i - 1));
    vocab_storage *storage = &manifest->layout.fields[i];
    *storage = vocab_storage_for(field);
    storage->width = get_number(p, object, "width", storage->width, 4);
    manifest->stats[i] = read_stats(p, object, field);
    read_lengths(p, object, i);
    manifest->vocab_of_field[i] = VOCAB_NO_VOCAB;
    if (field->type == VOCAB_VALUES_FLOATS) return;
    manifest->histograms[i] = get_file(p, vocab_json_get(object, "histogram"));
    if (has(object, "vocab") && require(p, manifest->n_vocabs, "vocab"))
        manifest->vocab_of_field[i] = get_number(p, object, "vocab", 0, manifest->n_vocabs - 1);
}

static void read_shards(parser *p, const vocab_json *shards) {
    vocab_manifest *manifest = p->manifest;
    size_t n_fields = manifest->layout.n_fields;
    uint64_t n_records = 0, n_values[VOCAB_MAX_FIELDS] = {0};
    VOCAB_JSON_ITEMS(object, shards) {
        vocab_stored_shard shard = {get_file(p, object), get_count(p, object, "records")};
        const vocab_json *counts = get_list(p, object, "values", n_fields, n_fields);
        VOCAB_PUSH(&manifest->shards, shard);
        n_records += shard.n_records;
        uint64_t *total = n_values, count;
        VOCAB_JSON_ITEMS(item, counts) {
            require(p, vocab_json_u64(item, INT64_MAX, &count), "values");
            VOCAB_PUSH(&manifest->shard_values, count);
            *total++ += count;
        }
    }
    require(p, n_records == manifest->n_records, "records");
    for (size_t i = 0; i < n_fields; i++) require(p, n_values[i] == manifest->stats[i].n_ids, "values");
}

static void get_texts(parser *p, const vocab_json *object, const char *key, vocab_strings *out) {
    const vocab_json *list = get_list(p, object, key, 0, SIZE_MAX);
    VOCAB_JSON_ITEMS(item, list) {
        if (require(p, vocab_json_is(item, VOCAB_JSON_STRING), key))
            vocab_strings_take(out, strndup(item->text, item->n));
    }
}

static void read_provenance(parser *p, const vocab_json *object) {
    vocab_provenance *provenance = &p->manifest->provenance;
    get_text(p, object, "command", provenance->command, sizeof provenance->command);
    get_texts(p, object, "inputs", &provenance->inputs);
    get_texts(p, object, "options", &provenance->options);
}

static vocab_status read_root(const char *path, const vocab_json *root, vocab_manifest *manifest, vocab_error *err) {
    parser p = {manifest, NULL};
    require(&p, vocab_str_is(vocab_json_string(vocab_json_get(root, "format")), "vocabc"), "format");
    uint64_t version = get_number(&p, root, "version", 1, INT64_MAX);
    if (version > VOCAB_FORMAT_VERSION)
        return vocab_fail(err, VOCAB_ERR_UNSUPPORTED,
                          "%s has format version %" PRIu64 ", and this vocabc reads up to version %d; use a newer one",
                          path, version, VOCAB_FORMAT_VERSION);
    manifest->n_records = get_count(&p, root, "records");
    const vocab_json *vocabs = get_list(&p, root, "vocabs", 0, VOCAB_MAX_FIELDS);
    const vocab_json *fields = get_list(&p, root, "fields", 1, VOCAB_MAX_FIELDS);
    VOCAB_JSON_ITEMS(vocab, vocabs) read_vocab(&p, vocab);
    VOCAB_JSON_ITEMS(field, fields) read_field(&p, field);
    if (has(root, "dropped")) {
        manifest->dropped = get_file(&p, vocab_json_get(root, "dropped"));
        manifest->n_dropped = get_number(&p, vocab_json_get(root, "dropped"), "records", 1, INT64_MAX);
    }
    if (has(root, "provenance")) read_provenance(&p, vocab_json_get(root, "provenance"));
    read_shards(&p, get_list(&p, root, "shards", 0, SIZE_MAX));
    if (manifest->shards.failed || manifest->shard_values.failed || vocab_provenance_failed(&manifest->provenance))
        return vocab_fail_memory(err);
    return p.bad_key ? vocab_fail(err, VOCAB_ERR_DAMAGED, "its \"%s\" is missing or wrong", p.bad_key) : VOCAB_OK;
}

static bool passes_checksum(vocab_str text) {
    char ending[VOCAB_HASH_DIGITS + sizeof VOCAB_MANIFEST_END];
    if (text.n < sizeof ending) return false;
    uint64_t checksum = XXH3_64bits(text.at, text.n - (sizeof ending - 1));
    snprintf(ending, sizeof ending, "%016" PRIx64 VOCAB_MANIFEST_END, checksum);
    return vocab_str_ends(text, vocab_str_of(ending));
}

vocab_status vocab_manifest_read(const char *path, vocab_manifest *manifest, vocab_error *err) {
    vocab_json_file file = {0};
    vocab_status rc = vocab_file_read(path, &file.text, err);
    /* Before the version is read, so that damage to it does not pass for a newer format. */
    if (!rc && !passes_checksum(vocab_buf_str(&file.text)))
        rc = vocab_fail(err, VOCAB_ERR_DAMAGED, "it fails its checksum, so it was cut short, edited or corrupted");
    if (!rc) rc = vocab_json_file_parse(&file, err);
    if (rc == VOCAB_ERR_FORMAT) rc = err->code = VOCAB_ERR_DAMAGED;
    if (!rc) rc = read_root(path, file.root, manifest, err);
    vocab_json_file_free(&file);
    return rc;
}
