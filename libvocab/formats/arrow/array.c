/* The layouts follow Arrow's columnar format, and the format strings its C data interface. */
#include "formats/arrow/array.h"

#include <math.h>

enum { VALUE_BYTES = 4, VIEW_BYTES = 16, VIEW_INLINE_BYTES = 12 };

static const char integer_formats[] = "CcSsIiLl"; /* by width, the unsigned first */

static vocab_arrow_layout nested_layout(const char *format) {
    switch (format[1]) {
    case 'l':
    case 'L':
    case 'w': return VOCAB_LAYOUT_LIST;
    case 'v': return VOCAB_LAYOUT_LIST_VIEW;
    case 's': return VOCAB_LAYOUT_STRUCT;
    case 'u': return format[2] == 'd' ? VOCAB_LAYOUT_DENSE_UNION : VOCAB_LAYOUT_UNREADABLE;
    default: return VOCAB_LAYOUT_UNREADABLE;
    }
}

vocab_arrow_layout vocab_arrow_layout_of(const struct ArrowSchema *schema) {
    if (schema->dictionary) return VOCAB_LAYOUT_DICTIONARY;
    switch (*schema->format) {
    case 'n': return VOCAB_LAYOUT_NULL;
    case 'b': return VOCAB_LAYOUT_BOOLEAN;
    case 'e':
    case 'f':
    case 'g': return VOCAB_LAYOUT_FLOAT;
    case 'u':
    case 'U':
    case 'z':
    case 'Z': return VOCAB_LAYOUT_STRING;
    case 'v': return VOCAB_LAYOUT_STRING_VIEW;
    case '+': return nested_layout(schema->format);
    default: return strchr(integer_formats, *schema->format) ? VOCAB_LAYOUT_INTEGER : VOCAB_LAYOUT_UNREADABLE;
    }
}

/* ---- Fixed widths ---- */

static bool bit_at(vocab_arrow_array array, int buffer, int64_t row) {
    int64_t index = array.data->offset + row;
    return ((const uint8_t *)array.data->buffers[buffer])[index / 8] >> index % 8 & 1;
}

static const char *slot_at(vocab_arrow_array array, int buffer, int64_t row, size_t width) {
    return (const char *)array.data->buffers[buffer] + (array.data->offset + row) * width;
}

static int64_t integer_at(vocab_arrow_array array, int buffer, int64_t row, vocab_dtype dtype) {
    return vocab_integer_at((vocab_integers){.at = slot_at(array, buffer, row, dtype.width), .dtype = dtype}, 0);
}

bool vocab_arrow_is_null(vocab_arrow_array array, int64_t row) {
    if (array.layout == VOCAB_LAYOUT_NULL) return true;
    bool has_validity = array.layout != VOCAB_LAYOUT_DENSE_UNION && array.layout != VOCAB_LAYOUT_UNREADABLE;
    return has_validity && array.data->null_count && array.data->buffers[0] && !bit_at(array, 0, row);
}

bool vocab_arrow_boolean_at(vocab_arrow_array array, int64_t row) {
    return bit_at(array, 1, row);
}

static double from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31) size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

double vocab_arrow_float_at(vocab_arrow_array array, int64_t row) {
    float narrow;
    double wide;
    switch (*array.schema->format) {
    case 'e': return from_half(integer_at(array, 1, row, VOCAB_UINT16));
    case 'f': memcpy(&narrow, slot_at(array, 1, row, sizeof narrow), sizeof narrow); return narrow;
    default: memcpy(&wide, slot_at(array, 1, row, sizeof wide), sizeof wide); return wide;
    }
}

bool vocab_arrow_holds_finite_floats(vocab_arrow_range range) {
    bool is_finite = range.array.layout == VOCAB_LAYOUT_FLOAT;
    for (int64_t i = range.start; is_finite && i < range.end; i++)
        is_finite = !vocab_arrow_is_null(range.array, i) && isfinite(vocab_arrow_float_at(range.array, i));
    return is_finite;
}

vocab_integers vocab_arrow_integers(vocab_arrow_array array) {
    ptrdiff_t index = strchr(integer_formats, *array.schema->format) - integer_formats;
    vocab_dtype dtype = {.width = 1 << index / 2, .is_signed = index % 2};
    const char *values = array.data->buffers[1] ? slot_at(array, 1, 0, dtype.width) : "";
    return (vocab_integers){.at = values, .n = array.data->length, .dtype = dtype};
}

/* ---- Offsets ---- */

