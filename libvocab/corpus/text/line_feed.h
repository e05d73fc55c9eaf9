/* A text file taken a line at a time, empty ones too, so that several can be read in step. */
#pragma once

#include "corpus/chunk.h"

/* Zeroed, it is closed. */
typedef struct {
    vocab_input input;
    vocab_buf text;
    size_t n_taken; /* of the text's bytes */
    uint64_t n_lines;
    bool ends_in_blank; /* the last line taken was empty */

    /* If it has a code, why there are no more lines: VOCAB_ERR_DAMAGED, or VOCAB_ERR_FORMAT for its encoding. */
    vocab_error halt;
} vocab_line_feed;

/* `reading` must outlive the feed, which is to be freed even if this fails. */
vocab_status vocab_line_feed_open(vocab_line_feed *feed, const char *path, const vocab_reading *reading,
                                  vocab_error *err);
void vocab_line_feed_free(vocab_line_feed *feed);

/* Gives the next line without its ending, valid until the next call; or, if there is none, one whose text is NULL. */
vocab_status vocab_line_feed_take(vocab_line_feed *feed, const atomic_bool *stopping, vocab_str *line,
                                  vocab_error *err);

/* How many of its stored bytes have been read. */
uint64_t vocab_line_feed_progress(const vocab_line_feed *feed);
