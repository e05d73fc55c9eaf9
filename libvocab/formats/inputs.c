/* Walks folders, and opens every file once up front, so that a bad one stops the run before hours are spent. */
#include "formats/inputs.h"

#include <fnmatch.h>
#include <strings.h>

#include "formats/datasets.h"
#include "formats/registry.h"
#include "formats/samples/index.h"
#include "formats/splits.h"
#include "formats/text/stream.h"
#include "formats/tokens/sidecars.h"

typedef struct {
    vocab_inputs *inputs;
    const vocab_reading *reading;
    vocab_file_info output;                 /* the run's output folder, if it exists */
    size_t n_split_folders, n_saved_splits; /* met so far */
    const char *operand;                    /* that is being walked */
} walk;

static vocab_status add_path(walk *w, const char *path, vocab_error *err);

/* ---- Files ---- */

/* An index beside a token file outweighs the file's first bytes, which may be any ids. */
static vocab_status identify_by_index(vocab_input *input, vocab_error *err) {
    vocab_path index;
    bool has_index = false;
    const vocab_corpus_format *format = vocab_find_index(input->path, &index);
    if (format) VOCAB_TRY(vocab_path_find(index.text, &has_index, err));
    if (has_index) input->format = format;
    return VOCAB_OK;
}

static vocab_status identify(vocab_input *input, vocab_error *err) {
    vocab_buf head = {0};
    vocab_status rc = VOCAB_OK;
    /* Even an empty file is opened, so that it is among the files that the run must not overwrite. */
    if (!input->is_pipe && !input->is_missing)
        rc = vocab_file_read_part(input->path, 0, VOCAB_MIN(input->n_bytes, VOCAB_HEAD_BYTES), &head, err);
    if (!rc && !input->samples)
        rc = vocab_format_of_file(input->path, vocab_buf_str(&head), input->reading, &input->format, err);
    if (!rc && !input->samples && !input->reading->format) rc = identify_by_index(input, err);
    free(head.at);
    if (rc) return rc;
    input->container = input->format ? input->format->container : &vocab_container_text;
    input->is_token_stream = input->samples ? input->samples->is_bare : input->container == &vocab_container_tokens;
    if (input->is_pipe && input->format && !input->format->syntax)
        return vocab_fail(err, VOCAB_ERR_UNSUPPORTED, "%s: %s data cannot be read from a pipe; name its file",
                          vocab_input_name(input), input->format->name);
    return input->is_missing ? VOCAB_OK : input->container->inspect(input, err);
}

static vocab_status add_file(walk *w, const char *path, vocab_input input, vocab_error *err) {
    input.reading = w->reading;
    if (!VOCAB_RESERVE(w->inputs, 1) || !(input.path = strdup(path))) return vocab_fail_memory(err);
    w->inputs->at[w->inputs->n++] = input;
    return VOCAB_OK;
}

/* For a file that another one names: if it is not there, the data is damaged. */
static vocab_status add_named_file(walk *w, const char *path, vocab_error *err) {
    vocab_file_info info;
    VOCAB_TRY(vocab_path_probe(path, &info, err));
    return add_file(w, path, (vocab_input){.n_bytes = info.n_bytes, .is_missing = info.type == VOCAB_ABSENT}, err);
}

static bool was_just_added(const walk *w, const char *path) {
    return w->inputs->n && !strcmp(w->inputs->at[w->inputs->n - 1].path, path);
}

/* ---- Folders that list their files: those of datasets, MDS and litdata ---- */

/* For one of a folder's files, across which records are counted. */
static vocab_status add_listed_file(walk *w, const char *dir, const char *path, bool is_first, vocab_error *err) {
    VOCAB_TRY(add_named_file(w, path, err));
    vocab_input *input = &w->inputs->at[w->inputs->n - 1];
    input->continues_split = !is_first;
    return (input->split = strdup(dir)) ? VOCAB_OK : vocab_fail_memory(err);
}

