/* A finding has the catalogue's words, unless the evidence allows closer ones. */
#include "check/advice.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/shell.h"
#include "base/unicode.h"

enum { MOST_TOKEN_BYTES = 60 };

void vocab_add_token(vocab_buf *out, vocab_str token) {
    size_t n_shown = VOCAB_MIN(token.n, MOST_TOKEN_BYTES);
    while (n_shown && n_shown < token.n && vocab_utf8_continues(token.at[n_shown])) n_shown--;
    VOCAB_PUSH(out, '"');
    vocab_buf_add_escaped(out, vocab_str_slice(token, 0, n_shown));
    vocab_buf_add_text(out, n_shown < token.n ? "\"..." : "\"");
}

void vocab_add_table(vocab_buf *out, const vocab_table *table) {
    vocab_buf_printf(out, "%s of %" PRIu32 " row%s", table->name, table->n_rows, table->n_rows == 1 ? "" : "s");
}

void vocab_note_size(vocab_finding *finding, const vocab_field *field) {
    const vocab_table *table = &field->table;
    vocab_buf note = {0};
    vocab_buf_printf(&note, "%s %s the size, so the last valid id is %" PRIu32,
                     *table->size_from ? table->size_from : "vocabc", *table->size_from ? "sets" : "only bounds",
                     table->n_rows - 1);
    if (field->tokens && !vocab_field_is_classes(field))
        vocab_buf_printf(&note, "; the whole vocab takes %zu rows", field->tokens->by_id.n);
    vocab_note(finding, &note);
}

static const vocab_field *field_of(const vocab_finding *finding, const vocab_evidence *evidence) {
    return &evidence->fields[finding->field];
}

/* ---- Messages ---- */

/* "1 record is", "2 records are". */
static void add_subject(vocab_finding *finding, const char *noun, const char *of_one, const char *of_more) {
    vocab_buf_add_count(&finding->message, finding->count, noun);
    vocab_buf_printf(&finding->message, " %s", finding->count == 1 ? of_one : of_more);
}

static void add_counted(vocab_finding *finding, const char *message) {
    const char *noun = vocab_entry_at(finding->code)->counts;
    vocab_buf_add_text(&finding->message, message);
    if (!noun) return;
    vocab_buf_add_text(&finding->message, " in ");
    vocab_buf_add_count(&finding->message, finding->count, noun);
}

static bool is_about_labels(const vocab_finding *finding, const vocab_evidence *evidence) {
    const vocab_field *field = field_of(finding, evidence);
    return vocab_field_is_classes(field) || (!field->tokens && !evidence->request.plan);
}

static void state_unknown_symbol(vocab_finding *finding, const vocab_evidence *evidence) {
    add_counted(finding, is_about_labels(finding, evidence) ? "a label names no known class"
                         : evidence->request.plan           ? "a symbol has no entry"
                                                            : "the vocab has no token for some text");
}

static void state_bad_label(vocab_finding *finding, const vocab_evidence *evidence) {
    const vocab_field *field = field_of(finding, evidence);
    char message[64] = "a label is no whole number";
    if (field->type == VOCAB_VALUES_FLOATS)
        snprintf(message, sizeof message, "the label is not %" PRIu32 " finite number%s", field->table.n_rows,
                 field->table.n_rows == 1 ? "" : "s");
    add_counted(finding, message);
}

static void state_damaged(vocab_finding *finding, const vocab_evidence *evidence) {
    add_counted(finding, evidence->is_compiled ? "the stored data is damaged" : "the input is damaged");
}

static void state_past_table(vocab_finding *finding, const vocab_evidence *evidence) {
    bool is_special = finding->code == VOCAB_SPECIAL_ID_RANGE;
    const vocab_field *field = field_of(finding, evidence);
    vocab_table table = field->table;
    if (is_special && field->n_embedding_rows)
        table = (vocab_table){.n_rows = field->n_embedding_rows, .name = "embedding"};
    if (!is_special)
        vocab_buf_add_text(&finding->message,
                           field->translation && !field->tokens ? "the remap has " : "the vocab has ");
    add_subject(finding, is_special ? "declared special id" : "id", is_special ? "is past the " : "past the ",
                is_special ? "are past the " : "past the ");
    vocab_add_table(&finding->message, &table);
}

