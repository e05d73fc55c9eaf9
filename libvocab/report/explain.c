/* The descriptors of findings for a terminal, as Markdown and as roff. PyTorch's messages are never wrapped, so that a
 * search for them finds the page. */
#include "report/explain.h"

#include "findings/catalogue.h"

enum { TERMINAL_COLUMNS = 80, MARKDOWN_COLUMNS = 120, NAME_COLUMNS = 21 };

/* Each severity has a section. */
static const struct {
    const char *heading, *noun, *intro;
} sections[] = {
    [VOCAB_SEVERITY_ERROR] =
        {"Errors", "error",
         "An error refuses the data, with exit status 1. `--allow CODE` makes most of them warnings."},
    [VOCAB_SEVERITY_WARNING] = {"Warnings", "warning", "A warning refuses the data only under `--strict`."},
    [VOCAB_SEVERITY_HINT] = {"Hints", "hint of id-range",
                             "An `id-range` finding has the first of these that applies, which selects its advice."},
};

static const struct {
    const char *heading, *tag;
} symptom_kinds[] = {[VOCAB_ON_CUDA] = {"On CUDA", "CUDA"},
                     [VOCAB_LATER_ON_CUDA] = {"On CUDA, from some later call", "CUDA"},
                     [VOCAB_ON_CPU] = {"On the CPU", "CPU"}};

static const char symptoms_intro[] = "Left as it is, the data fails in PyTorch with an error such as:";

static void add_each(vocab_buf *out, vocab_severity severity, void (*add)(vocab_buf *, const vocab_descriptor *)) {
    for (size_t i = 0; vocab_descriptor_at(i); i++)
        if (vocab_descriptor_at(i)->severity == severity) add(out, vocab_descriptor_at(i));
}

/* What is in backticks counts as one word, so that it can be copied. */
static size_t word_length(const char *text) {
    size_t n_bytes = 0;
    for (bool is_code = false; text[n_bytes] && (is_code || text[n_bytes] != ' '); n_bytes++)
        is_code ^= text[n_bytes] == '`';
    return n_bytes;
}

/* Goes on from `column`, and indents the later lines. */
static void add_wrapped(vocab_buf *out, const char *text, size_t column, size_t indent, size_t n_columns) {
    for (bool is_first = true; *text; is_first = false) {
        size_t n_bytes = word_length(text);
        bool breaks = !is_first && column + 1 + n_bytes > n_columns;
        if (breaks) vocab_buf_printf(out, "\n%*s", (int)indent, "");
        if (!breaks && !is_first) VOCAB_PUSH(out, ' ');
        column = (breaks ? indent : column + !is_first) + n_bytes;
        vocab_buf_add(out, text, n_bytes);
        text += n_bytes + (text[n_bytes] == ' ');
    }
    VOCAB_PUSH(out, '\n');
}

static void add_paragraph(vocab_buf *out, const char *label, const char *text, size_t n_columns) {
    vocab_buf_printf(out, "\n%s", label);
    add_wrapped(out, text, strlen(label), 0, n_columns);
}

/* Indented, which suits both a terminal and Markdown. */
static void add_symptoms(vocab_buf *out, const vocab_descriptor *entry) {
    for (vocab_symptom_kind kind = 0; kind < VOCAB_COUNT(symptom_kinds); kind++) {
        for (size_t i = 0, n_shown = 0; i < vocab_count_symptoms(entry); i++) {
            if (entry->symptoms[i].kind != kind) continue;
            if (!n_shown++) vocab_buf_printf(out, "\n    # %s\n", symptom_kinds[kind].heading);
            vocab_buf_printf(out, "    %s\n", entry->symptoms[i].text);
        }
    }
}

static void add_body(vocab_buf *out, const vocab_descriptor *entry, const char *fix_label, size_t n_columns) {
    add_paragraph(out, "", entry->causes, n_columns);
    add_paragraph(out, fix_label, entry->fixes, n_columns);
    if (!vocab_count_symptoms(entry)) return;
    add_paragraph(out, "", symptoms_intro, n_columns);
    add_symptoms(out, entry);
}

/* ---- The terminal ---- */

void vocab_explain_paragraph(vocab_buf *out, const char *text) {
    add_paragraph(out, "", text, TERMINAL_COLUMNS);
}

void vocab_explain_summary(vocab_buf *out, const vocab_descriptor *entry) {
    vocab_buf_printf(out, "  %-*s", NAME_COLUMNS, entry->name);
    add_wrapped(out, entry->summary, NAME_COLUMNS + 2, NAME_COLUMNS + 2, TERMINAL_COLUMNS);
}

static void list_all(vocab_buf *out) {
    for (vocab_severity severity = 0; severity < VOCAB_COUNT(sections); severity++) {
        vocab_buf_printf(out, "%s%s:\n", sections[severity].heading,
                         severity == VOCAB_SEVERITY_HINT ? " of id-range" : "");
        add_each(out, severity, vocab_explain_summary);
        VOCAB_PUSH(out, '\n');
    }
    vocab_buf_add_text(out, "`vocabc explain NAME` gives the causes and fixes of each.\n");
}

