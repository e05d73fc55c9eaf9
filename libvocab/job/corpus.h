/* A job's corpus: its files, and the plan that their columns and the options call for. */
#pragma once

#include "corpus/reader.h"
#include "job/plan.h"
#include "job/source.h"

/* It points into itself, so it may not move. Zeroed, it is empty. */
typedef struct {
    vocab_reading reading;
    vocab_inputs inputs;
    vocab_plan plan;
    bool is_tokenized;
} vocab_corpus;

/* Adds to the evidence the vocab's faults, and what the plan leaves unchecked. */
vocab_status vocab_corpus_open(vocab_corpus *corpus, const vocab_run_context *context, vocab_error *err);
void vocab_corpus_free(vocab_corpus *corpus);

/* Fails if the first chunk of a file shows that it lacks a column of the plan. Adds the faults of its types. */
vocab_status vocab_corpus_check_columns(const vocab_corpus *corpus, vocab_record_reader *reader,
                                        const vocab_chunk *chunk, vocab_faults *faults, vocab_error *err);

/* The error for a chunk that is too long, given how many lines precede its last record. */
vocab_status vocab_fail_too_long(const vocab_chunk *chunk, uint64_t n_lines_before, vocab_error *err);
