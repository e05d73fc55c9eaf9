/* A report as one page: the verdict, the findings, some records, each field, and what was not checked. */
#include "findings/record_text.h"
#include "report/caveats.h"
#include "report/chats.h"
#include "report/html/html.h"
#include "report/mixture.h"

static const char *command_name(vocab_command command) {
    switch (command) {
    case VOCAB_COMPILE: return "compile";
    case VOCAB_MIX: return "mix";
    case VOCAB_CHECK: return "check";
    case VOCAB_VERIFY: return "verify";
    default: return "export";
    }
}

/* The content security policy is a second guard: were any text to get through as markup, it could still run and fetch
 * nothing. */
static void add_head(vocab_buf *out, const vocab_report *report) {
    vocab_buf_printf(out,
                     "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" "
                     "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<title>vocabc %s: %s</title>\n<style>\n%s</style>\n</head>\n",
                     command_name(report->command), vocab_report_ok(report) ? "ok" : "refused", vocab_html_style);
}

static void add_outcome(vocab_buf *out, const vocab_report *report) {
    if (report->output) {
        vocab_buf_add_text(out, " Wrote ");
        vocab_buf_add_size(out, report->n_output_bytes);
        vocab_buf_add_text(out, " to ");
        vocab_html_add_element(out, "code", vocab_str_of(report->output));
        VOCAB_PUSH(out, '.');
    } else if (report->command & (VOCAB_COMPILE | VOCAB_MIX | VOCAB_EXPORT) && !vocab_report_ok(report)) {
        vocab_buf_add_text(out, " No output was written.");
    }
}

static void add_counts(vocab_buf *out, const vocab_report *report) {
    size_t n_errors = report->n_errors, n_warnings = report->findings.n - n_errors;
    if (n_errors) vocab_buf_add_count(out, n_errors, "error");
    vocab_buf_add_text(out, !report->findings.n ? "No findings" : n_errors && n_warnings ? " and " : "");
    if (n_warnings) vocab_buf_add_count(out, n_warnings, "warning");
    vocab_buf_add_text(out, report->has_no_corpus ? ". No corpus was given" : ", ");
    if (!report->has_no_corpus) vocab_add_extent(out, report);
    if (report->n_dropped) {
        vocab_buf_add_text(out, " and dropping ");
        vocab_buf_add_count(out, report->n_dropped, NULL);
    }
    VOCAB_PUSH(out, '.');
}

static void add_verdict(vocab_buf *out, const vocab_report *report) {
    bool ok = vocab_report_ok(report);
    const char *pass = report->has_no_corpus ? "OK: the vocab and the model agree"
                       : report->n_dropped   ? "OK: every id that was kept fits"
                                             : "OK: every id fits";
    vocab_buf_printf(out, "<header class=\"%s\">\n<p class=\"kicker\">vocabc %s</p>\n<h1>%s</h1>\n<p>",
                     ok ? "ok" : "error", command_name(report->command), ok ? pass : "Refused");
    add_counts(out, report);
    add_outcome(out, report);
    if (report->conditions.n) {
        vocab_buf_add_text(out, " <b>It trains ");
        vocab_add_conditions(out, report);
        vocab_buf_add_text(out, ".</b>");
    }
    if (ok && report->has_chats) {
        VOCAB_PUSH(out, ' ');
        vocab_chats_describe(out, report);
        VOCAB_PUSH(out, '.');
    }
    vocab_buf_add_text(out, "</p>\n</header>\n");
}

static const vocab_offender_list *offenders_of(const vocab_report *report, int field) {
    static const vocab_offender_list none;
    for (size_t i = 0; i < report->findings.n; i++)
        if (report->findings.at[i].code == VOCAB_ID_RANGE && report->findings.at[i].field == field)
            return &report->findings.at[i].offenders;
    return &none;
}

static void add_first_records(vocab_buf *out, const vocab_report *report) {
    if (!report->first_records.n || !vocab_report_ok(report)) return;
    vocab_buf_add_text(out, "<section class=\"records ok\">\n<h2>The first records</h2>\n"
                            "<p class=\"sub\">The marked ids are the targets, which carry the loss.</p>\n");
    vocab_buf escaped = {0};
    for (size_t i = 0; i < report->first_records.n; i++, escaped.n = 0) {
        for (vocab_str rest = vocab_str_of(report->first_records.at[i]); rest.n;) {
            vocab_html_add_text(&escaped, vocab_str_take_line(&rest));
            VOCAB_PUSH(&escaped, '\n');
        }
        vocab_buf_add_text(out, "<pre>");
        vocab_add_wrapping_targets(out, vocab_buf_str(&escaped), "<mark>", "</mark>");
        vocab_buf_add_text(out, "</pre>\n");
    }
    vocab_buf_add_text(out, "</section>\n");
    out->failed |= escaped.failed;
    free(escaped.at);
}

static void add_left_out(vocab_buf *out, const vocab_report *report) {
    vocab_buf sentence = {0};
    vocab_add_left_out(&sentence, report);
    vocab_html_add_element(out, "li", vocab_buf_str(&sentence));
    out->failed |= sentence.failed;
    free(sentence.at);
}

static void add_not_checked(vocab_buf *out, const vocab_report *report) {
    const vocab_strings *sentences = &report->not_checked;
    if (!sentences->n && !report->columns_left_out.n) return;
    vocab_buf_add_text(out, "<section>\n<h2>Not checked</h2>\n<ul class=\"notes\">");
    if (report->columns_left_out.n) add_left_out(out, report);
    for (size_t i = 0; i < sentences->n; i++) vocab_html_add_element(out, "li", vocab_str_of(sentences->at[i]));
    vocab_buf_add_text(out, "</ul>\n</section>\n");
}

static void add_mixture(vocab_buf *out, const vocab_mixture *mixture) {
    vocab_buf text = {0};
    vocab_mixture_add_text(&text, mixture);
    vocab_buf_add_text(out, "<section>\n<h2>Mixture</h2>\n<pre>");
    for (vocab_str rest = vocab_str_trim(vocab_buf_str(&text), "\n"); rest.n;) {
        vocab_html_add_text(out, vocab_str_take_line(&rest));
        VOCAB_PUSH(out, '\n');
    }
    vocab_buf_add_text(out, "</pre>\n</section>\n");
    out->failed |= text.failed;
    free(text.at);
}

char *vocab_report_html(const vocab_report *report) {
    vocab_buf out = {0};
    add_head(&out, report);
    vocab_buf_add_text(&out, "<body>\n<main>\n");
    add_verdict(&out, report);
    for (size_t i = 0; i < report->findings.n; i++) vocab_html_add_finding(&out, &report->findings.at[i]);
    if (report->mixture.sources.n) add_mixture(&out, &report->mixture);
    add_first_records(&out, report);
    for (size_t i = 0; i < report->n_fields; i++)
        vocab_html_add_field(&out, vocab_view_of(report, i), offenders_of(report, i));
    add_not_checked(&out, report);
    if (vocab_report_ok(report)) vocab_html_add_element(&out, "p", vocab_str_of(vocab_next_step(report)));
    vocab_buf_printf(&out,
                     "<footer>vocabc " VOCAB_VERSION
                     ", device %s. Bars' heights are logarithmic.</footer>\n</main>\n</body>\n</html>\n",
                     report->device);
    return vocab_buf_finish(&out);
}