static void explain_one(vocab_buf *out, size_t index) {
    const vocab_descriptor *entry = vocab_descriptor_at(index);
    vocab_buf_printf(out, "%s (%s): ", entry->name, sections[entry->severity].noun);
    add_wrapped(out, entry->summary, out->n, 0, TERMINAL_COLUMNS);
    add_body(out, entry, "Fix: ", TERMINAL_COLUMNS);
    if (index != VOCAB_ID_RANGE) return;
    vocab_buf_add_text(out, "\nIts hints, which `vocabc explain` takes too:\n\n");
    add_each(out, VOCAB_SEVERITY_HINT, vocab_explain_summary);
}

vocab_status vocab_explain(const char *name, char **out, vocab_error *err) {
    vocab_buf page = {0};
    *out = NULL;
    if (name && strpbrk(name, " \n")) return vocab_explain_error(name, out, err);
    if (name) {
        size_t index;
        VOCAB_TRY(vocab_descriptor_named(vocab_str_of(name), &index, err));
        explain_one(&page, index);
    } else {
        list_all(&page);
    }
    return (*out = vocab_buf_finish(&page)) ? VOCAB_OK : vocab_fail_memory(err);
}

/* ---- Markdown ---- */

static void add_table_row(vocab_buf *out, const vocab_descriptor *entry) {
    vocab_buf_printf(out, "| [`%s`](#%s) | %s |", entry->name, entry->name, entry->summary);
    if (entry->severity != VOCAB_SEVERITY_HINT) vocab_buf_printf(out, " %s |", entry->counts ? entry->counts : "run");
    VOCAB_PUSH(out, '\n');
}

static void add_markdown_entry(vocab_buf *out, const vocab_descriptor *entry) {
    vocab_buf_printf(out, "\n### %s\n", entry->name);
    add_body(out, entry, "**Fix:** ", MARKDOWN_COLUMNS);
}

void vocab_explain_markdown(vocab_buf *out) {
    vocab_buf_add_text(out, "<!-- Made by `make docs` from libvocab/findings/descriptors/. -->\n# Findings\n\n"
                            "`vocabc explain NAME` prints each of these entries. [Reports](reports.md) describes how a "
                            "finding is shown.\n");
    for (vocab_severity severity = 0; severity < VOCAB_COUNT(sections); severity++) {
        vocab_buf_printf(out, "\n## %s\n\n%s\n", sections[severity].heading, sections[severity].intro);
        vocab_buf_add_text(out, severity == VOCAB_SEVERITY_HINT
                                    ? "\n| hint | when |\n|---|---|\n"
                                    : "\n| code | when | it counts each |\n|---|---|---|\n");
        add_each(out, severity, add_table_row);
        add_each(out, severity, add_markdown_entry);
    }
}

/* ---- Roff ---- */

void vocab_buf_add_roff(vocab_buf *out, const char *text, bool is_prose) {
    static const char *const escapes[128] = {['-'] = "\\-", ['\\'] = "\\e", ['`'] = "\\(ga", ['\''] = "\\(aq"};
    bool is_code = false;
    for (const char *at = text; *at; at++) {
        unsigned char byte = *at;
        if (byte == '.' && (at == text || at[-1] == '\n')) vocab_buf_add_text(out, "\\&");
        if (byte == '`' && is_prose)
            vocab_buf_add_text(out, (is_code = !is_code) ? "\\fB" : "\\fR");
        else if (byte < VOCAB_COUNT(escapes) && escapes[byte])
            vocab_buf_add_text(out, escapes[byte]);
        else
            VOCAB_PUSH(out, *at);
    }
}

static void add_roff_paragraph(vocab_buf *out, const char *request, const char *text) {
    vocab_buf_add_text(out, request);
    vocab_buf_add_roff(out, text, true);
    VOCAB_PUSH(out, '\n');
}

static void add_roff_entry(vocab_buf *out, const vocab_descriptor *entry) {
    add_roff_paragraph(out, ".TP\n.B ", entry->name);
    add_roff_paragraph(out, "When: ", entry->summary);
    add_roff_paragraph(out, ".IP\n", entry->causes);
    add_roff_paragraph(out, ".IP\nFix: ", entry->fixes);
    if (!vocab_count_symptoms(entry)) return;
    add_roff_paragraph(out, ".IP\n", symptoms_intro);
    vocab_buf_add_text(out, ".IP\n.EX\n");
    for (size_t i = 0; i < vocab_count_symptoms(entry); i++) {
        vocab_buf_printf(out, "%s: ", symptom_kinds[entry->symptoms[i].kind].tag);
        vocab_buf_add_roff(out, entry->symptoms[i].text, false);
        VOCAB_PUSH(out, '\n');
    }
    vocab_buf_add_text(out, ".EE\n");
}

void vocab_explain_roff(vocab_buf *out) {
    vocab_buf_add_text(out, ".SH FINDINGS\n");
    for (vocab_severity severity = 0; severity < VOCAB_COUNT(sections); severity++) {
        add_roff_paragraph(out, ".SS ", sections[severity].heading);
        add_roff_paragraph(out, "", sections[severity].intro);
        add_each(out, severity, add_roff_entry);
    }
}
