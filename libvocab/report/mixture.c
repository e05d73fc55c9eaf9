#include "report/mixture.h"

#include <inttypes.h>

#include "parse/json.h"
#include "report/table.h"

static double ratio(uint64_t part, uint64_t whole) {
    return whole ? (double)part / (double)whole : 0;
}

static double share_of(const vocab_mixture *mixture, const vocab_mixed_source *source) {
    return ratio(vocab_source_written(source).n_ids, vocab_mixture_written(mixture, false).n_ids);
}

static double fill_of(const vocab_mixture *mixture) {
    const vocab_mix_totals *totals = &mixture->totals;
    return ratio(vocab_mixture_written(mixture, false).n_ids, totals->n_train_rows * totals->pack_length);
}

/* Not by %f, whose decimal mark follows the locale of the program that has loaded the library. */
static void add_decimal(vocab_buf *out, double number, int n_places) {
    uint64_t unit = 1;
    for (int i = 0; i < n_places; i++) unit *= 10;
    uint64_t scaled = (uint64_t)(number * (double)unit + 0.5);
    vocab_buf_printf(out, "%" PRIu64 ".%0*" PRIu64, scaled / unit, n_places, scaled % unit);
}

/* ---- Text ---- */

typedef enum { SOURCE, RECORDS_READ, IDS_READ, DUPLICATES, RECORDS, IDS, SHARE, EPOCHS, N_COLUMNS } column;

static void add_percent(vocab_buf *out, double share) {
    add_decimal(out, 100 * share, 2);
    VOCAB_PUSH(out, '%');
}

static void add_cell(vocab_buf *cell, const void *context, size_t row, size_t which) {
    const vocab_mixture *mixture = context;
    const vocab_mixed_source *source = &mixture->sources.at[row];
    switch (which) {
    case SOURCE: vocab_buf_add_escaped(cell, vocab_str_of(mixture->names.at[row])); break;
    case RECORDS_READ: vocab_buf_add_count(cell, source->read.n_records, NULL); break;
    case IDS_READ: vocab_buf_add_count(cell, source->read.n_ids, NULL); break;
    case DUPLICATES: vocab_buf_add_count(cell, source->duplicates.n_records, NULL); break;
    case RECORDS: vocab_buf_add_count(cell, vocab_source_written(source).n_records, NULL); break;
    case IDS: vocab_buf_add_count(cell, vocab_source_written(source).n_ids, NULL); break;
    case SHARE: add_percent(cell, share_of(mixture, source)); break;
    default: add_decimal(cell, vocab_source_epochs(source), 2);
    }
}

static void add_amount(vocab_buf *out, const char *label, vocab_amount amount) {
    if (!amount.n_records) return;
    vocab_buf_printf(out, "%s: ", label);
    vocab_buf_add_count(out, amount.n_ids, "id");
    vocab_buf_add_text(out, " in ");
    vocab_buf_add_count(out, amount.n_records, "record");
    VOCAB_PUSH(out, '\n');
}

/* These make up the difference between the ids that were read and those that were written. */
static void add_differences(vocab_buf *out, const vocab_mixture *mixture) {
    vocab_mixed_source all = {0};
    for (const vocab_mixed_source *s = mixture->sources.at; s < mixture->sources.at + mixture->sources.n; s++) {
        vocab_amount_add(&all.duplicates, s->duplicates);
        vocab_amount_add(&all.left_out, s->left_out);
        vocab_amount_add(&all.repeats, s->repeats);
    }
    add_amount(out, "duplicates", all.duplicates);
    add_amount(out, "validation", vocab_mixture_written(mixture, true));
    add_amount(out, "left out", all.left_out);
    add_amount(out, "repeats", all.repeats);
}

