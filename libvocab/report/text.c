/* A report for a person: each finding with its places, notes and fix, and the verdict last, where a terminal leaves it
 * in view. */
#include <inttypes.h>
#include <stdio.h>

#include "findings/findings.h"
#include "findings/wording.h"
#include "report/caveats.h"
#include "report/chats.h"
#include "report/excerpt.h"
#include "report/mixture.h"
#include "report/statistics.h"
#include "shard/names.h"

#define BOLD "1"
#define RED "1;31"
#define GREEN "1;32"
#define YELLOW "1;33"
#define BLUE "1;34"

enum { ERROR_SNIPPETS = 2, WARNING_SNIPPETS = 1, WARNING_EXAMPLES = 3 };

typedef struct {
    vocab_buf text;
    bool colour;
    int margin; /* of the current finding, in columns */
} page;

/* A NULL style is the plain one. */
static void set_style(page *out, const char *style) {
    if (out->colour) vocab_buf_printf(&out->text, "\x1b[%sm", style ? style : "0");
}

static void add_styled(page *out, const char *style, const char *text) {
    set_style(out, style);
    vocab_buf_add_text(&out->text, text);
    set_style(out, NULL);
}

static void add_place(vocab_buf *text, vocab_place place) {
    vocab_buf_add_escaped(text, vocab_str_of(place.file));
    if (place.line != VOCAB_NOWHERE) vocab_buf_printf(text, ":%" PRId64, place.line);
    if (place.record == VOCAB_NOWHERE && place.position != VOCAB_NOWHERE)
        vocab_buf_printf(text, " (position %" PRId64 ")", place.position);
    if (place.record == VOCAB_NOWHERE) return;
    vocab_buf_printf(text, " (record %" PRId64, place.record);
    if (place.position != VOCAB_NOWHERE) vocab_buf_printf(text, ", position %" PRId64, place.position);
    VOCAB_PUSH(text, ')');
}

/* The left margin, which holds a line number or nothing, and then a sign such as "-->". */
static void add_margin(page *out, const char *number, const char *sign) {
    set_style(out, BLUE);
    vocab_buf_printf(&out->text, "%*s%s", out->margin, number, sign);
    set_style(out, NULL);
}

static void add_label(vocab_buf *text, const vocab_finding_example *example, const char *lead) {
    if (*example->at.id) vocab_buf_printf(text, "%sid %s", lead, example->at.id);
    if (example->has_token) {
        vocab_buf_add_text(text, example->is_class ? ", class " : ", token ");
        vocab_add_token(text, vocab_buf_str(&example->token));
    }
    if (*example->at.detail) vocab_buf_add_text(text, *example->at.id ? ": " : lead);
    vocab_buf_add_escaped(text, vocab_str_of(example->at.detail));
}

/* Only a record's own text is given the number of its line. */
static void add_snippet(page *out, const vocab_finding_example *example, const vocab_excerpt *excerpt,
                        const char *style) {
    char number[24] = "";
    if (example->at.snippet.kind == VOCAB_SNIPPET_TEXT && example->at.place.line != VOCAB_NOWHERE)
        snprintf(number, sizeof number, "%" PRId64, example->at.place.line);
    add_margin(out, number, " | ");
    vocab_buf_add_str(&out->text, vocab_buf_str(&excerpt->text));
    VOCAB_PUSH(&out->text, '\n');
    if (!excerpt->n_carets) return;
    add_margin(out, "", " | ");
    vocab_buf_printf(&out->text, "%*s", (int)excerpt->n_before, "");
    set_style(out, style);
    for (size_t i = 0; i < excerpt->n_carets; i++) VOCAB_PUSH(&out->text, '^');
    add_label(&out->text, example, " ");
    set_style(out, NULL);
    VOCAB_PUSH(&out->text, '\n');
}

/* With a NULL style, its snippet is left out. */
static void add_example(page *out, const vocab_finding_example *example, const char *style) {
    vocab_excerpt excerpt = style ? vocab_excerpt_of(&example->at.snippet) : (vocab_excerpt){0};
    add_margin(out, "", "--> ");
    add_place(&out->text, example->at.place);
    if (!excerpt.n_carets) add_label(&out->text, example, ": ");
    VOCAB_PUSH(&out->text, '\n');
    if (excerpt.text.n) add_snippet(out, example, &excerpt, style);
    out->text.failed |= excerpt.text.failed;
    free(excerpt.text.at);
}

