/* Finds and names the columns of an Arrow schema, which is a struct of them. */
#pragma once

#include "formats/arrow/abi.h"
#include "formats/record.h"

/* Arrow allows a field to have none. */
static inline const char *vocab_arrow_name_of(const struct ArrowSchema *field) {
    return field->name ? field->name : "";
}

/* The column with a dotted name, or NULL. A field that has the dots in its own name comes first, and of two equal names
 * the last, as in JSON. Unless `path` is NULL, appends to it the column's index at each level, innermost first. */
const struct ArrowSchema *vocab_arrow_find_column(const struct ArrowSchema *schema, const char *name, vocab_u32s *path);

/* Appends the dotted name of each column that is no struct, and a NUL after each. */
void vocab_arrow_name_columns(const struct ArrowSchema *schema, vocab_buf *out);

/* Appends, in rising order, the indexes of the top-level fields that hold the columns; or of Parquet's leaf columns. */
void vocab_arrow_select_columns(const struct ArrowSchema *schema, const vocab_column_names *columns, bool by_leaf,
                                vocab_u32s *out);

/* Fails with VOCAB_ERR_UNSUPPORTED if a column is, or holds, a type that gives no cell. Unions pass, since there the
 * type is that of single rows. */
vocab_status vocab_arrow_check_type(const struct ArrowSchema *column, const char *path, const char *name,
                                    vocab_error *err);

/* A value of a schema's metadata; empty if there is none. */
vocab_str vocab_arrow_metadata(const struct ArrowSchema *schema, const char *name);