static void state_too_long(vocab_finding *finding, const vocab_evidence *evidence) {
    add_subject(finding, "record", "has", "have");
    vocab_buf_printf(&finding->message, " more than %" PRIu32 " ids", field_of(finding, evidence)->limit.n_ids);
    if (evidence->n_fields > 1) vocab_buf_printf(&finding->message, " in %s", field_of(finding, evidence)->name);
}

static void state_truncated(vocab_finding *finding, const vocab_evidence *evidence) {
    add_subject(finding, "record", "was", "were");
    vocab_buf_printf(&finding->message, " cut to %" PRIu32 " ids", field_of(finding, evidence)->limit.n_ids);
    if (evidence->n_fields > 1) vocab_buf_printf(&finding->message, " in %s", field_of(finding, evidence)->name);
}

static void state_replaced(vocab_finding *finding, const vocab_evidence *evidence) {
    add_subject(finding, "id", "was", "were");
    vocab_buf_printf(&finding->message, " replaced by the unknown id in %s", field_of(finding, evidence)->name);
}

static void state_dropped(vocab_finding *finding, const vocab_evidence *evidence) {
    vocab_buf_add_count(&finding->message, finding->count, NULL);
    vocab_buf_add_text(&finding->message, " of ");
    vocab_buf_add_count(&finding->message, evidence->n_records, "record");
    vocab_buf_printf(&finding->message, " %s dropped", finding->count == 1 ? "was" : "were");
}

static void state_unchecked(vocab_finding *finding, const vocab_evidence *evidence) {
    (void)evidence;
    add_subject(finding, "column", "looks like ids or labels, and was not checked",
                "look like ids or labels, and were not checked");
}

static void state_holes(vocab_finding *finding, const vocab_evidence *evidence) {
    size_t n_rows = field_of(finding, evidence)->tokens->by_id.n;
    vocab_buf_printf(&finding->message, "the vocab has %zu tokens, but its ids need %zu rows",
                     n_rows - (size_t)finding->count, n_rows);
}

static void state_unknown_rate(vocab_finding *finding, const vocab_evidence *evidence) {
    const vocab_field_stats *stats = &evidence->stats[finding->field];
    uint64_t tenths = (1000.0 * (double)finding->count) / (double)(stats->n_ids - stats->n_ignored) + 0.5;
    vocab_buf_printf(&finding->message, "%d.%d%% of the ids in %s are the unknown token", (int)tenths / 10,
                     (int)tenths % 10, field_of(finding, evidence)->name);
}

static void state_unused_class(vocab_finding *finding, const vocab_evidence *evidence) {
    const vocab_field *field = field_of(finding, evidence);
    vocab_buf_add_count(&finding->message, finding->count, NULL);
    vocab_buf_printf(&finding->message, " of %" PRIu32 " classes never %s in %s", field->table.n_rows,
                     finding->count == 1 ? "occurs" : "occur", field->name);
}

/* ---- Notes and help ---- */

static void advise_unknown_symbol(vocab_finding *finding, const vocab_evidence *evidence) {
    const vocab_tokens *classes = field_of(finding, evidence)->tokens;
    if (evidence->request.plan) {
        vocab_buf_add_text(&finding->help,
                           "add the entry, name a stand-in with the field's key unknown, or pass --drop-bad");
        return;
    }
    if (!is_about_labels(finding, evidence)) return;
    vocab_buf note = {0};
    vocab_str name;
    vocab_buf_printf(&note, "%s lists", evidence->request.has_classes ? "--classes" : "the model's label2id");
    for (size_t id = 0, n_shown = 0; classes && id < classes->by_id.n && n_shown <= 8; id++) {
        if (!vocab_tokens_get(classes, id, &name)) continue;
        vocab_buf_add_text(&note, n_shown++ ? ", " : " ");
        n_shown > 8 ? vocab_buf_add_text(&note, "...") : vocab_add_token(&note, name);
    }
    if (classes && classes->by_id.n) vocab_note(finding, &note);
    free(note.at);
    vocab_buf_add_text(&finding->help, "list every class in id order, as in --classes negative,positive; or leave "
                                       "those records out with --drop-bad");
}

static void advise_bad_label(vocab_finding *finding, const vocab_evidence *evidence) {
    const vocab_field *field = field_of(finding, evidence);
    if (field->type != VOCAB_VALUES_FLOATS) return;
    vocab_strings_take(&finding->notes, vocab_format("%s sets how many", field->table.size_from));
    vocab_buf_add_text(&finding->help, "give each record a number for each row of the head, or pass --task classes if "
                                       "the labels are classes");
}