static int margin_for(const vocab_finding *finding, size_t n_snippets) {
    int margin = 2;
    for (size_t i = 0; i < VOCAB_MIN(n_snippets, finding->n_examples); i++)
        margin = VOCAB_MAX(margin, snprintf(NULL, 0, "%" PRId64, finding->examples[i].at.place.line));
    return margin;
}

/* A warning gets less room than an error. The JSON report has every example. */
static void add_examples(page *out, const vocab_finding *finding) {
    size_t n_shown = VOCAB_MIN(finding->n_examples, finding->is_error ? VOCAB_MAX_EXAMPLES : WARNING_EXAMPLES);
    size_t n_snippets = finding->is_error ? ERROR_SNIPPETS : WARNING_SNIPPETS;
    out->margin = margin_for(finding, n_snippets);
    if (finding->repeats_an_error) return;
    const char *style = finding->is_error ? RED : YELLOW;
    for (size_t i = 0; i < n_shown; i++) add_example(out, &finding->examples[i], i < n_snippets ? style : NULL);
    if (finding->count <= n_shown) return;
    vocab_buf_printf(&out->text, "%*s    and ", out->margin, "");
    vocab_buf_add_count(&out->text, finding->count - n_shown, NULL);
    vocab_buf_add_text(&out->text, " more\n");
}

static void add_note_line(page *out, const char *label, vocab_str text) {
    add_margin(out, "", " = ");
    add_styled(out, BOLD, label);
    vocab_buf_add_escaped(&out->text, text);
    VOCAB_PUSH(&out->text, '\n');
}

static void add_help(page *out, vocab_str help) {
    add_note_line(out, "help: ", vocab_str_take_line(&help));
    while (help.n) {
        vocab_buf_printf(&out->text, "%*s", out->margin + (int)strlen(" = help: "), "");
        set_style(out, GREEN);
        vocab_buf_add_escaped(&out->text, vocab_str_take_line(&help));
        set_style(out, NULL);
        VOCAB_PUSH(&out->text, '\n');
    }
}

static void add_finding(page *out, const vocab_finding *finding) {
    bool is_error = finding->is_error;
    set_style(out, is_error ? RED : YELLOW);
    vocab_buf_printf(&out->text, "%s[%s]", is_error ? "error" : "warning", vocab_code_name(finding->code));
    set_style(out, "0;" BOLD);
    vocab_buf_add_text(&out->text, ": ");
    vocab_buf_add_escaped(&out->text, vocab_buf_str(&finding->message));
    set_style(out, NULL);
    VOCAB_PUSH(&out->text, '\n');
    add_examples(out, finding);
    for (size_t i = 0; i < finding->notes.n; i++) add_note_line(out, "note: ", vocab_str_of(finding->notes.at[i]));
    add_help(out, vocab_buf_str(&finding->help));
    VOCAB_PUSH(&out->text, '\n');
}

static bool writes_shards(const vocab_report *report) {
    return report->command & (VOCAB_COMPILE | VOCAB_MIX);
}

static bool is_staged_part(const vocab_report *report) {
    return report->part.count && writes_shards(report);
}

static void add_part(vocab_buf *text, const vocab_report *report) {
    vocab_buf_printf(text, "\nThis was part %" PRIu32 "/%" PRIu32 ". When all have run, `vocabc merge` %s.",
                     report->part.index, report->part.count,
                     vocab_report_ok(report) ? "publishes them" : "gives every place, and the hints");
}

static void add_output(vocab_buf *text, const vocab_report *report) {
    vocab_buf_add_text(text, is_staged_part(report) ? "; staged " : "; wrote ");
    if (writes_shards(report)) {
        vocab_buf_add_count(text, report->n_shards, "shard");
        vocab_buf_add_text(text, is_staged_part(report) ? " in " : " to ");
    }
    for (size_t i = 0; report->exported_dtype && i < report->exported.n; i++) {
        vocab_buf_add_text(text, !i ? "" : i + 1 < report->exported.n ? ", " : " and ");
        vocab_buf_add_escaped(text, vocab_str_of(report->exported.at[i]));
    }
    if (!report->exported_dtype) vocab_buf_add_escaped(text, vocab_str_of(report->output));
    vocab_buf_add_text(text, " (");
    vocab_buf_add_size(text, report->n_output_bytes);
    if (report->exported_dtype) vocab_buf_printf(text, ", %s", report->exported_dtype);
    VOCAB_PUSH(text, ')');
    if (report->mixture.totals.has_validation && !is_staged_part(report))
        vocab_buf_add_text(text, ", with " VOCAB_VALIDATION_NAME " beside it");
}

