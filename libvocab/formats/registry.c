/* The registry of formats. */
#include "formats/registry.h"

#include <stdio.h>
#include <strings.h>

#include "formats/text/syntax.h"
#include "formats/unreadable.h"
#include "io/decompress.h"
#include "io/file.h"

/* Of two that recognize a file, the earlier wins. */
static const vocab_corpus_format *const formats[] = {
    &vocab_format_jsonl,        &vocab_format_json,  &vocab_format_csv,      &vocab_format_tsv,
    &vocab_format_tsv_unquoted, &vocab_format_lines, &vocab_format_conll,    &vocab_format_squad,
    &vocab_format_parquet,      &vocab_format_arrow, &vocab_format_megatron, &vocab_format_datatrove,
    &vocab_format_npy,          &vocab_format_llmc,  &vocab_format_raw,      &vocab_format_mds,
    &vocab_format_litdata,
};

vocab_status vocab_format_named(const char *name, const vocab_corpus_format **out, vocab_error *err) {
    char known[256] = "";
    for (size_t i = 0; i < VOCAB_COUNT(formats); i++) {
        const char *suffix = formats[i]->suffixes[0];
        *out = formats[i];
        if (!strcasecmp(name, formats[i]->name) || (suffix && !strcasecmp(name, suffix + 1))) return VOCAB_OK;
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", i ? ", " : "", formats[i]->name);
    }
    return vocab_fail(err, VOCAB_ERR_USAGE, "--format takes one of %s; not \"%s\"", known, name);
}

/* ---- Files ---- */

static const vocab_corpus_format *by_suffix(const char *name) {
    for (size_t i = 0; i < VOCAB_COUNT(formats); i++)
        for (const char *const *suffix = formats[i]->suffixes; *suffix; suffix++)
            if (vocab_path_has_suffix(name, *suffix)) return formats[i];
    return NULL;
}

/* Asks the formats of one container, or of all if that is NULL, whether they recognize the file. */
static const vocab_corpus_format *by_magic(vocab_str head, const vocab_container *container) {
    for (size_t i = 0; i < VOCAB_COUNT(formats); i++)
        if ((!container || formats[i]->container == container) && formats[i]->recognizes &&
            formats[i]->recognizes(head))
            return formats[i];
    return NULL;
}

static vocab_status fail_not_plain_file(const char *path, const vocab_corpus_format *format, vocab_error *err) {
    return vocab_fail(err, VOCAB_ERR_UNSUPPORTED,
                      "%s: this is %s data, which is read only as that, from a file that is not compressed or piped",
                      path, format->name);
}

vocab_status vocab_format_of_file(const char *path, vocab_str head, const vocab_reading *reading,
                                  const vocab_corpus_format **out, vocab_error *err) {
    const vocab_compression *compression = vocab_compression_by_suffix(path);
    vocab_path name;
    vocab_path_end_with(&name, path, compression ? strlen(strrchr(path, '.')) : 0, "");
    VOCAB_TRY(vocab_check_file_kind(path, reading->format ? NULL : name.text, head, err));
    if ((*out = reading->format)) return VOCAB_OK;
    const vocab_corpus_format *named = by_suffix(name.text);
    if (!named && reading->dtype.width) named = &vocab_format_raw;
    /* Bare ids may happen to start with any magic number, so only token formats may claim such a file. */
    bool is_bare = named == &vocab_format_raw;
    *out = by_magic(head, is_bare ? named->container : NULL);
    if (!*out) *out = named;
    return compression && *out && !(*out)->syntax ? fail_not_plain_file(path, *out, err) : VOCAB_OK;
}

/* ---- Text ---- */

static const vocab_corpus_format *by_content(vocab_str head, const vocab_corpus_format *named) {
    head = vocab_json_trim(vocab_str_without_bom(head));
    if (vocab_str_starts(head, vocab_str_of("["))) {
        if (named == &vocab_format_json) return named;
        if (vocab_str_starts(vocab_json_trim(vocab_str_from(head, 1)), vocab_str_of("{"))) return &vocab_format_json;
    }
    if (!vocab_str_starts(head, vocab_str_of("{"))) return named ? &vocab_format_jsonl : &vocab_format_lines;
    head.n = VOCAB_MIN(head.n, VOCAB_HEAD_BYTES);
    return vocab_looks_like_squad(head) ? &vocab_format_squad : &vocab_format_jsonl;
}

vocab_status vocab_format_of_text(const char *path, vocab_str head, const vocab_reading *reading,
                                  const vocab_corpus_format **format, vocab_error *err) {
    const vocab_corpus_format *binary = by_magic(head, NULL);
    if (binary) return fail_not_plain_file(path, binary, err);
    VOCAB_TRY(vocab_check_file_kind(path, NULL, head, err));
    if (reading->columns && !reading->format && (!*format || *format == &vocab_format_lines))
        *format = &vocab_format_tsv;
    if (!*format && reading->plain) *format = reading->plain;
    if (!*format || *format == &vocab_format_jsonl || *format == &vocab_format_json)
        *format = by_content(head, *format);
    if (*format == &vocab_format_lines && reading->plain) *format = reading->plain;
    return VOCAB_OK;
}
