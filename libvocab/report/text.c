/* A report for a person: each finding with its places, notes and fix, and the verdict last, where the eye lands. */
#include <inttypes.h>

#include "check/findings.h"
#include "report/fields.h"

#define BOLD "1"
#define RED "1;31"
#define GREEN "1;32"
#define YELLOW "1;33"
#define BLUE "1;34"

enum { MAX_TOKEN_BYTES = 80 };

typedef struct {
    vocab_buf text;
    bool colour;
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

static void add_example(page *out, const vocab_finding_example *example) {
    vocab_buf *text = &out->text;
    add_styled(out, BLUE, "  --> ");
    add_place(text, example->at.place);
    if (*example->at.id) vocab_buf_printf(text, ": id %s", example->at.id);
    if (example->has_token) {
        vocab_str token = vocab_buf_str(&example->token);
        vocab_buf_add_text(text, ", token \"");
        vocab_buf_add_escaped(text, vocab_str_slice(token, 0, VOCAB_MIN(token.n, MAX_TOKEN_BYTES)));
        vocab_buf_add_text(text, token.n > MAX_TOKEN_BYTES ? "\"..." : "\"");
    }
    if (*example->at.detail) vocab_buf_add_text(text, ": ");
    vocab_buf_add_escaped(text, vocab_str_of(example->at.detail));
    VOCAB_PUSH(text, '\n');
}

static void add_remark(page *out, const char *label, vocab_str remark) {
    add_styled(out, BLUE, "   = ");
    add_styled(out, BOLD, label);
    vocab_buf_add_escaped(&out->text, remark);
    VOCAB_PUSH(&out->text, '\n');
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
    for (size_t i = 0; i < finding->n_examples; i++) add_example(out, &finding->examples[i]);
    if (finding->count > finding->n_examples) {
        vocab_buf_add_text(&out->text, "      and ");
        vocab_buf_add_count(&out->text, finding->count - finding->n_examples, NULL);
        vocab_buf_add_text(&out->text, " more\n");
    }
    for (size_t i = 0; i < finding->notes.n; i++) add_remark(out, "note: ", vocab_str_of(finding->notes.at[i]));
    add_remark(out, "help: ", vocab_buf_str(&finding->help));
    VOCAB_PUSH(&out->text, '\n');
}

static void add_output(vocab_buf *text, const vocab_report *report) {
    vocab_buf_add_text(text, "; wrote ");
    if (report->command == VOCAB_COMPILE) {
        vocab_buf_add_count(text, report->n_shards, "shard");
        vocab_buf_add_text(text, " to ");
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
}

static void add_pass(page *out, const vocab_report *report) {
    vocab_buf *text = &out->text;
    vocab_fields_add_table(text, report->fields, report->stats, report->n_fields);
    VOCAB_PUSH(text, '\n');
    for (size_t i = 0; i < report->not_checked.n; i++) {
        add_styled(out, BOLD, "note: ");
        vocab_buf_add_escaped(text, vocab_str_of(report->not_checked.at[i]));
        VOCAB_PUSH(text, '\n');
    }
    add_styled(out, GREEN, "ok");
    vocab_buf_add_text(text, ": every id fits, in ");
    vocab_buf_add_count(text, report->n_records, "record");
    if (report->output)
        add_output(text, report);
    else if (report->read_compiled)
        vocab_buf_add_text(text, "; the stored data is whole");
}

static void add_refusal(page *out, const vocab_report *report) {
    size_t n_errors = 0;
    for (size_t i = 0; i < report->findings.n; i++) n_errors += report->findings.at[i].is_error;
    add_styled(out, RED, "refused");
    vocab_buf_add_text(&out->text, ": ");
    vocab_buf_add_count(&out->text, n_errors, "error");
    vocab_buf_add_text(&out->text, ", after reading ");
    vocab_buf_add_count(&out->text, report->n_records, "record");
    if (report->command == VOCAB_COMPILE) vocab_buf_add_text(&out->text, "; no shard was written");
    if (report->command == VOCAB_EXPORT) vocab_buf_add_text(&out->text, "; nothing was written");
}

char *vocab_report_text(const vocab_report *report, bool colour) {
    page out = {.colour = colour};
    for (size_t i = 0; i < report->findings.n; i++) add_finding(&out, &report->findings.at[i]);
    (vocab_report_ok(report) ? add_pass : add_refusal)(&out, report);
    VOCAB_PUSH(&out.text, '\n');
    return vocab_buf_finish(&out.text);
}
