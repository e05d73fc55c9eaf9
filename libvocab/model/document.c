/* Telling the formats of documents apart, and getting at the pickle in a checkpoint. */
#include "model/document.h"

#include <errno.h>

#include "base/limits.h"
#include "io/file.h"
#include "parse/json.h"
#include "parse/pickle.h"
#include "parse/yaml.h"

static const vocab_str zip_magic = {"PK\3\4", 4};
static const vocab_str torch_magic = {"\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19", 12};

vocab_document_format vocab_document_format_by(const char *path, vocab_str head) {
    static const struct {
        const char *suffix;
        vocab_document_format format;
    } suffixes[] = {
        {".json", VOCAB_DOCUMENT_JSON},  {".yaml", VOCAB_DOCUMENT_YAML},     {".yml", VOCAB_DOCUMENT_YAML},
        {".pkl", VOCAB_DOCUMENT_PICKLE}, {".pickle", VOCAB_DOCUMENT_PICKLE}, {".p", VOCAB_DOCUMENT_PICKLE},
        {".pt", VOCAB_DOCUMENT_PICKLE},  {".pth", VOCAB_DOCUMENT_PICKLE},    {".t7", VOCAB_DOCUMENT_PICKLE},
        {".bin", VOCAB_DOCUMENT_PICKLE}, {".ckpt", VOCAB_DOCUMENT_PICKLE},
    };
    if (vocab_str_starts(head, zip_magic) || vocab_str_starts(head, vocab_str_of("\x80"))) return VOCAB_DOCUMENT_PICKLE;
    for (size_t i = 0; i < VOCAB_COUNT(suffixes); i++)
        if (vocab_path_has_suffix(path, suffixes[i].suffix)) return suffixes[i].format;
    return VOCAB_DOCUMENT_UNKNOWN;
}

vocab_status vocab_document_probe(const char *path, vocab_document_format *out, vocab_error *err) {
    vocab_buf head = {0};
    vocab_file_info info;
    vocab_status rc = vocab_path_probe(path, &info, err);
    if (!rc && info.n_bytes >= zip_magic.n) rc = vocab_file_read_part(path, 0, zip_magic.n, &head, err);
    *out = vocab_document_format_by(path, vocab_buf_str(&head));
    free(head.at);
    return rc;
}

static vocab_value_kind kind_of_scalar(const vocab_json *json) {
    switch (json->type) {
    case VOCAB_JSON_NULL: return VOCAB_VALUE_NONE;
    case VOCAB_JSON_NUMBER: return VOCAB_VALUE_NUMBER;
    case VOCAB_JSON_STRING: return VOCAB_VALUE_STRING;
    case VOCAB_JSON_SURROGATE_STRING: return VOCAB_VALUE_BYTES;
    default: return VOCAB_VALUE_BOOL;
    }
}

static vocab_value *from_json_scalar(vocab_arena *arena, const vocab_json *json) {
    vocab_value_kind kind = kind_of_scalar(json);
    vocab_value *value = vocab_value_new_text(arena, kind, (vocab_str){json->text, json->n});
    if (!value) return NULL;
    value->integer = json->type == VOCAB_JSON_TRUE;
    if (kind != VOCAB_VALUE_NUMBER) return value;
    char *end;
    errno = 0;
    value->integer = strtoll(value->text.at, &end, 10);
    if (!errno && !*end) value->kind = VOCAB_VALUE_INTEGER;
    return value;
}

static vocab_value *from_json(vocab_arena *arena, const vocab_json *json) {
    if (json->type != VOCAB_JSON_ARRAY && json->type != VOCAB_JSON_OBJECT) return from_json_scalar(arena, json);
    vocab_value *value = vocab_value_new(arena, json->type == VOCAB_JSON_ARRAY ? VOCAB_VALUE_LIST : VOCAB_VALUE_MAP);
    if (!value) return NULL;
    VOCAB_JSON_ITEMS(item, json) {
        vocab_value_add(arena, value, from_json(arena, item));
    }
    return value;
}

static vocab_status parse_json(vocab_document *document, vocab_error *err) {
    vocab_json_file file = {0};
    vocab_status rc = vocab_json_file_parse_copy(&file, vocab_buf_str(&document->text), err);
    if (!rc) document->root = from_json(&document->arena, file.root);
    vocab_json_file_free(&file);
    return document->arena.failed ? vocab_fail_memory(err) : rc;
}

static vocab_status parse_text(vocab_document *document, vocab_error *err) {
    if (document->format != VOCAB_DOCUMENT_YAML) {
        vocab_status rc = parse_json(document, err);
        if (!rc) document->format = VOCAB_DOCUMENT_JSON;
        if (rc != VOCAB_ERR_FORMAT || document->format == VOCAB_DOCUMENT_JSON) return rc;
    }
    document->format = VOCAB_DOCUMENT_YAML;
    return vocab_yaml_parse(vocab_buf_str(&document->text), &document->arena, &document->root, err);
}