static vocab_status add_split(walk *w, const char *dir, vocab_error *err) {
    vocab_strings files = {0};
    vocab_status rc = vocab_datasets_files(dir, &files, err);
    w->n_saved_splits++;
    for (size_t i = 0; !rc && i < files.n; i++) rc = add_listed_file(w, dir, files.at[i], !i, err);
    vocab_strings_free(&files);
    return rc;
}

static vocab_status add_splits(walk *w, const char *dir, vocab_error *err) {
    vocab_strings folders = {0};
    vocab_status rc = vocab_datasets_splits(dir, w->reading, &folders, err);
    w->n_split_folders++;
    for (size_t i = 0; !rc && i < folders.n; i++) rc = add_split(w, folders.at[i], err);
    vocab_strings_free(&folders);
    return rc;
}

static vocab_status add_sample_shard(walk *w, vocab_sample_index *index, size_t i, vocab_error *err) {
    vocab_path path;
    VOCAB_TRY(vocab_path_join(&path, index->dir, index->shards.at[i]->file, err));
    VOCAB_TRY(add_listed_file(w, index->dir, path.text, !i, err));
    vocab_input *input = &w->inputs->at[w->inputs->n - 1];
    input->format = index->format;
    input->samples = index->shards.at[i];
    index->shards.at[i] = NULL;
    return VOCAB_OK;
}

static vocab_status add_sample_shards(walk *w, const char *dir, bool *has_index, vocab_error *err) {
    vocab_sample_index index = {.dir = dir, .reading = w->reading};
    vocab_status rc = vocab_sample_index_read(&index, err);
    for (size_t i = 0; !rc && i < index.shards.n; i++) rc = add_sample_shard(w, &index, i, err);
    *has_index = index.format != NULL;
    vocab_sample_index_free(&index);
    return rc;
}

/* ---- Other folders ---- */

/* The metadata of Spark and datasets, and the caches of datasets and Megatron. */
static bool is_left_by_a_tool(const char *name) {
    static const char *const patterns[] = {"_SUCCESS",          "_metadata",          "_common_metadata",
                                           "dataset_info.json", "dataset_infos.json", "cache-*.arrow",
                                           "*Dataset_indices",  "index-cache",        "*_indexmap_*.npy"};
    for (size_t i = 0; i < VOCAB_COUNT(patterns); i++)
        if (!fnmatch(patterns[i], name, 0)) return true;
    return false;
}

/* README.md and LICENSE-MIT are about a corpus; readmes.txt and license.jsonl may well be one. */
static bool is_about_the_corpus(const char *name) {
    static const char *const stems[] = {"README", "LICENSE", "LICENCE", "COPYING"};
    if (vocab_path_has_suffix(name, ".jsonl") || vocab_path_has_suffix(name, ".json")) return false;
    for (size_t i = 0; i < VOCAB_COUNT(stems); i++) {
        size_t n_stem = strlen(stems[i]);
        if (!strncasecmp(name, stems[i], n_stem) && (!name[n_stem] || name[n_stem] == '.')) return true;
        if (!strncmp(name, stems[i], n_stem) && (name[n_stem] == '-' || name[n_stem] == '_')) return true;
    }
    return false;
}

static vocab_status check_one_format(const vocab_inputs *inputs, size_t first, vocab_error *err) {
    const vocab_input *earlier = NULL;
    for (size_t i = first; i < inputs->n; i++) {
        const vocab_input *input = &inputs->at[i];
        if (!input->n_bytes || !input->format) continue;
        if (earlier && input->format != earlier->format)
            return vocab_fail(err, VOCAB_ERR_USAGE, "a folder mixes formats: %s is %s, but %s is %s; name the files",
                              earlier->path, earlier->format->name, input->path, input->format->name);
        earlier = input;
    }
    return VOCAB_OK;
}

