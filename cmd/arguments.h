/* The words after a command's name. */
#pragma once

#include "cmd/command.h"

extern const vocab_option help_option;

/* Every option that the command takes, in the order of its help page. NULL past the last. */
const vocab_option *command_option(const command *cmd, size_t index);

/* The letter of an option's short form, or 0. */
char short_form(const vocab_option *option);

/* Fills in zeroed arguments from words that end in NULL. */
vocab_status parse_arguments(const command *cmd, char **words, arguments *args, vocab_error *err);
void free_arguments(arguments *args);

/* The option's last setting, or NULL. */
const setting *find_setting(const arguments *args, const vocab_option *option);