static void advise_damaged(vocab_finding *finding, const vocab_evidence *evidence) {
    if (evidence->is_compiled)
        vocab_buf_add_text(&finding->help, "copy the folder again from a sound copy, or compile it again with --force");
}

static void advise_special_id(vocab_finding *finding, const vocab_evidence *evidence) {
    const vocab_field *field = field_of(finding, evidence);
    int64_t largest = 0;
    for (size_t i = 0; i < finding->n_examples; i++)
        largest = VOCAB_MAX(largest, strtoll(finding->examples[i].at.id, NULL, 10));
    if (largest >= field->table.n_rows && largest < VOCAB_MAX_ROWS) finding->needs = largest + 1;
    if (!finding->needs) return;
    if (!field->n_embedding_rows) vocab_note_size(finding, field);
    vocab_buf_add_text(&finding->help, evidence->request.plan ? "" : "declare a token that the model has, or ");
    vocab_help_grow(finding, evidence, finding->needs);
}

/* A remap's values are in no vocab, so the examples may show a larger id than the vocab has. */
static void advise_exceeds(vocab_finding *finding, const vocab_evidence *evidence) {
    const vocab_field *field = field_of(finding, evidence);
    finding->needs = field->tokens ? field->tokens->by_id.n : 0;
    for (size_t i = 0; i < finding->n_examples; i++) {
        int64_t id = strtoll(finding->examples[i].at.id, NULL, 10);
        if (id >= finding->needs && id < VOCAB_MAX_ROWS) finding->needs = id + 1;
    }
    if ((finding->is_echo = evidence->stats[finding->field].n_offenders > 0)) {
        vocab_buf_add_text(&finding->help, "see the id-range error");
        return;
    }
    vocab_note_size(finding, field);
    if (!evidence->has_no_corpus && !evidence->is_partial && !evidence->n_dropped_by[VOCAB_ID_RANGE])
        vocab_strings_take(&finding->notes, strdup("this data holds none of them, but other text may"));
    vocab_buf_add_text(&finding->help, evidence->request.plan
                                           ? "set overflow: unknown if the vocab is meant to be cut, or "
                                           : "use the model's own vocab, or ");
    vocab_help_grow(finding, evidence, finding->needs);
}

static void advise_too_long(vocab_finding *finding, const vocab_evidence *evidence) {
    const vocab_length_limit *limit = &field_of(finding, evidence)->limit;
    uint64_t longest = evidence->stats[finding->field].longest;
    finding->needs = longest;
    vocab_strings_take(&finding->notes,
                       vocab_format("%s sets the limit; the longest record has %" PRIu64 " ids", limit->from, longest));
    if (evidence->is_compiled)
        vocab_buf_add_text(&finding->help, "compile again with --truncate to cut them, or with --drop-bad");
    else if (!limit->is_hard)
        vocab_buf_add_text(&finding->help, "if the trainer neither packs nor cuts its records, pass --truncate");
}

static void advise_truncated(vocab_finding *finding, const vocab_evidence *evidence) {
    vocab_strings_take(&finding->notes, vocab_format("%s sets the limit", field_of(finding, evidence)->limit.from));
}

static void advise_dropped(vocab_finding *finding, const vocab_evidence *evidence) {
    vocab_buf note = {0};
    for (vocab_code code = 0; code < VOCAB_N_CODES; code++) {
        if (!evidence->n_dropped_by[code]) continue;
        vocab_buf_add_text(&note, note.n ? ", " : "by cause: ");
        vocab_buf_add_count(&note, evidence->n_dropped_by[code], NULL);
        vocab_buf_printf(&note, " %s", vocab_code_name(code));
    }
    vocab_note(finding, &note);
    if (!finding->is_error) return;
    vocab_buf_printf(&finding->help, "run without --drop-bad to see how to mend them, or accept the loss with %s",
                     evidence->policy.is_strict ? "--allow dropped" : "a higher --max-dropped");
}

static void advise_mismatch(vocab_finding *finding, const vocab_evidence *evidence) {
    if (!evidence->request.model) return;
    vocab_buf_add_text(&finding->help,
                       "tokenize again with the model's own vocab; this shows what differs\nvocabc diff ");
    vocab_buf_add_shell_word(&finding->help, vocab_str_of(finding->examples[0].at.place.file));
    VOCAB_PUSH(&finding->help, ' ');
    vocab_buf_add_shell_word(&finding->help, vocab_str_of(evidence->request.model));
}

