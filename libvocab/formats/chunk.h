/* A chunk: about a mebibyte of whole records, and the unit of parallel work. Where chunks end decides the bytes of the
 * shards, so it depends on the input alone. */
#pragma once

#include "formats/fingerprint.h"
#include "formats/format.h"

enum { VOCAB_CHUNK_BYTES = 1 << 20 };

typedef struct {
    char delimiter, line_end;
    bool has_quotes;
    size_t n_cells;      /* of a header, named or not; or of each line, in CoNLL */
    size_t n_title_rows; /* above the header, blank ones too; 0 if all are blank */
} vocab_csv_dialect;

/* Zeroed, it is empty. It keeps its buffers from one use to the next. */
struct vocab_chunk {
    const vocab_input *input;
    bool is_first, is_last; /* of the input */
    size_t segment;         /* its index among the input's */
    bool ends_segment;
    bool is_too_long;      /* its last record reached VOCAB_MAX_RECORD_BYTES, and was left out */
    bool is_inside_line;   /* after loading: a line of an earlier chunk runs through all of it */
    uint64_t n_bytes;      /* of input that it stands for, to measure progress */
    uint64_t n_held_bytes; /* of memory that it keeps alive, apart from `storage` */
    vocab_buf names;       /* of the file's columns, each ended by NUL; empty where each record names its own */
    vocab_buf metadata;    /* in the first chunk of Arrow: what the datasets library says of its columns */
    vocab_export_fingerprint fingerprint; /* in the first chunk, if the file names the vocab of its ids */
    vocab_buf storage;

    /* If it has a code, why no more of the input can be read: VOCAB_ERR_DAMAGED, or VOCAB_ERR_FORMAT for its encoding.
     * The chunk then has no records. */
    vocab_error read_error;
    bool is_flat;       /* from a token file that marks no records, so the chunk counts as one */
    bool is_headerless; /* from a token file whose type only --dtype gives */
    const char *caveat; /* static text on what reading the file leaves unchecked, or NULL */

    union {
        struct {
            uint64_t offset;          /* of its mebibyte in the text */
            vocab_str records;        /* after loading; followed by NUL and padding */
            uint64_t n_lines_skipped; /* before the records: a header, or the lines before a read error */
            uint64_t n_rows_before;   /* in a CSV: the rows of earlier chunks that are not blank */
            bool has_bom;             /* before the records or the header */
            vocab_csv_dialect dialect;
        } text;
        struct {
            uint64_t first_id, first_byte;
            vocab_dtype dtype;
        } tokens;
        uint64_t found_columns; /* of Arrow: a bit for each column that the input has */
    };
    vocab_u32s lengths; /* of the records of a token file, or of a shard's samples */
};

/* Empties a chunk for its next use. */
void vocab_chunk_clear(vocab_chunk *chunk);
void vocab_chunk_free(vocab_chunk *chunk);

/* Reads the records, if the chunk has only been located so far. On any thread. */
vocab_status vocab_chunk_load(vocab_chunk *chunk, vocab_error *err);

/* Takes the next name off a chunk's `names`. */
static inline vocab_str vocab_take_name(vocab_str *names) {
    vocab_str name = vocab_str_of(names->at);
    *names = vocab_str_from(*names, name.n + 1);
    return name;
}
