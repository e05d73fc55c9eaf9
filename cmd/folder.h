/* What inspect and dump share: one compiled folder in, and text out. */
#pragma once

#include "cmd/command.h"

typedef vocab_status folder_printer(const vocab_dataset *dataset, const arguments *args, vocab_error *err);

/* Gives the exit status. */
int print_folder(const arguments *args, folder_printer *print);