static void add_packing(vocab_buf *out, const vocab_mixture *mixture) {
    const vocab_mix_totals *totals = &mixture->totals;
    vocab_buf_add_text(out, "packed: ");
    vocab_buf_add_count(out, totals->n_train_rows, "row");
    vocab_buf_printf(out, " of up to %" PRIu32 " ids, ", totals->pack_length);
    add_percent(out, fill_of(mixture));
    vocab_buf_add_text(out, " full");
    if (totals->n_split_records) {
        vocab_buf_add_text(out, "; split ");
        vocab_buf_add_count(out, totals->n_split_records, "longer record");
    }
    VOCAB_PUSH(out, '\n');
}

void vocab_mixture_add_text(vocab_buf *out, const vocab_mixture *mixture) {
    static const vocab_table_column columns[N_COLUMNS] = {
        [SOURCE] = {.heading = "source", .is_text = true},
        [RECORDS_READ] = {.heading = "records in"},
        [IDS_READ] = {.heading = "ids in"},
        [DUPLICATES] = {.heading = "duplicates"},
        [RECORDS] = {.heading = "records out"},
        [IDS] = {.heading = "ids out"},
        [SHARE] = {.heading = "share"},
        [EPOCHS] = {.heading = "epochs"},
    };
    vocab_text_table table = {.columns = columns,
                              .n_columns = N_COLUMNS,
                              .n_rows = mixture->sources.n,
                              .add_cell = add_cell,
                              .context = mixture};
    vocab_text_table_add(out, &table);
    VOCAB_PUSH(out, '\n');
    size_t n_before = out->n;
    add_differences(out, mixture);
    if (mixture->totals.pack_length) add_packing(out, mixture);
    if (out->n > n_before) VOCAB_PUSH(out, '\n');
}

/* ---- JSON ---- */

enum { JSON_PLACES = 6 };

static void add_json_amount(vocab_buf *out, const char *key, vocab_amount amount) {
    vocab_buf_printf(out, ",\n      \"%s\": {\"records\": %" PRIu64 ", \"ids\": %" PRIu64 "}", key, amount.n_records,
                     amount.n_ids);
}

static void add_json_source(vocab_buf *out, const vocab_mixture *mixture, size_t index) {
    const vocab_mixed_source *source = &mixture->sources.at[index];
    vocab_amount written = vocab_source_written(source);
    vocab_buf_add_text(out, "{\"name\": ");
    vocab_json_add_text(out, mixture->names.at[index]);
    vocab_buf_printf(out, ", \"records\": %" PRIu64 ", \"ids\": %" PRIu64 ", \"share\": ", written.n_records,
                     written.n_ids);
    add_decimal(out, share_of(mixture, source), JSON_PLACES);
    vocab_buf_add_text(out, ", \"epochs\": ");
    add_decimal(out, vocab_source_epochs(source), JSON_PLACES);
    add_json_amount(out, "read", source->read);
    add_json_amount(out, "duplicates", source->duplicates);
    add_json_amount(out, "validation", source->validation);
    add_json_amount(out, "left_out", source->left_out);
    add_json_amount(out, "repeats", source->repeats);
    VOCAB_PUSH(out, '}');
}

static void add_json_packing(vocab_buf *out, const vocab_mixture *mixture) {
    const vocab_mix_totals *totals = &mixture->totals;
    if (!totals->pack_length) {
        vocab_buf_add_text(out, "null");
        return;
    }
    vocab_buf_printf(out, "{\"length\": %" PRIu32 ", \"rows\": %" PRIu64 ", \"split_records\": %" PRIu64 ", \"fill\": ",
                     totals->pack_length, totals->n_train_rows, totals->n_split_records);
    add_decimal(out, fill_of(mixture), JSON_PLACES);
    VOCAB_PUSH(out, '}');
}

void vocab_mixture_add_json(vocab_buf *out, const vocab_mixture *mixture) {
    if (!mixture->sources.n) {
        vocab_buf_add_text(out, "null");
        return;
    }
    for (size_t i = 0; i < mixture->sources.n; i++) {
        vocab_buf_add_text(out, i ? ",\n    " : "{\"sources\": [\n    ");
        add_json_source(out, mixture, i);
    }
    vocab_buf_add_text(out, "],\n   \"packing\": ");
    add_json_packing(out, mixture);
    VOCAB_PUSH(out, '}');
}
