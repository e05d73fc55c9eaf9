/* The registry of corpus formats, and of the files that must never be mistaken for plain text. */
#include "corpus/formats.h"

#include <ctype.h>

#include "base/file.h"

static const vocab_corpus_format *const formats[] = {&vocab_format_jsonl, &vocab_format_text};

static const struct {
    const char *kind, *suffix, *magic, *advice;
} unreadable[] = {
    {"gzip", ".gz", "\x1f\x8b", "pipe it in: gzip -dc FILE | vocabc COMMAND - ..."},
    {"zstd", ".zst", "\x28\xb5\x2f\xfd", "pipe it in: zstd -dc FILE | vocabc COMMAND - ..."},
    {"xz", ".xz", "\xfd\x37zXZ", "pipe it in: xz -dc FILE | vocabc COMMAND - ..."},
    {"bzip2", ".bz2", NULL, "pipe it in: bzip2 -dc FILE | vocabc COMMAND - ..."},
    {"zip", ".zip", "PK\x03\x04", "unpack it, or save it as JSONL"},
    {"CSV", ".csv", NULL, "save it as JSONL"},
    {"TSV", ".tsv", NULL, "save it as JSONL"},
    {"Parquet", ".parquet", "PAR1\x15", "save it as JSONL"},
    {"Arrow", ".arrow", "\xff\xff\xff\xff", "save it as JSONL"},
    {"NumPy", ".npy", "\x93NUMPY", "give the text that it was made from"},
    {"binary", ".bin", NULL, "give the text that it was made from"},
    {"shard", ".vshard", "\x50\x2a\x4d\x18", "use `vocabc verify` on its folder"},
};

static vocab_status refuse(const char *path, size_t kind, vocab_error *err) {
    return vocab_fail(err, VOCAB_ERR_UNSUPPORTED, "%s: %s files cannot be read as a corpus; %s", path,
                      unreadable[kind].kind, unreadable[kind].advice);
}

static const vocab_corpus_format *with_suffix(const char *path) {
    for (size_t i = 0; i < VOCAB_COUNT(formats); i++)
        for (const char *const *suffix = formats[i]->suffixes; *suffix; suffix++)
            if (vocab_path_has_suffix(path, *suffix)) return formats[i];
    return NULL;
}

vocab_status vocab_format_named(const char *name, const vocab_corpus_format **out, vocab_error *err) {
    for (size_t i = 0; i < VOCAB_COUNT(formats); i++) {
        *out = formats[i];
        if (!strcmp(name, formats[i]->name) || !strcmp(name, formats[i]->suffixes[0] + 1)) return VOCAB_OK;
    }
    return vocab_fail(err, VOCAB_ERR_USAGE, "--format takes jsonl or text, not \"%s\"", name);
}

vocab_status vocab_format_by_suffix(const char *path, const vocab_corpus_format **out, vocab_error *err) {
    for (size_t i = 0; i < VOCAB_COUNT(unreadable); i++)
        if (vocab_path_has_suffix(path, unreadable[i].suffix)) return refuse(path, i, err);
    *out = with_suffix(path);
    return VOCAB_OK;
}

static vocab_str without_space(vocab_str text) {
    while (text.n && isspace((unsigned char)*text.at)) text = vocab_str_from(text, 1);
    return text;
}

static bool opens_with(vocab_str text, char bracket) {
    return text.n && *text.at == bracket;
}

vocab_status vocab_format_by_content(const char *path, vocab_str head, const vocab_corpus_format **format,
                                     vocab_error *err) {
    for (size_t i = 0; i < VOCAB_COUNT(unreadable); i++)
        if (unreadable[i].magic && vocab_str_starts(head, vocab_str_of(unreadable[i].magic)))
            return refuse(path, i, err);
    if (*format && *format != &vocab_format_jsonl) return VOCAB_OK;
    head = without_space(vocab_str_without_bom(head));
    if (opens_with(head, '[') && opens_with(without_space(vocab_str_from(head, 1)), '{'))
        return vocab_fail(err, VOCAB_ERR_UNSUPPORTED,
                          "%s: a JSON array cannot be read as a corpus; save it as JSONL, an object a line", path);
    if (*format) return VOCAB_OK;
    *format = opens_with(head, '{') || vocab_path_has_suffix(path, ".json") ? &vocab_format_jsonl : &vocab_format_text;
    return VOCAB_OK;
}
