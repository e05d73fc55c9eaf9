#include "plan/loaded_schemas.h"

#include "formats/arrow/file.h"
#include "formats/arrow/schema.h"

static bool starts(vocab_str text, const char *prefix) {
    return vocab_str_starts(text, vocab_str_of(prefix));
}

/* ---- The first file's types ---- */

/* Of the extension types that pyarrow knows, datasets takes only JSON. It knows pandas's once pandas has read or
 * written Parquet. */
static bool is_unknown_type(const struct ArrowSchema *field) {
    vocab_str format = vocab_str_of(field->format), extension = vocab_arrow_metadata(field, "ARROW:extension:name");
    if (starts(extension, "pandas.") || (starts(extension, "arrow.") && !vocab_str_is(extension, "arrow.json")))
        return true;
    if (starts(format, "d:")) {
        const char *bits = strchr(field->format, ',') == strrchr(field->format, ',') ? "" : strrchr(field->format, ',');
        return !strcmp(bits, ",32") || !strcmp(bits, ",64");
    }
    return starts(format, "ti") || (starts(format, "+") && !strchr("lLws", format.at[1]));
}

/* One that holds such a type, or has the name of another. */
static const struct ArrowSchema *find_unloadable_child(const struct ArrowSchema *parent) {
    for (int64_t i = 0; i < parent->n_children; i++) {
        const struct ArrowSchema *child = parent->children[i], *type = child->dictionary ? child->dictionary : child;
        bool is_repeated = vocab_arrow_find_column(parent, vocab_arrow_name_of(child), NULL) != child;
        if (is_repeated || is_unknown_type(type) || find_unloadable_child(type)) return child;
    }
    return NULL;
}

/* ---- Casts ---- */

/* In Arrow's format strings: the types whose values always fit another. */
static const struct {
    const char *to, *from[16];
} widenings[] = {
    {"s", {"c", "C"}},
    {"i", {"c", "C", "s", "S"}},
    {"l", {"b", "c", "C", "s", "S", "i", "I"}},
    {"S", {"C"}},
    {"I", {"C", "S"}},
    {"L", {"C", "S", "I"}},
    {"f", {"c", "C", "s", "S", "e", "g"}},
    {"g", {"b", "c", "C", "s", "S", "i", "I", "e", "f"}},
    {"u", {"b", "c", "C", "s", "S", "i", "I", "l", "L", "f", "g", "U", "vu"}},
    {"U", {"b", "c", "C", "s", "S", "i", "I", "l", "L", "f", "g", "u", "vu"}},
    {"z", {"Z", "u", "U"}},
    {"Z", {"z", "u", "U"}},
    {"+l", {"+L", "+w"}},
    {"+L", {"+l", "+w"}},
};

static bool fits(const char *from, const char *to) {
    vocab_str without_size = {from, strcspn(from, ":")};
    for (size_t i = 0; i < VOCAB_COUNT(widenings); i++)
        for (const char *const *type = widenings[i].from; *type && !strcmp(widenings[i].to, to); type++)
            if (vocab_str_is(without_size, *type)) return true;
    return !strcmp(from, to);
}

static bool can_cast(const struct ArrowSchema *from, const struct ArrowSchema *to);

/* A struct's members are matched by name, and those that it lacks become null. */
static const struct ArrowSchema *find_uncastable_child(const struct ArrowSchema *from, const struct ArrowSchema *to) {
    for (int64_t i = 0; i < from->n_children; i++) {
        const struct ArrowSchema *child = from->children[i], *target = i < to->n_children ? to->children[i] : NULL;
        bool is_in_place = target && !strcmp(vocab_arrow_name_of(target), vocab_arrow_name_of(child));
        if (!is_in_place && !strcmp(to->format, "+s"))
            target = vocab_arrow_find_column(to, vocab_arrow_name_of(child), NULL);
        if (!target || !can_cast(child, target)) return child;
    }
    return NULL;
}

static bool can_cast(const struct ArrowSchema *from, const struct ArrowSchema *to) {
    if (from->dictionary) from = from->dictionary;
    if (to->dictionary) to = to->dictionary;
    return !strcmp(from->format, "n") || (fits(from->format, to->format) && !find_uncastable_child(from, to));
}

/* ---- Files ---- */

static void note_file(const vocab_columnar_file *file, const vocab_columnar_file *first, vocab_loader_needs *needs) {
    const struct ArrowSchema *column;
    if (!needs->column_problem) needs->column_file = file->input->path;
    if (file == first && (column = find_unloadable_child(&file->schema)))
        vocab_note_column_problem(needs, vocab_arrow_name_of(column), VOCAB_MEND_COLUMN,
                                  "a column has another's name, or a type that datasets lacks, such as a map or UUID");
    if (file != first && (column = find_uncastable_child(&file->schema, &first->schema)))
        vocab_note_column_problem(needs, vocab_arrow_name_of(column), VOCAB_GIVE_FEATURES,
                                  "a column has another type than in the first file, to which load_dataset casts it");
    bool has_groups = file->format == VOCAB_ARROW_PARQUET && file->footer.n_groups;
    if (has_groups && !file->footer.group_rows[0] && !needs->tidied) {
        needs->tidied = "its first row group is empty, on which datasets fails";
        needs->tidied_place = vocab_whole_file(file->input->path);
    }
}

/* Not a folder for load_from_disk, nor a table that is loaded already. */
static bool is_loaded(const vocab_input *input, const vocab_input *first) {
    return input->format == first->format && !input->split && !input->table;
}

vocab_status vocab_note_loaded_schemas(const vocab_input *first, const vocab_inputs *inputs, vocab_loader_needs *needs,
                                       vocab_error *err) {
    vocab_columnar_file *first_file, *file;
    vocab_status rc = VOCAB_OK;
    if (!is_loaded(first, first)) return VOCAB_OK;
    VOCAB_TRY(vocab_columnar_open(first, &first_file, err));
    note_file(first_file, first_file, needs);
    for (const vocab_input *input = inputs->at; !rc && input < inputs->at + inputs->n; input++) {
        if (input == first || !is_loaded(input, first) || (rc = vocab_columnar_open(input, &file, err))) continue;
        note_file(file, first_file, needs);
        vocab_columnar_close(file);
    }
    vocab_columnar_close(first_file);
    return rc;
}
