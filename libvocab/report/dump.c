/* JSON Lines are made here, and the text of --show in findings/record_text.c. */
#include "report/dump.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/decimal.h"
#include "findings/record_text.h"
#include "formats/nested.h"
#include "parse/json.h"
#include "report/printer.h"
#include "schema/columns.h"
#include "shard/reader.h"

enum { RUN_VALUES = 4096, MAX_ID_BYTES = sizeof "-2147483648," };

typedef struct {
    const vocab_manifest *manifest;
    vocab_dump_options options;
    uint64_t n_printed;
    vocab_printer printer;
    vocab_tokens tokens[VOCAB_MAX_FIELDS]; /* for each vocab, if they are printed */
    vocab_field fields[VOCAB_MAX_FIELDS];  /* the manifest's, with those tokens */
    vocab_record_layout layout;
    vocab_buf record_text;
    vocab_tokens quoted[VOCAB_MAX_FIELDS];                          /* for each vocab, its tokens as JSON */
    vocab_buf keys[VOCAB_MAX_FIELDS], token_keys[VOCAB_MAX_FIELDS]; /* with the punctuation around them */
    vocab_field_data data[VOCAB_MAX_FIELDS];
} dumper;

/* Each adds the values with a comma after every one. */
typedef void formatter(vocab_buf *out, const uint32_t *values, size_t n_values, const vocab_tokens *quoted);

static void format_ids(vocab_buf *out, const uint32_t *ids, size_t n_ids, const vocab_tokens *quoted) {
    (void)quoted;
    if (!VOCAB_RESERVE(out, n_ids * MAX_ID_BYTES)) return;
    char *end = out->at + out->n;
    for (size_t i = 0; i < n_ids; i++) {
        if (ids[i] < VOCAB_DECIMAL_LIMIT)
            end = vocab_put_decimal(end, ids[i]);
        else
            end += snprintf(end, MAX_ID_BYTES, "%" PRId32, (int32_t)ids[i]);
        *end++ = ',';
    }
    out->n = end - out->at;
}

/* With the fewest digits that give the same float32 back. */
static void format_floats(vocab_buf *out, const uint32_t *bits, size_t n_values, const vocab_tokens *quoted) {
    (void)quoted;
    for (size_t i = 0; i < n_values; i++) {
        char text[32];
        float value;
        memcpy(&value, &bits[i], sizeof value);
        for (int n_digits = FLT_DIG; n_digits <= FLT_DECIMAL_DIG; n_digits++) {
            snprintf(text, sizeof text, "%.*g", n_digits, value);
            if (strtof(text, NULL) == value) break;
        }
        char *comma = strchr(text, ','); /* the decimal point, in some locales */
        if (comma) *comma = '.';
        vocab_buf_printf(out, "%s,", text);
    }
}

static void format_tokens(vocab_buf *out, const uint32_t *ids, size_t n_ids, const vocab_tokens *quoted) {
    for (size_t i = 0; i < n_ids; i++) {
        vocab_str token;
        vocab_buf_add_str(out, vocab_tokens_get(quoted, (int32_t)ids[i], &token) ? token : vocab_str_of("null"));
        VOCAB_PUSH(out, ',');
    }
}

static vocab_status add_values(dumper *d, formatter *format, vocab_record_values values, const vocab_tokens *quoted,
                               vocab_error *err) {
    vocab_buf *out = &d->printer.text;
    size_t n_values = vocab_length(values.tagged_length);
    if (!(values.tagged_length & VOCAB_SCALAR)) VOCAB_PUSH(out, '[');
    for (size_t done = 0; done < n_values; done += RUN_VALUES) {
        if (done) VOCAB_TRY(vocab_printer_flush_if_full(&d->printer, err));
        format(out, values.at + done, VOCAB_MIN(n_values - done, RUN_VALUES), quoted);
    }
    if (n_values && !out->failed) out->n--;
    if (!(values.tagged_length & VOCAB_SCALAR)) VOCAB_PUSH(out, ']');
    return VOCAB_OK;
}

static bool is_nested(const dumper *d, size_t field) {
    return vocab_field_is_nested(d->manifest->fields, d->manifest->layout.n_fields, field);
}

