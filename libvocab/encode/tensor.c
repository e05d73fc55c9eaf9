/* Sets a record's sound or picture against the tensor that the model takes. It is not stored, so this fills no field.
 */
#include "encode/tensor.h"

#include <inttypes.h>
#include <stdio.h>

#include "encode/audio.h"
#include "encode/cells.h"
#include "encode/numbers.h"

vocab_tensor_shape vocab_tensor_shape_of(const vocab_cell *cell) {
    vocab_tensor_shape shape = {0};
    for (; vocab_json_is(cell, VOCAB_JSON_ARRAY) && shape.n_axes < VOCAB_MAX_MEASURED_AXES; cell++) {
        shape.lengths[shape.n_axes++] = cell->n;
        if (!cell->n_inside) break;
    }
    return shape;
}

/* ---- The values ---- */

/* NaN and the infinities end in a letter. */
static const char *find_bad_number(const vocab_cell *cell, bool *has_floats) {
    if (cell->type != VOCAB_JSON_NUMBER) return "holds a value that is no number";
    *has_floats = *has_floats || vocab_is_written_as_float(cell);
    return cell->text[cell->n - 1] > '9' ? "holds NaN or an infinity" : NULL;
}

/* Says why the cell is no tensor of that shape from `axis` on, or gives NULL. */
static const char *find_bad_value(const vocab_cell *cell, const vocab_tensor_shape *shape, size_t axis,
                                  bool *has_floats) {
    if (axis == shape->n_axes) return find_bad_number(cell, has_floats);
    bool holds_only_floats = cell->n && !cell->n_inside; /* given by its length alone */
    if (cell->type != VOCAB_JSON_ARRAY || cell->n != shape->lengths[axis] ||
        (holds_only_floats && axis + 1 < shape->n_axes))
        return "has rows of unequal lengths";
    VOCAB_JSON_ITEMS(item, cell) {
        const char *problem = find_bad_value(item, shape, axis + 1, has_floats);
        if (problem) return problem;
    }
    return NULL;
}

/* ---- The shape ---- */

typedef struct {
    char text[VOCAB_MAX_MEASURED_AXES * sizeof "4294967295, " + sizeof "[]"];
} shape_text;

/* As Python prints a list, with "n" in place of each length in the set `open_axes`. */
static shape_text spell(vocab_tensor_shape shape, unsigned open_axes) {
    shape_text out = {"["};
    for (size_t i = 0; i < shape.n_axes; i++) {
        char length[sizeof "4294967295"] = "n";
        size_t n_used = strlen(out.text);
        if (!(open_axes >> i & 1)) snprintf(length, sizeof length, "%" PRIu32, shape.lengths[i]);
        snprintf(out.text + n_used, sizeof out.text - n_used, "%s%s", length, i + 1 < shape.n_axes ? ", " : "]");
    }
    return out;
}

static shape_text spell_input(const vocab_tensor_input *input) {
    vocab_tensor_shape shape = {.n_axes = input->n_axes};
    unsigned open_axes = 0;
    for (size_t i = 0; i < input->n_axes; i++) {
        shape.lengths[i] = input->axes[i].n;
        open_axes |= (unsigned)(input->axes[i].kind == VOCAB_AXIS_FROM || input->axes[i].kind == VOCAB_AXIS_PADDED)
                     << i;
    }
    return spell(shape, open_axes);
}

typedef enum { FITS, BATCHED, UNUSUAL, UNLIKE_FIRST, MISFITS } shape_verdict;

static shape_verdict judge_axis(uint32_t length, const vocab_axis *axis) {
    if (!length || (axis->kind == VOCAB_AXIS_FIXED && length != axis->n)) return MISFITS;
    if (axis->n_in_first_record && length != axis->n_in_first_record) return UNLIKE_FIRST;
    return length < axis->n || (axis->kind == VOCAB_AXIS_USUAL && length > axis->n) ? UNUSUAL : FITS;
}

