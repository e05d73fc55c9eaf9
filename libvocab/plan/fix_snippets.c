/* The lines act on a Hugging Face `dataset`. Users' text gets into them only as string literals. */
#include "plan/fix_snippets.h"

#include <inttypes.h>

enum { MOST_CLASSES_SHOWN = 64 };

static void end_line(vocab_buf *line, vocab_run_state *state) {
    vocab_strings_take(&state->python, vocab_buf_finish(line));
}

static void add_line(vocab_run_state *state, const char *text) {
    vocab_strings_take(&state->python, strdup(text));
}

static void add_load(const char *arguments, const vocab_loader_needs *needs, vocab_run_state *state) {
    vocab_buf line = {0};
    bool needs_features = needs->remedy == VOCAB_GIVE_FEATURES;
    vocab_buf_printf(&line, "dataset = load_dataset(...%s", arguments);
    if (state->repairs & VOCAB_REPAIR_NULL_TEXT) vocab_buf_add_text(&line, ", keep_default_na=False");
    if (needs->is_agent_trace) vocab_buf_add_text(&line, ", parse_agent_traces=False");
    vocab_buf_add_text(&line, needs_features ? ", features=features)  # a type for each column, such as " : ")");
    if (needs_features) vocab_json_add_text(&line, needs->column.at);
    end_line(&line, state);
}

static void add_column_mending(const char *column, vocab_run_state *state) {
    vocab_buf line = {0};
    vocab_buf_add_text(&line, "# first write the files again, with this column dropped, renamed or cast: ");
    vocab_json_add_text(&line, column);
    end_line(&line, state);
}

static void add_loading(const vocab_loader_needs *needs, vocab_run_state *state) {
    if (needs->tidied) add_line(state, "# first mend the file, there and wherever else that is so");
    if (needs->remedy == VOCAB_MEND_COLUMN) add_column_mending(needs->column.at, state);
    for (size_t i = 0; i < needs->arguments.n; i++) add_load(needs->arguments.at[i], needs, state);
    if (!needs->arguments.n &&
        (needs->remedy == VOCAB_GIVE_FEATURES || needs->is_agent_trace || state->repairs & VOCAB_REPAIR_NULL_TEXT))
        add_load("", needs, state);
    if (state->repairs & VOCAB_REPAIR_DATE_TEXT)
        add_line(state, "dataset = Dataset.from_list(records)  # as the json module reads them");
    if (state->repairs & VOCAB_REPAIR_OTHER_COLUMNS)
        add_line(
            state,
            "dataset = concatenate_datasets([load_dataset(..., data_files=file, split=\"train\") for file in files])");
}

static void add_dropping(const vocab_job *job, vocab_run_state *state) {
    const char *listed = job->settings[VOCAB_OPT_BAD_RECORDS].text;
    vocab_buf line = {0};
    vocab_buf_add_text(&line, "rows = map(json.loads, open(");
    vocab_json_add_text(&line, listed ? listed : "bad.jsonl");
    vocab_buf_add_text(&line, listed ? "))" : "))  # as --bad-records bad.jsonl writes it");
    end_line(&line, state);
    vocab_buf_add_text(&line, "bad = {row[\"record\"] for row in rows if row[\"file\"] == ");
    vocab_json_add_text(&line, vocab_faults_find(&state->faults, VOCAB_DROPPED)->examples->place.file);
    vocab_buf_add_text(&line, "}  # each file or split in turn");
    end_line(&line, state);
    add_line(state, "dataset = dataset.filter(lambda _, i: i not in bad, with_indices=True)");
}

static bool are_numbers(const vocab_classes *classes) {
    vocab_str name;
    for (size_t id = 0; vocab_tokens_get(&classes->names, id, &name); id++)
        if (!vocab_class_is_number(name)) return false;
    return classes->renumbers;
}

/* As a loader gives the value: a number, True or False, or a string. Python takes no zeros before an integer. */
static void add_key(vocab_buf *line, vocab_str name, bool is_number) {
    if (is_number && *name.at == '-') VOCAB_PUSH(line, '-');
    if (is_number) name = vocab_str_trim(name, "+-");
    while (is_number && name.n > 1 && *name.at == '0' && name.at[1] != '.') name = vocab_str_from(name, 1);
    if (is_number)
        vocab_buf_add_str(line, name);
    else if (vocab_str_is_in_any_case(name, "true"))
        vocab_buf_add_text(line, "True");
    else if (vocab_str_is_in_any_case(name, "false"))
        vocab_buf_add_text(line, "False");
    else
        vocab_json_add_string(line, name);
}

