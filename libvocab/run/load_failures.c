#include "run/load_failures.h"

#include "plan/loaded_schemas.h"
#include "plan/schema_probe.h"

typedef struct {
    const vocab_loader_batches *batches;
    const vocab_column_names *read;
    bool is_csv;
} load;

/* ---- Tests of one column ---- */

typedef bool column_test(const vocab_seen_column *column, const load *l);

/* Objects whose keys are none, or differ within the first batch, are kept as JSON, and so take anything. It is ujson
 * that finds them. */
static bool is_kept_as_json(const vocab_seen_column *column, const load *l) {
    size_t n_keys = 0;
    for (size_t i = 0; i < column->members.n; i++) n_keys += column->members.at[i].first_types != 0;
    return !(l->batches->met & VOCAB_MET_UNSCANNED_KEYS) && (!column->fewest_keys || column->fewest_keys < n_keys);
}

static unsigned first_types_of(const vocab_seen_column *column, const load *l) {
    return vocab_promote_types(column->first_types, l->is_csv);
}

static bool has_unseen_keys(const vocab_seen_column *column) {
    return column->members.n > VOCAB_MOST_NESTED_KEYS;
}

/* Then ujson rewrites each line of JSON, to keep the column as JSON. */
static bool needs_ujson(const vocab_seen_column *column, const load *l) {
    return is_kept_as_json(column, l) || has_unseen_keys(column) || vocab_types_are_mixed(column->first_types) ||
           vocab_types_are_mixed(column->later_types);
}

static bool overflows(const vocab_seen_column *column, const load *l) {
    if (!l->is_csv && column->first_types & VOCAB_INFERS_TEXT) return false;
    return (first_types_of(column, l) | column->later_types) & VOCAB_INFERS_OVERFLOW;
}

static bool has_nul(const vocab_seen_column *column, const load *l) {
    (void)l;
    return memchr(column->name.at, '\0', column->name.n);
}

static bool widens(const vocab_seen_column *column, const load *l) {
    unsigned first_types = first_types_of(column, l);
    unsigned later_types = column->later_types | vocab_promote_types(column->later_types, l->is_csv);
    if (is_kept_as_json(column, l)) return false;
    if (later_types & ~vocab_castable_types(first_types)) return true;
    if (has_unseen_keys(column) && later_types & VOCAB_INFERS_OBJECT) return true;
    for (size_t i = 0; !vocab_types_are_mixed(first_types) && i < column->members.n; i++)
        if (widens(&column->members.at[i], l)) return true;
    return false;
}

static bool is_read(const vocab_seen_column *column, const load *l) {
    for (size_t i = 0; i < l->read->n; i++)
        if (vocab_column_is_within(l->read->names[i], vocab_buf_str(&column->name).at)) return true;
    return false;
}

/* Cast back to text, 007 would be 7. */
static bool is_respelt(const vocab_seen_column *column, const load *l) {
    return first_types_of(column, l) & VOCAB_INFERS_TEXT &&
           column->later_types & ~(VOCAB_INFERS_TEXT | VOCAB_INFERS_MISSING) && is_read(column, l);
}

static bool holds_decoded_text(const vocab_seen_column *column, const load *l) {
    if (is_kept_as_json(column, l)) return false;
    if (vocab_types_are_mixed(column->first_types)) return column->spells_json;
    for (size_t i = 0; i < column->members.n; i++)
        if (holds_decoded_text(&column->members.at[i], l)) return true;
    return false;
}

/* Where types are mixed, the string "2" loads as a number. */
static bool is_decoded(const vocab_seen_column *column, const load *l) {
    return holds_decoded_text(column, l) && is_read(column, l);
}

/* ujson finds lists or objects among other values, but Arrow finds other mixed types only within one block. */
static bool mixes_arrow_blocks(const vocab_seen_column *column, const load *l) {
    if (!(l->batches->met & VOCAB_MET_ARROW_BLOCKS) || is_kept_as_json(column, l)) return false;
    if (vocab_types_are_mixed(column->first_types))
        return !(column->first_types & VOCAB_INFERS_NESTED) && !(l->batches->met & VOCAB_MET_ONE_FIRST_BLOCK);
    if (has_unseen_keys(column) && !(l->batches->met & VOCAB_MET_ONE_FIRST_BLOCK)) return true;
    for (size_t i = 0; i < column->members.n; i++)
        if (mixes_arrow_blocks(&column->members.at[i], l)) return true;
    return vocab_types_are_mixed(column->later_types);
}

static bool mixes_pandas_blocks(const vocab_seen_column *column, const load *l) {
    unsigned types = column->first_types | column->later_types; /* a block of unsigned integers with gaps is text */
    bool may_be_text = types & VOCAB_INFERS_UNSIGNED && types & (VOCAB_INFERS_NEGATIVE | VOCAB_INFERS_NAN);
    return l->batches->met & VOCAB_MET_PANDAS_BLOCKS && (may_be_text || vocab_types_are_mixed(types));
}

/* In JSON even the order of the keys must agree, and that is not followed. */
static bool may_not_join(const vocab_seen_column *column, const load *l) {
    unsigned types = column->first_types | column->later_types;
    bool has_one_type = types == VOCAB_INFERS_TEXT || types == VOCAB_INFERS_BOOLEAN || !(types & ~VOCAB_INFERS_INT64) ||
                        !(types & ~(VOCAB_INFERS_FLOATS | VOCAB_INFERS_NAN));
    return l->batches->n_one_row_batches > 1 && !(l->is_csv && has_one_type);
}

/* ---- The corpus ---- */

typedef enum { AT_THE_TOP, AT_ANY_DEPTH } test_depth;

