/* Splitting a reference, and reading the size that one names. */
#include "model/reference.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/limits.h"
#include "model/files.h"
#include "model/weights.h"

vocab_status vocab_reference_file(vocab_str name, const char *dir, vocab_path *out, vocab_error *err) {
    bool is_absolute = *name.at == '/' || memmem(name.at, name.n, "://", 3);
    bool is_relative = dir && *dir && strcmp(dir, ".") != 0 && !is_absolute;
    int n = snprintf(out->text, sizeof out->text, "%s%s%.*s", is_relative ? dir : "", is_relative ? "/" : "",
                     (int)name.n, name.at);
    if (n < (int)sizeof out->text) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_LIMIT, "the path %.*s... is too long", VOCAB_SHOWN(name));
}

vocab_status vocab_reference_split(const char *text, const char *dir, vocab_reference *out, vocab_error *err) {
    const char *last = strrchr(text, '#');
    out->path = NULL;
    VOCAB_TRY(vocab_reference_file(vocab_str_of(text), dir, &out->file, err));
    if (!last) return VOCAB_OK;
    vocab_file_info info;
    VOCAB_TRY(vocab_path_probe(out->file.text, &info, err));
    if (info.type != VOCAB_ABSENT) return VOCAB_OK;
    for (const char *hash = strchr(text, '#');; hash = strchr(hash + 1, '#')) {
        out->path = hash + 1;
        VOCAB_TRY(vocab_reference_file((vocab_str){text, hash - text}, dir, &out->file, err));
        if (hash == last) return VOCAB_OK;
        VOCAB_TRY(vocab_path_probe(out->file.text, &info, err));
        if (info.type != VOCAB_ABSENT && info.type != VOCAB_FOLDER) return VOCAB_OK;
    }
}

vocab_status vocab_reference_open(const vocab_reference *reference, vocab_document *document, const vocab_value **out,
                                  vocab_error *err) {
    VOCAB_TRY(vocab_document_open(reference->file.text, document, err));
    const char *path = reference->path ? reference->path : "";
    vocab_status rc = vocab_key_path_find(&document->arena, document->root, path, out, err);
    if (rc) vocab_error_prefix(err, reference->file.text);
    return rc;
}

static vocab_status size_of_value(const char *text, const vocab_value *value, vocab_size *out, vocab_error *err) {
    if (value->kind == VOCAB_VALUE_STRING)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s is the string \"%.*s\", not a size", text,
                          VOCAB_SHOWN(value->text));
    if (value->kind != VOCAB_VALUE_INTEGER)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s is %s, not a size%s", text, vocab_value_describe(value),
                          value->n_items ? "; a size is never counted from a vocab, so name the model's own" : "");
    if (value->integer < 1 || value->integer > VOCAB_MAX_ROWS)
        return vocab_fail(err, VOCAB_ERR_LIMIT, "%s is %" PRId64 ", but a size is from 1 to 16,777,216", text,
                          value->integer);
    *out = (vocab_size){.n = value->integer};
    return VOCAB_OK;
}

static vocab_status size_in_document(const char *text, const vocab_reference *reference, vocab_size *out,
                                     vocab_error *err) {
    vocab_document document = {0};
    const vocab_value *value;
    vocab_status rc = vocab_reference_open(reference, &document, &value, err);
    if (!rc) rc = size_of_value(text, value, out, err);
    vocab_document_free(&document);
    return rc;
}

static bool is_like_a_tensor(const vocab_weights *weights, const char *path) {
    char with_weight[256];
    snprintf(with_weight, sizeof with_weight, "%s.weight", path);
    for (size_t i = 0; i < weights->tensors.n; i++)
        if (vocab_name_ends_in(weights->tensors.at[i].name, vocab_str_of(with_weight))) return true;
    return weights->tensors.n && (strstr(path, "weight") || strstr(path, "bias"));
}

/* A checkpoint holds plain numbers too. If the path names neither a tensor nor a number, the message is about the one
 * that it looks like. */
static vocab_status size_in_weights(const char *text, const vocab_reference *reference, bool is_pickle, vocab_size *out,
                                    vocab_error *err) {
    vocab_weights weights = {0};
    vocab_status rc = vocab_weights_read(reference->file.text, &weights, err);
    if (!rc) rc = vocab_weights_rows(&weights, reference->path, out, err);
    bool means_tensor = is_like_a_tensor(&weights, reference->path);
    vocab_weights_free(&weights);
    if (!rc || !is_pickle || rc == VOCAB_ERR_IO || rc == VOCAB_ERR_MEMORY) return rc;
    vocab_error of_key;
    vocab_status key_rc = size_in_document(text, reference, out, &of_key);
    if (!key_rc) return VOCAB_OK;
    if (means_tensor && !vocab_is_system_failure(key_rc, &of_key)) return rc;
    *err = of_key;
    return key_rc;
}

vocab_status vocab_reference_size(const char *text, const char *dir, vocab_size *out, vocab_error *err) {
    vocab_reference reference;
    VOCAB_TRY(vocab_reference_split(text, dir, &reference, err));
    if (!reference.path || !*reference.path)
        return vocab_fail(err, VOCAB_ERR_USAGE, "\"%s\" is neither a number nor FILE#PATH, such as %s", text,
                          "config.yml#model.vocab_size or model.pt#classifier.weight");
    const char *file = reference.file.text;
    vocab_document_format format;
    VOCAB_TRY(vocab_document_probe(file, &format, err));
    bool is_pickle = format == VOCAB_DOCUMENT_PICKLE;
    if (is_pickle || vocab_path_has_suffix(file, ".safetensors") || vocab_path_has_suffix(file, ".index.json"))
        VOCAB_TRY(size_in_weights(text, &reference, is_pickle, out, err));
    else
        VOCAB_TRY(size_in_document(text, &reference, out, err));
    snprintf(out->from, sizeof out->from, "%s", text);
    return VOCAB_OK;
}