static void add_class_ids(vocab_buf *line, const vocab_classes *classes) {
    bool is_numeric = are_numbers(classes);
    vocab_str name;
    if (!classes->renumbers)
        vocab_buf_add_text(line, "**model.config.label2id");
    else if (classes->by_key.n > MOST_CLASSES_SHOWN)
        vocab_buf_printf(line, "**{%s: i for i, name in enumerate(classes)}", is_numeric ? "float(name)" : "name");
    for (size_t id = 0;
         classes->renumbers && classes->by_key.n <= MOST_CLASSES_SHOWN && vocab_tokens_get(&classes->names, id, &name);
         id++) {
        if (id) vocab_buf_add_text(line, ", ");
        add_key(line, name, is_numeric);
        vocab_buf_printf(line, ": %zu", id);
    }
}

static void add_new_ids(const vocab_job *job, const vocab_classes *classes, vocab_run_state *state) {
    bool has_classes = state->repairs & VOCAB_REPAIR_CLASSES;
    vocab_buf line = {0};
    vocab_buf_add_text(&line, "ids = {");
    if (has_classes) add_class_ids(&line, classes);
    if (state->repairs & VOCAB_REPAIR_IGNORE_INDEX)
        vocab_buf_printf(&line, "%s%" PRId64 ": -100", has_classes ? ", " : "",
                         job->settings[VOCAB_OPT_IGNORE_INDEX].number);
    VOCAB_PUSH(&line, '}');
    end_line(&line, state);
    vocab_buf_printf(&line, "def new(x): return [*map(new, x)] if isinstance(x, list) else ids.get(%s, x)",
                     has_classes && are_numbers(classes) ? "float(x)" : "x");
    end_line(&line, state);
}

/* `function` is the name of one in Python. */
static void add_mapping(const char *column, const char *function, vocab_run_state *state) {
    vocab_buf line = {0};
    vocab_buf_add_text(&line, "dataset = dataset.map(lambda x: {");
    vocab_json_add_text(&line, column);
    vocab_buf_printf(&line, ": %s(x)}, input_columns=", function);
    vocab_json_add_text(&line, column);
    VOCAB_PUSH(&line, ')');
    end_line(&line, state);
}

static void add_parsing(const vocab_plan *plan, vocab_run_state *state) {
    add_line(state, "import json");
    add_line(state, "def parse(x): return json.loads(x) if str(x).lstrip().startswith(\"[\") else x");
    for (const vocab_field_source *source = plan->sources; source < plan->sources + plan->n_fields; source++)
        if (source->encoding == VOCAB_AS_IDS || source->encoding == VOCAB_AS_FLOATS)
            add_mapping(source->columns[0].name, "parse", state);
}

static bool reads_label_numbers(const vocab_plan *plan, size_t field) {
    const vocab_field_source *source = &plan->sources[field];
    return vocab_encoding_is_integers(source->encoding) &&
           (source->classes || plan->fields[field].role == VOCAB_ROLE_LABEL);
}

static void add_cast(const char *column, vocab_run_state *state) {
    vocab_buf line = {0};
    vocab_buf_add_text(&line, "dataset = dataset.cast_column(");
    vocab_json_add_text(&line, column);
    vocab_buf_add_text(&line, ", whole(dataset.features[");
    vocab_json_add_text(&line, column);
    vocab_buf_add_text(&line, "]))");
    end_line(&line, state);
}

/* `map` would keep the column's type. */
static void add_casting(const vocab_plan *plan, vocab_run_state *state) {
    add_line(state, "from datasets import Sequence, Value");
    add_line(state, "def whole(x): return Sequence(whole(x.feature)) if hasattr(x, \"feature\") else Value(\"int64\")");
    for (size_t i = 0; i < plan->n_fields; i++)
        if (vocab_encoding_is_integers(plan->sources[i].encoding) && !vocab_field_is_mask(&plan->fields[i]))
            add_cast(plan->sources[i].columns[0].name, state);
}

static void add_float_casting(const vocab_plan *plan, vocab_run_state *state) {
    add_line(state, "from datasets import Sequence, Value");
    for (size_t i = 0; i < plan->n_fields; i++) {
        if (!plan->fields[i].is_multi_label) continue;
        vocab_buf line = {0};
        vocab_buf_add_text(&line, "dataset = dataset.cast_column(");
        vocab_json_add_text(&line, plan->sources[i].columns[0].name);
        vocab_buf_add_text(&line, ", Sequence(Value(\"float32\")))");
        end_line(&line, state);
    }
}

static char *truncating_line(const vocab_plan *plan, size_t index, const vocab_request *request) {
    const vocab_field *field = &plan->fields[index];
    uint32_t limit = field->limit.n_ids;
    if (request->plan)
        return vocab_format("ids = ids[:%" PRIu32 "]  # where the loader makes the field %s", limit, field->name);
    if (request->has_pairs) return vocab_format("DPOConfig(..., max_length=%" PRIu32 ")", limit);
    if (request->has_chats || vocab_plan_has_completion(plan, index))
        return vocab_format("input_ids, labels = input_ids[:%" PRIu32 "], labels[:%" PRIu32 "]  # once they are joined",
                            limit, limit);
    return vocab_format("tokenizer(%s..., truncation=True, max_length=%" PRIu32 ")%s",
                        field->side == VOCAB_DECODER_SIDE ? "text_target=" : "", limit,
                        request->is_tokenized ? "  # in the step that made the ids" : "");
}

