/* Walks folders, and opens every file once up front, so that a bad one stops the run before hours are spent. */
#include "corpus/inputs.h"

#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "corpus/formats.h"

enum { HEAD_BYTES = 4096 };

static vocab_status inspect_head(vocab_input *input, const char *path, vocab_error *err) {
    vocab_buf head = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return vocab_fail_os(err, "cannot open %s", path);
    vocab_status rc = vocab_file_read_at(fd, path, 0, VOCAB_MIN(input->n_bytes, HEAD_BYTES), &head, err);
    if (!rc) rc = vocab_format_by_content(path, vocab_buf_str(&head), &input->format, err);
    vocab_file_drop(&fd);
    free(head.at);
    return rc;
}

static vocab_status add_file(vocab_inputs *inputs, const char *path, vocab_input input, vocab_error *err) {
    if (!input.format) VOCAB_TRY(vocab_format_by_suffix(path, &input.format, err));
    if (!input.is_stream) VOCAB_TRY(inspect_head(&input, path, err));
    if (!VOCAB_RESERVE(inputs, 1) || !(input.path = strdup(path))) return vocab_fail_memory(err);
    inputs->at[inputs->n++] = input;
    return VOCAB_OK;
}

/* README.md and LICENSE-MIT are about a corpus; readmes.txt and license.jsonl may well be one. */
static bool is_about_the_corpus(const char *name) {
    static const char *const stems[] = {"README", "LICENSE", "LICENCE", "COPYING"};
    if (name[0] == '.') return true;
    if (vocab_path_has_suffix(name, ".jsonl") || vocab_path_has_suffix(name, ".json")) return false;
    for (size_t i = 0; i < VOCAB_COUNT(stems); i++) {
        size_t n_stem = strlen(stems[i]);
        if (!strncasecmp(name, stems[i], n_stem) && (!name[n_stem] || name[n_stem] == '.')) return true;
        if (!strncmp(name, stems[i], n_stem) && (name[n_stem] == '-' || name[n_stem] == '_')) return true;
    }
    return false;
}

static vocab_status check_one_format(const vocab_inputs *inputs, size_t first, vocab_error *err) {
    const vocab_input *model = NULL;
    for (size_t i = first; i < inputs->n; i++) {
        const vocab_input *input = &inputs->at[i];
        if (!input->n_bytes) continue;
        if (model && input->format != model->format)
            return vocab_fail(err, VOCAB_ERR_USAGE, "a folder mixes formats: %s is %s, but %s is %s; name the files",
                              model->path, model->format->name, input->path, input->format->name);
        model = input;
    }
    return VOCAB_OK;
}

static vocab_status add_folder(vocab_inputs *inputs, const char *dir, const vocab_corpus_format *format,
                               vocab_error *err) {
    vocab_strings names = {0};
    size_t first = inputs->n;
    vocab_status rc = vocab_folder_list(dir, &names, err);
    for (size_t i = 0; !rc && i < names.n; i++) {
        vocab_path path;
        rc = vocab_path_join(&path, dir, names.at[i], err);
        if (rc || (is_about_the_corpus(names.at[i]) && (names.at[i][0] == '.' || !vocab_path_is_folder(path.text))))
            continue;
        rc = vocab_inputs_add(inputs, path.text, format, err);
    }
    vocab_strings_free(&names);
    return rc ? rc : check_one_format(inputs, first, err);
}

vocab_status vocab_inputs_add(vocab_inputs *inputs, const char *path, const vocab_corpus_format *format,
                              vocab_error *err) {
    vocab_input input = {.format = format, .is_stream = true};
    struct stat about;
    if (!strcmp(path, "-")) return add_file(inputs, path, input, err);
    if (stat(path, &about)) return vocab_fail_os(err, "cannot open %s", path);
    if (S_ISDIR(about.st_mode)) return add_folder(inputs, path, format, err);
    input.is_stream = !S_ISREG(about.st_mode);
    input.n_bytes = input.is_stream ? 0 : about.st_size;
    return add_file(inputs, path, input, err);
}

uint64_t vocab_inputs_size(const vocab_inputs *inputs) {
    uint64_t n_bytes = 0;
    for (size_t i = 0; i < inputs->n; i++) {
        if (inputs->at[i].is_stream) return 0;
        n_bytes += inputs->at[i].n_bytes;
    }
    return n_bytes;
}

void vocab_inputs_free(vocab_inputs *inputs) {
    for (size_t i = 0; i < inputs->n; i++) free(inputs->at[i].path);
    VOCAB_RELEASE(inputs);
}
