/* An entry of litdata's index. One "config" describes the samples of all chunks. */
#include "formats/samples/entries.h"

/* The integer types of an array of one axis, by litdata's numbers for NumPy's and PyTorch's types. */
static const struct {
    const char *encoding, *dtype;
} arrays[] = {
    {"no_header_numpy:0", "int8"},    {"no_header_numpy:1", "int16"},    {"no_header_numpy:2", "int32"},
    {"no_header_numpy:3", "int64"},   {"no_header_numpy:4", "uint8"},    {"no_header_numpy:5", "uint16"},
    {"no_header_numpy:6", "uint32"},  {"no_header_numpy:7", "uint64"},   {"no_header_tensor:11", "uint8"},
    {"no_header_tensor:12", "int8"},  {"no_header_tensor:13", "int16"},  {"no_header_tensor:14", "int16"},
    {"no_header_tensor:15", "int32"}, {"no_header_tensor:16", "int32"},  {"no_header_tensor:17", "int64"},
    {"no_header_tensor:18", "int64"}, {"no_header_tensor:20", "uint16"},
};

static vocab_sample_kind parse_encoding(const char *encoding, vocab_dtype *dtype) {
    for (size_t i = 0; i < VOCAB_COUNT(arrays); i++)
        if (!strcmp(encoding, arrays[i].encoding) && vocab_dtype_parse(vocab_str_of(arrays[i].dtype), dtype))
            return VOCAB_SAMPLE_ARRAY;
    *dtype = VOCAB_INT64;
    return strcmp(encoding, "int") ? VOCAB_SAMPLE_UNREAD : VOCAB_SAMPLE_SCALAR;
}

/* The index holds JSON inside strings. */
static vocab_status parse_string(const vocab_json *string, vocab_json_file *out, vocab_error *err) {
    vocab_buf_add_str(&out->text, vocab_json_string(string));
    vocab_buf_terminated(&out->text);
    return out->text.failed ? vocab_fail_memory(err) : vocab_json_file_parse(out, err);
}

static vocab_status name_by_keys(const vocab_json *keys, vocab_sample_shard *shard, vocab_error *err) {
    if (!vocab_json_is(keys, VOCAB_JSON_ARRAY) || keys->n != shard->n_columns)
        return vocab_fail(err, VOCAB_ERR_UNSUPPORTED,
                          "its samples are nested; vocabc reads an array, or a dict of them");
    vocab_sample_column *column = shard->columns;
    VOCAB_JSON_ITEMS(key, keys) {
        vocab_copy_json_text(key, column->name, sizeof column->name);
        column++;
    }
    return VOCAB_OK;
}

/* The spec is a version and a tree, whose leaves are the columns. */
static vocab_status name_columns(const vocab_json *spec, vocab_sample_shard *shard, vocab_error *err) {
    if (!vocab_json_is(spec, VOCAB_JSON_ARRAY) || spec->n != 2) return vocab_fail_index_key("data_spec", err);
    const vocab_json *tree = vocab_json_next(spec + 1), *type = vocab_json_get(tree, "type");
    if (!vocab_json_is_set(type) && shard->n_columns == 1) {
        strcpy(shard->columns->name, "input_ids");
        return VOCAB_OK;
    }
    if (!vocab_str_is(vocab_json_string(type), "builtins.dict"))
        return vocab_fail(err, VOCAB_ERR_UNSUPPORTED, "each sample is a %.*s; vocabc reads an array, or a dict of them",
                          VOCAB_SHOWN(vocab_json_string(type)));
    vocab_json_file keys = {0};
    vocab_status rc = parse_string(vocab_json_get(tree, "context"), &keys, err);
    if (!rc) rc = name_by_keys(keys.root, shard, err);
    vocab_json_file_free(&keys);
    return rc;
}

static vocab_status read_columns(const vocab_json *config, vocab_sample_shard **out, vocab_error *err) {
    const vocab_json *encodings = vocab_json_get(config, "data_format");
    VOCAB_TRY(vocab_sample_shard_new(encodings, "data_format", out, err));
    vocab_sample_column *column = (*out)->columns;
    VOCAB_JSON_ITEMS(encoding, encodings) {
        vocab_copy_json_text(encoding, column->encoding, sizeof column->encoding);
        column->kind = parse_encoding(column->encoding, &column->dtype);
        column++;
    }
    vocab_json_file spec = {0};
    vocab_status rc = parse_string(vocab_json_get(config, "data_spec"), &spec, err);
    if (!rc) rc = name_columns(spec.root, *out, err);
    vocab_json_file_free(&spec);
    return rc;
}

vocab_status vocab_litdata_describe(const vocab_json *root, const vocab_json *entry, const char *dir,
                                    vocab_sample_shard **out, vocab_error *err) {
    const vocab_json *config = vocab_json_get(root, "config");
    vocab_str level = vocab_json_string(vocab_json_get(config, "compression_level"));
    (void)dir;
    if (vocab_json_is_set(vocab_json_get(config, "encryption")) || vocab_str_is(level, "sample"))
        return vocab_fail(err, VOCAB_ERR_UNSUPPORTED, "its samples are %s, which vocabc does not read",
                          vocab_str_is(level, "sample") ? "compressed one by one" : "encrypted");
    VOCAB_TRY(read_columns(config, out, err));
    vocab_sample_shard *shard = *out;
    shard->is_compressed = vocab_json_is_set(vocab_json_get(config, "compression")) && !vocab_str_is(level, "batch");
    shard->is_bare = vocab_json_is_set(vocab_json_get(entry, "dim")); /* only TokensLoader counts the ids */
    if (shard->is_bare) shard->n_columns = 1;                         /* and it stores only the first leaf */
    if (!vocab_json_u64(vocab_json_get(entry, "chunk_size"), UINT32_MAX, &shard->n_samples))
        return vocab_fail_index_key("chunk_size", err);
    bool is_named = vocab_copy_json_text(vocab_json_get(entry, "filename"), shard->file, sizeof shard->file);
    return is_named ? VOCAB_OK : vocab_fail_index_key("filename", err);
}

const vocab_corpus_format vocab_format_litdata = {.name = "litdata", .container = &vocab_container_samples};
