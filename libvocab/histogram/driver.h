/* The part of the CUDA driver's interface that we use. It is declared here so that the host code builds without the
 * toolkit; where there is one, kernels/check_driver.c checks each declaration against cuda.h. */
#pragma once

#include "vocab.h"

typedef unsigned cu_result; /* 0 is success */
typedef unsigned long long cu_address;
typedef struct CUctx_st *cu_context;
typedef struct CUmod_st *cu_module;
typedef struct CUfunc_st *cu_function;
typedef struct CUstream_st *cu_stream;

enum {
    CU_MAX_BLOCK_THREADS = 1, /* attributes of a device */
    CU_N_MULTIPROCESSORS = 16,
    CU_MAX_OPT_IN_SHARED_BYTES = 97,
    CU_MAX_DYNAMIC_SHARED_BYTES = 8, /* an attribute of a function */
    CU_NON_BLOCKING = 1,             /* a flag of a stream */
    CU_OWNING_CONTEXT = 1,           /* attributes of an address */
    CU_OWNING_DEVICE = 9,
};

/* X(name, the suffix of its symbol, parameters) */
#define VOCAB_DRIVER_CALLS(X)                                                                                          \
    X(cuInit, , (unsigned flags))                                                                                      \
    X(cuDriverGetVersion, , (int *version))                                                                            \
    X(cuGetErrorString, , (cu_result result, const char **text))                                                       \
    X(cuDeviceGet, , (int *device, int ordinal))                                                                       \
    X(cuDeviceGetAttribute, , (int *value, unsigned attribute, int device))                                            \
    X(cuDevicePrimaryCtxRetain, , (cu_context * context, int device))                                                  \
    X(cuDevicePrimaryCtxRelease, _v2, (int device))                                                                    \
    X(cuPointerGetAttribute, , (void *value, unsigned attribute, cu_address address))                                  \
    X(cuCtxPushCurrent, _v2, (cu_context context))                                                                     \
    X(cuCtxPopCurrent, _v2, (cu_context * context))                                                                    \
    X(cuModuleLoadData, , (cu_module * module, const void *image))                                                     \
    X(cuModuleUnload, , (cu_module module))                                                                            \
    X(cuModuleGetFunction, , (cu_function * function, cu_module module, const char *name))                             \
    X(cuFuncSetAttribute, , (cu_function function, unsigned attribute, int value))                                     \
    X(cuMemAlloc, _v2, (cu_address * address, size_t n_bytes))                                                         \
    X(cuMemFree, _v2, (cu_address address))                                                                            \
    X(cuMemAllocHost, _v2, (void **pinned, size_t n_bytes))                                                            \
    X(cuMemFreeHost, , (void *pinned))                                                                                 \
    X(cuStreamCreate, , (cu_stream * stream, unsigned flags))                                                          \
    X(cuStreamDestroy, _v2, (cu_stream stream))                                                                        \
    X(cuStreamSynchronize, , (cu_stream stream))                                                                       \
    X(cuMemcpyHtoDAsync, _v2, (cu_address to, const void *from, size_t n_bytes, cu_stream stream))                     \
    X(cuMemcpyDtoHAsync, _v2, (void *to, cu_address from, size_t n_bytes, cu_stream stream))                           \
    X(cuMemsetD8Async, , (cu_address to, unsigned char byte, size_t n_bytes, cu_stream stream))                        \
    X(cuLaunchKernel, ,                                                                                                \
      (cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,    \
       unsigned block_z, unsigned n_shared_bytes, cu_stream stream, void **arguments, void **extra))

typedef struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define VOCAB_DRIVER_MEMBER(name, suffix, parameters) cu_result(*name) parameters;
    VOCAB_DRIVER_CALLS(VOCAB_DRIVER_MEMBER)
#undef VOCAB_DRIVER_MEMBER
} vocab_driver;

/* Finds the calls in libcuda.so.1, which stays loaded: it runs threads of its own. */
vocab_status vocab_driver_load(vocab_driver *driver, vocab_error *err);

/* The fatbin of kernels/histogram.cu, or NULL in a build without nvcc. */
const void *vocab_kernel_image(void);

/* The version of the CUDA toolkit that built that fatbin, such as "12.9". */
extern const char vocab_kernel_toolkit[];
