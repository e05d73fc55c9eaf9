// A libcuda.so.1 for tests, which runs the kernels on the CPU. It refuses what the real driver's manual forbids, as far
// as we use it. docs/gpu.md lists the STANDIN_ variables, which cuInit reads.
#include "count/driver.h"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

#include "kernels/standin/grid.h"
#include "kernels/standin/stream.h"

struct CUctx_st {};

struct CUfunc_st {
    standin::Kernel kernel;
    unsigned max_shared_bytes;
};

struct CUmod_st {
    std::map<std::string, CUfunc_st> functions;
};

struct CUstream_st : standin::Stream {
    using Stream::Stream;
};

namespace {

enum : cu_result {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    NO_DEVICE = 100,
    INVALID_IMAGE = 200,
    INVALID_CONTEXT = 201,
    NOT_FOUND = 500,
    PLANTED = 999,
};

constexpr unsigned N_MULTIPROCESSORS = 4, N_BLOCK_THREADS = 8, H100_SHARED_BYTES = 232448;
constexpr uint32_t FATBIN_MAGIC = 0xba55ed50;

const char *text_setting(const char *name) {
    const char *text = std::getenv(name);
    return text ? text : "";
}

unsigned setting(const char *name, unsigned otherwise) {
    return *text_setting(name) ? std::strtoul(text_setting(name), nullptr, 10) : otherwise;
}

struct {
    unsigned n_shared_bytes, failing_call;
    std::string failing_name;
    bool fails_silently, lazy;
} settings;

CUctx_st the_context;
thread_local unsigned n_pushes;
std::atomic<unsigned> n_calls, n_live; // live: contexts, modules, streams and allocations

// Relaxed, or every call would order its thread with all others and hide their races.
unsigned add(std::atomic<unsigned> &counter, int change) {
    return counter.fetch_add(change, std::memory_order_relaxed) + change;
}

bool is_told_to_fail(const char *call) {
    return !std::strncmp(call, settings.failing_name.c_str(), settings.failing_name.size()) &&
           add(n_calls, 1) == settings.failing_call;
}

#define ENTER()                                                                                                        \
    if (is_told_to_fail(__func__)) return settings.fails_silently ? SUCCESS : PLANTED
#define ENTER_IN_CONTEXT()                                                                                             \
    ENTER();                                                                                                           \
    if (!n_pushes) return INVALID_CONTEXT

char *as_pointer(cu_address address) {
    return reinterpret_cast<char *>(address); // NOLINT(performance-no-int-to-ptr)
}

class Allocations {
  public:
    cu_address allocate(size_t n_bytes) {
        auto start = reinterpret_cast<cu_address>(standin::allocate_poisoned(n_bytes));
        std::lock_guard lock(mutex);
        sizes[start] = n_bytes;
        add(n_live, 1);
        return start;
    }

    cu_result release(cu_address start) {
        std::lock_guard lock(mutex);
        if (!sizes.erase(start)) return INVALID_VALUE;
        std::free(as_pointer(start));
        add(n_live, -1);
        return SUCCESS;
    }

    bool hold(cu_address start, size_t n_bytes) {
        std::lock_guard lock(mutex);
        auto found = sizes.lower_bound(start);
        return found != sizes.end() && start + n_bytes <= found->first + found->second;
    }

  private:
    std::mutex mutex;
    std::map<cu_address, size_t, std::greater<>> sizes; // descending, so that lower_bound finds the start of a range
} device_memory, pinned_memory;

cu_result queue_copy(void *to, const void *from, size_t n_bytes, cu_stream stream) {
    stream->enqueue([=] { std::memcpy(to, from, n_bytes); });
    return SUCCESS;
}

} // namespace

