/* vocabc finds a table's dialect by itself and forgives an untidy row, but load_dataset does neither. */
#pragma once

#include "diagnostics/faults.h"
#include "formats/chunk.h"

typedef enum { VOCAB_GIVE_FEATURES = 1, VOCAB_MEND_COLUMN } vocab_column_remedy;

/* What load_dataset needs, to read a corpus as vocabc did. Zeroed, it is nothing. */
typedef struct {
    vocab_strings arguments; /* as Python: a list for each kind of file that needs any */
    const char *file;        /* the first that does */
    bool is_agent_trace;     /* by its columns' names, unless datasets is told otherwise */

    const char *tidied;       /* that of the first record that has one, or else of a file or the corpus; or NULL */
    vocab_place tidied_place; /* zeroed for the corpus */

    const char *column_problem; /* static text; or NULL */
    vocab_buf column;           /* the name of the column that has it, and a NUL */
    const char *column_file;    /* that shows it; NULL for the corpus */
    vocab_column_remedy remedy;
} vocab_loader_needs;

/* For a file's first chunk. */
void vocab_note_loader_arguments(vocab_loader_needs *needs, const vocab_chunk *chunk);

/* Keeps only the first. */
void vocab_note_column_problem(vocab_loader_needs *needs, const char *column, vocab_column_remedy remedy,
                               const char *problem);

static inline bool vocab_loader_needs_failed(const vocab_loader_needs *needs) {
    return needs->arguments.failed || needs->column.failed;
}

void vocab_loader_needs_free(vocab_loader_needs *needs);
