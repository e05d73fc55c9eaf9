/* The page is written under another name and renamed, so a reader finds the old one or the new one, whole. */
#include "cmd/page.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cmd/arguments.h"

const vocab_option report_html_option = {
    .name = "html", .value_name = "FILE", .help = "also write the report as one web page"};

static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return b && !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* Such as /dev/stdout or a pipe, which cannot be replaced. */
static bool is_stream(const char *path) {
    struct stat about;
    return !stat(path, &about) && !S_ISREG(about.st_mode);
}

/* A forgotten value makes the corpus the page's name. */
static vocab_status check_overlap(const arguments *args, const char *path, const char *dir, vocab_error *err) {
    bool is_taken = false;
    for (size_t i = 0; i < args->operands.n; i++) is_taken |= is_same_file(path, args->operands.at[i]);
    for (const setting *given = args->settings.at; given && given < args->settings.at + args->settings.n; given++) {
        if (given->option == &report_html_option) continue;
        is_taken |= is_same_file(path, given->value);
        if (!strcmp(given->option->name, "output") && is_same_file(dir, given->value))
            return vocab_fail(err, VOCAB_ERR_USAGE, "--html %s lies in the output, which holds only data", path);
    }
    char first[2] = "<";
    FILE *old = fopen(path, "r");
    bool is_markup = !old || fscanf(old, " %1s", first) != 1 || *first == '<';
    if (old) fclose(old);
    if (is_taken || !(is_markup || vocab_path_has_suffix(path, ".html") || vocab_path_has_suffix(path, ".htm")))
        return vocab_fail(err, VOCAB_ERR_USAGE, "--html would overwrite %s, which is no web page", path);
    return VOCAB_OK;
}

vocab_status check_page_path(const arguments *args, vocab_error *err) {
    const setting *html = find_setting(args, &report_html_option);
    if (!html) return VOCAB_OK;
    const char *path = html->value;
    vocab_path dir;
    if (!*path || !strcmp(path, "-")) return vocab_fail(err, VOCAB_ERR_USAGE, "--html needs the name of a file");
    if (vocab_path_is_folder(path))
        return vocab_fail(err, VOCAB_ERR_USAGE, "--html needs a file; %s is a folder", path);
    if (is_stream(path)) return VOCAB_OK;
    errno = ENAMETOOLONG;
    if (!vocab_path_end_with(&dir, path, strlen(vocab_path_name(path)), ".") || access(dir.text, W_OK))
        return vocab_fail_os(err, "cannot write %s", path);
    return check_overlap(args, path, dir.text, err);
}

static vocab_status write_stream(const char *path, const char *page, vocab_error *err) {
    FILE *stream = fopen(path, "a");
    bool is_written = stream && fputs(page, stream) >= 0;
    return stream && !fclose(stream) && is_written ? VOCAB_OK : vocab_fail_os(err, "cannot write %s", path);
}

static vocab_status replace_file(const char *name, const char *page, vocab_error *err) {
    vocab_path real, draft;
    char ending[32];
    const char *path = realpath(name, real.text) ? real.text : name; /* a link stays one */
    snprintf(ending, sizeof ending, ".page-%d", (int)getpid());
    if (!vocab_path_end_with(&draft, path, strlen(vocab_path_name(path)), ending))
        return vocab_fail(err, VOCAB_ERR_LIMIT, "the path %.200s... is too long", path);
    vocab_status rc = vocab_file_write(draft.text, vocab_str_of(page), err);
    if (!rc) rc = vocab_file_rename(draft.text, path, err);
    if (!rc) return VOCAB_OK;
    unlink(draft.text);
    vocab_error_prefix(err, name);
    return rc;
}

vocab_status write_page(const arguments *args, const vocab_report *report, vocab_error *err) {
    const setting *html = find_setting(args, &report_html_option);
    if (!html) return VOCAB_OK;
    char *page = vocab_report_html(report);
    if (!page) return vocab_fail_memory(err);
    vocab_status rc = (is_stream(html->value) ? write_stream : replace_file)(html->value, page, err);
    free(page);
    return rc;
}
