// CUB's DeviceHistogram, given its memory ahead of the timed runs.
#include "tests/kernels/bench/cub_histogram.h"

#include <cub/device/device_histogram.cuh>
#include <cub/version.cuh>

namespace {

// Only ever grows, so that a warm-up leaves nothing to allocate.
struct Scratch {
    void *memory = nullptr;
    size_t n_bytes = 0;

    cudaError_t reserve(size_t n_wanted) {
        if (n_wanted <= n_bytes) return cudaSuccess;
        cudaFree(memory);
        *this = {};
        cudaError_t error = cudaMalloc(&memory, n_wanted);
        if (!error) n_bytes = n_wanted;
        return error;
    }
} histogram, workspace;

template <typename Id> cudaError_t count(const Id *ids, int n_ids, int n_rows) {
    size_t n_bytes = 0;
    auto call = [&](void *memory) {
        auto *counts = static_cast<uint32_t *>(histogram.memory);
        return cub::DeviceHistogram::HistogramEven(memory, n_bytes, ids, counts, n_rows + 1, Id(0), Id(n_rows), n_ids);
    };
    cudaError_t error = histogram.reserve(n_rows * sizeof(uint32_t));
    if (!error) error = call(nullptr); // asks for the workspace's size
    if (!error) error = workspace.reserve(n_bytes);
    if (!error) error = call(workspace.memory);
    return error ? error : cudaStreamSynchronize(nullptr);
}

const char *problem(cudaError_t error) {
    return error ? cudaGetErrorString(error) : nullptr;
}

} // namespace

const int cub_version = CUB_VERSION;

const char *cub_count(uint64_t address, vocab_id_type type, int n_ids, int n_rows) {
    return problem(type == VOCAB_I64 ? count(reinterpret_cast<const int64_t *>(address), n_ids, n_rows)
                                     : count(reinterpret_cast<const int32_t *>(address), n_ids, n_rows));
}

const char *cub_fetch(uint32_t *counts, int n_rows) {
    return problem(cudaMemcpy(counts, histogram.memory, n_rows * sizeof *counts, cudaMemcpyDeviceToHost));
}
