// A libcuda.so.1 for tests, which runs the kernels on the CPU. It refuses what the real driver's manual forbids, as far
// as we use it. cuInit reads these variables:
//
//   STANDIN_STREAMS=lazy      a stream works only when waited for
//   STANDIN_SHARED_BYTES=N    a block's shared memory; by default an H100's
//   STANDIN_FAIL_CALL=N       the Nth call fails
//   STANDIN_FAIL_SILENTLY=1   that call does nothing, and reports success
//   STANDIN_WAIT_FOR=PATH     a call hangs until PATH exists
//   STANDIN_WAIT_CALL=N       the Nth call is that one; by default the first
//   STANDIN_FAIL_IN=NAME      only calls whose name starts with NAME count toward either N
//   STANDIN_TRACE=PATH        each call appends its name to PATH
#include "histogram/driver.h"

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
    cu_context context;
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
    INJECTED_FAILURE = 999,
};

constexpr unsigned N_MULTIPROCESSORS = 4, N_BLOCK_THREADS = 8, H100_SHARED_BYTES = 232448;
constexpr int DRIVER_VERSION = 12040;
constexpr uint32_t FATBIN_MAGIC = 0xba55ed50;

const char *text_setting(const char *name) {
    const char *text = std::getenv(name);
    return text ? text : "";
}

unsigned setting(const char *name, unsigned otherwise) {
    return *text_setting(name) ? std::strtoul(text_setting(name), nullptr, 10) : otherwise;
}

struct {
    unsigned n_shared_bytes, failing_call, waiting_call;
    std::string numbered_prefix, awaited_path, trace_path;
    bool fails_silently, lazy;
} settings;

void read_settings() {
    settings.n_shared_bytes = setting("STANDIN_SHARED_BYTES", H100_SHARED_BYTES);
    settings.lazy = !std::strcmp(text_setting("STANDIN_STREAMS"), "lazy");
    settings.numbered_prefix = text_setting("STANDIN_FAIL_IN");
    settings.failing_call = setting("STANDIN_FAIL_CALL", 0);
    settings.fails_silently = setting("STANDIN_FAIL_SILENTLY", 0) != 0;
    settings.waiting_call = setting("STANDIN_WAIT_CALL", 1);
    settings.awaited_path = text_setting("STANDIN_WAIT_FOR");
    settings.trace_path = text_setting("STANDIN_TRACE");
}

constexpr unsigned MAX_PUSHES = 4;
CUctx_st primary_context, created_context;
thread_local cu_context pushed[MAX_PUSHES];
thread_local unsigned n_pushes;
std::atomic<unsigned> n_calls, n_live; // live: contexts, modules, streams and allocations

// Relaxed, or every call would order its thread with all others and hide their races.
unsigned add(std::atomic<unsigned> &counter, int change) {
    return counter.fetch_add(change, std::memory_order_relaxed) + change;
}

void trace(const char *call) {
    if (settings.trace_path.empty()) return;
    std::FILE *file = std::fopen(settings.trace_path.c_str(), "a");
    if (!file) std::abort();
    std::fprintf(file, "%s\n", call);
    std::fclose(file);
}

// A call that hangs also hangs exit(), as it would if the driver's exit handler needed a lock that the call holds.
class Hang {
  public:
    void until_exists(const std::string &path) {
        std::lock_guard lock(mutex);
        while (access(path.c_str(), F_OK)) usleep(1000);
    }

    ~Hang() {
        std::lock_guard lock(mutex);
    }

  private:
    std::mutex mutex;
} hang;

// Traces and numbers a call, makes it wait if told to, and says whether it is to fail.
bool begin_call(const char *call) {
    trace(call);
    if (std::strncmp(call, settings.numbered_prefix.c_str(), settings.numbered_prefix.size()) != 0) return false;
    const unsigned number = add(n_calls, 1);
    if (number == settings.waiting_call && !settings.awaited_path.empty()) hang.until_exists(settings.awaited_path);
    return number == settings.failing_call;
}

#define ENTER()                                                                                                        \
    if (begin_call(__func__)) return settings.fails_silently ? SUCCESS : INJECTED_FAILURE
