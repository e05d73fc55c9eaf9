/* Telling the formats of documents apart, and getting at the pickle in a checkpoint. */
#include "model/document.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <zip.h>

#include "base/file.h"
#include "base/json.h"
#include "base/limits.h"
#include "base/pickle.h"
#include "base/yaml.h"

static const vocab_str zip_magic = {"PK\3\4", 4};
static const vocab_str torch_magic = {"\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19", 12};

static vocab_document_format format_of(const char *path, vocab_str head) {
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

vocab_document_format vocab_document_format_of(const char *path) {
    vocab_buf head = {0};
    vocab_error ignored; /* whoever reads the file will meet it again */
    if (vocab_file_read_part(path, 0, zip_magic.n, &head, &ignored)) head.n = 0;
    vocab_document_format format = format_of(path, vocab_buf_str(&head));
    free(head.at);
    return format;
}

static vocab_value *from_json_scalar(vocab_arena *arena, const vocab_json *json) {
    vocab_value_kind kind = json->type == VOCAB_JSON_NULL               ? VOCAB_VALUE_NONE
                            : json->type == VOCAB_JSON_NUMBER           ? VOCAB_VALUE_NUMBER
                            : json->type == VOCAB_JSON_STRING           ? VOCAB_VALUE_STRING
                            : json->type == VOCAB_JSON_SURROGATE_STRING ? VOCAB_VALUE_BYTES
                                                                        : VOCAB_VALUE_BOOL;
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
    vocab_buf_add_str(&file.text, document->mapped);
    vocab_buf_terminated(&file.text);
    vocab_status rc = file.text.failed ? vocab_fail_memory(err) : vocab_json_file_parse(&file, err);
    if (!rc) document->root = from_json(&document->arena, file.root);
    vocab_json_file_free(&file);
    return document->arena.failed ? vocab_fail_memory(err) : rc;
}

static vocab_status parse_text(vocab_document *document, vocab_error *err) {
    if (document->mapped.n >= VOCAB_MAX_RECORD_BYTES) return vocab_fail(err, VOCAB_ERR_LIMIT, "it is 1 GiB or more");
    if (document->format != VOCAB_DOCUMENT_YAML) {
        vocab_status rc = parse_json(document, err);
        if (!rc) document->format = VOCAB_DOCUMENT_JSON;
        if (rc != VOCAB_ERR_FORMAT || document->format == VOCAB_DOCUMENT_JSON) return rc;
    }
    document->format = VOCAB_DOCUMENT_YAML;
    return vocab_yaml_parse(document->mapped, &document->arena, &document->root, err);
}

static vocab_status read_entry(zip_t *archive, zip_uint64_t index, vocab_buf *out, vocab_error *err) {
    enum { STEP = 1 << 16 }; /* the size that the archive claims is not trusted */
    zip_file_t *entry = zip_fopen_index(archive, index, 0);
    if (!entry) return vocab_fail(err, VOCAB_ERR_FORMAT, "its data.pkl cannot be read: %s", zip_strerror(archive));
    zip_int64_t n = 0;
    while (out->n < VOCAB_MAX_RECORD_BYTES && VOCAB_RESERVE(out, STEP) &&
           (n = zip_fread(entry, out->at + out->n, STEP)) > 0)
        out->n += n;
    zip_error_t *problem = zip_file_get_error(entry);
    vocab_status rc = out->failed ? vocab_fail_memory(err) : VOCAB_OK;
    /* torch.save can be told to write no checksums. */
    zip_stat_t stat;
    bool has_no_checksum = !zip_stat_index(archive, index, 0, &stat) && !stat.crc && stat.size == out->n;
    if (!rc && n && !has_no_checksum)
        rc = vocab_fail(err, VOCAB_ERR_FORMAT, "its data.pkl cannot be read: %s",
                        n > 0 ? "it is 1 GiB or more" : zip_error_strerror(problem));
    zip_fclose(entry);
    return rc;
}

static vocab_status unzip_pickle(const char *path, vocab_buf *out, vocab_error *err) {
    int code;
    zip_t *archive = zip_open(path, ZIP_RDONLY, &code);
    if (!archive)
        return vocab_fail(err, VOCAB_ERR_FORMAT, "the checkpoint is cut short or damaged: it has no zip index");
    zip_int64_t index = zip_name_locate(archive, "data.pkl", ZIP_FL_NODIR | ZIP_FL_ENC_RAW);
    vocab_status rc = index < 0 ? vocab_fail(err, VOCAB_ERR_FORMAT, "it is a zip file, but not one of torch.save's")
                                : read_entry(archive, index, out, err);
    zip_discard(archive);
    return rc;
}

static vocab_status parse_pickle(const char *path, vocab_document *document, vocab_error *err) {
    enum { MAGIC_WITHIN = 24, N_LEADING_PICKLES = 3 }; /* the magic number, a version, and facts of the machine */
    vocab_str rest = document->mapped;
    if (vocab_str_starts(rest, zip_magic)) {
        VOCAB_TRY(unzip_pickle(path, &document->text, err));
        rest = vocab_buf_str(&document->text);
    }
    bool is_legacy = memmem(rest.at, VOCAB_MIN(rest.n, (size_t)MAGIC_WITHIN), torch_magic.at, torch_magic.n);
    for (size_t i = 0; i <= (is_legacy ? N_LEADING_PICKLES : 0); i++)
        VOCAB_TRY(vocab_pickle_parse(&rest, &document->arena, &document->root, err));
    if (is_legacy) document->storages = rest;
    return VOCAB_OK;
}

/* Only the pages that a parser touches are then read. */
static vocab_status map_file(const char *path, vocab_str *out, vocab_error *err) {
    uint64_t n_bytes;
    VOCAB_TRY(vocab_file_size(path, &n_bytes, err));
    if (vocab_path_is_folder(path)) return vocab_fail(err, VOCAB_ERR_FORMAT, "%s: it is a folder", path);
    if (!n_bytes) return vocab_fail(err, VOCAB_ERR_FORMAT, "%s: it is empty", path);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    const char *at = fd < 0 ? MAP_FAILED : mmap(NULL, n_bytes, PROT_READ, MAP_PRIVATE, fd, 0);
    vocab_status rc = at == MAP_FAILED ? vocab_fail_os(err, "cannot read %s", path) : VOCAB_OK;
    if (!rc) *out = (vocab_str){at, n_bytes};
    vocab_file_drop(&fd);
    return rc;
}

vocab_status vocab_document_open(const char *path, vocab_document *document, vocab_error *err) {
    VOCAB_TRY(map_file(path, &document->mapped, err));
    document->format = format_of(path, document->mapped);
    vocab_status rc;
    if (vocab_str_starts(document->mapped, vocab_str_of("version https://git-lfs.")))
        rc = vocab_fail(err, VOCAB_ERR_FORMAT, "it is a Git LFS pointer; `git lfs pull` fetches the file");
    else
        rc = document->format == VOCAB_DOCUMENT_PICKLE ? parse_pickle(path, document, err) : parse_text(document, err);
    if (rc) vocab_error_prefix(err, path);
    return rc;
}

void vocab_document_free(vocab_document *document) {
    if (document->mapped.n) munmap((void *)document->mapped.at, document->mapped.n);
    vocab_arena_free(&document->arena);
    free(document->text.at);
    *document = (vocab_document){0};
}
