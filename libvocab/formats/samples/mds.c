/* An entry of an MDS index. Each shard names its own columns. */
#include "formats/samples/entries.h"
#include "io/file.h"

static bool parse_type(vocab_str type, vocab_sample_column *column) {
    column->dtype.width = vocab_str_is(type, "float32")   ? sizeof(float)
                          : vocab_str_is(type, "float64") ? sizeof(double)
                                                          : 0;
    column->has_floats = column->dtype.width;
    return column->has_floats || vocab_dtype_parse(type, &column->dtype);
}

/* "int", "float32" and so on are one number. An array is "ndarray", "ndarray:TYPE" or "ndarray:TYPE:SHAPE". */
static vocab_sample_kind parse_encoding(vocab_sample_column *column) {
    const char *encoding = strcmp(column->encoding, "int") ? column->encoding : "int64";
    if (!strcmp(encoding, "ndarray")) return VOCAB_SAMPLE_NDARRAY;
    bool is_array = vocab_str_starts(vocab_str_of(encoding), vocab_str_of("ndarray:"));
    const char *type = is_array ? encoding + strlen("ndarray:") : encoding, *shape = strchrnul(type, ':');
    if (!parse_type((vocab_str){type, shape - type}, column) || strchr(shape, ',')) return VOCAB_SAMPLE_UNREAD;
    if (!is_array) return VOCAB_SAMPLE_SCALAR;
    return *shape ? VOCAB_SAMPLE_ARRAY : VOCAB_SAMPLE_NDARRAY;
}

static vocab_status read_columns(const vocab_json *entry, vocab_sample_shard *shard, vocab_error *err) {
    static const char *const keys[] = {"column_names", "column_encodings", "column_sizes"};
    const vocab_json *lists[VOCAB_COUNT(keys)];
    for (size_t k = 0; k < VOCAB_COUNT(keys); k++) {
        lists[k] = vocab_json_get(entry, keys[k]);
        if (!vocab_json_is(lists[k], VOCAB_JSON_ARRAY) || lists[k]->n != shard->n_columns ||
            lists[k]->n_inside != lists[k]->n)
            return vocab_fail_index_key(keys[k], err);
    }
    for (size_t i = 0; i < shard->n_columns; i++) {
        vocab_sample_column *column = &shard->columns[i];
        const vocab_json *name = lists[0] + 1 + i, *encoding = lists[1] + 1 + i, *size = lists[2] + 1 + i;
        uint64_t n_bytes = 0;
        if (vocab_json_is_set(size) && !vocab_json_u64(size, UINT32_MAX, &n_bytes))
            return vocab_fail_index_key(keys[2], err);
        vocab_copy_json_text(name, column->name, sizeof column->name);
        vocab_copy_json_text(encoding, column->encoding, sizeof column->encoding);
        column->kind = parse_encoding(column);
        column->n_fixed_bytes = n_bytes;
    }
    return VOCAB_OK;
}

/* The library reads the plain file if it is there, as it is once a compressed one has been used. */
static vocab_status choose_file(const vocab_json *entry, const char *dir, vocab_sample_shard *shard, vocab_error *err) {
    const vocab_json *compressed = vocab_json_get(entry, "zip_data");
    bool has_plain;
    if (!vocab_copy_json_text(vocab_json_get(vocab_json_get(entry, "raw_data"), "basename"), shard->file,
                              sizeof shard->file))
        return vocab_fail_index_key("raw_data", err);
    VOCAB_TRY(vocab_folder_has(dir, shard->file, &has_plain, err));
    if (has_plain || !vocab_json_is_set(compressed)) return VOCAB_OK;
    vocab_str method = vocab_json_string(vocab_json_get(entry, "compression"));
    if (!vocab_str_starts(method, vocab_str_of("zstd")) && !vocab_str_starts(method, vocab_str_of("gz")))
        return vocab_fail(err, VOCAB_ERR_UNSUPPORTED, "its shards are compressed with %.*s; vocabc reads zstd and gz",
                          VOCAB_SHOWN(method));
    shard->is_compressed = true;
    bool is_named = vocab_copy_json_text(vocab_json_get(compressed, "basename"), shard->file, sizeof shard->file);
    return is_named ? VOCAB_OK : vocab_fail_index_key("zip_data", err);
}

vocab_status vocab_mds_describe(const vocab_json *root, const vocab_json *entry, const char *dir,
                                vocab_sample_shard **out, vocab_error *err) {
    vocab_str format = vocab_json_string(vocab_json_get(entry, "format"));
    uint64_t version;
    if (!vocab_json_u64(vocab_json_get(entry, "version"), 2, &version) || version != 2)
        return vocab_fail_index_key("version", err);
    if (!vocab_str_is(format, "mds"))
        return vocab_fail(err, VOCAB_ERR_UNSUPPORTED, "it lists a shard of format \"%.*s\", and vocabc reads only mds",
                          VOCAB_SHOWN(format));
    VOCAB_TRY(vocab_sample_shard_new(vocab_json_get(entry, "column_names"), "column_names", out, err));
    vocab_sample_shard *shard = *out;
    char hash[sizeof "0123456789abcdef"] = "";
    const vocab_json *hashes = vocab_json_get(vocab_json_get(entry, "raw_data"), "hashes");
    shard->has_hash = vocab_copy_json_text(vocab_json_get(hashes, "xxh64"), hash, sizeof hash);
    shard->hash = strtoull(hash, NULL, 16);
    shard->fingerprint = vocab_export_fingerprint_parse(vocab_json_string(vocab_json_get(root, VOCAB_FINGERPRINT_KEY)));
    if (!vocab_json_u64(vocab_json_get(entry, "samples"), UINT32_MAX, &shard->n_samples))
        return vocab_fail_index_key("samples", err);
    VOCAB_TRY(read_columns(entry, shard, err));
    return choose_file(entry, dir, shard, err);
}

const vocab_corpus_format vocab_format_mds = {
    .name = "mds", .suffixes = {".mds"}, .container = &vocab_container_samples};