static void add_left_out(page *out, const vocab_report *report) {
    if (!report->columns_left_out.n) return;
    add_styled(out, BOLD, "note: ");
    vocab_add_left_out(&out->text, report);
    VOCAB_PUSH(&out->text, '\n');
}

static void add_chat_figures(page *out, const vocab_report *report) {
    if (!report->has_chats || !report->n_records) return;
    add_styled(out, BOLD, "note: ");
    vocab_chats_describe(&out->text, report);
    VOCAB_PUSH(&out->text, '\n');
}

static void add_what_fits(vocab_buf *text, const vocab_report *report) {
    vocab_buf_add_text(text, ": every id fits, in ");
    if (vocab_counts_calls(report))
        vocab_buf_add_count(text, report->n_calls, "call");
    else
        vocab_buf_add_count(text, report->n_records - report->n_dropped, "record");
    if (report->n_dropped) {
        vocab_buf_add_text(text, " of ");
        vocab_buf_add_count(text, report->n_records, NULL);
    }
    if (report->output)
        add_output(text, report);
    else if (report->read_compiled)
        vocab_buf_add_text(text, "; the stored data is whole");
}

static void add_pass(page *out, const vocab_report *report) {
    vocab_buf *text = &out->text;
    if (report->mixture.sources.n) vocab_mixture_add_text(text, &report->mixture);
    vocab_fields_add_table(text, report->fields, report->stats, report->n_fields);
    VOCAB_PUSH(text, '\n');
    add_chat_figures(out, report);
    add_left_out(out, report);
    for (size_t i = 0; i < report->not_checked.n; i++) {
        add_styled(out, BOLD, "note: ");
        vocab_buf_add_escaped(text, vocab_str_of(report->not_checked.at[i]));
        VOCAB_PUSH(text, '\n');
    }
    if (report->trl_config) vocab_buf_printf(text, "TRL trains on these packed rows with %s\n", report->trl_config);
    if (!is_staged_part(report)) vocab_buf_printf(text, "%s\n", vocab_next_step(report));
    add_styled(out, report->conditions.n ? YELLOW : GREEN, "ok");
    if (report->has_no_corpus)
        vocab_buf_add_text(text, ": the vocab and the model agree");
    else
        add_what_fits(text, report);
    if (!report->conditions.n) return;
    vocab_buf_add_text(text, "; but it trains ");
    vocab_add_conditions(text, report);
}

static void add_refusal(page *out, const vocab_report *report) {
    const vocab_finding *first = report->findings.at;
    add_left_out(out, report);
    vocab_buf_printf(&out->text, "For causes and fixes, run `vocabc explain %s`.\n",
                     first->hint ? first->hint : vocab_code_name(first->code));
    add_styled(out, RED, "refused");
    vocab_buf_add_text(&out->text, ": ");
    vocab_buf_add_count(&out->text, report->n_errors, "error");
    if (report->has_no_corpus) return;
    vocab_buf_add_text(&out->text, ", ");
    vocab_add_extent(&out->text, report);
    if (writes_shards(report)) vocab_buf_add_text(&out->text, "; no shard was written");
    if (report->command == VOCAB_EXPORT) vocab_buf_add_text(&out->text, "; nothing was written");
}

char *vocab_report_text(const vocab_report *report, bool colour) {
    page out = {.colour = colour};
    for (size_t i = 0; i < report->findings.n; i++) add_finding(&out, &report->findings.at[i]);
    if (vocab_report_ok(report))
        add_pass(&out, report);
    else
        add_refusal(&out, report);
    if (is_staged_part(report)) add_part(&out.text, report);
    VOCAB_PUSH(&out.text, '\n');
    return vocab_buf_finish(&out.text);
}
