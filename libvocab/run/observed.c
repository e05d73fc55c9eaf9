/* Fills a run's state from a caller's observations, so that they get the same findings as a corpus would. */
#include <inttypes.h>
#include <stdio.h>

#include "findings/findings.h"
#include "run/bad_records.h"
#include "run/destinations.h"

typedef struct {
    vocab_run_state state;
    vocab_observed_run observed;
    vocab_field fields[VOCAB_MAX_FIELDS];
    uint64_t *counts[VOCAB_MAX_FIELDS]; /* NULL where the rows are unknown, or too many to count */
} observed_check;

/* ---- Fields ---- */

static vocab_table_kind kind_of(const vocab_observed_table *table) {
    if (table->kind == VOCAB_OBSERVED_TOKENS) return table->has_ignore ? VOCAB_TABLE_LM_HEAD : VOCAB_TABLE_EMBEDDING;
    bool has_class_counts = table->kind == VOCAB_OBSERVED_CLASSES && table->n_rows && table->n_rows <= VOCAB_MAX_ROWS;
    return has_class_counts ? VOCAB_TABLE_CLASS_HEAD : VOCAB_TABLE_GENERIC;
}

/* A long name loses its first parts, since the last say the most. A name that is taken gets a number. */
static void name_field(observed_check *c, vocab_field *field, const char *name) {
    enum { MAX_BYTES = sizeof field->name - sizeof " #64" };
    while (strlen(name) > MAX_BYTES && strchr(name, '.')) name = strchr(name, '.') + 1;
    vocab_str shown = vocab_clip(vocab_str_of(name), MAX_BYTES);
    snprintf(field->name, sizeof field->name, "%.*s", (int)shown.n, shown.at);
    for (int number = 2; vocab_find_field(c->fields, c->state.n_fields, field->name) != VOCAB_NO_FIELD; number++)
        snprintf(field->name + shown.n, sizeof field->name - shown.n, " #%d", number);
}

static void describe_field(observed_check *c, vocab_field *field, const vocab_observed_table *table) {
    name_field(c, field, table->name);
    field->role = table->has_ignore ? VOCAB_ROLE_LABEL : VOCAB_ROLE_INPUT;
    field->type = table->kind == VOCAB_OBSERVED_PROBABILITIES ? VOCAB_VALUES_FLOATS : VOCAB_VALUES_IDS;
    field->table.kind = kind_of(table);
    field->table.n_rows = table->has_rows ? table->n_rows : VOCAB_MAX_ROWS;
    if (!table->has_rows) return;
    field->table.origin = VOCAB_SIZE_FROM_MODEL;
    snprintf(field->table.size_from, sizeof field->table.size_from, "%s", table->size_from);
}

static void count_id(observed_check *c, size_t field, int64_t id, uint64_t count) {
    const vocab_observed_table *table = &c->observed.fields[field]->table;
    vocab_field_stats *stats = &c->state.stats[field];
    int64_t n_rows = table->n_rows;
    stats->n_ids += count;
    if (table->has_ignore && id == table->ignore) {
        stats->n_ignored += count;
        return;
    }
    if (table->wraps && id < 0 && id >= -n_rows) id += n_rows;
    stats->min = VOCAB_MIN(stats->min, id);
    stats->max = VOCAB_MAX(stats->max, id);
    if (table->has_rows && (id < 0 || id >= n_rows)) {
        stats->n_offenders += count;
        vocab_offenders_add_counted(&c->state.monitor.offenders[field], &c->fields[field], (vocab_offender){id, count});
    } else if (c->counts[field]) {
        c->counts[field][id] += count;
    }
}

