/* The standard streams. */
#include "cmd/console.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "cmd/command.h"

static int stdout_error; /* the errno of the first failed write */

/* Standard input is opened for writing and the others for reading, so that using one still fails. */
void hold_closed_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0) open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static bool is_terminal(int fd) {
    const char *kind = getenv("TERM");
    return isatty(fd) && !(kind && !strcmp(kind, "dumb"));
}

static bool takes_colour(int fd) {
    const char *off = getenv("NO_COLOR");
    return is_terminal(fd) && !(off && *off);
}

bool stderr_is_terminal(void) {
    return is_terminal(STDERR_FILENO);
}

bool stderr_takes_colour(void) {
    return takes_colour(STDERR_FILENO);
}

bool stdout_takes_colour(void) {
    return takes_colour(STDOUT_FILENO);
}

int print_error(const vocab_error *err) {
    fprintf(stderr, "%s: %s\n", stderr_takes_colour() ? "\x1b[1;31merror\x1b[0m" : "error", err->text);
    return EXIT_CANNOT_RUN;
}

bool write_stdout(void *context, const char *bytes, size_t n_bytes) {
    (void)context;
    if (!stdout_error && (fwrite(bytes, 1, n_bytes, stdout) < n_bytes || fflush(stdout))) stdout_error = errno;
    return !stdout_error;
}

int finish_stdout(int status) {
    if (!stdout_error || stdout_error == EPIPE) return status;
    vocab_error err;
    errno = stdout_error;
    vocab_error_set_os(&err, "cannot write to standard output");
    return print_error(&err);
}
