/* What a format of token files adds to its container: where the ids lie, and how they divide into records. */
#pragma once

#include "formats/fingerprint.h"
#include "formats/inputs.h"
#include "io/file.h"

typedef struct {
    const vocab_input *input;

    /* Set by the layout. */
    vocab_dtype dtype;
    uint64_t first_byte, n_ids;
    bool is_flat; /* one run of ids, with no records */
    bool is_headerless;
    uint64_t n_records;
    vocab_path index;
    const char *caveat; /* static text on what cannot be checked, or NULL */
    vocab_export_fingerprint fingerprint;

    vocab_buf scratch;
} vocab_token_file;

/* VOCAB_ERR_DAMAGED comes without the path. The container checks that the ids fill the file, and the records the ids.
 */
typedef struct vocab_token_layout {
    /* Reads the header. `head` is the file's first bytes. */
    vocab_status (*open)(vocab_token_file *file, vocab_str head, vocab_error *err);

    /* Checks what `lengths` will not read of an index. May be NULL. */
    vocab_status (*check_index)(vocab_token_file *file, vocab_error *err);

    /* Gives the lengths of some records, of which the first starts at first_id. NULL if files are always flat. */
    vocab_status (*lengths)(vocab_token_file *file, uint64_t first_record, size_t n_records, uint64_t first_id,
                            uint64_t *out, vocab_error *err);
} vocab_token_layout;

/* Replaces file->scratch with a part of the index. */
static inline vocab_status vocab_read_index(vocab_token_file *file, uint64_t offset, size_t n_bytes, vocab_error *err) {
    file->scratch.n = 0;
    return vocab_file_read_part(file->index.text, offset, n_bytes, &file->scratch, err);
}