static void advise_holes(vocab_finding *finding, const vocab_evidence *evidence) {
    const vocab_field *field = field_of(finding, evidence);
    finding->needs = field->tokens->by_id.n;
    vocab_buf_printf(&finding->help, "len(tokenizer) is too small a size, so ");
    if (field->table.n_rows < finding->needs)
        vocab_help_grow(finding, evidence, finding->needs);
    else
        vocab_buf_printf(&finding->help, "never resize the model to fewer than %" PRIu32 " rows", finding->needs);
}

static void advise_double_bos(vocab_finding *finding, const vocab_evidence *evidence) {
    if (!evidence->is_compiled && evidence->request.is_tokenized) return;
    vocab_buf_printf(&finding->help,
                     "if every text begins with it, %s --no-special-tokens; if not, take it out of those "
                     "that do",
                     evidence->is_compiled ? "compile again with" : "pass");
}

static void advise_unknown_rate(vocab_finding *finding, const vocab_evidence *evidence) {
    vocab_buf_add_text(&finding->help, "the model never sees that text; use a vocab that covers it");
    if (!evidence->request.plan) vocab_buf_add_text(&finding->help, ", and pass --lowercase with an uncased vocab.txt");
}

static void advise_unused_class(vocab_finding *finding, const vocab_evidence *evidence) {
    const vocab_field *field = field_of(finding, evidence);
    vocab_strings_take(&finding->notes, vocab_format("%s sets the size", field->table.size_from));
    vocab_buf_add_text(&finding->help, "the model cannot learn a class that has no record; add some, or renumber with "
                                       "--classes for a smaller head");
}

static void advise_fits_only_compiled(vocab_finding *finding, const vocab_evidence *evidence) {
    if (!evidence->python.n) return;
    vocab_buf_add_text(&finding->help, "train on the output of compile, or make the same change in your own code");
    for (size_t i = 0; i < evidence->python.n; i++) vocab_buf_printf(&finding->help, "\n%s", evidence->python.at[i]);
}

/* ---- By code ---- */

typedef void wording(vocab_finding *finding, const vocab_evidence *evidence);

static const struct {
    wording *state, *advise;
} closer_words[VOCAB_N_CODES] = {
    [VOCAB_ID_RANGE] = {vocab_state_range, vocab_advise_range},
    [VOCAB_UNKNOWN_SYMBOL] = {state_unknown_symbol, advise_unknown_symbol},
    [VOCAB_BAD_LABEL] = {state_bad_label, advise_bad_label},
    [VOCAB_DAMAGED] = {state_damaged, advise_damaged},
    [VOCAB_SPECIAL_ID_RANGE] = {state_past_table, advise_special_id},
    [VOCAB_TOO_LONG] = {state_too_long, advise_too_long},
    [VOCAB_VOCAB_MISMATCH] = {NULL, advise_mismatch},
    [VOCAB_VOCAB_EXCEEDS_TABLE] = {state_past_table, advise_exceeds},
    [VOCAB_VOCAB_HOLES] = {state_holes, advise_holes},
    [VOCAB_DOUBLE_BOS] = {NULL, advise_double_bos},
    [VOCAB_UNKNOWN_RATE] = {state_unknown_rate, advise_unknown_rate},
    [VOCAB_UNUSED_CLASS] = {state_unused_class, advise_unused_class},
    [VOCAB_UNCHECKED_COLUMN] = {state_unchecked, NULL},
    [VOCAB_DROPPED] = {state_dropped, advise_dropped},
    [VOCAB_TRUNCATED] = {state_truncated, advise_truncated},
    [VOCAB_REPLACED] = {state_replaced, NULL},
    [VOCAB_FITS_ONLY_COMPILED] = {NULL, advise_fits_only_compiled},
};

void vocab_state(vocab_finding *finding, const vocab_evidence *evidence) {
    wording *state = closer_words[finding->code].state;
    state ? state(finding, evidence) : add_counted(finding, vocab_entry_at(finding->code)->message);
}

void vocab_advise(vocab_finding *finding, const vocab_evidence *evidence) {
    wording *advise = closer_words[finding->code].advise;
    const char *help = vocab_entry_at(finding->code)->help;
    if (advise) advise(finding, evidence);
    if (!finding->help.n && help) vocab_buf_add_text(&finding->help, help);
}