static bool holds(const vocab_seen_column *column, const load *l, column_test *test) {
    for (size_t i = 0; i < column->members.n; i++)
        if (holds(&column->members.at[i], l, test)) return true;
    return test(column, l);
}

/* The first by name, since the order depends on the threads. */
static const char *find_column(const load *l, column_test *test, test_depth depth) {
    const vocab_seen_members *columns = &l->batches->seen.columns;
    const char *first = NULL;
    for (size_t i = 0; i < columns->n; i++) {
        const char *name = vocab_buf_str(&columns->at[i].name).at;
        bool passes = depth == AT_ANY_DEPTH ? holds(&columns->at[i], l, test) : test(&columns->at[i], l);
        if (passes && (!first || strcmp(name, first) < 0)) first = name;
    }
    return first;
}

static void note_column_problems(const load *l, vocab_loader_needs *needs) {
    static const struct {
        column_test *test;
        test_depth depth;
        vocab_column_remedy remedy;
        const char *problem;
    } problems[] = {
        {has_nul, AT_ANY_DEPTH, VOCAB_MEND_COLUMN, "a name holds a NUL, at which Arrow cuts it"},
        {overflows, AT_ANY_DEPTH, VOCAB_GIVE_FEATURES,
         "a column holds an integer past 64 bits or a date past Python's, on which datasets fails"},
        {widens, AT_THE_TOP, VOCAB_GIVE_FEATURES,
         "a column starts or changes its type after the batch from which load_dataset infers types"},
        {is_respelt, AT_THE_TOP, VOCAB_GIVE_FEATURES,
         "a later batch of a column of text loads as another type, which changes its spelling"},
        {is_decoded, AT_THE_TOP, VOCAB_MEND_COLUMN,
         "a key has strings in some records and other types in others, so datasets decodes a string such as \"2\""},
        {mixes_arrow_blocks, AT_THE_TOP, VOCAB_MEND_COLUMN,
         "a column may mix numbers, booleans or strings, on which datasets fails if they lie far apart"},
        {mixes_pandas_blocks, AT_THE_TOP, VOCAB_GIVE_FEATURES,
         "a column of a wide table changes its type between blocks of rows that pandas types apart"},
        {may_not_join, AT_THE_TOP, VOCAB_GIVE_FEATURES,
         "load_dataset joins files of one record only if their columns and types are just the same"},
    };
    for (size_t i = 0; i < VOCAB_COUNT(problems); i++) {
        const char *name = find_column(l, problems[i].test, problems[i].depth);
        if (name) vocab_note_column_problem(needs, name, problems[i].remedy, problems[i].problem);
    }
}

/* ujson also rewrites every array. If Arrow then refuses a record, pandas reads that file, and infers other types. */
static const char *find_rewriting_problem(const load *l, const vocab_corpus *corpus) {
    bool keeps_json = find_column(l, needs_ujson, AT_ANY_DEPTH);
    bool has_arrays = false;
    for (size_t i = 0; i < corpus->inputs.n; i++) has_arrays |= corpus->inputs.at[i].format == &vocab_format_json;
    if (l->batches->met & VOCAB_MET_BLANK_START)
        return "a first file with no records was skipped, from which datasets infers that there are no columns";
    if (l->batches->met & VOCAB_MET_ARRAY_AFTER_BOM)
        return "a byte order mark before a later file's array was skipped, on which datasets fails";
    if (l->batches->met & VOCAB_MET_STRAY_SPACE && keeps_json)
        return "a blank line, a carriage return or a byte order mark was skipped, on which datasets fails if a column "
               "mixes types or keys";
    if (l->batches->met & VOCAB_MET_LONG_RECORD && (keeps_json || has_arrays))
        return "datasets may rewrite a record to over a megabyte, and with pyarrow 27 then fails or infers other types";
    return NULL;
}

/* `message` and `payload` count only where they are kept as JSON. */
static bool has_marker(const load *l, const char *name) {
    const vocab_seen_members *columns = &l->batches->seen.columns;
    bool must_be_json = !strcmp(name, "message") || !strcmp(name, "payload");
    for (size_t i = 0; i < columns->n; i++)
        if (vocab_str_is(vocab_buf_str(&columns->at[i].name), name))
            return must_be_json ? needs_ujson(&columns->at[i], l) : columns->at[i].first_types;
    return false;
}

/* By these columns, datasets takes a file for a coding agent's log, and makes other rows of it. */
static bool looks_like_agent_trace(const load *l) {
    static const char *const markers[][6] = {
        {"type", "message"},
        {"type", "payload"},
        {"type", "id", "version", "cwd"},
        {"id", "source", "model", "system_prompt", "messages"},
    };
    for (size_t i = 0; i < VOCAB_COUNT(markers); i++) {
        const char *const *name = markers[i];
        while (*name && has_marker(l, *name)) name++;
        if (!*name) return true;
    }
    return false;
}

vocab_status vocab_foresee_load_failures(const vocab_loader_batches *batches, const vocab_corpus *corpus,
                                         vocab_loader_needs *needs, vocab_error *err) {
    const vocab_corpus_format *format = corpus->first->format;
    load l = {.batches = batches, .read = &corpus->encoders.columns, .is_csv = vocab_format_is_delimited(format)};
    if (vocab_loader_infers_types(format)) note_column_problems(&l, needs);
    if (corpus->first->container == &vocab_container_arrow)
        VOCAB_TRY(vocab_note_loaded_schemas(corpus->first, &corpus->inputs, needs, err));
    if (vocab_format_is_json(format) && !needs->tidied) needs->tidied = find_rewriting_problem(&l, corpus);
    needs->is_agent_trace = format == &vocab_format_jsonl && looks_like_agent_trace(&l);
    return vocab_loader_needs_failed(needs) ? vocab_fail_memory(err) : VOCAB_OK;
}
