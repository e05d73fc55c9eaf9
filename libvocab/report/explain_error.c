/* From PyTorch's error to the findings that prevent it, and the command to run next. */
#include "findings/symptoms.h"
#include "formats/text/stream.h"
#include "report/explain.h"

static const char on_cuda[] =
    "The line in a CUDA traceback is usually not the culprit. Kernels run in the background, so a failed one is "
    "reported by whichever call next waits for the GPU, and every call after that fails too.";
static const char with_no_cause[] =
    "This error does not name its cause. If the whole log has lines with \"Assertion\" further up, they do.";
static const char next_step[] =
    "\nTo find the record and the table, run your script under the vocabc that pip\ninstalls. It stops after one pass "
    "over the data:\n\n    vocabc trace train.py ARGUMENTS\n\nIn a notebook, call vocabc.check(trainer) or "
    "vocabc.check(loader, model=model).\n`vocabc explain NAME` gives the causes and fixes of a finding.\n";

static bool has_found(const vocab_symptom_search *search, vocab_symptom_kind kind) {
    for (vocab_code code = 0; code < VOCAB_N_CODES; code++)
        for (size_t i = 0; i < VOCAB_MAX_SYMPTOMS; i++)
            if (search->is_found[code][i] && vocab_descriptor_at(code)->symptoms[i].kind == kind) return true;
    return false;
}

/* Adds each finding that was found by a symptom of the wanted sort to `findings`, and those symptoms to `errors`. */
static void list_found(const vocab_symptom_search *search, bool wants_later, vocab_strings *errors,
                       vocab_buf *findings) {
    for (vocab_code code = 0; code < VOCAB_N_CODES; code++) {
        const vocab_descriptor *finding = vocab_descriptor_at(code);
        for (size_t i = 0, n_found = 0; i < VOCAB_MAX_SYMPTOMS; i++) {
            if (!search->is_found[code][i] || (finding->symptoms[i].kind == VOCAB_LATER_ON_CUDA) != wants_later)
                continue;
            vocab_strings_add_once(errors, vocab_str_of(finding->symptoms[i].text));
            if (!n_found++) vocab_explain_summary(findings, finding);
        }
    }
}

/* The errors that follow a failed kernel could come from any finding, so they count only if there is no other. */
static vocab_status explain_found(const vocab_symptom_search *search, char **out, vocab_error *err) {
    bool has_assertion = has_found(search, VOCAB_ON_CUDA), has_later = has_found(search, VOCAB_LATER_ON_CUDA);
    bool has_cause = has_assertion || has_found(search, VOCAB_ON_CPU);
    if (!has_cause && !has_later)
        return vocab_fail(err, VOCAB_ERR_USAGE,
                          "this holds no error that vocabc knows to come from ids or labels; `vocabc trace train.py` "
                          "checks a script for them anyway");
    vocab_buf page = {0}, findings = {0};
    vocab_strings errors = {0};
    list_found(search, !has_cause, &errors, &findings);
    vocab_buf_printf(&page, "This holds %s like:\n\n", errors.n == 1 ? "an error" : "errors");
    for (size_t i = 0; i < errors.n; i++) vocab_buf_printf(&page, "    %s\n", errors.at[i]);
    vocab_buf_printf(&page, "\nFindings that prevent %s:\n\n", errors.n == 1 ? "it" : "them");
    vocab_buf_add_str(&page, vocab_buf_str(&findings));
    if (has_assertion || has_later) vocab_explain_paragraph(&page, on_cuda);
    if (!has_cause) vocab_explain_paragraph(&page, with_no_cause);
    vocab_buf_add_text(&page, next_step);
    page.failed |= findings.failed || errors.failed;
    free(findings.at);
    vocab_strings_free(&errors);
    return (*out = vocab_buf_finish(&page)) ? VOCAB_OK : vocab_fail_memory(err);
}

vocab_status vocab_explain_error(const char *text, char **out, vocab_error *err) {
    vocab_symptom_search search = {0};
    *out = NULL;
    vocab_status rc = vocab_symptoms_find(&search, vocab_str_of(text), err);
    if (!rc) rc = explain_found(&search, out, err);
    vocab_symptom_search_free(&search);
    return rc;
}

static vocab_status search_log(const vocab_input *log, vocab_symptom_search *search, vocab_error *err) {
    vocab_text_stream *stream;
    vocab_buf piece = {0};
    vocab_status rc = vocab_text_stream_open(log, &stream, err);
    while (!rc && !vocab_text_stream_has_ended(stream)) {
        piece.n = 0;
        rc = vocab_text_stream_read(stream, &piece, err);
        if (!rc) rc = vocab_symptoms_find(search, vocab_buf_str(&piece), err);
    }
    vocab_text_stream_free(stream);
    free(piece.at);
    return rc;
}

vocab_status vocab_explain_log(const char *path, char **out, vocab_error *err) {
    vocab_symptom_search search = {0};
    vocab_input log = {.path = (char *)path, .reading = &(vocab_reading){0}};
    *out = NULL;
    vocab_status rc = search_log(&log, &search, err);
    if (!rc) rc = explain_found(&search, out, err);
    vocab_symptom_search_free(&search);
    return rc;
}