#define ENTER_IN_CONTEXT()                                                                                             \
    ENTER();                                                                                                           \
    if (!n_pushes) return INVALID_CONTEXT

cu_context current_context() {
    return pushed[n_pushes - 1];
}

// The handles 0 to 2 all stand for one default stream, which is never destroyed, since threads may outlive main().
standin::Stream &stream_of(cu_stream handle) {
    if (reinterpret_cast<uintptr_t>(handle) > 2) return *handle;
    static auto *const by_default = new standin::Stream(settings.lazy);
    return *by_default;
}

char *as_pointer(cu_address address) {
    return reinterpret_cast<char *>(address); // NOLINT(performance-no-int-to-ptr)
}

class Allocations {
  public:
    cu_address allocate(size_t n_bytes, cu_context owner = nullptr) {
        auto start = reinterpret_cast<cu_address>(standin::allocate_poisoned(n_bytes));
        std::lock_guard lock(mutex);
        blocks[start] = {n_bytes, owner};
        add(n_live, 1);
        return start;
    }

    cu_result release(cu_address start) {
        std::lock_guard lock(mutex);
        if (!blocks.erase(start)) return INVALID_VALUE;
        std::free(as_pointer(start));
        add(n_live, -1);
        return SUCCESS;
    }

    bool contains(cu_address start, size_t n_bytes, cu_context *owner = nullptr) {
        std::lock_guard lock(mutex);
        auto found = blocks.lower_bound(start);
        if (found == blocks.end() || start + n_bytes > found->first + found->second.n_bytes) return false;
        if (owner) *owner = found->second.owner;
        return true;
    }

  private:
    struct Block {
        size_t n_bytes;
        cu_context owner; // none for a pool's memory
    };

    std::mutex mutex;
    std::map<cu_address, Block, std::greater<>> blocks; // descending, so that lower_bound finds the start of a range
} device_memory, pinned_memory;

bool is_accessible(const void *address) {
    cu_context owner = nullptr;
    return device_memory.contains(cu_address(address), 1, &owner) && (!owner || owner == current_context());
}

cu_result queue_copy(void *to, const void *from, size_t n_bytes, cu_stream stream) {
    stream_of(stream).enqueue([=] { std::memcpy(to, from, n_bytes); });
    return SUCCESS;
}

} // namespace