/* A format ends in a capital if its offsets have 64 bits. */
static vocab_dtype offset_type(const char *format) {
    while (format[1]) format++;
    return *format >= 'a' ? VOCAB_INT32 : VOCAB_INT64;
}

/* Where a string's bytes or a list's items start. */
static int64_t offset_at(vocab_arrow_array array, int64_t row) {
    const char *format = array.schema->format;
    bool is_fixed_size = format[1] == 'w';
    if (is_fixed_size) return (array.data->offset + row) * strtoll(format + strlen("+w:"), NULL, 10);
    return integer_at(array, 1, row, offset_type(format));
}

/* The bytes of some strings, or the items of some lists. */
static bool find_offsets(vocab_arrow_array array, int64_t first_row, int64_t end_row, vocab_arrow_range *out) {
    out->start = offset_at(array, first_row);
    out->end = offset_at(array, end_row);
    return 0 <= out->start && out->start <= out->end && out->end <= offset_at(array, array.data->length);
}

/* A view is a length, and then the text itself; or its first four bytes, a buffer's index and an offset. */
static bool find_view(vocab_arrow_array array, int64_t row, vocab_str *out) {
    const char *view = slot_at(array, 1, row, VIEW_BYTES);
    *out = (vocab_str){.at = view + 4, .n = vocab_load_u32(view)};
    if (out->n <= VIEW_INLINE_BYTES) return true;
    /* The buffers of text come after those of validity and views, and before one of their sizes. */
    uint64_t n_text_buffers = array.data->n_buffers - 3;
    const int64_t *sizes = array.data->buffers[2 + n_text_buffers];
    uint64_t buffer = vocab_load_u32(view + 8), offset = vocab_load_u32(view + 12);
    if (buffer >= n_text_buffers || offset + out->n > (uint64_t)sizes[buffer]) return false;
    out->at = (const char *)array.data->buffers[2 + buffer] + offset;
    return true;
}

bool vocab_arrow_string_at(vocab_arrow_array array, int64_t row, vocab_str *out) {
    vocab_arrow_range bytes;
    if (array.layout == VOCAB_LAYOUT_STRING_VIEW) return find_view(array, row, out);
    if (!find_offsets(array, row, row + 1, &bytes)) return false;
    out->n = bytes.end - bytes.start;
    out->at = out->n ? (const char *)array.data->buffers[2] + bytes.start : "";
    return true;
}

static bool take_range(vocab_arrow_array array, int64_t start, int64_t n, vocab_arrow_range *out) {
    if (start < 0 || n < 0 || n > array.data->length - start) return false;
    *out = (vocab_arrow_range){.array = array, .start = start, .end = start + n};
    return true;
}

/* A union's format lists each child's code. */
static bool find_member(vocab_arrow_array array, int64_t row, vocab_arrow_range *out) {
    int64_t code = integer_at(array, 0, row, (vocab_dtype){.width = 1, .is_signed = true});
    const char *listed = strchr(array.schema->format, ':');
    for (int64_t i = 0; listed && i < array.data->n_children; i++, listed = strchr(listed + 1, ','))
        if (strtoll(listed + 1, NULL, 10) == code)
            return take_range(vocab_arrow_child(array, i), integer_at(array, 1, row, VOCAB_INT32), 1, out);
    return false;
}

static vocab_arrow_array dictionary_of(vocab_arrow_array array) {
    return vocab_arrow_array_of(array.schema->dictionary, array.data->dictionary);
}

bool vocab_arrow_follow(vocab_arrow_array array, int64_t row, vocab_arrow_range *out) {
    if (array.layout == VOCAB_LAYOUT_DENSE_UNION) return find_member(array, row, out);
    if (array.layout == VOCAB_LAYOUT_DICTIONARY)
        return take_range(dictionary_of(array), vocab_integer_at(vocab_arrow_integers(array), row), 1, out);
    out->array = vocab_arrow_child(array, 0);
    if (array.layout == VOCAB_LAYOUT_LIST) return find_offsets(array, row, row + 1, out);
    int64_t n_items = integer_at(array, 2, row, offset_type(array.schema->format));
    return take_range(out->array, offset_at(array, row), n_items, out);
}

/* ---- Sizes. What points outside its data counts as nothing here, and is reported when it is read. ---- */

/* For layouts in which each row may point anywhere. */
static uint64_t bytes_pointed_to(vocab_arrow_array array, int64_t row) {
    vocab_arrow_range target;
    vocab_str text;
    if (vocab_arrow_is_null(array, row)) return 0;
    if (array.layout == VOCAB_LAYOUT_STRING_VIEW) return find_view(array, row, &text) ? text.n : 0;
    if (!vocab_arrow_follow(array, row, &target)) return 0;
    return vocab_arrow_decoded_bytes(target.array, target.start, target.end);
}

