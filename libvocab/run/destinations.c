/* Files that exist are compared by device and inode. Other paths are compared as they will be once written. */
#include "run/destinations.h"

#include <errno.h>
#include <fnmatch.h>

#include "formats/datasets.h"
#include "formats/export.h"
#include "shard/folder.h"

/* ---- Paths ---- */

/* The absolute path, with no link, "." or ".." in as much of it as exists. Empty if no part of it can be searched. */
static vocab_status resolve(const char *path, vocab_path *out, vocab_error *err) {
    vocab_path start, real;
    *out = (vocab_path){0};
    for (size_t n_bytes = strlen(path);;) {
        const char *rest = path + n_bytes + (path[n_bytes] == '/'), *slash = memrchr(path, '/', n_bytes);
        if (!vocab_path_end_with(&start, path, strlen(path + n_bytes), n_bytes ? "" : ".")) return VOCAB_OK;
        vocab_status rc = vocab_path_real(start.text, *rest ? &real : out, err);
        if (!rc) return *rest ? vocab_path_join(out, real.text, rest, err) : VOCAB_OK;
        if (!vocab_error_is_absence(err) && err->os_error != EACCES) return rc;
        out->text[0] = '\0';
        if (!n_bytes || slash == path) return VOCAB_OK;
        n_bytes = slash ? (size_t)(slash - path) : 0;
    }
}

/* A file that the run writes. */
typedef struct {
    const char *flag, *path;
    vocab_path real;
} destination;

/* Sets *rest to what follows `other` in the destination's path: "" if they are the same, "/..." if it lies below, and
 * otherwise NULL. */
static vocab_status place_in(const destination *file, const char *other, const char **rest, vocab_error *err) {
    vocab_path real;
    VOCAB_TRY(resolve(other, &real, err));
    size_t n_bytes = strlen(real.text);
    const char *end = file->real.text + n_bytes;
    bool is_prefix = n_bytes && !strncmp(file->real.text, real.text, n_bytes);
    *rest = is_prefix && (!*end || *end == '/') ? end : NULL;
    return VOCAB_OK;
}

/* The files that an export writes; none for another command. */
static vocab_status list_exported(const vocab_job *job, vocab_command command, vocab_file_set_paths *paths,
                                  vocab_error *err) {
    const vocab_export_format *format;
    paths->n = 0;
    if (command != VOCAB_EXPORT) return VOCAB_OK;
    VOCAB_TRY(vocab_export_format_named(job->settings[VOCAB_OPT_FORMAT].text, &format, err));
    return vocab_export_paths(format, job->settings[VOCAB_OPT_OUTPUT].text, paths, err);
}

/* ---- Before the run ---- */

static vocab_status fail_read(const char *flag, const char *path, vocab_error *err) {
    return vocab_fail(err, VOCAB_ERR_USAGE, "%s would overwrite the input %s", flag, path);
}

/* A folder is read whole, but for its dot files; one that datasets saved, only as it lists itself. */
static vocab_status check_against_input(const destination *file, const char *input, vocab_error *err) {
    const char *rest;
    bool is_output;
    vocab_datasets_folder saved;
    vocab_file_info info;
    VOCAB_TRY(place_in(file, input, &rest, err));
    if (!rest) return VOCAB_OK;
    VOCAB_TRY(vocab_path_probe(input, &info, err));
    if (!*rest) return info.type == VOCAB_REGULAR_FILE ? fail_read(file->flag, file->path, err) : VOCAB_OK;
    VOCAB_TRY(vocab_folder_is_output(input, &is_output, err));
    if (is_output)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s %s lies in the output of a compile, which holds only data",
                          file->flag, file->path);
    VOCAB_TRY(vocab_datasets_classify(input, &saved, err));
    if (strstr(rest, "/.") || saved != VOCAB_DATASETS_NONE) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE, "%s %s lies in the input %s, and would be read as a part of it", file->flag,
                      file->path, input);
}

