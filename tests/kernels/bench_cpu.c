/* Times the CPU histogram against its plain reference, in calls of the size that the pipeline makes. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/vec.h"
#include "count/scan.h"
#include "tests/kernels/random.h"

enum { CALL_IDS = 250000, N_IDS = 2 * CALL_IDS, N_REPEATS = 201, MAX_ROWS = 200000, IGNORE = -100 };

typedef enum { ORDERED, SHUFFLED, RUNS, HALF_IGNORED, N_SHAPES } shape;
static const char *const shape_names[] = {"ordered Zipf", "shuffled Zipf", "half in runs", "half ignored"};

static int32_t ids[N_IDS];
static uint32_t counts[MAX_ROWS + VOCAB_SPARE_BINS];

static void fill(shape kind, uint32_t n_rows) {
    uint64_t seed = 1;
    for (size_t i = 0; i < N_IDS; i++) {
        uint64_t rank = (uint64_t)pow(n_rows, random_below(&seed, 1 << 30) / 0x1p30) - 1;
        ids[i] = kind == ORDERED ? rank : rank * 1000003 % n_rows;
        if (kind == RUNS && i / 500 % 2) ids[i] = ids[i - 1];
        if (kind == HALF_IGNORED && random_below(&seed, 2)) ids[i] = IGNORE;
    }
}

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_ns_per_id(vocab_scan_fn *scan, vocab_bins bins) {
    double times[N_REPEATS];
    vocab_sums sums = {.counts = counts};
    for (int repeat = 0; repeat < N_REPEATS; repeat++) {
        double start = now_ns();
        for (size_t i = 0; i < N_IDS; i += CALL_IDS) scan(&sums, bins, ids + i, VOCAB_I32, CALL_IDS, i);
        times[repeat] = (now_ns() - start) / N_IDS;
    }
    qsort(times, N_REPEATS, sizeof *times, ascending);
    return times[N_REPEATS / 2];
}

int main(void) {
    static const uint32_t tables[] = {50257, MAX_ROWS};
    printf("%-14s %7s %10s %10s %6s\n", "ids", "rows", "ns per id", "reference", "ratio");
    for (shape kind = 0; kind < N_SHAPES; kind++) {
        for (size_t i = 0; i < VOCAB_COUNT(tables); i++) {
            vocab_bins bins = {tables[i], kind == HALF_IGNORED, IGNORE};
            fill(kind, bins.n_rows);
            double fast = median_ns_per_id(vocab_scan_best(), bins), plain = median_ns_per_id(vocab_scan_scalar, bins);
            printf("%-14s %7u %10.2f %10.2f %6.2f\n", shape_names[kind], bins.n_rows, fast, plain, plain / fast);
        }
    }
    return 0;
}