/* The format before zip has three pickles before the root: a magic number, a version, and facts of the machine. One
 * after it lists the storages. */
static vocab_status parse_pickles(vocab_str *rest, vocab_document *document, vocab_error *err) {
    enum { MAGIC_WITHIN = 24, N_LEADING_PICKLES = 3 };
    const vocab_value *keys;
    document->is_legacy = memmem(rest->at, VOCAB_MIN(rest->n, (size_t)MAGIC_WITHIN), torch_magic.at, torch_magic.n);
    for (size_t i = 0; i <= (document->is_legacy ? N_LEADING_PICKLES : 0); i++)
        VOCAB_TRY(vocab_pickle_parse(rest, &document->arena, &document->root, err));
    return document->is_legacy ? vocab_pickle_parse(rest, &document->arena, &keys, err) : VOCAB_OK;
}

static vocab_status parse_zip(const char *path, vocab_document *document, vocab_error *err) {
    document->text.n = 0;
    VOCAB_TRY(vocab_torch_zip_read_pickle(path, &document->text, err));
    vocab_str rest = vocab_buf_str(&document->text);
    return parse_pickles(&rest, document, err);
}

/* Files are read, not mapped: one that shrinks is then an error, and not a SIGBUS. */
static vocab_status read_up_to(const char *path, uint64_t end, vocab_buf *text, vocab_error *err) {
    return end == text->n ? VOCAB_OK : vocab_file_read_part(path, text->n, end - text->n, text, err);
}

/* Nothing says where the pickles end and the tensors start, so it reads more of the file until they are whole. */
static vocab_status parse_start(const char *path, uint64_t n_bytes, vocab_document *document, vocab_error *err) {
    for (vocab_buf *text = &document->text;; vocab_arena_free(&document->arena)) {
        vocab_str rest = vocab_buf_str(text);
        vocab_status rc = parse_pickles(&rest, document, err);
        document->n_storage_bytes = n_bytes - text->n + rest.n;
        if (rc != VOCAB_ERR_FORMAT || rest.n || text->n == n_bytes) return rc;
        if (text->n >= VOCAB_MAX_RECORD_BYTES) return vocab_fail(err, VOCAB_ERR_LIMIT, "its pickle is 1 GiB or more");
        VOCAB_TRY(read_up_to(path, VOCAB_MIN(n_bytes, text->n * 4), text, err));
    }
}

static vocab_status parse(const char *path, uint64_t n_bytes, vocab_document *document, vocab_error *err) {
    vocab_str head = vocab_buf_str(&document->text);
    document->format = vocab_document_format_by(path, head);
    if (!n_bytes) return vocab_fail(err, VOCAB_ERR_FORMAT, "it is empty");
    if (vocab_str_starts(head, vocab_str_of("version https://git-lfs.")))
        return vocab_fail(err, VOCAB_ERR_FORMAT, "it is a Git LFS pointer; `git lfs pull` fetches the file");
    if (vocab_str_starts(head, zip_magic)) return parse_zip(path, document, err);
    if (document->format == VOCAB_DOCUMENT_PICKLE) return parse_start(path, n_bytes, document, err);
    if (n_bytes >= VOCAB_MAX_RECORD_BYTES) return vocab_fail(err, VOCAB_ERR_LIMIT, "it is 1 GiB or more");
    VOCAB_TRY(read_up_to(path, n_bytes, &document->text, err));
    return parse_text(document, err);
}

vocab_status vocab_document_open(const char *path, vocab_document *document, vocab_error *err) {
    enum { HEAD_BYTES = 256 << 10 }; /* 1 GiB is this times a power of 4 */
    vocab_file_info info;
    VOCAB_TRY(vocab_path_stat(path, &info, err));
    if (info.type == VOCAB_FOLDER) return vocab_fail(err, VOCAB_ERR_FORMAT, "%s: it is a folder", path);
    bool is_stream = info.type == VOCAB_STREAM;
    VOCAB_TRY(is_stream ? vocab_file_read(path, &document->text, err)
                        : read_up_to(path, VOCAB_MIN(info.n_bytes, HEAD_BYTES), &document->text, err));
    vocab_status rc = parse(path, is_stream ? document->text.n : info.n_bytes, document, err);
    if (rc) vocab_error_prefix(err, path);
    return rc;
}

void vocab_document_free(vocab_document *document) {
    vocab_arena_free(&document->arena);
    free(document->text.at);
    *document = (vocab_document){0};
}
