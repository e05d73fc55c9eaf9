#include "validate/mixture.h"

#include <inttypes.h>

#include "base/limits.h"

static vocab_amount less(vocab_amount amount, vocab_amount part) {
    return (vocab_amount){.n_records = amount.n_records - part.n_records, .n_ids = amount.n_ids - part.n_ids};
}

vocab_amount vocab_source_available(const vocab_mixed_source *source) {
    return less(less(source->read, source->duplicates), source->validation);
}

vocab_amount vocab_source_written(const vocab_mixed_source *source) {
    vocab_amount written = less(vocab_source_available(source), source->left_out);
    vocab_amount_add(&written, source->repeats);
    return written;
}

double vocab_source_epochs(const vocab_mixed_source *source) {
    uint64_t n_available = vocab_source_available(source).n_ids;
    return n_available ? (double)vocab_source_written(source).n_ids / (double)n_available : 0;
}

void vocab_mixture_copy(vocab_mixture *to, const vocab_mixture *from) {
    to->totals = from->totals;
    for (size_t i = 0; i < from->sources.n; i++) {
        vocab_strings_take(&to->names, strdup(from->names.at[i]));
        if (!to->names.failed) VOCAB_PUSH(&to->sources, from->sources.at[i]);
    }
}

void vocab_mixture_free(vocab_mixture *mixture) {
    vocab_strings_free(&mixture->names);
    VOCAB_RELEASE(&mixture->sources);
}

vocab_amount vocab_mixture_written(const vocab_mixture *mixture, bool is_validation) {
    vocab_amount total = {0};
    for (size_t i = 0; i < mixture->sources.n; i++) {
        const vocab_mixed_source *source = &mixture->sources.at[i];
        vocab_amount_add(&total, is_validation ? source->validation : vocab_source_written(source));
    }
    return total;
}

vocab_status vocab_mixture_check_ids(const vocab_mixture *mixture, bool is_validation, const vocab_field_stats *stats,
                                     vocab_error *err) {
    uint64_t n_expected = vocab_mixture_written(mixture, is_validation).n_ids, n_found = 0;
    for (size_t i = 0; i < VOCAB_MAX_FIELDS; i++)
        if (mixture->totals.counted_fields >> i & 1) n_found += stats[i].n_ids;
    if (n_found == n_expected) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_INTERNAL,
                      "the mixture should have %" PRIu64 " ids, and has %" PRIu64
                      ". This is a fault of vocabc or of the hardware, and not of the data",
                      n_expected, n_found);
}
