/* The compiled kernels, embedded. If the build found nvcc, it defines their path and that nvcc's version. */
#include "histogram/driver.h"

#ifdef VOCAB_FATBIN
__asm__(".pushsection .rodata\n"
        ".balign 16\n"
        "vocab_fatbin: .incbin \"" VOCAB_FATBIN "\"\n"
        ".popsection");
extern const char vocab_fatbin[] __attribute__((visibility("hidden")));
const char vocab_kernel_toolkit[] = VOCAB_TOOLKIT;
#else
static const char *const vocab_fatbin = NULL;
const char vocab_kernel_toolkit[] = "";
#endif

const void *vocab_kernel_image(void) {
    return vocab_fatbin;
}
