/* Chooses where ids are counted. Histograms add up, so `auto` may move to a GPU in the middle of a run. */
#include "histogram/device.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/error.h"
#include "histogram/gpu_setup.h"

/* A CUDA context takes up to 0.3 s to start, which shows in a smaller job on many cores. */
#define MIN_INPUT_BYTES (UINT64_C(16) << 30)

enum { MIN_BATCH_BYTES = 16 << 10 }; /* the CPU counts a smaller batch in the time of a kernel launch */

struct vocab_device {
    vocab_gpu *required_gpu; /* only for VOCAB_DEVICE_CUDA */

    vocab_gpu_setup *setup;        /* only for VOCAB_DEVICE_AUTO, on an input that is or may prove large */
    uint64_t n_bytes_before_setup; /* of ids; 0 if the input is known to be large */
    _Atomic uint64_t n_bytes_routed;
    atomic_bool has_tried_gpu;
};

static vocab_status read_min_input_bytes(uint64_t *n_bytes, vocab_error *err) {
    const char *text = getenv("VOCABC_GPU_MIN_BYTES");
    *n_bytes = MIN_INPUT_BYTES;
    if (!text || !*text) return VOCAB_OK;
    char *end;
    *n_bytes = strtoull(text, &end, 10);
    if (*end || *text == '-')
        return vocab_fail(err, VOCAB_ERR_USAGE, "VOCABC_GPU_MIN_BYTES must be a number of bytes, not '%s'", text);
    return VOCAB_OK;
}

static vocab_status open_auto(vocab_device *device, uint64_t n_input_bytes, vocab_error *err) {
    uint64_t min_bytes;
    VOCAB_TRY(read_min_input_bytes(&min_bytes, err));
    bool size_is_known = n_input_bytes > 0;
    if (size_is_known && n_input_bytes < min_bytes) return VOCAB_OK;
    device->n_bytes_before_setup = size_is_known ? 0 : min_bytes;
    device->setup = vocab_gpu_setup_new();
    return device->setup ? VOCAB_OK : vocab_fail_memory(err);
}

vocab_status vocab_device_open(vocab_device_choice choice, uint64_t n_input_bytes, vocab_device **out,
                               vocab_error *err) {
    *out = NULL;
    vocab_device *device = calloc(1, sizeof *device);
    if (!device) return vocab_fail_memory(err);
    vocab_status rc = VOCAB_OK;
    if (choice == VOCAB_DEVICE_CUDA) rc = vocab_gpu_open(&device->required_gpu, err);
    if (choice == VOCAB_DEVICE_AUTO) rc = open_auto(device, n_input_bytes, err);
    if (rc) vocab_device_free(device);
    if (!rc) *out = device;
    return rc;
}

vocab_status vocab_device_open_at(uint64_t address, vocab_device **out, vocab_error *err) {
    *out = NULL;
    vocab_device *device = calloc(1, sizeof *device);
    if (!device) return vocab_fail_memory(err);
    vocab_status rc = vocab_gpu_open_at(address, &device->required_gpu, err);
    if (rc) vocab_device_free(device);
    if (!rc) *out = device;
    return rc;
}

void vocab_device_free(vocab_device *device) {
    if (!device) return;
    vocab_gpu_setup_free(device->setup);
    vocab_gpu_free(device->required_gpu);
    free(device);
}

bool vocab_device_uses_gpu(const vocab_device *device) {
    if (device->required_gpu) return true;
    const vocab_gpu *gpu = device->setup ? vocab_gpu_setup_gpu(device->setup) : NULL;
    return gpu && gpu->has_counted;
}

const char *vocab_device_name(const vocab_device *device) {
    return vocab_device_uses_gpu(device) ? "cuda" : "cpu";
}

vocab_gpu *vocab_device_required_gpu(const vocab_device *device) {
    return device->required_gpu;
}

size_t vocab_device_add_table(vocab_device *device, vocab_bins bins) {
    return device->setup ? vocab_gpu_setup_add_table(device->setup, bins) : 0;
}

vocab_gpu_counter *vocab_device_auto_counter(const vocab_device *device, size_t table) {
    return device->setup ? vocab_gpu_setup_counter(device->setup, table) : NULL;
}

vocab_gpu_counter *vocab_device_route(vocab_device *device, size_t table, size_t n_bytes) {
    if (!device->setup) return NULL;
    uint64_t n_bytes_routed = atomic_fetch_add(&device->n_bytes_routed, n_bytes) + n_bytes;
    if (n_bytes_routed >= device->n_bytes_before_setup) vocab_gpu_setup_start(device->setup);
    vocab_gpu_counter *counter = vocab_gpu_setup_counter(device->setup, table);
    if (!counter || n_bytes < MIN_BATCH_BYTES) return NULL;
    if (vocab_device_uses_gpu(device)) return counter;
    /* The first batch goes alone. If the GPU refuses it, the GPU holds no counts, and is never offered another. */
    bool is_first_batch = !atomic_exchange(&device->has_tried_gpu, true);
    return is_first_batch ? counter : NULL;
}