static vocab_status add_entry(walk *w, const char *dir, const char *name, vocab_error *err) {
    vocab_path path, tokens;
    vocab_file_info info;
    vocab_sidecar sidecar;
    bool has_tokens = true;
    if (name[0] == '.' || vocab_is_file_systems_own(name) || is_left_by_a_tool(name)) return VOCAB_OK;
    VOCAB_TRY(vocab_path_join(&path, dir, name, err));
    VOCAB_TRY(vocab_path_probe(path.text, &info, err));
    if (info.type == VOCAB_FOLDER)
        return vocab_is_same_file(&info, &w->output) ? VOCAB_OK : add_path(w, path.text, err);
    if (!info.n_bytes && vocab_path_has_suffix(name, ".lock")) return VOCAB_OK;
    VOCAB_TRY(vocab_sidecar_of(path.text, &sidecar, &tokens, err));
    if (sidecar == VOCAB_INDEX) VOCAB_TRY(vocab_path_find(tokens.text, &has_tokens, err));
    if (!has_tokens) return add_named_file(w, tokens.text, err);
    return sidecar || is_about_the_corpus(name) ? VOCAB_OK : add_path(w, path.text, err);
}

static vocab_status add_folder(walk *w, const char *dir, vocab_error *err) {
    vocab_datasets_folder saved;
    VOCAB_TRY(vocab_datasets_classify(dir, &saved, err));
    if (saved == VOCAB_DATASETS_SPLITS) return add_splits(w, dir, err);
    if (saved == VOCAB_DATASETS_SPLIT) return add_split(w, dir, err);
    bool has_index;
    VOCAB_TRY(add_sample_shards(w, dir, &has_index, err));
    if (has_index) return VOCAB_OK;
    vocab_strings names = {0};
    size_t first = w->inputs->n, n_divided = w->n_split_folders + w->n_saved_splits;
    bool has_splits = false;
    vocab_status rc = vocab_folder_list(dir, &names, err);
    for (size_t i = 0; !rc && i < names.n; i++) rc = add_entry(w, dir, names.at[i], err);
    vocab_strings_free(&names);
    if (rc || w->n_split_folders + w->n_saved_splits > n_divided) return rc; /* a folder inside it is the dataset */
    rc = vocab_splits_select(dir, !strcmp(dir, w->operand), w->inputs, first, &has_splits, err);
    w->n_split_folders += has_splits;
    return rc;
}

static vocab_status add_path(walk *w, const char *path, vocab_error *err) {
    vocab_file_info info;
    VOCAB_TRY(vocab_path_stat(path, &info, err));
    if (info.type == VOCAB_FOLDER) return add_folder(w, path, err);
    return add_file(w, path, (vocab_input){.is_pipe = info.type == VOCAB_STREAM, .n_bytes = info.n_bytes}, err);
}

/* ---- What the user named ---- */

/* Megatron names its two files by their common prefix, and keeps its caches in a folder of that name. */
static vocab_status add_prefix_or_path(walk *w, const char *path, vocab_error *err) {
    vocab_path tokens, index;
    vocab_sidecar sidecar = VOCAB_NO_SIDECAR;
    size_t n_before = w->inputs->n;
    bool exists;
    VOCAB_TRY(vocab_path_find(path, &exists, err));
    if (exists) VOCAB_TRY(add_path(w, path, err));
    if (w->inputs->n > n_before) return VOCAB_OK;
    if (vocab_path_end_with(&index, path, vocab_path_has_suffix(path, "/"), ".idx"))
        VOCAB_TRY(vocab_sidecar_of(index.text, &sidecar, &tokens, err));
    if (sidecar) return was_just_added(w, tokens.text) ? VOCAB_OK : add_named_file(w, tokens.text, err);
    return exists ? VOCAB_OK : add_path(w, path, err);
}

/* A shell's `data.*` names a token file and then its index, which are one input. */
static vocab_status find_files(walk *w, const char *path, vocab_error *err) {
    vocab_path tokens;
    vocab_sidecar sidecar;
    if (!strcmp(path, "-")) return add_file(w, path, (vocab_input){.is_pipe = true}, err);
    VOCAB_TRY(vocab_sidecar_of(path, &sidecar, &tokens, err));
    if (sidecar && was_just_added(w, tokens.text)) return VOCAB_OK;
    return sidecar == VOCAB_INDEX ? add_named_file(w, tokens.text, err) : add_prefix_or_path(w, path, err);
}

