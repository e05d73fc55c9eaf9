/* What the parts of the fuzzer share. */
#pragma once

#include <sanitizer/common_interface_defs.h>
#include <stdlib.h>

#include "vocab.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t n_bytes);

/* The program's main, and what it calls in place of print_error. */
int vocabc_main(int argc, char **argv);
int __wrap_print_error(const vocab_error *err); /* NOLINT(bugprone-reserved-identifier) */

/* The words are a vocab, a file of texts, and options; NULL ends them. */
void tokenize_both_ways(char **words);

/* The words are a template, and a JSON file of its variables. */
void render_twice(char **words);

/* stderr is closed, so the reason goes where the sanitizers write. */
static inline void require(bool holds, const char *otherwise) {
    if (holds) return;
    __sanitizer_report_error_summary(otherwise);
    abort();
}
