/* The rows of CSV and TSV. Not a library's, since threads must find where rows end without parsing them, and a row
 * that a lenient parser would guess at has to be named instead. */
#include "formats/text/csv.h"

#include <ctype.h>

/* A quote counts only at the start of a cell, so 5" disk needs none around it. */
bool vocab_csv_find_end(vocab_record_scan *scan, vocab_str text, vocab_csv_dialect dialect) {
    const char stops[] = {dialect.line_end, dialect.has_quotes ? '"' : '\0', '\0'};
    while (scan->at < text.n) {
        if (scan->is_quoted) {
            const char *quote = memchr(text.at + scan->at, '"', text.n - scan->at);
            scan->at = quote ? (size_t)(quote - text.at) : text.n;
            if (scan->at + 1 >= text.n) break; /* it may be the first of a pair */
            scan->is_quoted = text.at[scan->at + 1] == '"';
            scan->at += 1 + scan->is_quoted;
            continue;
        }
        size_t at = scan->at += strcspn(text.at + scan->at, stops);
        if (at >= text.n) break;
        scan->at++;
        if (text.at[at] == dialect.line_end) return true;
        scan->is_quoted = text.at[at] == '"' && (at == scan->start || text.at[at - 1] == dialect.delimiter);
    }
    return false;
}

/* Python on Windows ends rows in CR CR LF, unless told not to. */
vocab_str vocab_csv_row(vocab_str record, vocab_csv_dialect dialect) {
    record.n -= record.n && record.at[record.n - 1] == dialect.line_end;
    while (record.n && record.at[record.n - 1] == '\r') record.n--;
    return vocab_str_without_bom(record);
}

static vocab_csv_cell take_quoted(vocab_str *row, vocab_csv_dialect dialect) {
    const char *end = row->at + row->n, *quote = row->at + 1;
    while ((quote = memchr(quote, '"', end - quote)) && quote + 1 < end && quote[1] == '"') quote += 2;
    vocab_csv_cell cell = {
        .text = vocab_str_from(*row, 1), .is_quoted = true, .is_last = true, .problem = "a quote is never closed"};
    if (!quote) return cell;
    cell.text.n = quote - cell.text.at;
    const char *after = quote + 1;
    while (after < end && *after == ' ') after++;
    cell.problem = after < end && *after != dialect.delimiter ? "text follows a closing quote" : NULL;
    cell.is_last = after == end || cell.problem;
    *row = vocab_str_from(*row, after + !cell.is_last - row->at);
    return cell;
}

vocab_csv_cell vocab_csv_take_cell(vocab_str *row, vocab_csv_dialect dialect) {
    if (dialect.has_quotes && row->n && *row->at == '"') return take_quoted(row, dialect);
    const char *end = memchr(row->at, dialect.delimiter, row->n);
    vocab_csv_cell cell = {.text = {row->at, end ? (size_t)(end - row->at) : row->n}, .is_last = !end};
    *row = vocab_str_from(*row, cell.text.n + !cell.is_last);
    return cell;
}

void vocab_csv_add_text(vocab_buf *out, vocab_csv_cell cell) {
    vocab_str text = cell.text;
    for (const char *quote; cell.is_quoted && (quote = memchr(text.at, '"', text.n));) {
        vocab_buf_add(out, text.at, quote + 1 - text.at);
        text = vocab_str_from(text, quote + 2 - text.at);
    }
    vocab_buf_add_str(out, text);
}

/* ---- Cells ---- */

static vocab_str trim_cell(vocab_str text) {
    return vocab_str_trim(text, " \t");
}

/* This and number_cell give NULL when out of memory. */
static const vocab_cell *text_cell(vocab_column_state *state, vocab_csv_cell cell) {
    if (cell.is_quoted && memchr(cell.text.at, '"', cell.text.n)) {
        state->text.n = 0;
        vocab_csv_add_text(&state->text, cell);
        cell.text = vocab_buf_str(&state->text);
    }
    state->cell = (vocab_cell){.type = VOCAB_JSON_STRING, .text = cell.text.at, .n = cell.text.n};
    return state->text.failed ? NULL : &state->cell;
}

