/* Makes a report from the state of a run. */
#include "findings/findings.h"

#include <inttypes.h>

#include "findings/catalogue.h"
#include "findings/conditions.h"

static void free_finding(vocab_finding *finding) {
    free(finding->message.at);
    free(finding->help.at);
    free(finding->offenders.at);
    vocab_strings_free(&finding->notes);
    for (size_t i = 0; i < finding->n_examples; i++) free(finding->examples[i].token.at);
}

static bool finding_failed(const vocab_finding *finding) {
    for (size_t i = 0; i < finding->n_examples; i++)
        if (finding->examples[i].token.failed) return true;
    return finding->message.failed || finding->help.failed || finding->notes.failed || finding->offenders.failed;
}

static vocab_finding_example example_from(const vocab_example *counted, const vocab_field *field) {
    vocab_finding_example example = {.at = *counted};
    vocab_place *place = &example.at.place;
    vocab_str token;
    if (vocab_is_unplaced(place->record) || vocab_is_unplaced(place->line)) *place = vocab_whole_file(place->file);
    if (!field || !field->tokens) return example;
    example.is_class = vocab_field_is_classes(field);
    example.has_token = *counted->id && vocab_tokens_get(field->tokens, vocab_example_id(counted), &token);
    if (example.has_token) vocab_buf_add_str(&example.token, token);
    return example;
}

/* A finding with its message and examples, and no advice yet. The examples borrow their paths from the run. */
static vocab_finding finding_from(const vocab_fault *fault, const vocab_run_state *state) {
    const vocab_descriptor *descriptor = vocab_descriptor_at(fault->code);
    vocab_finding finding = {
        .code = fault->code,
        .is_error = vocab_fault_refuses(fault, state->policy),
        .field = fault->field,
        .count = fault->count,
        .n_examples = fault->n_examples,
    };
    vocab_wording w = vocab_wording_of(&finding, state);
    for (size_t i = 0; i < fault->n_examples; i++) finding.examples[i] = example_from(&fault->examples[i], w.field);
    if (descriptor->write_message)
        descriptor->write_message(&w);
    else
        vocab_say_counted(&w, descriptor->message, descriptor->counts);
    return finding;
}

static void advise(vocab_finding *finding, const vocab_run_state *state) {
    const vocab_descriptor *descriptor = vocab_descriptor_at(finding->code);
    vocab_wording w = vocab_wording_of(finding, state);
    if (descriptor->advise) descriptor->advise(&w);
    if (w.help->n || !descriptor->help) return;
    vocab_buf_add_text(w.help, descriptor->help);
    if (descriptor->repair) vocab_help_or_repair(&w, descriptor->repair);
}

static bool add_finding(vocab_report *report, const vocab_fault *fault, const vocab_run_state *state) {
    if (!VOCAB_RESERVE(&report->findings, 1)) return false;
    vocab_finding *finding = &report->findings.at[report->findings.n++];
    *finding = finding_from(fault, state);
    report->n_errors += finding->is_error;
    advise(finding, state);
    for (size_t i = 0; i < finding->n_examples; i++) {
        vocab_place *place = &finding->examples[i].at.place;
        vocab_strings_take(&report->files, strdup(place->file));
        if (report->files.failed) return false;
        place->file = report->files.at[report->files.n - 1];
    }
    return !finding_failed(finding);
}

static bool add_findings(vocab_report *report, const vocab_run_state *state, bool errors) {
    for (size_t i = 0; i < state->faults.n; i++) {
        const vocab_fault *fault = &state->faults.at[i];
        if (vocab_fault_refuses(fault, state->policy) == errors && !add_finding(report, fault, state)) return false;
    }
    return true;
}

static bool copy_strings(vocab_strings *to, const vocab_strings *from) {
    for (size_t i = 0; i < from->n; i++) vocab_strings_take(to, strdup(from->at[i]));
    return !to->failed && !from->failed;
}

/* The columns of a compiled folder are its fields. */
static bool list_columns(vocab_report *report, const vocab_run_state *state) {
    for (size_t i = 0; state->is_compiled && i < state->n_fields; i++)
        vocab_strings_take(&report->columns_read, strdup(state->fields[i].name));
    return copy_strings(&report->columns_read, &state->columns_read) &&
           copy_strings(&report->columns_left_out, &state->columns_left_out);
}

vocab_report *vocab_report_from(const vocab_run_state *state) {
    vocab_report *report = malloc(sizeof *report);
    if (!report) return NULL;
    *report = (vocab_report){
        .read_compiled = state->is_compiled,
        .has_no_corpus = state->has_no_corpus,
        .has_live_model = state->request.is_live,
        .has_chats = state->request.has_chats,
        .date = state->request.date,
        .part = state->part,
        .n_records = state->n_records,
        .n_dropped = vocab_count_dropped(state),
        .n_fields = state->n_fields,
    };
    for (size_t i = 0; i < state->n_fields; i++) {
        report->fields[i] = state->fields[i];
        report->fields[i].tokens = NULL;
        report->stats[i] = state->stats[i];
    }
    vocab_list_conditions(state, &report->conditions);
    if (state->mixture.totals.n_train_rows) vocab_mixture_copy(&report->mixture, &state->mixture);
    if (!report->conditions.failed && !vocab_mixture_failed(&report->mixture) && add_findings(report, state, true) &&
        add_findings(report, state, false) && list_columns(report, state) &&
        copy_strings(&report->not_checked, &state->not_checked))
        return report;
    vocab_report_free(report);
    return NULL;
}

bool vocab_report_ok(const vocab_report *report) {
    return !report->n_errors;
}

void vocab_report_free(vocab_report *report) {
    if (!report) return;
    for (size_t i = 0; i < report->findings.n; i++) free_finding(&report->findings.at[i]);
    free(report->findings.at);
    vocab_strings_free(&report->conditions);
    vocab_strings_free(&report->columns_read);
    vocab_strings_free(&report->columns_left_out);
    vocab_strings_free(&report->not_checked);
    vocab_strings_free(&report->first_records);
    vocab_strings_free(&report->files);
    vocab_strings_free(&report->exported);
    vocab_mixture_free(&report->mixture);
    free(report->profiles);
    free(report->output);
    free(report);
}

void vocab_describe_first_error(const vocab_run_state *state, vocab_buf *out) {
    vocab_finding finding = finding_from(vocab_faults_first_error(&state->faults, state->policy), state);
    const vocab_example *first = &finding.examples[0].at;
    vocab_buf_printf(out, "%s at ", vocab_code_name(finding.code));
    vocab_buf_add_escaped(out, vocab_str_of(first->place.file));
    if (first->place.line != VOCAB_NOWHERE) vocab_buf_printf(out, ":%" PRId64, first->place.line);
    vocab_buf_add_text(out, ": ");
    vocab_buf_add_escaped(out, *first->detail ? vocab_str_of(first->detail) : vocab_buf_str(&finding.message));
    out->failed |= finding_failed(&finding);
    free_finding(&finding);
}
