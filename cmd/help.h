/* The help pages. Each gives the exit status. */
#pragma once

#include "cmd/command.h"

int print_overview(const command *const *commands, size_t n_commands);
int print_help(const command *cmd);
