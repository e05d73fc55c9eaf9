/* Counts the placeholders that a record's images call for. Images are not stored, so this fills no field. */
#include <inttypes.h>

#include "encode/cells.h"

enum { MAX_GRID_SIDE = 1 << 20 };

/* A grid is [frames, rows, columns] of patches. Returns false if the cell is no such list. */
static bool count_patches(const vocab_cell *grid, const vocab_integers *packed, uint64_t *n_patches) {
    vocab_items sides;
    uint64_t product = 1, side;
    if (!vocab_items_open_cell(&sides, grid, packed) || sides.n != 3) return false;
    while (sides.n_taken < sides.n) {
        if (!vocab_json_u64(vocab_items_take(&sides), MAX_GRID_SIDE, &side)) return false;
        product *= side;
    }
    *n_patches += product;
    return true;
}

/* The cell is a list of grids, or one alone. */
static bool count_all_patches(const vocab_record *record, size_t column, uint64_t *n_patches) {
    const vocab_cell *cell = record->cells[column];
    vocab_items grids;
    if (!vocab_json_is_set(cell) || count_patches(cell, vocab_record_packed(record, column), n_patches)) return true;
    if (!vocab_items_open(&grids, record, column)) return false;
    while (grids.n_taken < grids.n)
        if (!count_patches(vocab_items_take(&grids), NULL, n_patches)) return false;
    return true;
}

static void compare(const vocab_encoder *encoder, uint64_t n_needed, vocab_batch *batch) {
    size_t field = encoder->fields[0];
    size_t n_found = 0;
    if (!vocab_entry_is_sound_list(batch, field)) return;
    for (size_t i = 0; i < vocab_entry_length(batch, field); i++)
        n_found += (uint32_t)vocab_entry_value(batch, field, i) == batch->fields[field].model_ids.image.id;
    if (n_found != n_needed)
        vocab_faults_add(&batch->faults, VOCAB_PLACEHOLDER_COUNT, (int)field, batch->place,
                         "it has %zu placeholders, but \"%s\" needs %" PRIu64, n_found,
                         vocab_encoder_column(encoder, 0), n_needed);
}

static bool encode_grids(const vocab_encoder *encoder, void *worker, const vocab_record *record, vocab_batch *batch) {
    (void)worker;
    uint64_t n_patches = 0;
    if (encoder->skips_absent && !record->cells[encoder->columns[0]]) return true;
    if (count_all_patches(record, encoder->columns[0], &n_patches))
        compare(encoder, n_patches / batch->fields[encoder->fields[0]].model_ids.image.n_patches_per_token, batch);
    else
        vocab_faults_add(&batch->faults, VOCAB_BAD_RECORD, VOCAB_NO_FIELD, batch->place,
                         "\"%s\" is not a list of [frames, rows, columns]", vocab_encoder_column(encoder, 0));
    return true;
}

const vocab_encoder_kind vocab_encode_image_grids = {.encode = encode_grids};

static bool encode_images(const vocab_encoder *encoder, void *worker, const vocab_record *record, vocab_batch *batch) {
    (void)worker;
    vocab_items images;
    size_t column = encoder->columns[0];
    if (encoder->skips_absent && !record->cells[column]) return true;
    uint64_t n_images = vocab_items_open(&images, record, column) ? images.n : vocab_json_is_set(record->cells[column]);
    compare(encoder, n_images * batch->fields[encoder->fields[0]].model_ids.image.n_per_image, batch);
    return true;
}

const vocab_encoder_kind vocab_encode_images = {.encode = encode_images};