static vocab_status add_member(dumper *d, const vocab_buf *key, formatter *format, const vocab_record_values *record,
                               size_t field, const vocab_tokens *quoted, vocab_error *err) {
    vocab_buf *out = &d->printer.text;
    vocab_buf_add_str(out, vocab_buf_str(key));
    if (!is_nested(d, field)) return add_values(d, format, record[field], quoted, err);
    vocab_record_values row = record[field], lengths = record[field + 1];
    VOCAB_PUSH(out, '[');
    for (size_t i = 0; i < vocab_length(lengths.tagged_length); i++) {
        if (i) VOCAB_PUSH(out, ',');
        row.tagged_length = lengths.at[i];
        VOCAB_TRY(add_values(d, format, row, quoted, err));
        if (row.tagged_length) row.at += row.tagged_length;
    }
    VOCAB_PUSH(out, ']');
    return VOCAB_OK;
}

static vocab_status add_field(dumper *d, const vocab_record_values *record, size_t field, vocab_error *err) {
    formatter *format = d->manifest->fields[field].type == VOCAB_VALUES_FLOATS ? format_floats : format_ids;
    int vocab = d->manifest->vocab_of_field[field];
    VOCAB_TRY(add_member(d, &d->keys[field], format, record, field, NULL, err));
    if (!d->options.decodes || vocab == VOCAB_NO_VOCAB) return VOCAB_OK;
    return add_member(d, &d->token_keys[field], format_tokens, record, field, &d->quoted[vocab], err);
}

static vocab_status add_json(dumper *d, const vocab_record_values *record, vocab_error *err) {
    for (size_t i = 0; i < d->manifest->layout.n_fields; i += 1 + is_nested(d, i))
        VOCAB_TRY(add_field(d, record, i, err));
    vocab_buf_add_text(&d->printer.text, "}\n");
    return VOCAB_OK;
}