static shape_verdict judge_shape(vocab_tensor_shape shape, const vocab_tensor_input *input) {
    shape_verdict worst = shape.n_axes == input->n_axes ? FITS : MISFITS;
    for (size_t i = 0; worst != MISFITS && i < shape.n_axes; i++)
        worst = VOCAB_MAX(worst, judge_axis(shape.lengths[i], &input->axes[i]));
    return worst;
}

/* Without the first axis, if that is a batch of one around as many axes as the model takes. */
static vocab_tensor_shape unbatched(vocab_tensor_shape shape, const vocab_tensor_input *input) {
    if (shape.n_axes != input->n_axes + 1 || shape.lengths[0] != 1) return shape;
    memmove(shape.lengths, shape.lengths + 1, --shape.n_axes * sizeof *shape.lengths);
    return shape;
}

/* Speech recognition has no collator in transformers, and those of its tutorials take a sound out of its batch. */
static void check_shape(const vocab_encoder *encoder, vocab_tensor_shape stored, vocab_batch *batch) {
    static const char *const remarks[] = {
        [BATCHED] = "a batch of one that the collator must unpack",
        [UNUSUAL] = "on which the model is not known to run",
        [UNLIKE_FIRST] = "which cannot be stacked with the first record's",
    };
    const vocab_tensor_input *input = encoder->tensor;
    size_t field = encoder->fields[0];
    bool is_speech = input->is_sound && vocab_field_is_targets(&batch->fields[field]);
    vocab_tensor_shape shape = is_speech ? unbatched(stored, input) : stored;
    shape_verdict verdict = judge_shape(shape, input);
    if (verdict == FITS && shape.n_axes < stored.n_axes) verdict = BATCHED;
    if (verdict == MISFITS)
        vocab_faults_add(&batch->faults, VOCAB_BAD_TENSOR, VOCAB_NO_FIELD, batch->place,
                         "\"%s\" has the shape %s, and the model takes %s", input->column, spell(stored, 0).text,
                         spell_input(input).text);
    else if (verdict != FITS)
        vocab_faults_add(&batch->faults, verdict == UNLIKE_FIRST ? VOCAB_BAD_TENSOR : VOCAB_UNUSUAL_TENSOR,
                         VOCAB_NO_FIELD, batch->place, "\"%s\" has the shape %s, %s", input->column,
                         spell(stored, 0).text, remarks[verdict]);
    if (verdict <= BATCHED && batch->fields[field].frames.stride)
        vocab_check_audio_frames(input->column, shape.lengths[0], field, batch);
}

static bool encode(const vocab_encoder *encoder, void *worker, const vocab_record *record, vocab_batch *batch) {
    (void)worker;
    const char *name = encoder->tensor->column;
    const vocab_cell *cell = record->cells[encoder->columns[0]];
    vocab_tensor_shape shape = vocab_tensor_shape_of(cell);
    if (!shape.n_axes) {
        vocab_faults_add(&batch->faults, VOCAB_BAD_TENSOR, VOCAB_NO_FIELD, batch->place, "\"%s\" is %s%s", name,
                         vocab_json_describe(cell), cell ? ", not a list" : "");
        return true;
    }
    bool is_empty = !shape.lengths[shape.n_axes - 1] && !vocab_record_packed(record, encoder->columns[0]);
    bool has_floats = is_empty || record->float_columns >> encoder->columns[0] & 1;
    const char *problem = find_bad_value(cell, &shape, 0, &has_floats);
    if (!problem && !has_floats) problem = "holds integers, and the model takes the processor's floats";
    if (problem)
        vocab_faults_add(&batch->faults, VOCAB_BAD_TENSOR, VOCAB_NO_FIELD, batch->place, "\"%s\" %s", name, problem);
    else
        check_shape(encoder, shape, batch);
    return true;
}

const vocab_encoder_kind vocab_encode_tensor = {.encode = encode};
