/* Runs the groups of tests that its arguments name. kernels/kernels.mk gives each the driver that it needs. */
#include "tests/kernels/support.h"

#include <stdio.h>
#include <string.h>

/* With slices of 253 rows, small tables reach every path of the kernel. */
static int test_standin(const char *streams) {
    setenv("STANDIN_STREAMS", streams, true);
    setenv("STANDIN_SHARED_BYTES", "1024", true);
    unsetenv("CUDA_VISIBLE_DEVICES");
    return test_gpu(streams);
}

static const struct {
    const char *name;
    int (*run)(const char *name);
} groups[] = {
    {"cpu", test_cpu},
    {"cpu-long", test_cpu_long},
    {"gpu", test_gpu},
    {"gpu-short", test_gpu_short},
    {"gpu-long", test_gpu_long},
    {"lazy", test_standin},
    {"eager", test_standin},
    {"driver", test_driver},
    {"no-driver", test_no_driver},
    {"cpu-only", test_cpu_only},
};

static int run_group(const char *name) {
    printf("group %s\n", name);
    fflush(stdout); /* sanitized.py tells by this line that the program has started */
    for (size_t i = 0; i < VOCAB_COUNT(groups); i++)
        if (!strcmp(name, groups[i].name)) return groups[i].run(name);
    fprintf(stderr, "there is no such group\n");
    return 1;
}

int main(int argc, char **argv) {
    bool failed = argc < 2;
    if (failed) fprintf(stderr, "usage: %s GROUP...\n", argv[0]);
    for (int i = 1; i < argc; i++) failed |= run_group(argv[i]) != 0;
    return failed;
}
