#include "mix/progress.h"

bool vocab_mix_progress_report(void *context, const vocab_progress *of_pass) {
    vocab_mix_progress *whole = context;
    if (of_pass->n_bytes_total) {
        double n_passes = (double)whole->n_passes_done + (double)of_pass->n_bytes_done / (double)of_pass->n_bytes_total;
        whole->latest.n_bytes_done = (uint64_t)(n_passes / (double)whole->n_passes * (double)whole->n_source_bytes);
        whole->latest.n_bytes_total = whole->n_source_bytes;
        whole->latest.n_records = of_pass->n_records;
    }
    whole->latest.first_error = of_pass->first_error;
    whole->latest.notice = of_pass->notice;
    return !whole->job->on_progress || whole->job->on_progress(whole->job->progress_context, &whole->latest);
}
