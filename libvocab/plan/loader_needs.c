#include "plan/loader_needs.h"

#include <strings.h>

static void add_encoding(vocab_buf *out, const char *encoding) {
    if (!encoding || !strcasecmp(encoding, "utf-8") || !strcasecmp(encoding, "utf8")) return;
    vocab_buf_add_text(out, ", encoding=");
    vocab_json_add_text(out, encoding);
}

static void add_names(vocab_buf *out, vocab_str names) {
    vocab_buf_add_text(out, ", names=[");
    while (names.n) {
        vocab_json_add_string(out, vocab_take_name(&names));
        vocab_buf_add_text(out, names.n ? ", " : "]");
    }
}

/* The tabs of a TSV need no mention by themselves, since `datasets` knows them by the suffix. */
static void add_dialect(vocab_buf *out, const vocab_chunk *chunk) {
    vocab_csv_dialect dialect = chunk->text.dialect;
    if (chunk->input->reading->columns) add_names(out, vocab_buf_str(&chunk->names));
    if (dialect.n_title_rows) vocab_buf_printf(out, ", skiprows=%zu", dialect.n_title_rows);
    if (!dialect.has_quotes) vocab_buf_add_text(out, ", quoting=3");
    bool is_usual = dialect.delimiter == (chunk->input->format == &vocab_format_csv ? ',' : '\t');
    if (is_usual && (dialect.delimiter == ',' || !out->n)) return;
    vocab_buf_add_text(out, ", sep=");
    vocab_json_add_string(out, (vocab_str){&dialect.delimiter, 1});
}

void vocab_note_loader_arguments(vocab_loader_needs *needs, const vocab_chunk *chunk) {
    vocab_buf arguments = {0};
    if (chunk->input->container != &vocab_container_text || chunk->read_error.code) return;
    add_encoding(&arguments, chunk->input->reading->encoding);
    if (vocab_format_is_delimited(chunk->input->format)) add_dialect(&arguments, chunk);
    if (arguments.n && !needs->file) needs->file = vocab_input_name(chunk->input);
    if (arguments.n) vocab_strings_add_once(&needs->arguments, vocab_buf_str(&arguments));
    needs->arguments.failed |= arguments.failed;
    free(arguments.at);
}

void vocab_note_column_problem(vocab_loader_needs *needs, const char *column, vocab_column_remedy remedy,
                               const char *problem) {
    if (needs->column_problem) return;
    needs->column_problem = problem;
    needs->remedy = remedy;
    vocab_buf_add(&needs->column, column, strlen(column) + 1);
}

void vocab_loader_needs_free(vocab_loader_needs *needs) {
    vocab_strings_free(&needs->arguments);
    free(needs->column.at);
}
