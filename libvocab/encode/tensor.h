/* A sound or a picture that a corpus holds as nested lists of numbers. */
#pragma once

#include "formats/record.h"
#include "model/facts.h"

enum { VOCAB_MAX_MEASURED_AXES = VOCAB_MAX_AXES + 2 }; /* enough to show what a model does not take */

typedef struct {
    size_t n_axes;
    uint32_t lengths[VOCAB_MAX_MEASURED_AXES];
} vocab_tensor_shape;

/* By the first item of each list. It has no axis unless the cell is a list. */
vocab_tensor_shape vocab_tensor_shape_of(const vocab_cell *cell);
