/* Picks the command, and turns its outcome into an exit status. */
#include <signal.h>
#include <unistd.h>

#include "base/nearest.h"
#include "cmd/arguments.h"
#include "cmd/console.h"
#include "cmd/help.h"
#include "histogram/gpu_setup.h"

const command *const commands[] = {&compile_command, &check_command,  &trace_command,   &verify_command,
                                   &mix_command,     &export_command, &merge_command,   &diff_command,
                                   &inspect_command, &dump_command,   &explain_command, NULL};

static vocab_status find_command(const char *name, const command **out, vocab_error *err) {
    vocab_nearest nearest = {.word = vocab_str_of(name)};
    for (size_t i = 0; commands[i]; i++) {
        *out = commands[i];
        if (!strcmp(name, commands[i]->name)) return VOCAB_OK;
        vocab_nearest_offer(&nearest, commands[i]->name);
    }
    if (nearest.best)
        return vocab_fail(err, VOCAB_ERR_USAGE, "there is no command \"%s\"; did you mean %s?", name, nearest.best);
    return vocab_fail(err, VOCAB_ERR_USAGE, "there is no command \"%s\"; see `vocabc --help`", name);
}

static int run_command(char **words, bool wants_help) {
    const command *cmd;
    arguments args = {0};
    vocab_error err;
    vocab_status rc = *words ? find_command(*words, &cmd, &err)
                             : vocab_fail(&err, VOCAB_ERR_USAGE, "no command was given; see `vocabc --help`");
    if (!rc) rc = parse_arguments(cmd, words + 1, &args, &err);
    wants_help |= find_setting(&args, &help_option) != NULL;
    int status;
    if (rc)
        status = print_error(&err);
    else
        status = wants_help ? print_help(cmd) : cmd->run(&args);
    free_arguments(&args);
    return status;
}

static int run(char **words) {
    static const char version[] = "vocabc " VOCAB_VERSION "\n";
    const char *first = *words ? *words : "";
    if (!strcmp(first, "--version")) {
        write_stdout(NULL, version, strlen(version));
        return EXIT_FITS;
    }
    if (!strcmp(first, "--help") || !strcmp(first, "-h") || !strcmp(first, "help"))
        return words[1] ? run_command(words + 1, true) : print_overview();
    return run_command(words, false);
}

int main(int argc, char **argv) {
    /* Either would end the process with its staging left behind. Ignored, they are failed writes. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    hold_closed_streams();
    int status = finish_stdout(run(argv + (argc > 0)));
    /* The CUDA driver's exit handlers could wait for a thread that is still inside the driver. */
    if (vocab_gpu_setup_is_running()) _exit(status);
    return status;
}
