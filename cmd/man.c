/* The man page, from the tables that --help reads and the catalogue that explain does. */
#include "cmd/arguments.h"
#include "cmd/help.h"
#include "report/explain.h"

static void add_verbatim(vocab_buf *page, const char *text) {
    vocab_buf_add_text(page, ".PP\n.EX\n");
    vocab_buf_add_roff(page, text, false);
    vocab_buf_add_text(page, ".EE\n");
}

static void add_option(vocab_buf *page, const vocab_option *option) {
    vocab_buf spelling = {0};
    add_spelling(&spelling, option);
    vocab_buf_add_text(page, ".TP\n.B ");
    vocab_buf_add_roff(page, vocab_buf_terminated(&spelling).at, false);
    VOCAB_PUSH(page, '\n');
    vocab_buf_add_roff(page, option->help, true);
    VOCAB_PUSH(page, '\n');
    page->failed |= spelling.failed;
    free(spelling.at);
}

static void add_command(vocab_buf *page, const command *cmd) {
    const vocab_option *option;
    vocab_buf_printf(page, ".SS vocabc %s ", cmd->name);
    vocab_buf_add_roff(page, cmd->usage, false);
    VOCAB_PUSH(page, '\n');
    add_verbatim(page, cmd->description);
    for (size_t i = 0; (option = command_option(cmd, i)) != &help_option; i++) add_option(page, option);
    vocab_buf_add_text(page, ".PP\nExamples:\n");
    add_verbatim(page, cmd->examples);
}

int print_man_page(void) {
    vocab_buf page = {0};
    vocab_buf_add_text(&page, ".\\\" Made by `make docs`.\n.TH VOCABC 1 \"\" \"vocabc " VOCAB_VERSION "\"\n.nh\n.ad l\n"
                              ".SH NAME\nvocabc \\- compile a corpus into training shards, only if every id fits the "
                              "model\n.SH SYNOPSIS\n.B vocabc\n.I COMMAND\n.RI [ OPTIONS ]\n.SH COMMANDS\n");
    for (const command *const *cmd = commands; *cmd; cmd++) add_command(&page, *cmd);
    vocab_buf_add_text(&page, ".SH EXIT STATUS\n0 if the data fits, 1 if it is refused, 2 if vocabc could not run.\n");
    vocab_explain_roff(&page);
    return print_page(&page);
}
