#include "findings/script_advice.h"

#include <inttypes.h>

#include "parse/json.h"

enum { MAX_RECORDS_LISTED = 12 };

static const vocab_observed_field *observed_field(const vocab_wording *w) {
    return w->state->observed->fields[w->finding->field];
}

static void add_callers_note(const vocab_wording *w) {
    if (observed_field(w)->note) vocab_note(w, "%s", observed_field(w)->note);
}

/* Ends the help's sentence. */
static void help_resize(const vocab_wording *w) {
    int64_t n_rows = w->stats->max + 1;
    if (observed_field(w)->table.kind == VOCAB_OBSERVED_DIMENSION) {
        vocab_buf_printf(w->help,
                         "give the indexed dimension a size of %" PRId64 " (for scores, that is their head's size)",
                         n_rows);
        return;
    }
    vocab_buf_printf(w->help, "give the %s %" PRId64 " rows", vocab_table_kind_name(w->field->table.kind), n_rows);
    if (vocab_field_is_tokens(w->field))
        vocab_buf_printf(w->help, " or more\nmodel.resize_token_embeddings(max(len(tokenizer), %" PRId64 "))", n_rows);
}

/* ---- Hints ---- */

void vocab_script_ignore_index(const vocab_wording *w) {
    int64_t value = w->stats->min, ignore = observed_field(w)->table.ignore;
    vocab_note(w, "this loss ignores only %" PRId64, ignore);
    vocab_buf_printf(w->help, "if %" PRId64 " means \"no label\", change it to %" PRId64, value, ignore);
    if (!w->stats->n_ignored) vocab_buf_printf(w->help, ", or give the loss ignore_index=%" PRId64, value);
}

void vocab_script_one_based(const vocab_wording *w) {
    vocab_note(w, "the labels run from 1 to %" PRId64 ", but a head's rows are numbered from 0", w->stats->max);
    vocab_buf_add_text(w->help, "if they are classes numbered from 1, subtract 1 from each; otherwise ");
    help_resize(w);
}

void vocab_script_sparse(const vocab_wording *w) {
    vocab_note(w, "the head has rows enough for the distinct labels, but their numbers have gaps");
    vocab_buf_add_text(w->help, "renumber them from 0, alike in every split");
    if (!w->finding->needs || w->stats->min < 0) return;
    vocab_buf_add_text(w->help, "; or, if the numbers must stay, ");
    help_resize(w);
}

void vocab_script_off_by_one(const vocab_wording *w) {
    vocab_note(w, "the largest id equals the size, as when a table is sized by max(ids) without the + 1");
    if (vocab_field_is_classes(w->field) && w->stats->min > 0)
        vocab_buf_add_text(w->help, "if the classes are numbered from 1, subtract 1 from each; otherwise ");
    else if (w->field->table.kind == VOCAB_TABLE_GENERIC)
        vocab_buf_add_text(w->help, "if the ids are positions, cut each sequence to fit; otherwise ");
    help_resize(w);
}

void vocab_script_wrong_vocab(const vocab_wording *w) {
    vocab_note(w, "so many ids so far past the table come from another model's vocab");
    vocab_buf_add_text(w->help, "do not resize, since each id would still select another token's row; tokenize with "
                                "the model's own vocab");
}

static void help_without_hint(const vocab_wording *w) {
    const vocab_field *field = w->field;
    if (w->stats->max < field->table.n_rows && field->role == VOCAB_ROLE_INPUT)
        vocab_buf_add_text(w->help, "pad or mask with an id that has a row, never with a negative one");
    else if (vocab_field_is_classes(field))
        vocab_buf_printf(w->help, "number the classes from 0 to %" PRIu32, field->table.n_rows - 1);
    else if (field->table.kind == VOCAB_TABLE_GENERIC)
        vocab_buf_add_text(w->help, "if the ids are positions, cut each sequence to fit; otherwise mend the code "
                                    "that makes them");
    else
        vocab_buf_add_text(w->help, "use the vocab that the model was trained with");
    if (!w->finding->needs) return;
    vocab_buf_add_text(w->help, ", or ");
    help_resize(w);
}

/* ---- Leaving records out ---- */

static void add_listed_records(vocab_buf *code, const vocab_observed_run *run, const char *dataset) {
    vocab_buf_add_text(code, run->bad_list ? "" : "\n# first list them, with --bad-records bad.jsonl or bad_records=");
    vocab_buf_add_text(code, "\nbad = {row[\"record\"] for row in map(json.loads, open(");
    vocab_json_add_text(code, run->bad_list ? run->bad_list : "bad.jsonl");
    vocab_buf_add_text(code, ")) if row[\"file\"] == ");
    vocab_json_add_text(code, dataset);
    vocab_buf_add_text(code, "}");
}

/* It takes the bad records of every field, since a second Subset would shift the indexes of the first. */
static void help_subset(const vocab_wording *w) {
    const vocab_observed_run *run = w->state->observed;
    const char *dataset = observed_field(w)->dataset;
    if (!observed_field(w)->n_bad_records) return;
    const vocab_bad_record *bad = run->bad_records.at, *end = bad + run->bad_records.n;
    while (strcmp(bad->place.file, dataset) != 0) bad++;
    while (strcmp(end[-1].place.file, dataset) != 0) end--;

    vocab_buf_add_text(w->help, "\n# or leave the bad records out:");
    if (end - bad > MAX_RECORDS_LISTED) {
        add_listed_records(w->help, run, dataset);
    } else {
        for (const char *lead = "\nbad = {"; bad < end; bad++, lead = ", ")
            vocab_buf_printf(w->help, "%s%" PRId64, lead, bad->place.record);
        VOCAB_PUSH(w->help, '}');
    }
    vocab_buf_printf(w->help, "\n%s = torch.utils.data.Subset(%s, [i for i in range(len(%s)) if i not in bad])",
                     dataset, dataset, dataset);
}

void vocab_advise_script(const vocab_wording *w, const vocab_descriptor *hint) {
    const vocab_observed_table *table = &observed_field(w)->table;
    add_callers_note(w);
    if (table->n_rows) vocab_note_size(w);
    if (w->stats->min < 0 && w->stats->max >= w->field->table.n_rows)
        vocab_note(w, "a larger table would not mend the negative ids");
    if (hint)
        hint->advise_script(w);
    else
        help_without_hint(w);
    help_subset(w);
}

void vocab_advise_probabilities(const vocab_wording *w) {
    add_callers_note(w);
    vocab_buf_add_text(w->help, "give the loss targets from 0 to 1, and inputs that a sigmoid has made; for logits, "
                                "use binary_cross_entropy_with_logits. A NaN input means that training has diverged");
    help_subset(w);
}
