/* Data goes to stdout; everything else goes to stderr. */
#pragma once

#include "base/buf.h"

/* A file opened later must not take a closed stream's number, and with it what is printed. */
void hold_closed_streams(void);

bool stderr_is_terminal(void);
bool stderr_takes_colour(void);
bool stdout_takes_colour(void);

/* Prints the error, and gives the exit status for it. */
int print_error(const vocab_error *err);

/* A vocab_write_fn that needs no context. */
bool write_stdout(void *context, const char *bytes, size_t n_bytes);

/* Gives the final exit status: `status`, unless the data could not all be written. A reader that has had enough, as
 * `head` has, is no failure. */
int finish_stdout(int status);
