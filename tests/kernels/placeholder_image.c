/* Lets the host code run against the stand-in without nvcc. The stand-in reads only a fatbin's magic number. */
#include "histogram/driver.h"

const char vocab_kernel_toolkit[] = "0.0";

const void *vocab_kernel_image(void) {
    static const uint32_t magic = 0xba55ed50;
    return &magic;
}
