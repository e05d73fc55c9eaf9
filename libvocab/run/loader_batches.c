/* A chunk may hold only part of a batch. Such a part is typed by itself, which errs toward a condition. */
#include "run/loader_batches.h"

enum { JSON_BATCH_BYTES = 10 << 20, CSV_BATCH_ROWS = 10000 }; /* load_dataset's `chunksize`; an array is one batch */
enum { PANDAS_BLOCK_CELLS = 1 << 20, ARROW_BLOCK_BYTES = JSON_BATCH_BYTES / 32, MOST_ARROW_BLOCKS = 8 };

/* ---- CSV ---- */

static uint64_t count_block_rows(size_t n_columns) {
    uint64_t n_rows = 1;
    while (n_rows * 2 < PANDAS_BLOCK_CELLS / VOCAB_MAX(n_columns, 1u)) n_rows *= 2;
    return n_rows;
}

void vocab_loader_batches_start_block(vocab_loader_batches *batches) {
    uint64_t n_rows = count_block_rows(batches->seen.header.n), n_before = batches->row % CSV_BATCH_ROWS;
    vocab_seen_columns_end_batch(&batches->seen, batches->is_csv);
    if (batches->row >= CSV_BATCH_ROWS) batches->seen.batch = VOCAB_LATER_BATCH;
    batches->block_end = batches->row + VOCAB_MIN(n_rows - n_before % n_rows, CSV_BATCH_ROWS - n_before);
    if (n_before >= n_rows) batches->met |= VOCAB_MET_PANDAS_BLOCKS;
}

/* ---- JSON ---- */

/* ujson escapes slashes and all that is not ASCII, and twice over in a column that is kept as JSON. */
void vocab_loader_batches_measure(vocab_loader_batches *batches, vocab_str record) {
    size_t n_bytes = record.n;
    if (!batches->corpus || batches->is_csv) return;
    for (size_t i = 0; i < record.n && n_bytes <= VOCAB_ARROW_LONGEST_LINE; i++) {
        unsigned char byte = record.at[i];
        n_bytes += byte > 127 || byte == '/' ? 3 : byte == '"' || byte == '\\';
    }
    if (n_bytes > VOCAB_ARROW_LONGEST_LINE) batches->met |= VOCAB_MET_LONG_RECORD;
}

static bool has_stray_return(vocab_str text) {
    for (const char *at; (at = memchr(text.at, '\r', text.n)); text = vocab_str_from(text, at + 1 - text.at))
        if (at + 1 < text.at + text.n && at[1] != '\n') return true;
    return false;
}

static unsigned find_stray_space(const vocab_loader_batches *batches, const vocab_record_reader *reader) {
    const vocab_chunk *chunk = reader->chunk;
    bool has_late_bom = chunk->text.has_bom && chunk->input != batches->corpus->inputs.at;
    if (chunk->input < batches->corpus->first)
        return chunk->text.records.n || chunk->text.has_bom ? VOCAB_MET_BLANK_START : 0;
    if (chunk->input->format == &vocab_format_json)
        return has_late_bom ? VOCAB_MET_ARRAY_AFTER_BOM : batches->row ? 0 : VOCAB_MET_STRAY_SPACE;
    if (reader->n_lines == batches->row && !has_late_bom && !has_stray_return(chunk->text.records)) return 0;
    return VOCAB_MET_STRAY_SPACE | (batches->seen.batch == VOCAB_FIRST_BATCH ? VOCAB_MET_UNSCANNED_KEYS : 0);
}

/* Both leave room for ujson, which may rewrite the text to a few times its length, or a fraction of it. */
static unsigned find_arrow_blocks(const vocab_loader_batches *batches, const vocab_chunk *chunk) {
    uint64_t n_bytes = chunk->text.offset + chunk->text.records.n;
    bool is_first = batches->seen.batch == VOCAB_FIRST_BATCH && chunk->input->format == &vocab_format_jsonl;
    if (is_first && n_bytes / 3 > (uint64_t)MOST_ARROW_BLOCKS * ARROW_BLOCK_BYTES) return VOCAB_MET_ONE_FIRST_BLOCK;
    return n_bytes * 4 > ARROW_BLOCK_BYTES ? VOCAB_MET_ARROW_BLOCKS : 0;
}

/* ---- Chunks ---- */

static bool has_builder_of(const vocab_input *first, const vocab_corpus_format *format) {
    if (!first || !vocab_loader_infers_types(format)) return false;
    return format == first->format || (vocab_format_is_json(format) && vocab_format_is_json(first->format));
}

void vocab_loader_batches_open(vocab_loader_batches *batches, const vocab_chunk *chunk, const vocab_corpus *corpus) {
    const vocab_input *first = corpus ? corpus->first : NULL;
    const vocab_corpus_format *format = chunk->input->format;
    vocab_seen_columns_open(&batches->seen, chunk);
    batches->corpus = !chunk->read_error.code && has_builder_of(first, format) ? corpus : NULL;
    batches->is_csv = batches->corpus && vocab_format_is_delimited(format);
    bool is_first = chunk->input == first && (format != &vocab_format_jsonl || chunk->text.offset < JSON_BATCH_BYTES);
    batches->seen.batch = !batches->corpus ? VOCAB_NO_BATCH : is_first ? VOCAB_FIRST_BATCH : VOCAB_LATER_BATCH;
    batches->row = batches->is_csv ? chunk->text.n_rows_before : 0;
    batches->block_end = batches->is_csv ? batches->row : UINT64_MAX;
}

void vocab_loader_batches_close(vocab_loader_batches *batches, const vocab_record_reader *reader) {
    const vocab_chunk *chunk = reader->chunk;
    if (!batches->corpus) return;
    vocab_seen_columns_end_batch(&batches->seen, batches->is_csv);
    if (!batches->is_csv) batches->met |= find_stray_space(batches, reader) | find_arrow_blocks(batches, chunk);
    if (batches->corpus->first != batches->corpus->inputs.at) batches->met |= VOCAB_MET_UNSCANNED_KEYS;
    /* If JSON lines come first, their types are known beforehand, and each batch is cast as it is read. */
    if (!chunk->is_last || batches->corpus->first->format == &vocab_format_jsonl) return;
    batches->n_one_row_batches += batches->is_csv ? batches->row % CSV_BATCH_ROWS == 1 : batches->row == 1;
}

void vocab_loader_batches_merge(vocab_loader_batches *batches, const vocab_loader_batches *other) {
    vocab_seen_columns_merge(&batches->seen, &other->seen);
    batches->met |= other->met;
    batches->n_one_row_batches += other->n_one_row_batches;
}
