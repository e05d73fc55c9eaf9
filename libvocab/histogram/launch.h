/* What the host and the kernels in kernels/histogram.cu agree on. */
#pragma once

#include <stdint.h>

/* A histogram in the GPU's memory is these 64-bit totals, then a 64-bit count for each row. */
enum { VOCAB_TOTAL_IGNORED, VOCAB_TOTAL_OFFENDERS, VOCAB_TOTAL_FIRST_OFFENDER, VOCAB_N_TOTALS };

enum {
    VOCAB_BLOCK_THREADS = 1024,
    VOCAB_N_EXTRA_WORDS = VOCAB_N_TOTALS + 1, /* around a slice: the totals before it, and a spare word after */
    VOCAB_MAX_LAUNCH_IDS = 1 << 30,           /* so that a block's 32-bit counts and indices cannot overflow */
};

/* A kernel's one argument.
 *
 * The table's rows are cut into n_slices slices, each small enough for a block's shared memory, which holds
 * VOCAB_N_EXTRA_WORDS + slice_rows 32-bit words. The grid consists of groups of n_slices blocks, and the ids are
 * divided among the groups. All blocks of a group read the same ids, and each counts those that fall in its slice. Rows
 * past the last slice are counted in global memory. */
typedef struct {
    const void *ids;
    unsigned long long *totals; /* the histogram in the GPU's memory */
    uint64_t first_position;    /* of ids[0] */
    int64_t ignore;
    uint32_t has_ignore, n_ids, n_rows;
    uint32_t n_slices, slice_rows;
} vocab_launch;
