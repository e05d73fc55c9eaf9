#include "plan/file/load.h"

#include <inttypes.h>

#include "model/files.h"
#include "plan/file/entries.h"
#include "plan/special_ids.h"
#include "plan/vocabs.h"
#include "validate/static_checks.h"

typedef struct {
    vocab_planned_field *planned;
    const vocab_field_spec *spec;
    vocab_faults *faults;
    size_t field;
} loader;

static vocab_example *count_duplicate(const loader *l, const vocab_path *file, const vocab_map_entry *entry) {
    vocab_place place = vocab_whole_file(file->text);
    if (entry->line) place.line = entry->line;
    return vocab_faults_count(l->faults, VOCAB_VOCAB_DUPLICATE, l->field, place);
}

/* ---- Symbols ---- */

static vocab_status add_symbol(const loader *l, const vocab_map_entry *entry, vocab_error *err) {
    vocab_symbols *symbols = &l->planned->symbols;
    if (entry->id < 0 || entry->id >= VOCAB_MAX_ROWS)
        return vocab_fail(err, VOCAB_ERR_LIMIT, "%s: \"%.*s\" has the id %" PRId64 ", but ids are from 0 to %d",
                          l->planned->vocab_file.text, VOCAB_SHOWN(entry->key), entry->id, VOCAB_MAX_ROWS - 1);
    uint32_t earlier = vocab_symbols_find(symbols, entry->key);
    vocab_example *example =
        earlier != VOCAB_NO_ID && entry->key.n ? count_duplicate(l, &l->planned->vocab_file, entry) : NULL;
    vocab_example_set_id(example, earlier);
    if (l->spec->values[VOCAB_KEY_REMAP]) /* the report then has no token for the id */
        vocab_example_describe(example, "\"%.*s\" is listed again as %" PRId64 ", which wins", VOCAB_SHOWN(entry->key),
                               entry->id);
    else
        vocab_example_describe(example, "it is listed again as %" PRId64 ", which wins", entry->id);
    return vocab_symbols_add(symbols, entry->key, entry->id, err);
}

/* A blank line keeps its id, but is no class: an empty label is a fault. */
static vocab_status add_classes(vocab_planned_field *planned, const vocab_entries *entries, vocab_error *err) {
    planned->classes.renumbers = true;
    for (size_t i = 0; i < entries->all.n; i++) {
        const vocab_map_entry *entry = &entries->all.at[i];
        bool wins = entry->key.n && vocab_dictionary_find(&planned->symbols.entries, entry->key) == i;
        if (wins && !vocab_classes_add(&planned->classes, entry->key, entry->id)) return vocab_fail_memory(err);
    }
    const char *twice = vocab_classes_finish(&planned->classes);
    return twice ? vocab_fail(err, VOCAB_ERR_FORMAT, "the class %s is spelt in two ways", twice) : VOCAB_OK;
}

static vocab_status add_symbols(const loader *l, const vocab_entries *entries, vocab_error *err) {
    l->planned->vocab_file = entries->file;
    VOCAB_TRY(vocab_dictionary_reserve(&l->planned->symbols.entries, entries->all.n, err));
    for (size_t i = 0; i < entries->all.n; i++) VOCAB_TRY(add_symbol(l, &entries->all.at[i], err));
    return entries->use == VOCAB_OF_CLASSES ? add_classes(l->planned, entries, err) : VOCAB_OK;
}

/* ---- The remap ---- */

static vocab_status add_remap(const loader *l, const vocab_entries *entries, vocab_error *err) {
    vocab_id_remap *remap = &l->planned->remap;
    l->planned->remap_file = entries->file;
    if (!vocab_remap_reserve(remap, entries->all.n)) return vocab_fail_memory(err);
    for (const vocab_map_entry *entry = entries->all.at; entry && entry < entries->all.at + entries->all.n; entry++) {
        int64_t key;
        if (!vocab_entry_number(vocab_str_trim(entry->key, " "), &key))
            return vocab_fail(err, VOCAB_ERR_FORMAT, "%s: its key \"%.*s\" is no id; a map of symbols is a vocab",
                              entries->file.text, VOCAB_SHOWN(entry->key));
        int64_t earlier = key;
        if (vocab_remap_find(remap, &earlier) && earlier != entry->id)
            vocab_example_describe(count_duplicate(l, &l->planned->remap_file, entry),
                                   "the remap takes %" PRId64 " to %" PRId64 ", and then to %" PRId64 ", which wins",
                                   key, earlier, entry->id);
        if (!vocab_remap_set(remap, key, entry->id)) return vocab_fail_memory(err);
    }
    return VOCAB_OK;
}

static vocab_status load_entries(const loader *l, vocab_plan_key key, vocab_entries_use use, vocab_error *err) {
    vocab_entries entries = {.use = use};
    vocab_status rc = vocab_entries_read(l->spec, key, &entries, err);
    if (!rc) rc = (use == VOCAB_OF_REMAP ? add_remap : add_symbols)(l, &entries, err);
    vocab_entries_free(&entries);
    return vocab_spec_blame(l->spec, key, rc, err);
}

/* ---- The vocab ---- */

static vocab_status load_tokenizer(const loader *l, vocab_tokenizer_options options, vocab_error *err) {
    vocab_planned_field *planned = l->planned;
    VOCAB_TRY(vocab_reference_file(l->spec->values[VOCAB_KEY_VOCAB]->text, l->spec->dir, &planned->vocab_file, err));
    VOCAB_TRY(vocab_tokenizer_load(planned->vocab_file.text, &options, &planned->tokenizer, err));
    vocab_check_vocab_files(planned->tokenizer, l->field, planned->vocab_file.text, l->faults);
    return VOCAB_OK;
}

