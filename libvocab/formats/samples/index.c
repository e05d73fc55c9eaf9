/* Any corpus may have a file named index.json, so only one whose start has a library's own key is parsed. */
#include "formats/samples/index.h"

#include "formats/samples/entries.h"
#include "io/file.h"

typedef struct {
    const vocab_corpus_format *format;
    const char *own_key, *list;
    __typeof__(&vocab_mds_describe) describe;
} library;

static const library libraries[] = {
    {&vocab_format_mds, "\"column_encodings\":", "shards", vocab_mds_describe},
    {&vocab_format_litdata, "\"chunk_bytes\":", "chunks", vocab_litdata_describe},
};

static vocab_status identify(const char *path, const vocab_reading *reading, const library **out, vocab_error *err) {
    vocab_file_info info;
    vocab_buf head = {0};
    VOCAB_TRY(vocab_path_probe(path, &info, err));
    if (info.type != VOCAB_REGULAR_FILE || !info.n_bytes) return VOCAB_OK;
    vocab_status rc = vocab_file_read_part(path, 0, VOCAB_MIN(info.n_bytes, VOCAB_HEAD_BYTES), &head, err);
    for (const library *each = libraries; !rc && each < libraries + VOCAB_COUNT(libraries); each++) {
        bool has_key = memmem(head.at, head.n, each->own_key, strlen(each->own_key));
        if (reading->format ? reading->format == each->format : has_key) *out = each;
    }
    free(head.at);
    return rc;
}

static vocab_status fail_no_ids(const vocab_sample_column *column, vocab_error *err) {
    bool is_bytes = !strcmp(column->encoding, "bytes");
    return vocab_fail(err, is_bytes ? VOCAB_ERR_USAGE : VOCAB_ERR_UNSUPPORTED, "its column \"%s\" is stored as %s%s",
                      column->name, column->encoding,
                      is_bytes ? ", which have no type; pass the one that they were written with, such as --dtype int64"
                               : ", and vocabc reads only arrays of integers from such a folder");
}

static bool is_integer_array(const vocab_sample_column *column) {
    return !column->has_floats && (column->kind == VOCAB_SAMPLE_ARRAY || column->kind == VOCAB_SAMPLE_NDARRAY);
}

/* MosaicML's trainers name the ids `tokens`, and used to store them as bytes. */
static vocab_status find_ids(vocab_sample_shard *shard, vocab_dtype given, vocab_error *err) {
    int ids = vocab_sample_column_named(shard, "input_ids");
    if (ids < 0) ids = vocab_sample_column_named(shard, "tokens");
    bool has_array = false;
    for (vocab_sample_column *column = shard->columns; column < shard->columns + shard->n_columns; column++) {
        if (given.width && !strcmp(column->encoding, "bytes")) {
            column->kind = VOCAB_SAMPLE_ARRAY;
            column->dtype = given;
        }
        has_array |= is_integer_array(column);
    }
    if (ids < 0) return has_array ? VOCAB_OK : fail_no_ids(shard->columns, err);
    vocab_sample_column *column = &shard->columns[ids];
    if (!is_integer_array(column)) return fail_no_ids(column, err);
    if (given.width && !vocab_dtype_equal(given, column->dtype))
        return vocab_fail(err, VOCAB_ERR_USAGE, "it says that \"%s\" is %s; leave out --dtype %s", column->name,
                          column->encoding, vocab_dtype_name(given));
    strcpy(column->name, "input_ids");
    return VOCAB_OK;
}

static vocab_status add_shards(vocab_sample_index *index, const library *kind, const vocab_json *root,
                               vocab_error *err) {
    const vocab_json *list = vocab_json_get(root, kind->list);
    if (!vocab_json_is(list, VOCAB_JSON_ARRAY)) return vocab_fail_index_key(kind->list, err);
    VOCAB_JSON_ITEMS(entry, list) {
        VOCAB_PUSH(&index->shards, NULL);
        if (index->shards.failed) return vocab_fail_memory(err);
        vocab_sample_shard **shard = &index->shards.at[index->shards.n - 1];
        VOCAB_TRY(kind->describe(root, entry, index->dir, shard, err));
        VOCAB_TRY(find_ids(*shard, index->reading->dtype, err));
    }
    return VOCAB_OK;
}

vocab_status vocab_sample_index_read(vocab_sample_index *index, vocab_error *err) {
    const library *kind = NULL;
    vocab_json_file file = {0};
    vocab_path path;
    VOCAB_TRY(vocab_path_join(&path, index->dir, VOCAB_SAMPLES_INDEX, err));
    VOCAB_TRY(identify(path.text, index->reading, &kind, err));
    if (!kind) return VOCAB_OK;
    index->format = kind->format;
    vocab_status rc = vocab_file_read(path.text, &file.text, err);
    if (!rc) rc = vocab_json_file_parse(&file, err);
    if (!rc) rc = add_shards(index, kind, file.root, err);
    if (rc == VOCAB_ERR_FORMAT || rc == VOCAB_ERR_UNSUPPORTED || rc == VOCAB_ERR_USAGE)
        vocab_error_prefix(err, path.text);
    vocab_json_file_free(&file);
    return rc;
}

void vocab_sample_index_free(vocab_sample_index *index) {
    for (size_t i = 0; i < index->shards.n; i++) free(index->shards.at[i]);
    VOCAB_RELEASE(&index->shards);
}
