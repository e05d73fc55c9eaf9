/* Arrays of integers are given as they are stored, and other numbers are spelled out. */
#include "formats/samples/cells.h"

#include "formats/samples/shard.h"

/* Takes bytes off the start; or returns false, if there are too few. */
static bool take(vocab_str *rest, size_t n_bytes, vocab_str *out) {
    if (n_bytes > rest->n) return false;
    *out = vocab_str_slice(*rest, 0, n_bytes);
    *rest = vocab_str_from(*rest, n_bytes);
    return true;
}

/* Returns false unless the columns' sizes add up to the sample's. */
static bool find_column(const vocab_sample_shard *shard, vocab_str sample, size_t wanted, vocab_str *out) {
    size_t n_sizes = 0;
    vocab_str sizes, size, bytes;
    *out = sample;
    if (shard->is_bare) return true;
    for (size_t i = 0; i < shard->n_columns; i++) n_sizes += !shard->columns[i].n_fixed_bytes;
    if (!take(&sample, n_sizes * sizeof(uint32_t), &sizes)) return false;
    for (size_t i = 0; i < shard->n_columns; i++) {
        uint32_t n_bytes = shard->columns[i].n_fixed_bytes;
        if (!n_bytes && take(&sizes, sizeof n_bytes, &size)) n_bytes = vocab_load_u32(size.at);
        if (!take(&sample, n_bytes, i == wanted ? out : &bytes)) return false;
    }
    return !sample.n;
}

typedef enum { SOUND, DAMAGED, NO_LIST_OF_INTEGERS } verdict;

/* The type's byte is its bits, plus 1 if it is signed and 2 for floats. The next has the number of axes, times 4, plus
 * the logarithm of the width of each one's length. */
static verdict take_ndarray_header(vocab_str *bytes, vocab_dtype *dtype) {
    vocab_str type, axes, length;
    if (!dtype->width) {
        if (!take(bytes, 1, &type)) return DAMAGED;
        uint8_t code = *type.at;
        *dtype = (vocab_dtype){.width = code / 8, .is_signed = code % 8};
        if (code % 8 > 1 || dtype->width > 8 || __builtin_popcount(dtype->width) != 1) return NO_LIST_OF_INTEGERS;
    }
    if (!take(bytes, 1, &axes)) return DAMAGED;
    if ((uint8_t)*axes.at / 4 != 1) return NO_LIST_OF_INTEGERS;
    vocab_dtype of_length = {.width = 1 << (uint8_t)*axes.at % 4};
    if (!take(bytes, of_length.width, &length)) return DAMAGED;
    uint64_t n_values = vocab_integer_at((vocab_integers){length.at, 1, of_length}, 0);
    return n_values == bytes->n / dtype->width ? SOUND : DAMAGED;
}

static verdict find_numbers(const vocab_sample_shard *shard, vocab_str sample, size_t place, vocab_integers *out) {
    const vocab_sample_column *column = &shard->columns[place];
    vocab_dtype dtype = column->dtype;
    vocab_str bytes;
    if (!find_column(shard, sample, place, &bytes)) return DAMAGED;
    verdict of_header = column->kind == VOCAB_SAMPLE_NDARRAY ? take_ndarray_header(&bytes, &dtype) : SOUND;
    if (of_header != SOUND) return of_header;
    *out = (vocab_integers){.at = bytes.at, .n = bytes.n / dtype.width, .dtype = dtype};
    return bytes.n % dtype.width || (column->kind == VOCAB_SAMPLE_SCALAR && out->n != 1) ? DAMAGED : SOUND;
}

/* `floats` has their bytes and their width. */
static double float_at(vocab_integers floats, size_t index) {
    union {
        float narrow;
        double wide;
    } value;
    memcpy(&value, floats.at + index * floats.dtype.width, floats.dtype.width);
    return floats.dtype.width == sizeof value.narrow ? value.narrow : value.wide;
}

/* Gives the cell of the number or of the list, or NULL when out of memory. */
static const vocab_cell *spell(const vocab_sample_column *column, vocab_integers numbers, vocab_column_state *state) {
    state->cells.n = 0;
    if (!VOCAB_RESERVE(&state->text, numbers.n * VOCAB_NUMBER_BYTES) || !VOCAB_RESERVE(&state->cells, numbers.n + 1))
        return NULL;
    if (column->kind != VOCAB_SAMPLE_SCALAR)
        VOCAB_PUSH(&state->cells, (vocab_cell){.type = VOCAB_JSON_ARRAY, .n = numbers.n, .n_inside = numbers.n});
    for (size_t i = 0; i < numbers.n; i++) {
        char *digits = state->text.at + i * VOCAB_NUMBER_BYTES;
        if (column->has_floats)
            vocab_float_spell(float_at(numbers, i), digits);
        else
            vocab_integer_spell(numbers, i, digits, VOCAB_NUMBER_BYTES);
        VOCAB_PUSH(&state->cells, (vocab_cell){.type = VOCAB_JSON_NUMBER, .text = digits, .n = strlen(digits)});
    }
    return state->cells.at;
}

void vocab_sample_read(vocab_record_reader *reader, vocab_str sample, vocab_record *out) {
    const vocab_sample_shard *shard = reader->chunk->input->samples;
    out->state = VOCAB_RECORD_READ;
    out->packed = reader->packed;
    for (size_t i = 0; i < reader->columns->n && out->state == VOCAB_RECORD_READ; i++) {
        vocab_column_state *state = &reader->states[i];
        vocab_integers numbers;
        out->cells[i] = NULL;
        reader->packed[i] = (vocab_integers){0};
        if (state->place == VOCAB_NO_COLUMN || shard->columns[state->place].kind == VOCAB_SAMPLE_UNREAD) continue;
        const vocab_sample_column *column = &shard->columns[state->place];
        verdict found = find_numbers(shard, sample, state->place, &numbers);
        state->cell = (vocab_cell){.type = VOCAB_JSON_ARRAY};
        out->cells[i] = &state->cell;
        out->float_columns |= (uint64_t)column->has_floats << i;
        if (found == NO_LIST_OF_INTEGERS) {
            vocab_records_refuse(reader, out, "\"%s\" is not an array of integers with one axis", column->name);
        } else if (found == DAMAGED) {
            vocab_records_refuse(reader, out, "\"%s\" does not have the size that the sample gives it", column->name);
            out->state = VOCAB_RECORD_DAMAGED;
        } else if (column->kind != VOCAB_SAMPLE_SCALAR && !column->has_floats) {
            reader->packed[i] = numbers;
        } else if (!(out->cells[i] = spell(column, numbers, state))) {
            out->state = VOCAB_RECORD_NO_MEMORY;
        }
    }
}