extern "C" {

#define DECLARE(name, suffix, parameters) cu_result name##suffix parameters;
VOCAB_DRIVER_CALLS(DECLARE)

cu_result cuInit(unsigned flags) {
    read_settings();
    n_calls = 0;
    ENTER();
    const char *visible = std::getenv("CUDA_VISIBLE_DEVICES");
    if (visible && (!*visible || *visible == '-')) return NO_DEVICE;
    return flags ? INVALID_VALUE : SUCCESS;
}

cu_result cuDriverGetVersion(int *version) {
    *version = DRIVER_VERSION;
    return SUCCESS;
}

cu_result cuGetErrorString(cu_result result, const char **text) {
    *text = result == NO_DEVICE          ? "no CUDA-capable device is detected"
            : result == INJECTED_FAILURE ? "the stand-in was told to fail"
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
    *context = &primary_context;
    add(n_live, 1);
    return SUCCESS;
}

cu_result cuDevicePrimaryCtxRelease_v2(int /*device*/) {
    ENTER();
    add(n_live, -1);
    return SUCCESS;
}

cu_result cuPointerGetAttribute(void *value, unsigned attribute, cu_address address) {
    ENTER();
    cu_context owner = nullptr;
    if (!device_memory.contains(address, 1, &owner)) return INVALID_VALUE;
    switch (attribute) {
    case CU_OWNING_CONTEXT: *static_cast<cu_context *>(value) = owner; return SUCCESS;
    case CU_OWNING_DEVICE: *static_cast<int *>(value) = 0; return SUCCESS;
    default: return INVALID_VALUE;
    }
}

cu_result cuCtxPushCurrent_v2(cu_context context) {
    ENTER();
    if ((context != &primary_context && context != &created_context) || n_pushes == MAX_PUSHES) return INVALID_CONTEXT;
    pushed[n_pushes++] = context;
    return SUCCESS;
}

cu_result cuCtxPopCurrent_v2(cu_context *context) {
    if (!n_pushes) return INVALID_CONTEXT;
    *context = pushed[--n_pushes]; // even if told to fail, so that one test leaves no context to the next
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
    // As on a real GPU, a function gets only part of the shared memory until cuFuncSetAttribute asks for more.
    *function = &(module->functions[name] = {kernel, settings.n_shared_bytes / 4, current_context()});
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
    *address = device_memory.allocate(n_bytes, current_context());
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
    if (flags != CU_NON_BLOCKING) return INVALID_VALUE; // no stream here blocks on the default one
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
    stream_of(stream).synchronize(); // a real wait also reports a failure only once the stream has stopped
    ENTER_IN_CONTEXT();
    return SUCCESS;
}

cu_result cuMemcpyHtoDAsync_v2(cu_address to, const void *from, size_t n_bytes, cu_stream stream) {
    ENTER_IN_CONTEXT();
    return device_memory.contains(to, n_bytes) ? queue_copy(as_pointer(to), from, n_bytes, stream) : INVALID_VALUE;
}

cu_result cuMemcpyDtoHAsync_v2(void *to, cu_address from, size_t n_bytes, cu_stream stream) {
    ENTER_IN_CONTEXT();
    return device_memory.contains(from, n_bytes) ? queue_copy(to, as_pointer(from), n_bytes, stream) : INVALID_VALUE;
}

cu_result cuMemsetD8Async(cu_address to, unsigned char byte, size_t n_bytes, cu_stream stream) {
    ENTER_IN_CONTEXT();
    if (!device_memory.contains(to, n_bytes)) return INVALID_VALUE;
    stream_of(stream).enqueue([=] { std::memset(as_pointer(to), byte, n_bytes); });
    return SUCCESS;
}

cu_result cuLaunchKernel(cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                         unsigned block_y, unsigned block_z, unsigned n_shared_bytes, cu_stream stream,
                         void **arguments, void **extra) {
    ENTER_IN_CONTEXT();
    vocab_launch launch = *static_cast<const vocab_launch *>(arguments[0]);
    const bool is_one_dimensional = grid_y * grid_z * block_y * block_z == 1;
    if (!is_one_dimensional || !grid_x || !block_x || block_x > N_BLOCK_THREADS || extra) return INVALID_VALUE;
    if (n_shared_bytes > function->max_shared_bytes || function->context != current_context()) return INVALID_VALUE;
    if (!is_accessible(launch.ids) || !is_accessible(launch.totals)) return INVALID_VALUE;
    stream_of(stream).enqueue([=, kernel = function->kernel] {
        standin::run_grid(kernel, {grid_x, block_x, n_shared_bytes}, launch);
    });
    return SUCCESS;
}

// Only tests call these two, to act as a program such as PyTorch that has GPU memory of its own.
cu_result cuCtxCreate_v2(cu_context *context, unsigned /*flags*/, int /*device*/) {
    return cuCtxPushCurrent_v2(*context = &created_context);
}

cu_result cuMemAllocAsync(cu_address *address, size_t n_bytes, cu_stream /*stream*/) {
    *address = device_memory.allocate(n_bytes);
    return SUCCESS;
}

// For the GPU kit alone.
cu_result cuMemcpyDtoDAsync_v2(cu_address to, cu_address from, size_t n_bytes, cu_stream stream) {
    return device_memory.contains(from, n_bytes) ? cuMemcpyHtoDAsync_v2(to, as_pointer(from), n_bytes, stream)
                                                 : INVALID_VALUE;
}

cu_result cuDeviceGetName(char *name, int n_bytes, int /*device*/) {
    std::snprintf(name, n_bytes, "stand-in");
    return SUCCESS;
}

// A real driver lacks these two, so tests also use them to recognize the stand-in.
unsigned standin_n_calls() {
    return n_calls;
}

unsigned standin_n_live() {
    return n_live + n_pushes;
}

} // extern "C"