uint64_t vocab_arrow_decoded_bytes(vocab_arrow_array array, int64_t start, int64_t end) {
    uint64_t n_bytes = VALUE_BYTES * (uint64_t)(end - start);
    int64_t offset = array.data->offset;
    vocab_arrow_range inner;
    if (start == end) return 0;
    switch (array.layout) {
    case VOCAB_LAYOUT_STRING:
        if (find_offsets(array, start, end, &inner)) n_bytes += inner.end - inner.start;
        break;
    case VOCAB_LAYOUT_LIST:
        if (find_offsets(array, start, end, &inner))
            n_bytes += vocab_arrow_decoded_bytes(vocab_arrow_child(array, 0), inner.start, inner.end);
        break;
    case VOCAB_LAYOUT_STRUCT:
        for (int64_t i = 0; i < array.data->n_children; i++)
            n_bytes += vocab_arrow_decoded_bytes(vocab_arrow_child(array, i), offset + start, offset + end);
        break;
    case VOCAB_LAYOUT_STRING_VIEW:
    case VOCAB_LAYOUT_LIST_VIEW:
    case VOCAB_LAYOUT_DICTIONARY:
    case VOCAB_LAYOUT_DENSE_UNION:
        for (int64_t row = start; row < end; row++) n_bytes += bytes_pointed_to(array, row);
        break;
    default: break;
    }
    return n_bytes;
}

uint64_t vocab_arrow_dictionary_bytes(vocab_arrow_array array) {
    if (array.layout == VOCAB_LAYOUT_DICTIONARY)
        return vocab_arrow_decoded_bytes(dictionary_of(array), 0, array.data->dictionary->length);
    uint64_t n_bytes = 0;
    for (int64_t i = 0; i < array.data->n_children; i++)
        n_bytes += vocab_arrow_dictionary_bytes(vocab_arrow_child(array, i));
    return n_bytes;
}

static int64_t count_leaves(const struct ArrowSchema *schema) {
    int64_t n_leaves = *schema->format != '+';
    for (int64_t i = 0; i < schema->n_children; i++) n_leaves += count_leaves(schema->children[i]);
    return n_leaves;
}

static int64_t values_of_members(vocab_arrow_array array, int64_t start, int64_t end) {
    int64_t n_values = 0, offset = array.data->offset;
    for (int64_t i = 0; i < array.data->n_children; i++)
        n_values += vocab_arrow_parquet_values(vocab_arrow_child(array, i), offset + start, offset + end);
    return n_values;
}

static int64_t values_of_row(vocab_arrow_array array, int64_t row) {
    vocab_arrow_range items;
    if (vocab_arrow_is_null(array, row)) return count_leaves(array.schema);
    if (array.layout == VOCAB_LAYOUT_STRUCT) return values_of_members(array, row, row + 1);
    if (!vocab_arrow_follow(array, row, &items) || items.start == items.end) return count_leaves(array.schema);
    return vocab_arrow_parquet_values(items.array, items.start, items.end);
}

/* For lists that have offsets, and no nulls. */
static int64_t values_of_lists(vocab_arrow_array array, int64_t start, int64_t end) {
    size_t width = offset_type(array.schema->format).width;
    vocab_arrow_range items;
    int64_t n_empty = 0;
    if (!find_offsets(array, start, end, &items)) return 0;
    for (const char *at = slot_at(array, 1, start, width); at < slot_at(array, 1, end, width); at += width)
        n_empty +=
            vocab_load_u32(at) == vocab_load_u32(at + width); /* the low halves suffice, under a record's limit */
    return vocab_arrow_parquet_values(vocab_arrow_child(array, 0), items.start, items.end) +
           n_empty * count_leaves(array.schema);
}

int64_t vocab_arrow_parquet_values(vocab_arrow_array array, int64_t start, int64_t end) {
    bool has_offsets = array.layout == VOCAB_LAYOUT_LIST && array.data->n_buffers > 1;
    if (start == end) return 0;
    if (has_offsets && !array.data->null_count) return values_of_lists(array, start, end);
    if (array.layout == VOCAB_LAYOUT_STRUCT && !array.data->null_count) return values_of_members(array, start, end);
    if (array.layout != VOCAB_LAYOUT_STRUCT && !vocab_arrow_is_list(array)) return end - start;
    int64_t n_values = 0;
    for (int64_t row = start; row < end; row++) n_values += values_of_row(array, row);
    return n_values;
}