extern "C" {

#define DECLARE(name, suffix, parameters) cu_result name##suffix parameters;
VOCAB_DRIVER_CALLS(DECLARE)

cu_result cuInit(unsigned flags) {
    settings = {setting("STANDIN_SHARED_BYTES", H100_SHARED_BYTES), setting("STANDIN_FAIL_CALL", 0),
                text_setting("STANDIN_FAIL_IN"), setting("STANDIN_FAIL_SILENTLY", 0) != 0,
                !std::strcmp(text_setting("STANDIN_STREAMS"), "lazy")};
    n_calls = 0;
    ENTER();
    const char *visible = std::getenv("CUDA_VISIBLE_DEVICES");
    if (visible && (!*visible || *visible == '-')) return NO_DEVICE;
    // Holds the start back until a test says so, which is surer than any delay.
    for (const char *gate = text_setting("STANDIN_WAIT_FOR"); *gate && access(gate, F_OK);) usleep(1000);
    return flags ? INVALID_VALUE : SUCCESS;
}

cu_result cuGetErrorString(cu_result result, const char **text) {
    *text = result == NO_DEVICE ? "no CUDA-capable device is detected"
            : result == PLANTED ? "the stand-in was told to fail"
                                : "the stand-in refused the call";
    return SUCCESS;
}

cu_result cuDeviceGet(int *device, int ordinal) {
    ENTER();
    *device = ordinal;
    return ordinal ? INVALID_VALUE : SUCCESS;
}

cu_result cuDeviceGetAttribute(int *value, unsigned attribute, int /*device*/) {
    ENTER();
    switch (attribute) {
    case CU_MAX_BLOCK_THREADS: *value = N_BLOCK_THREADS; return SUCCESS;
    case CU_N_MULTIPROCESSORS: *value = N_MULTIPROCESSORS; return SUCCESS;
    case CU_MAX_OPT_IN_SHARED_BYTES: *value = settings.n_shared_bytes; return SUCCESS;
    default: return INVALID_VALUE;
    }
}

cu_result cuDevicePrimaryCtxRetain(cu_context *context, int /*device*/) {
    ENTER();
    *context = &the_context;
    add(n_live, 1);
    return SUCCESS;
}

cu_result cuDevicePrimaryCtxRelease_v2(int /*device*/) {
    ENTER();
    add(n_live, -1);
    return SUCCESS;
}

cu_result cuCtxPushCurrent_v2(cu_context context) {
    ENTER();
    if (context != &the_context) return INVALID_CONTEXT;
    n_pushes++;
    return SUCCESS;
}

cu_result cuCtxPopCurrent_v2(cu_context *context) {
    if (!n_pushes) return INVALID_CONTEXT;
    n_pushes--; // even if told to fail, so that one test leaves no context to the next
    *context = &the_context;
    ENTER();
    return SUCCESS;
}

cu_result cuModuleLoadData(cu_module *module, const void *image) {
    ENTER_IN_CONTEXT();
    if (std::memcmp(image, &FATBIN_MAGIC, sizeof FATBIN_MAGIC) != 0) return INVALID_IMAGE;
    *module = new CUmod_st;
    add(n_live, 1);
    return SUCCESS;
}

cu_result cuModuleUnload(cu_module module) {
    ENTER_IN_CONTEXT();
    delete module;
    add(n_live, -1);
    return SUCCESS;
}

cu_result cuModuleGetFunction(cu_function *function, cu_module module, const char *name) {
    ENTER_IN_CONTEXT();
    auto kernel = reinterpret_cast<standin::Kernel>(dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), name));
    if (!kernel) return NOT_FOUND;
    *function = &(module->functions[name] = {kernel, settings.n_shared_bytes / 4}); // more takes an opt-in
    return SUCCESS;
}

cu_result cuFuncSetAttribute(cu_function function, unsigned attribute, int value) {
    ENTER_IN_CONTEXT();
    if (attribute != CU_MAX_DYNAMIC_SHARED_BYTES || unsigned(value) > settings.n_shared_bytes) return INVALID_VALUE;
    function->max_shared_bytes = value;
    return SUCCESS;
}

cu_result cuMemAlloc_v2(cu_address *address, size_t n_bytes) {
    ENTER_IN_CONTEXT();
    if (!n_bytes) return INVALID_VALUE;
    *address = device_memory.allocate(n_bytes);
    return SUCCESS;
}