/* The vocab of ids may be of either kind. */
static vocab_status load_vocab(const loader *l, vocab_tokenizer_options for_text, vocab_error *err) {
    const vocab_field_spec *spec = l->spec;
    const vocab_tokenizer_options plain = {0};
    if (vocab_encoding_tokenizes(spec->encoding))
        return vocab_spec_blame(spec, VOCAB_KEY_VOCAB, load_tokenizer(l, for_text, err), err);
    bool may_be_tokenizer = spec->encoding == VOCAB_AS_IDS && spec->values[VOCAB_KEY_VOCAB]->text.n;
    vocab_status rc = may_be_tokenizer ? load_tokenizer(l, plain, err) : VOCAB_ERR_FORMAT;
    if (!rc || vocab_is_system_failure(rc, err)) return vocab_spec_blame(spec, VOCAB_KEY_VOCAB, rc, err);
    return load_entries(l, VOCAB_KEY_VOCAB, spec->encoding == VOCAB_AS_CLASSES ? VOCAB_OF_CLASSES : VOCAB_OF_SYMBOLS,
                        err);
}

uint32_t vocab_planned_find(const vocab_planned_field *planned, vocab_str symbol) {
    if (!planned->tokenizer)
        return planned->symbols.ids.n ? vocab_symbols_find(&planned->symbols, symbol) : VOCAB_NO_ID;
    return vocab_tokens_find(vocab_tokenizer_tokens(planned->tokenizer), symbol);
}

static vocab_status settle_unknown(vocab_planned_field *planned, vocab_error *err) {
    const vocab_field_spec *spec = planned->spec;
    const vocab_value *given = spec->values[VOCAB_KEY_UNKNOWN];
    vocab_id_remap *remap = &planned->remap;
    uint32_t of_symbol = vocab_planned_find(planned, given->text);
    remap->has_unknown = true;
    remap->overflows_to_unknown = spec->overflows_to_unknown;
    remap->unknown = of_symbol;
    bool is_symbol = of_symbol != VOCAB_NO_ID && vocab_remap_find(remap, &remap->unknown);
    if (given->kind == VOCAB_VALUE_INTEGER) {
        bool is_ambiguous = is_symbol && remap->unknown != given->integer && spec->encoding != VOCAB_AS_IDS &&
                            !vocab_encoding_tokenizes(spec->encoding);
        remap->unknown = given->integer;
        if (!is_ambiguous) return VOCAB_OK;
        return vocab_spec_fail(spec, VOCAB_KEY_UNKNOWN, err,
                               "%s may be an id or the vocab's symbol; give the symbol that you mean, in quotes",
                               given->text.at);
    }
    if (is_symbol) return VOCAB_OK;
    return vocab_spec_fail(spec, VOCAB_KEY_UNKNOWN, err, "\"%.*s\" %s", VOCAB_SHOWN(given->text),
                           !spec->values[VOCAB_KEY_VOCAB] ? "is no id, and the field has no vocab to look it up in"
                           : of_symbol == VOCAB_NO_ID     ? "is not in the vocab"
                                                          : "has an id that is not in the remap");
}

vocab_status vocab_planned_load(vocab_planned_field *planned, vocab_plan *plan, size_t index,
                                const vocab_run_context *context, vocab_error *err) {
    const vocab_value *const *given = planned->spec->values;
    vocab_field *field = &plan->fields[index];
    vocab_field_source *source = &plan->sources[index];
    const loader l = {.planned = planned, .spec = planned->spec, .faults = &context->state->faults, .field = index};
    uint32_t end_id;
    if (given[VOCAB_KEY_VOCAB])
        VOCAB_TRY(load_vocab(&l, vocab_plan_tokenizer_options(plan, index, context, &end_id), err));
    if (given[VOCAB_KEY_REMAP]) VOCAB_TRY(load_entries(&l, VOCAB_KEY_REMAP, VOCAB_OF_REMAP, err));
    if (given[VOCAB_KEY_UNKNOWN]) VOCAB_TRY(settle_unknown(planned, err));

    source->tokenizer = planned->tokenizer;
    source->symbols = &planned->symbols;
    source->classes = planned->classes.renumbers ? &planned->classes : NULL;
    if (given[VOCAB_KEY_REMAP] || given[VOCAB_KEY_UNKNOWN]) field->remap = &planned->remap;
    if (given[VOCAB_KEY_VOCAB] && !given[VOCAB_KEY_REMAP]) /* after a remap, the vocab no longer names the ids */
        field->tokens = planned->tokenizer ? vocab_tokenizer_tokens(planned->tokenizer) : &planned->symbols.tokens;
    if (field->tokens && planned->tokenizer)
        field->special_ids = vocab_special_ids_of(field->tokens, planned->tokenizer, false);
    if (given[VOCAB_KEY_UNKNOWN] && !vocab_field_is_classes(field))
        field->special_ids.unknown =
            (vocab_special_id){.is_known = planned->remap.unknown >= 0, .id = planned->remap.unknown};
    return VOCAB_OK;
}

void vocab_planned_free(vocab_planned_field *planned) {
    vocab_tokenizer_free(planned->tokenizer);
    vocab_symbols_free(&planned->symbols);
    vocab_classes_free(&planned->classes);
    vocab_id_remap_free(&planned->remap);
}