/* Spreadsheets also write 3 as +3, 03 or 3,0. But 3,000 may be another number. */
static vocab_str as_json_spells_it(vocab_str text) {
    if (vocab_str_ends(text, vocab_str_of(",0")) || vocab_str_ends(text, vocab_str_of(",00")))
        text.n = (const char *)memrchr(text.at, ',', text.n) - text.at;
    while (text.n > 1 && (*text.at == '+' || *text.at == '0') && isdigit((unsigned char)text.at[1]))
        text = vocab_str_from(text, 1);
    return vocab_str_is_in_any_case(text, "nan") ? vocab_str_of("NaN") : text;
}

static vocab_json_list_need need_numbers(const void *context, const char *path, size_t n_bytes) {
    (void)context, (void)path, (void)n_bytes;
    return VOCAB_JSON_NEED_NUMBERS;
}

/* Nearly every label is one, and needs no parser. */
static bool is_plain_integer(vocab_str text) {
    size_t n_digits = 0;
    while (n_digits < text.n && isdigit((unsigned char)text.at[n_digits])) n_digits++;
    return n_digits && n_digits == text.n && (*text.at != '0' || n_digits == 1);
}

/* A number, or a list of them as pandas writes it. Anything else stays text, for the encoder to name. */
static const vocab_cell *number_cell(vocab_column_state *state, vocab_csv_cell cell) {
    cell.text = trim_cell(cell.text);
    if (is_plain_integer(cell.text)) {
        state->cell = (vocab_cell){.type = VOCAB_JSON_NUMBER, .text = cell.text.at, .n = cell.text.n};
        return &state->cell;
    }
    state->text.n = 0;
    bool is_list = vocab_str_starts(cell.text, vocab_str_of("["));
    if (!is_list) VOCAB_PUSH(&state->text, '['); /* the parser takes no bare number */
    vocab_buf_add_str(&state->text, as_json_spells_it(cell.text));
    if (!is_list) VOCAB_PUSH(&state->text, ']');
    vocab_str list = vocab_buf_terminated(&state->text);
    if (state->text.failed || (!state->json && !(state->json = vocab_json_parser_new()))) return NULL;
    vocab_json_result parsed = vocab_json_parse_record(state->json, list.at, list.n, need_numbers, NULL);
    if (parsed.outcome == VOCAB_JSON_NO_MEMORY) return NULL;
    if (parsed.root && is_list) return parsed.root;
    return parsed.root && parsed.root->n == 1 && parsed.root->n_inside ? parsed.root + 1 : text_cell(state, cell);
}

static bool give_cell(vocab_record_reader *reader, int64_t place, vocab_csv_cell cell, vocab_record *out) {
    for (size_t i = 0; i < reader->columns->n; i++) {
        if (reader->states[i].place != place) continue;
        out->cells[i] = (reader->columns->holds_numbers[i] ? number_cell : text_cell)(&reader->states[i], cell);
        if (!out->cells[i]) return false;
        bool is_respelt = out->cells[i]->type == VOCAB_JSON_NUMBER && out->cells[i]->n < cell.text.n;
        if (is_respelt && memchr(cell.text.at, ',', cell.text.n))
            out->tidied = "a decimal comma was read as a point, where datasets loads a string";
    }
    return true;
}

/* ---- Rows ---- */

typedef struct {
    size_t n_cells, n_names;
    size_t n_used;      /* cells up to the last that is not empty */
    size_t n_as_header; /* cells that repeat their column's name */
    const char *problem;
} row_shape;

static bool give_cells(vocab_record_reader *reader, vocab_str row, row_shape *shape, vocab_record *out) {
    vocab_str names = vocab_buf_str(&reader->chunk->names);
    vocab_csv_cell cell;
    memset(out->cells, 0, reader->columns->n * sizeof *out->cells);
    bool has_cr = memchr(row.at, '\r', row.n);
    reader->row.n = 0;
    do {
        cell = vocab_csv_take_cell(&row, reader->chunk->text.dialect);
        if ((shape->problem = cell.problem)) return true;
        if (!give_cell(reader, shape->n_cells++, cell, out)) return false;
        if (has_cr && !cell.is_quoted && memchr(cell.text.at, '\r', cell.text.n))
            out->tidied = "a carriage return outside quotes was read as text, where datasets ends the row";
        if (trim_cell(cell.text).n) shape->n_used = shape->n_cells;
        if (names.n) VOCAB_PUSH(&reader->row, cell.text);
        shape->n_names += names.n > 0;
        shape->n_as_header += names.n && vocab_str_equal(vocab_take_name(&names), cell.text);
    } while (!cell.is_last);
    shape->n_names += vocab_str_count(names, '\0');
    out->row = reader->row.at;
    return !reader->row.failed;
}

