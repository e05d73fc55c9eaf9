/* vocabc explain */
#include "report/explain.h"

#include "cmd/arguments.h"
#include "cmd/console.h"
#include "cmd/help.h"
#include "io/file.h"

static const vocab_option format_option = {.name = "format",
                                           .value_name = "markdown|options|man",
                                           .help = "print the findings page, options page or man page"};

static int print_document(const char *format) {
    vocab_buf page = {0};
    vocab_error err;
    if (!strcmp(format, "man")) return print_man_page();
    if (!strcmp(format, "options")) return print_options_page();
    if (strcmp(format, "markdown") != 0) {
        vocab_error_set(&err, VOCAB_ERR_USAGE, "--format takes markdown, options or man, not \"%.60s\"", format);
        return print_error(&err);
    }
    vocab_explain_markdown(&page);
    return print_page(&page);
}

static bool is_log(const char *operand) {
    vocab_file_info info;
    vocab_error ignored; /* an error's text may be too long for a path */
    return !strcmp(operand, "-") || (!vocab_path_stat(operand, &info, &ignored) && info.type != VOCAB_FOLDER);
}

/* A name wins over a file of that name. */
static vocab_status explain(const char *operand, char **page, vocab_error *err) {
    vocab_status rc = vocab_explain(operand, page, err);
    return rc == VOCAB_ERR_USAGE && operand && is_log(operand) ? vocab_explain_log(operand, page, err) : rc;
}

static int run(const arguments *args) {
    const setting *format = find_setting(args, &format_option);
    vocab_error err;
    char *page = NULL;
    if (format && !args->operands.n) return print_document(format->value);
    vocab_status rc =
        args->operands.n + (format != NULL) > 1
            ? vocab_fail(&err, VOCAB_ERR_USAGE, "explain takes one name, one log, one error in quotes, or --format")
            : explain(args->operands.n ? args->operands.at[0] : NULL, &page, &err);
    if (rc) return print_error(&err);
    return print_page(&(vocab_buf){.at = page, .n = strlen(page)});
}

const command explain_command = {
    .name = "explain",
    .usage = "[NAME | ERROR | LOG]",
    .summary = "explain a finding, or an error of PyTorch",
    .description = "Gives the causes and fixes of a finding or a hint, and the PyTorch errors that\n"
                   "it prevents. With no name, lists them all. Given the text of an error, or a log\n"
                   "(- for standard input), names the findings that prevent that error.\n",
    .examples = "  vocabc explain id-range\n"
                "  vocabc explain 'IndexError: index out of range in self'\n"
                "  vocabc explain - < train.log\n\n"
                "  # Read the manual without installing it\n"
                "  vocabc explain --format man | man -l -\n",
    .own = {&format_option},
    .run = run,
};
