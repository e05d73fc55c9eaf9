#include "report/caveats.h"

#include "findings/wording.h"

enum { MAX_COLUMNS_NAMED = 20 };

void vocab_add_conditions(vocab_buf *out, const vocab_report *report) {
    for (size_t i = 0; i < report->conditions.n; i++)
        vocab_buf_printf(out, "%s %s", i ? ", and" : "only if", report->conditions.at[i]);
}

void vocab_add_left_out(vocab_buf *out, const vocab_report *report) {
    const vocab_strings *names = &report->columns_left_out;
    vocab_buf_printf(out, "%s left out, and so not %s: ", names->n == 1 ? "a column was" : "columns were",
                     report->output ? "checked or stored" : "checked");
    for (size_t i = 0; i < VOCAB_MIN(names->n, MAX_COLUMNS_NAMED); i++) {
        if (i) vocab_buf_add_text(out, ", ");
        vocab_add_token(out, vocab_str_of(names->at[i]));
    }
    if (names->n > MAX_COLUMNS_NAMED) vocab_buf_printf(out, " and %zu more", names->n - MAX_COLUMNS_NAMED);
}

void vocab_add_extent(vocab_buf *out, const vocab_report *report) {
    vocab_buf_add_text(out, vocab_counts_calls(report) ? "after checking " : "after reading ");
    if (vocab_counts_calls(report))
        vocab_buf_add_count(out, report->n_calls, "call");
    else
        vocab_buf_add_count(out, report->n_records, "record");
}

const char *vocab_next_step(const vocab_report *report) {
    if (report->is_observed) return "If training still crashes, run it on the CPU, which names the line at fault.";
    if (report->has_no_corpus) return "If training still crashes, check its data too: vocabc check CORPUS.";
    if (report->has_live_model || report->command != VOCAB_CHECK)
        return "If training still crashes, run the script with `vocabc trace`, which sees what the collator makes too.";
    return "If training still crashes, call vocabc.check(dataset, model=model, vocab=tokenizer) just before it.";
}