static void add_fault(observed_check *c, int field) {
    const vocab_observed_field *seen = c->observed.fields[field];
    vocab_faults *faults = &c->state.faults;
    for (size_t i = 0; i < seen->n_examples; i++) {
        const vocab_observed_offender *offender = &seen->examples[i];
        vocab_place place = {.file = seen->table.file,
                             .line = seen->table.line,
                             .record = offender->record,
                             .position = offender->position};
        vocab_example *example = vocab_faults_count(faults, VOCAB_ID_RANGE, field, place);
        if (c->fields[field].type == VOCAB_VALUES_IDS) vocab_example_set_id(example, offender->id);
        if (offender->detail) vocab_example_describe(example, "%s", offender->detail);
    }
    if (!faults->failed) faults->at[faults->n - 1].count = c->state.stats[field].n_offenders;
}

static vocab_status add_field(observed_check *c, const vocab_observed_field *seen, vocab_error *err) {
    const vocab_observed_table *table = &seen->table;
    size_t field = c->state.n_fields;
    vocab_field_stats *stats = &c->state.stats[field];
    if (table->has_rows && table->n_rows > UINT32_MAX)
        return vocab_fail(err, VOCAB_ERR_LIMIT, "%s has more rows than a report takes: %" PRIu64, table->name,
                          table->n_rows);
    describe_field(c, &c->fields[field], table);
    c->observed.fields[c->state.n_fields++] = seen;

    bool is_countable = table->has_rows && table->n_rows && table->n_rows <= VOCAB_MAX_ROWS;
    if (is_countable && !(c->counts[field] = calloc(table->n_rows, sizeof(uint64_t)))) return vocab_fail_memory(err);
    *stats = VOCAB_NO_STATS;
    stats->longest = seen->longest;
    stats->n_ids = seen->n_probabilities;
    stats->n_offenders = seen->n_bad_probabilities;
    for (size_t i = 0; i < seen->n_distinct; i++)
        if (seen->counts[i]) count_id(c, field, seen->ids[i], seen->counts[i]);

    if (!stats->n_offenders != !seen->n_examples)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s has %" PRIu64 " offenders, but %zu examples of them", table->name,
                          stats->n_offenders, seen->n_examples);
    if (stats->n_offenders) add_fault(c, field);
    return VOCAB_OK;
}

static vocab_status add_fields(observed_check *c, const vocab_observations *observations, vocab_error *err) {
    size_t n_faulty = 0, n_sound = 0;
    for (size_t i = 0; i < observations->n_fields; i++) n_faulty += observations->fields[i].n_examples > 0;
    for (size_t i = 0; i < observations->n_fields && c->state.n_fields < VOCAB_MAX_FIELDS; i++) {
        const vocab_observed_field *seen = &observations->fields[i];
        if (seen->n_examples || n_faulty + n_sound++ < VOCAB_MAX_FIELDS) VOCAB_TRY(add_field(c, seen, err));
    }
    size_t n_left_out = observations->n_fields - c->state.n_fields;
    if (n_left_out)
        vocab_strings_take(&c->state.not_checked,
                           vocab_format("a report has room for %d tables, so %zu more were checked but are not shown",
                                        VOCAB_MAX_FIELDS, n_left_out));
    return VOCAB_OK;
}

/* ---- Bad records ---- */

static int by_place(const vocab_bad_record *a, const vocab_bad_record *b) {
    int order = strcmp(a->place.file, b->place.file);
    return order ? order : (a->place.record > b->place.record) - (a->place.record < b->place.record);
}

static int by_place_and_field(const void *first, const void *second) {
    const vocab_bad_record *a = first, *b = second;
    int order = by_place(a, b);
    return order ? order : a->field - b->field;
}