static vocab_status add_text(dumper *d, const vocab_record_values *record, vocab_error *err) {
    bool colours = d->options.colours;
    d->record_text.n = 0;
    vocab_add_record_text(&d->record_text, &d->layout, record);
    vocab_buf_printf(&d->printer.text, "%srecord %" PRIu64 "\n", d->n_printed ? "\n" : "", d->n_printed);
    vocab_add_wrapping_targets(&d->printer.text, vocab_buf_str(&d->record_text), colours ? "\x1b[32m" : "",
                               colours ? "\x1b[0m" : "");
    return d->record_text.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

static bool wants_more(const dumper *d) {
    return d->n_printed < d->options.n_most_records;
}

/* Ends in a flush, so that damage further on cuts no line short. */
static vocab_status print_columns(dumper *d, vocab_error *err) {
    size_t n_fields = d->manifest->layout.n_fields;
    vocab_record_values record[VOCAB_MAX_FIELDS] = {0};
    for (size_t i = 0; i < n_fields; i++)
        if (is_nested(d, i)) VOCAB_TRY(vocab_check_nesting(&d->manifest->fields[i], &d->data[i], err));
    for (size_t index = 0; index < d->data[0].lengths.n && wants_more(d); index++, d->n_printed++) {
        vocab_advance_record(record, d->data, n_fields, index);
        VOCAB_TRY((d->options.shows_text ? add_text : add_json)(d, record, err));
        VOCAB_TRY(vocab_printer_flush_if_full(&d->printer, err));
    }
    return vocab_printer_flush(&d->printer, err);
}

static vocab_status print_shards(dumper *d, const vocab_dataset *dataset, vocab_error *err) {
    vocab_reader reader = vocab_reader_start(dataset);
    vocab_unpacker *unpacker = vocab_unpacker_new();
    vocab_group group = {0};
    vocab_status rc = unpacker ? VOCAB_OK : vocab_fail_memory(err);
    for (uint64_t first_record;
         !rc && wants_more(d) && !(rc = vocab_reader_next(&reader, &group, &first_record, err)) && group.blocks.n;) {
        rc = vocab_group_unpack(unpacker, &d->manifest->layout, &group, d->data, err);
        if (!rc) rc = print_columns(d, err);
    }
    rc = vocab_name_damage(rc, &reader.path, err);
    vocab_group_free(&group);
    vocab_unpacker_free(unpacker);
    vocab_reader_free(&reader);
    return rc;
}

/* ---- Tokens and keys, which are turned into JSON once ---- */

static bool quote_vocab(dumper *d, size_t vocab) {
    vocab_buf quoted = {0};
    bool has_room = true;
    for (size_t id = 0; has_room && id < d->tokens[vocab].by_id.n; id++, quoted.n = 0) {
        vocab_str token;
        if (!vocab_tokens_get(&d->tokens[vocab], id, &token)) continue;
        vocab_json_add_string(&quoted, token);
        has_room = !quoted.failed && vocab_tokens_set(&d->quoted[vocab], id, vocab_buf_str(&quoted), 0);
    }
    free(quoted.at);
    return has_room;
}

static vocab_status load_vocabs(dumper *d, const vocab_dataset *dataset, vocab_error *err) {
    const vocab_manifest *manifest = d->manifest;
    for (size_t i = 0; i < manifest->n_vocabs; i++) {
        vocab_path damaged;
        VOCAB_TRY(vocab_name_damage(vocab_dataset_tokens(dataset, i, &d->tokens[i], &damaged, err), &damaged, err));
        if (d->options.decodes && !quote_vocab(d, i)) return vocab_fail_memory(err);
    }
    for (size_t i = 0; i < manifest->layout.n_fields; i++) {
        int vocab = manifest->vocab_of_field[i];
        const vocab_known_column *column = vocab_known_column_named(manifest->fields[i].name);
        d->fields[i] = manifest->fields[i];
        d->fields[i].preference = column ? column->preference : VOCAB_NO_PREFERENCE;
        d->fields[i].tokens = vocab == VOCAB_NO_VOCAB ? NULL : &d->tokens[vocab];
    }
    d->layout = vocab_record_layout_of(d->fields, manifest->layout.n_fields, false);
    return VOCAB_OK;
}

static bool names_a_field(const vocab_manifest *manifest, const char *key) {
    for (size_t i = 0; i < manifest->layout.n_fields; i++)
        if (!strcmp(manifest->fields[i].name, key)) return true;
    return false;
}

/* A plan may have fields called "a" and "a_tokens". Underscores then keep the first one's tokens apart. */
static bool make_key(const dumper *d, vocab_buf *key, char before, const char *name, const char *suffix) {
    char text[sizeof(vocab_field){0}.name + 16] = "";
    size_t n = snprintf(text, sizeof text, "%s%s", name, suffix);
    while (*suffix && names_a_field(d->manifest, text)) text[n++] = '_';
    VOCAB_PUSH(key, before);
    vocab_json_add_text(key, text);
    VOCAB_PUSH(key, ':');
    return !key->failed;
}

static vocab_status dump(dumper *d, const vocab_dataset *dataset, vocab_error *err) {
    for (size_t i = 0; i < d->manifest->layout.n_fields; i++) {
        const char *name = d->manifest->fields[i].name;
        if (!make_key(d, &d->keys[i], i ? ',' : '{', name, "") || !make_key(d, &d->token_keys[i], ',', name, "_tokens"))
            return vocab_fail_memory(err);
    }
    if (d->options.decodes || d->options.shows_text) VOCAB_TRY(load_vocabs(d, dataset, err));
    return print_shards(d, dataset, err);
}

vocab_status vocab_dump(const vocab_dataset *dataset, vocab_dump_options options, vocab_write_fn *write, void *context,
                        vocab_error *err) {
    dumper d = {.manifest = &dataset->manifest, .options = options, .printer = {.write = write, .context = context}};
    vocab_status rc = dump(&d, dataset, err);
    for (size_t i = 0; i < VOCAB_MAX_FIELDS; i++) {
        vocab_tokens_free(&d.tokens[i]);
        vocab_tokens_free(&d.quoted[i]);
        free(d.keys[i].at);
        free(d.token_keys[i].at);
        vocab_field_data_free(&d.data[i]);
    }
    free(d.record_text.at);
    return vocab_printer_finish(&d.printer, rc, err);
}

vocab_status vocab_dataset_dump(const vocab_dataset *dataset, bool decode, vocab_write_fn *write, void *context,
                                vocab_error *err) {
    return vocab_dump(dataset, (vocab_dump_options){.decodes = decode, .n_most_records = UINT64_MAX}, write, context,
                      err);
}