cu_result cuMemFree_v2(cu_address address) {
    ENTER_IN_CONTEXT();
    return device_memory.release(address);
}

cu_result cuMemAllocHost_v2(void **pinned, size_t n_bytes) {
    ENTER_IN_CONTEXT();
    *pinned = as_pointer(pinned_memory.allocate(n_bytes));
    return SUCCESS;
}

cu_result cuMemFreeHost(void *pinned) {
    ENTER_IN_CONTEXT();
    return pinned_memory.release(reinterpret_cast<cu_address>(pinned));
}

cu_result cuStreamCreate(cu_stream *stream, unsigned flags) {
    ENTER_IN_CONTEXT();
    if (flags != CU_NON_BLOCKING) return INVALID_VALUE; // there is no default stream here to block on
    *stream = new CUstream_st(settings.lazy);
    add(n_live, 1);
    return SUCCESS;
}

cu_result cuStreamDestroy_v2(cu_stream stream) {
    ENTER_IN_CONTEXT();
    delete stream;
    add(n_live, -1);
    return SUCCESS;
}

cu_result cuStreamSynchronize(cu_stream stream) {
    stream->synchronize(); // a real wait also reports a failure only once the stream has stopped
    ENTER_IN_CONTEXT();
    return SUCCESS;
}

cu_result cuMemcpyHtoDAsync_v2(cu_address to, const void *from, size_t n_bytes, cu_stream stream) {
    ENTER_IN_CONTEXT();
    return device_memory.hold(to, n_bytes) ? queue_copy(as_pointer(to), from, n_bytes, stream) : INVALID_VALUE;
}

cu_result cuMemcpyDtoHAsync_v2(void *to, cu_address from, size_t n_bytes, cu_stream stream) {
    ENTER_IN_CONTEXT();
    return device_memory.hold(from, n_bytes) ? queue_copy(to, as_pointer(from), n_bytes, stream) : INVALID_VALUE;
}

cu_result cuMemsetD8Async(cu_address to, unsigned char byte, size_t n_bytes, cu_stream stream) {
    ENTER_IN_CONTEXT();
    if (!device_memory.hold(to, n_bytes)) return INVALID_VALUE;
    stream->enqueue([=] { std::memset(as_pointer(to), byte, n_bytes); });
    return SUCCESS;
}

cu_result cuLaunchKernel(cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                         unsigned block_y, unsigned block_z, unsigned n_shared_bytes, cu_stream stream,
                         void **arguments, void **extra) {
    ENTER_IN_CONTEXT();
    vocab_launch launch = *static_cast<const vocab_launch *>(arguments[0]);
    if (!grid_x || !block_x || block_x > N_BLOCK_THREADS || grid_y * grid_z * block_y * block_z != 1 || extra ||
        n_shared_bytes > function->max_shared_bytes || !device_memory.hold(cu_address(launch.ids), 1) ||
        !device_memory.hold(cu_address(launch.totals), 1))
        return INVALID_VALUE;
    stream->enqueue([=, kernel = function->kernel] {
        standin::run_grid(kernel, {grid_x, block_x, n_shared_bytes}, launch);
    });
    return SUCCESS;
}

// For the GPU kit alone.
cu_result cuMemcpyDtoDAsync_v2(cu_address to, cu_address from, size_t n_bytes, cu_stream stream) {
    return device_memory.hold(from, n_bytes) ? cuMemcpyHtoDAsync_v2(to, as_pointer(from), n_bytes, stream)
                                             : INVALID_VALUE;
}

cu_result cuDeviceGetName(char *name, int n_bytes, int /*device*/) {
    std::snprintf(name, n_bytes, "stand-in");
    return SUCCESS;
}

// For tests, which also tell the stand-in from a real driver by these.
unsigned standin_n_calls() {
    return n_calls;
}

unsigned standin_n_live() {
    return n_live + n_pushes;
}

} // extern "C"