static vocab_status check_against_inputs(const vocab_job *job, destination *file, vocab_error *err) {
    VOCAB_TRY(resolve(file->path, &file->real, err));
    for (size_t i = 0; i < job->inputs.n; i++) VOCAB_TRY(check_against_input(file, job->inputs.at[i], err));
    return VOCAB_OK;
}

static vocab_status check_against_output(const destination *file, const char *output, vocab_error *err) {
    const char *rest = NULL;
    if (output) VOCAB_TRY(place_in(file, output, &rest, err));
    if (!rest) return VOCAB_OK;
    if (!*rest) return vocab_fail(err, VOCAB_ERR_USAGE, "%s would overwrite the output %s", file->flag, file->path);
    return vocab_fail(err, VOCAB_ERR_USAGE, "%s %s lies in the output, which holds only data", file->flag, file->path);
}

/* For the page and the list of bad records. */
static vocab_status check_report_file(const vocab_job *job, const vocab_file_set_paths *exported, destination *file,
                                      vocab_error *err) {
    VOCAB_TRY(resolve(file->path, &file->real, err));
    VOCAB_TRY(check_against_output(file, job->settings[VOCAB_OPT_OUTPUT].text, err));
    for (size_t i = 0; i < exported->n; i++) VOCAB_TRY(check_against_output(file, exported->at[i].text, err));
    return check_against_inputs(job, file, err);
}

/* Whether it is a file with content that does not start as the pattern says. Standard output may hold anything. */
static vocab_status holds_other_than(const char *path, const char *pattern, bool *holds_other, vocab_error *err) {
    enum { HEAD_BYTES = PATH_MAX + 256 };
    vocab_file_info info, standard_output;
    vocab_buf head = {0};
    *holds_other = false;
    VOCAB_TRY(vocab_path_probe(path, &info, err));
    if (!info.n_bytes) return VOCAB_OK;
    VOCAB_TRY(vocab_path_probe("/dev/stdout", &standard_output, err));
    if (vocab_is_same_file(&info, &standard_output)) return VOCAB_OK;
    vocab_status rc = vocab_file_read_part(path, 0, VOCAB_MIN(info.n_bytes, HEAD_BYTES), &head, err);
    char *text = vocab_buf_finish(&head);
    if (!rc && !text) rc = vocab_fail_memory(err);
    if (!rc) *holds_other = fnmatch(pattern, text, FNM_CASEFOLD) != 0;
    free(text);
    return rc;
}

static vocab_status check_list(const vocab_job *job, const vocab_file_set_paths *exported, vocab_error *err) {
    destination list = {.flag = "--bad-records", .path = job->settings[VOCAB_OPT_BAD_RECORDS].text};
    bool holds_other;
    if (!list.path) return VOCAB_OK;
    VOCAB_TRY(check_report_file(job, exported, &list, err));
    VOCAB_TRY(holds_other_than(list.path, "{\"file\": *, \"record\": *, \"code\": *", &holds_other, err));
    if (!holds_other) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE, "--bad-records would overwrite %s, which is no such list", list.path);
}

static vocab_status check_page(const vocab_job *job, const vocab_file_set_paths *exported, const char *path,
                               vocab_error *err) {
    destination page = {.flag = "--html", .path = path};
    const char *list = job->settings[VOCAB_OPT_BAD_RECORDS].text, *rest = NULL;
    vocab_file_info info;
    bool holds_other = false;
    if (!*path || !strcmp(path, "-")) return vocab_fail(err, VOCAB_ERR_USAGE, "--html needs the name of a file");
    VOCAB_TRY(vocab_path_probe(path, &info, err));
    if (info.type == VOCAB_FOLDER) return vocab_fail(err, VOCAB_ERR_USAGE, "--html needs a file; %s is a folder", path);
    if (info.type == VOCAB_STREAM) return VOCAB_OK;
    vocab_path dir = vocab_path_folder(path);
    vocab_status rc = vocab_folder_check_writable(dir.text, err);
    if (rc) vocab_error_prefix(err, path);
    VOCAB_TRY(rc);
    VOCAB_TRY(check_report_file(job, exported, &page, err));
    if (list) VOCAB_TRY(place_in(&page, list, &rest, err));
    if (rest) return vocab_fail(err, VOCAB_ERR_USAGE, "--html would overwrite %s, the list of bad records", path);
    if (!vocab_path_has_suffix(path, ".html") && !vocab_path_has_suffix(path, ".htm"))
        VOCAB_TRY(holds_other_than(path, "<!doctype html*", &holds_other, err));
    if (!holds_other) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE, "--html would overwrite %s, which is no web page", path);
}