static bool reads_numbers(const vocab_record_reader *reader) {
    for (size_t i = 0; i < reader->columns->n; i++)
        if (reader->columns->holds_numbers[i] && reader->states[i].place != VOCAB_NO_COLUMN) return true;
    return false;
}

/* In a file of one column, a cell of spaces or "" is a text. In a wider file, a row of such cells is blank. */
static bool is_blank(vocab_str row, const row_shape *shape) {
    return shape->n_names == 1 ? !row.n || (shape->n_cells > 1 && !shape->n_used) : !shape->n_used;
}

/* Files that were joined repeat their header. Among texts it is skipped. Where labels are read it stays, to be
 * reported, since a trainer that reads the file would take it for a label. */
static bool is_repeated_header(const vocab_record_reader *reader, const row_shape *shape) {
    return shape->n_names != 1 && shape->n_as_header == shape->n_names && shape->n_used == shape->n_names &&
           !reads_numbers(reader);
}

static void note_tidying(const vocab_record_reader *reader, vocab_str row, const row_shape *shape, vocab_record *out) {
    if (out->state == VOCAB_RECORD_BLANK && shape->n_used)
        out->tidied = "a repeated header was skipped, which datasets loads as a record";
    else if (out->state == VOCAB_RECORD_BLANK && (shape->n_cells > 1 || trim_cell(row).n))
        out->tidied = "a row of empty cells was skipped, which datasets loads as None";
    else if (shape->n_cells > reader->chunk->text.dialect.n_cells)
        out->tidied = "empty cells past the header's were ignored, on which datasets shifts the columns or fails";
    else if (row.at != out->source.at)
        out->tidied = "a byte order mark inside the file was skipped, which datasets keeps";
}

static void read_row(vocab_record_reader *reader, vocab_record *out) {
    vocab_csv_dialect dialect = reader->chunk->text.dialect;
    vocab_str row = vocab_csv_row(out->source, dialect);
    row_shape shape = {0};
    out->state = VOCAB_RECORD_READ;
    if (!vocab_utf8_valid(row.at, row.n))
        out->state = VOCAB_RECORD_NOT_UTF8;
    else if (!give_cells(reader, row, &shape, out))
        out->state = VOCAB_RECORD_NO_MEMORY;
    else if (shape.problem)
        vocab_records_refuse(reader, out, "%s; %s", shape.problem,
                             dialect.delimiter == '\t' ? "if quotes are plain text here, pass --format tsv-unquoted"
                                                       : "a quote within quotes is written twice");
    else if (is_blank(row, &shape) || is_repeated_header(reader, &shape))
        out->state = VOCAB_RECORD_BLANK;
    else if (shape.n_cells < shape.n_names || shape.n_used > shape.n_names)
        vocab_records_refuse(reader, out, "it has %zu cell%s, but %s has %zu; text with %s needs quotes", shape.n_cells,
                             shape.n_cells == 1 ? "" : "s",
                             reader->chunk->input->reading->columns ? "--columns" : "the header", shape.n_names,
                             shape.n_cells < shape.n_names ? "a line break" : "the delimiter in it");
    if (out->state == VOCAB_RECORD_READ || out->state == VOCAB_RECORD_BLANK) note_tidying(reader, row, &shape, out);
}

static const vocab_text_syntax syntax = {.find_end = vocab_csv_find_end,
                                         .take_header = vocab_csv_take_header,
                                         .place_columns = vocab_place_columns_by_name,
                                         .read = read_row};

const vocab_corpus_format vocab_format_csv = {
    .name = "csv", .suffixes = {".csv"}, .container = &vocab_container_text, .syntax = &syntax};
const vocab_corpus_format vocab_format_tsv = {
    .name = "tsv", .suffixes = {".tsv", ".tab"}, .container = &vocab_container_text, .syntax = &syntax};
const vocab_corpus_format vocab_format_tsv_unquoted = {
    .name = "tsv-unquoted", .container = &vocab_container_text, .syntax = &syntax};