static void add_truncating(const vocab_plan *plan, vocab_run_state *state) {
    for (size_t i = 0; i < state->faults.n; i++)
        if (state->faults.at[i].code == VOCAB_TRUNCATED)
            vocab_strings_take(&state->python, truncating_line(plan, state->faults.at[i].field, &state->request));
}

static void add_fault(vocab_faults *faults, vocab_place place, const char *detail) {
    vocab_faults_add(faults, VOCAB_FITS_ONLY_COMPILED, VOCAB_NO_FIELD, place, "%s", detail);
}

static void add_loader_faults(const vocab_loader_needs *needs, const char *path, vocab_faults *faults) {
    if (needs->tidied)
        add_fault(faults, needs->tidied_place.file ? needs->tidied_place : vocab_whole_file(path), needs->tidied);
    if (needs->arguments.n)
        add_fault(faults, vocab_whole_file(needs->file),
                  "load_dataset must be told the delimiter, header, quoting or encoding");
    if (needs->is_agent_trace)
        add_fault(faults, vocab_whole_file(path), "load_dataset takes a file with these columns for an agent's trace");
    if (needs->column_problem)
        add_fault(faults, vocab_whole_file(needs->column_file ? needs->column_file : path), needs->column_problem);
}

void vocab_warn_if_repaired(const vocab_job *job, const vocab_plan *plan, const vocab_loader_needs *needs,
                            vocab_run_state *state, const char *path) {
    static const struct {
        unsigned repair;
        const char *detail;
    } details[] = {
        {VOCAB_REPAIR_OTHER_COLUMNS, "files whose columns differ were read together, which load_dataset refuses"},
        {VOCAB_REPAIR_NULL_TEXT, "cells that datasets loads as None were read as text"},
        {VOCAB_REPAIR_COLUMN_NAME, "a column's name was matched without its case or padding"},
        {VOCAB_REPAIR_NUMBER_TEXT, "a column that loads as numbers or booleans was read as text"},
        {VOCAB_REPAIR_DATE_TEXT, "a column that loads as timestamps was read as text"},
        {VOCAB_REPAIR_LIST_TEXT, "lists that load as strings were parsed"},
        {VOCAB_REPAIR_DROPPED, "records were dropped"},
        {VOCAB_REPAIR_CLASSES, "labels were given new numbers"},
        {VOCAB_REPAIR_IGNORE_INDEX, "the ignore index was changed to -100"},
        {VOCAB_REPAIR_FLOATS, "ids or classes that load as floats were read as integers"},
        {VOCAB_REPAIR_INTEGERS, "multi-label targets that load as integers were read as floats"},
        {VOCAB_REPAIR_TRUNCATED, "records were truncated"},
    };
    /* A plan file stands for the user's own loader, which numbers classes by the plan's vocabs and makes integers. */
    if (state->request.plan && !plan->classes.by_key.n) state->repairs &= ~VOCAB_REPAIR_CLASSES;
    if (state->request.plan && !state->request.model) state->repairs &= ~(VOCAB_REPAIR_FLOATS | VOCAB_REPAIR_NULL_TEXT);
    unsigned repairs = state->repairs;
    if (vocab_faults_first_error(&state->faults, state->policy)) return;
    add_loader_faults(needs, path, &state->faults);
    for (size_t i = 0; i < VOCAB_COUNT(details); i++)
        if (repairs & details[i].repair) add_fault(&state->faults, vocab_whole_file(path), details[i].detail);
    add_loading(needs, state);
    if (repairs & VOCAB_REPAIR_COLUMN_NAME)
        add_line(state,
                 "dataset = dataset.rename_columns({name: name.strip().lower() for name in dataset.column_names})");
    if (repairs & VOCAB_REPAIR_NUMBER_TEXT) add_line(state, "tokenizer(str(text), ...)  # for each column of text");
    if (repairs & VOCAB_REPAIR_LIST_TEXT) add_parsing(plan, state);
    if (repairs & VOCAB_REPAIR_DROPPED) add_dropping(job, state);
    if (repairs & (VOCAB_REPAIR_CLASSES | VOCAB_REPAIR_IGNORE_INDEX)) {
        add_new_ids(job, &plan->classes, state);
        for (size_t i = 0; i < plan->n_fields; i++)
            if (reads_label_numbers(plan, i)) add_mapping(plan->sources[i].columns[0].name, "new", state);
    }
    if (repairs & VOCAB_REPAIR_FLOATS) add_casting(plan, state);
    if (repairs & VOCAB_REPAIR_INTEGERS) add_float_casting(plan, state);
    if (repairs & VOCAB_REPAIR_TRUNCATED) add_truncating(plan, state);
}