/* Files are opened only once it is known which of them are wanted. */
static vocab_status add_operand(walk *w, const char *path, vocab_error *err) {
    size_t first = w->inputs->n;
    w->operand = path;
    VOCAB_TRY(find_files(w, path, err));
    for (size_t i = first; i < w->inputs->n; i++) VOCAB_TRY(identify(&w->inputs->at[i], err));
    return check_one_format(w->inputs, first, err);
}

static const vocab_held_table *table_at(const vocab_held_tables *tables, size_t operand) {
    for (size_t i = 0; tables && i < tables->n; i++)
        if (tables->at[i].operand == operand) return &tables->at[i];
    return NULL;
}

static vocab_status add_table(walk *w, const char *name, const vocab_held_table *table, vocab_error *err) {
    vocab_input input = {
        .table = table, .container = &vocab_container_arrow, .format = &vocab_format_arrow, .is_pipe = true};
    return add_file(w, name, input, err);
}

/* An option that changes nothing means that the files are not what the user takes them for. */
static vocab_status check_options_apply(const walk *w, vocab_error *err) {
    const vocab_reading *reading = w->reading;
    bool has_text = false, has_plain_text = false, has_tokens = false, has_delimited = false;
    for (const vocab_input *input = w->inputs->at; input && input < w->inputs->at + w->inputs->n; input++) {
        has_text |= input->container == &vocab_container_text;
        has_tokens |= input->container == &vocab_container_tokens || input->samples;
        has_delimited |= !input->format || vocab_format_is_delimited(input->format);
        has_plain_text |= !input->format || input->format == &vocab_format_lines || input->format == reading->plain;
    }
    const char *misuse = NULL;
    if (reading->split && !w->n_split_folders)
        misuse = "--split is for a datasets folder with splits";
    else if (reading->encoding && !has_text)
        misuse = "--encoding is for files of text";
    else if (reading->plain && !has_plain_text)
        misuse = "--records is for plain text";
    else if (reading->columns && !has_delimited)
        misuse = "--columns is for CSV and TSV";
    else if (reading->dtype.width && !has_tokens)
        misuse = "--dtype is for files of bare ids";
    return misuse ? vocab_fail(err, VOCAB_ERR_USAGE, "%s, and no input is that", misuse) : VOCAB_OK;
}

vocab_status vocab_inputs_list(vocab_inputs *inputs, const vocab_strings *paths, const vocab_reading *reading,
                               vocab_error *err) {
    walk w = {.inputs = inputs, .reading = reading};
    if (reading->output) VOCAB_TRY(vocab_path_probe(reading->output, &w.output, err));
    for (size_t i = 0; i < paths->n; i++) {
        const vocab_held_table *table = table_at(reading->tables, i);
        VOCAB_TRY(table ? add_table(&w, paths->at[i], table, err) : add_operand(&w, paths->at[i], err));
    }
    return inputs->n ? check_options_apply(&w, err) : VOCAB_OK;
}

uint64_t vocab_inputs_size(const vocab_inputs *inputs) {
    uint64_t n_bytes = 0;
    for (size_t i = 0; i < inputs->n; i++) {
        if (inputs->at[i].is_pipe) return 0;
        n_bytes += inputs->at[i].n_bytes;
    }
    return n_bytes;
}

void vocab_inputs_free(vocab_inputs *inputs) {
    for (size_t i = 0; i < inputs->n; i++) {
        vocab_input_close(&inputs->at[i]);
        vocab_input_free(&inputs->at[i]);
    }
    VOCAB_RELEASE(inputs);
}

void vocab_input_close(vocab_input *input) {
    vocab_text_stream_free(input->stream);
    input->stream = NULL;
}

vocab_status vocab_input_rewind(vocab_input *input, vocab_str read, vocab_error *err) {
    if (input->is_pipe && input->stream) return vocab_text_stream_unread(input->stream, read, err);
    vocab_input_close(input);
    return VOCAB_OK;
}