vocab_status vocab_job_check_page(const vocab_job *job, const char *path, vocab_error *err) {
    VOCAB_TRY(check_page(job, &(vocab_file_set_paths){0}, path, err));
    /* The run checks it again, once it knows which files it reads and writes. No job is itself const: all come from
     * vocab_job_new. */
    char **page = (char **)&job->page;
    free(*page);
    return (*page = strdup(path)) ? VOCAB_OK : vocab_fail_memory(err);
}

vocab_status vocab_check_destinations(const vocab_job *job, vocab_command command, vocab_error *err) {
    destination output = {.flag = "-o", .path = job->settings[VOCAB_OPT_OUTPUT].text};
    vocab_file_set_paths exported;
    if (output.path) VOCAB_TRY(vocab_path_check(output.path, err));
    if (command & (VOCAB_EXPORT | VOCAB_MIX) && output.path) VOCAB_TRY(check_against_inputs(job, &output, err));
    VOCAB_TRY(list_exported(job, command, &exported, err));
    VOCAB_TRY(check_list(job, &exported, err));
    return job->page && exported.n ? check_page(job, &exported, job->page, err) : VOCAB_OK;
}

/* ---- Once the inputs are open ---- */

static vocab_status check_unread(const vocab_file_log *files_read, const char *flag, const char *path,
                                 vocab_error *err) {
    vocab_file_info info = {.type = VOCAB_ABSENT};
    if (path) VOCAB_TRY(vocab_path_probe(path, &info, err));
    for (size_t i = 0; i < files_read->n; i++)
        if (vocab_is_same_file(&info, &files_read->at[i])) return fail_read(flag, path, err);
    return VOCAB_OK;
}

/* A compile replaces its output folder's files, and a list of dropped records there could be read as a corpus. */
static vocab_status check_folder_unread(const vocab_file_log *files_read, const char *dir, vocab_error *err) {
    vocab_folder_contents contents = {0};
    vocab_path path;
    vocab_status rc = vocab_folder_classify(dir, &contents, err);
    if (rc && vocab_error_is_absence(err)) rc = VOCAB_OK;
    if (contents.has_manifest) vocab_strings_take(&contents.stored, strdup(VOCAB_MANIFEST_NAME));
    if (!rc && contents.stored.failed) rc = vocab_fail_memory(err);
    for (size_t i = 0; !rc && i < contents.stored.n; i++) {
        rc = vocab_path_join(&path, dir, contents.stored.at[i], err);
        if (!rc) rc = check_unread(files_read, "-o", path.text, err);
    }
    vocab_strings_free(&contents.stored);
    return rc;
}

vocab_status vocab_check_none_overwritten(const vocab_job *job, vocab_command command, const vocab_file_log *files_read,
                                          vocab_error *err) {
    const vocab_setting *settings = job->settings;
    vocab_file_set_paths exported;
    VOCAB_TRY(check_unread(files_read, "--html", job->page, err));
    VOCAB_TRY(check_unread(files_read, "--bad-records", settings[VOCAB_OPT_BAD_RECORDS].text, err));
    VOCAB_TRY(list_exported(job, command, &exported, err));
    for (size_t i = 0; i < exported.n; i++) VOCAB_TRY(check_unread(files_read, "-o", exported.at[i].text, err));
    bool replaces_folder = command == VOCAB_COMPILE && settings[VOCAB_OPT_FORCE].is_given;
    return replaces_folder ? check_folder_unread(files_read, settings[VOCAB_OPT_OUTPUT].text, err) : VOCAB_OK;
}
