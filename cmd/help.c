/* Help is built from the same tables that the parser reads, so it cannot list an option that is not there. */
#include "cmd/help.h"

#include "cmd/arguments.h"
#include "cmd/console.h"

enum { HELP_COLUMN = 28 };

int print_page(vocab_buf *page) {
    vocab_error err;
    vocab_status rc = page->failed ? vocab_fail_memory(&err) : VOCAB_OK;
    if (!rc) write_stdout(NULL, page->at, page->n);
    free(page->at);
    return rc ? print_error(&err) : EXIT_FITS;
}

int print_overview(void) {
    vocab_buf page = {0};
    vocab_buf_add_text(&page, "vocabc compiles a corpus into training shards, only if every id fits the model.\n\n"
                              "Usage: vocabc COMMAND [OPTIONS]\n\nCommands:\n");
    for (size_t i = 0; commands[i]; i++) vocab_buf_printf(&page, "  %-9s%s\n", commands[i]->name, commands[i]->summary);
    vocab_buf_add_text(&page, "\nExamples:\n"
                              "  vocabc compile corpus.jsonl --model my-model/ -o out\n"
                              "  vocabc compile --help\n"
                              "  vocabc --version\n\n"
                              "Exit status: 0 if the data fits, 1 if it is refused, 2 if vocabc could not run.\n");
    return print_page(&page);
}

void add_spelling(vocab_buf *page, const vocab_option *option) {
    if (short_form(option)) vocab_buf_printf(page, "-%c, ", short_form(option));
    vocab_buf_printf(page, "--%s", option->name);
    if (option->value_name) vocab_buf_printf(page, option->value_is_optional ? "[=%s]" : " %s", option->value_name);
}

static void add_option(vocab_buf *page, const vocab_option *option) {
    size_t start = page->n;
    vocab_buf_add_text(page, "  ");
    add_spelling(page, option);
    if (page->n - start >= HELP_COLUMN) {
        VOCAB_PUSH(page, '\n');
        start = page->n;
    }
    vocab_buf_printf(page, "%*s%s\n", HELP_COLUMN - (int)(page->n - start), "", option->help);
}

int print_help(const command *cmd) {
    vocab_buf page = {0};
    const vocab_option *option;
    vocab_buf_printf(&page, "Usage: vocabc %s %s\n\n%s\nOptions:\n", cmd->name, cmd->usage, cmd->description);
    for (size_t i = 0; (option = command_option(cmd, i)); i++) add_option(&page, option);
    vocab_buf_printf(&page, "\nExamples:\n%s", cmd->examples);
    return print_page(&page);
}
