/* Choosing where a run counts. */
#include "count/count.h"

#include <stdlib.h>

#include "base/error.h"

struct vocab_device {
    uint64_t n_input_bytes;
};

vocab_status vocab_device_open(vocab_device_choice choice, uint64_t n_input_bytes, vocab_device **out,
                               vocab_error *err) {
    *out = NULL;
    if (choice == VOCAB_DEVICE_CUDA) return vocab_fail(err, VOCAB_ERR_CUDA, "this build has no CUDA kernels");
    if (!(*out = malloc(sizeof **out))) return vocab_fail_memory(err);
    (*out)->n_input_bytes = n_input_bytes;
    return VOCAB_OK;
}

void vocab_device_free(vocab_device *device) {
    free(device);
}

const char *vocab_device_name(const vocab_device *device) {
    (void)device;
    return "cpu";
}