static void gather_bad_records(observed_check *c) {
    vocab_bad_records *all = &c->observed.bad_records;
    for (size_t field = 0; field < c->state.n_fields; field++) {
        const vocab_observed_field *seen = c->observed.fields[field];
        vocab_bad_record bad = {.place = vocab_whole_file(seen->dataset), .code = VOCAB_ID_RANGE, .field = field};
        for (size_t i = 0; i < seen->n_bad_records; i++) {
            bad.place.record = seen->bad_records[i];
            VOCAB_PUSH(all, bad);
        }
    }
    if (!all->n) return;
    qsort(all->at, all->n, sizeof *all->at, by_place_and_field);
    size_t n_kept = 1;
    for (size_t i = 1; i < all->n; i++)
        if (by_place(&all->at[i], &all->at[n_kept - 1])) all->at[n_kept++] = all->at[i];
    all->n = n_kept;
}

static vocab_status list_bad_records(const observed_check *c, const vocab_job *job, vocab_error *err) {
    vocab_bad_list list = {0};
    vocab_batch batch = {.fields = c->fields, .bad_records = c->observed.bad_records};
    vocab_status rc = vocab_bad_list_open(&list, job, err);
    if (!rc && list.file) rc = vocab_bad_list_add(&list, &batch, &(vocab_unit_extent){0}, err);
    if (!rc) rc = vocab_bad_list_finish(&list, err);
    vocab_bad_list_free(&list);
    return rc;
}

/* ---- The report ---- */

static vocab_status fill_state(observed_check *c, const vocab_observations *observations, vocab_error *err) {
    vocab_run_state *state = &c->state;
    state->fields = c->fields;
    state->counts = c->counts;
    state->observed = &c->observed;
    state->n_records = observations->n_records;
    state->is_partial = observations->is_sample;
    for (size_t i = 0; i < observations->n_not_checked; i++)
        vocab_strings_take(&state->not_checked, strdup(observations->not_checked[i]));
    VOCAB_TRY(add_fields(c, observations, err));
    gather_bad_records(c);
    bool failed = state->faults.failed || c->observed.bad_records.failed;
    return failed || vocab_id_monitor_failed(&state->monitor, state->n_fields) ? vocab_fail_memory(err) : VOCAB_OK;
}

/* NULL when out of memory. */
static vocab_report *make_report(const observed_check *c, const vocab_observations *observations) {
    vocab_report *report = vocab_report_from(&c->state);
    if (!report || !(report->profiles = calloc(report->n_fields + 1, sizeof *report->profiles))) {
        vocab_report_free(report);
        return NULL;
    }
    report->command = VOCAB_CHECK;
    report->device = observations->used_gpu ? "cuda" : "cpu";
    report->is_observed = true;
    report->n_calls = observations->n_calls;
    for (size_t i = 0; i < report->n_fields; i++)
        if (c->counts[i]) vocab_profile_counts(&report->profiles[i], &c->fields[i], c->counts[i], VOCAB_MAX_ROWS);
    for (size_t i = 0; vocab_report_ok(report) && i < observations->n_conditions; i++)
        vocab_strings_take(&report->conditions, strdup(observations->conditions[i]));
    if (!report->conditions.failed) return report;
    vocab_report_free(report);
    return NULL;
}

static void free_check(observed_check *c) {
    for (size_t i = 0; i < c->state.n_fields; i++) free(c->counts[i]);
    free(c->observed.bad_records.at);
    free(c->state.faults.at);
    vocab_id_monitor_clear(&c->state.monitor, c->state.n_fields);
    vocab_strings_free(&c->state.not_checked);
    free(c);
}

vocab_status vocab_check_observed(const vocab_job *job, const vocab_observations *observations, vocab_report **out,
                                  vocab_error *err) {
    *out = NULL;
    VOCAB_TRY(vocab_check_destinations(job, VOCAB_CHECK, err));
    observed_check *c = calloc(1, sizeof *c);
    if (!c) return vocab_fail_memory(err);
    c->observed.bad_list = job->settings[VOCAB_OPT_BAD_RECORDS].text;
    vocab_status rc = fill_state(c, observations, err);
    if (!rc) rc = list_bad_records(c, job, err);
    if (!rc && !(*out = make_report(c, observations))) rc = vocab_fail_memory(err);
    free_check(c);
    return rc;
}
