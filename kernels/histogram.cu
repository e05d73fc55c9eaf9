// Counts ids and finds offenders. The tests also compile this file for the CPU: see standin/device.h.
#include "histogram/launch.h"

extern __shared__ uint32_t block_memory[];

namespace {

constexpr uint32_t VECTOR_BYTES = 16;
constexpr uint32_t LOADS_IN_FLIGHT = 4; // one load for each thread is too few to fill the memory bus
constexpr uint32_t NO_INDEX = UINT32_MAX;

template <typename Id> struct alignas(VECTOR_BYTES) Vector {
    static constexpr uint32_t N_IDS = VECTOR_BYTES / sizeof(Id);
    Id ids[N_IDS];
};

// The work of one thread; launch.h explains slices and groups of blocks. Wide is unsigned and at least as wide as Id,
// so one comparison with the table's size also catches a negative id.
template <typename Id, typename Wide> class SliceCounter {
  public:
    __device__ explicit SliceCounter(const vocab_launch &arguments)
        : launch(arguments), first_row(blockIdx.x % launch.n_slices * launch.slice_rows),
          n_shared_rows(min(launch.n_rows, launch.n_slices * launch.slice_rows)),
          can_be_ignored(launch.has_ignore && int64_t(Id(launch.ignore)) == launch.ignore) {}

    __device__ void run() {
        clear();
        __syncthreads(); // before any thread counts
        count_all();
        reduce_tally();
        __syncthreads(); // before any thread flushes
        flush();
    }

  private:
    const vocab_launch &launch;
    const uint32_t first_row;     // of this block's slice
    const uint32_t n_shared_rows; // in all slices together
    const bool can_be_ignored;    // there is an ignore index, and an Id can hold it
    uint32_t n_ignored = 0, n_offenders = 0, first_offender = NO_INDEX;

    __device__ static uint32_t *slice() {
        return block_memory + VOCAB_N_TOTALS;
    }

    __device__ void clear() const {
        for (uint32_t i = threadIdx.x; i < VOCAB_N_EXTRA_WORDS + launch.slice_rows; i += blockDim.x)
            block_memory[i] = i == VOCAB_TOTAL_FIRST_OFFENDER ? NO_INDEX : 0;
    }

    __device__ bool is_ignored(Id id) const {
        return can_be_ignored && id == Id(launch.ignore);
    }

    // For an id that is ignored or has a slice. One that is not this block's goes to the spare word after its slice,
    // which takes fewer instructions than a branch around the addition.
    __device__ void count_shared(Id id) {
        n_ignored += is_ignored(id);
        const uint32_t row = is_ignored(id) ? NO_INDEX : uint32_t(id) - first_row;
        atomicAdd(&slice()[min(row, launch.slice_rows)], 1u);
    }

    __device__ void count_one(Id id, uint32_t index) {
        if (is_ignored(id) || Wide(id) < n_shared_rows) return count_shared(id);
        if (first_row != 0) return; // every block of the group reads this id, and only the first accounts for it
        if (Wide(id) < launch.n_rows) {
            atomicAdd(&launch.totals[VOCAB_N_TOTALS + id], 1ull);
        } else {
            n_offenders++;
            first_offender = min(first_offender, index);
        }
    }

    __device__ void count_vector(const Vector<Id> &vector, uint32_t index) {
        Wide largest = 0;
        for (Id id : vector.ids) largest = max(largest, is_ignored(id) ? Wide(0) : Wide(id));
        if (largest < n_shared_rows) {
            for (Id id : vector.ids) count_shared(id);
        } else {
#pragma unroll
            for (Id id : vector.ids) count_one(id, index++);
        }
    }

    // A scalar head up to the first aligned vector, the vectors, and a scalar tail.
    __device__ void count_all() {
        constexpr uint32_t N_IDS = Vector<Id>::N_IDS;
        const Id *ids = static_cast<const Id *>(launch.ids);
        const uint32_t thread = blockIdx.x / launch.n_slices * blockDim.x + threadIdx.x;
        const uint32_t stride = gridDim.x / launch.n_slices * blockDim.x;
        const uint32_t n_head = min(launch.n_ids, uint32_t(-uintptr_t(ids) % VECTOR_BYTES / sizeof(Id)));
        const uint32_t n_vectors = (launch.n_ids - n_head) / N_IDS;
        const Vector<Id> *vectors = reinterpret_cast<const Vector<Id> *>(ids + n_head);

        for (uint32_t i = thread; i < n_head; i += stride) count_one(ids[i], i);
        for (uint32_t start = thread; start < n_vectors; start += LOADS_IN_FLIGHT * stride) {
            Vector<Id> loaded[LOADS_IN_FLIGHT] = {};
#pragma unroll
            for (uint32_t k = 0, i = start; k < LOADS_IN_FLIGHT; k++, i += stride)
                if (i < n_vectors) loaded[k] = vectors[i];
#pragma unroll
            for (uint32_t k = 0, i = start; k < LOADS_IN_FLIGHT; k++, i += stride)
                if (i < n_vectors) count_vector(loaded[k], n_head + i * N_IDS);
        }
        for (uint32_t i = n_head + n_vectors * N_IDS + thread; i < launch.n_ids; i += stride) count_one(ids[i], i);
    }

    // Sums within the block first, or every thread of the grid would contend for the same three global addresses.
    __device__ void reduce_tally() const {
        if (n_ignored && first_row == 0) atomicAdd(&block_memory[VOCAB_TOTAL_IGNORED], n_ignored);
        if (n_offenders) atomicAdd(&block_memory[VOCAB_TOTAL_OFFENDERS], n_offenders);
        if (n_offenders) atomicMin(&block_memory[VOCAB_TOTAL_FIRST_OFFENDER], first_offender);
    }

    __device__ void add_to_total(uint32_t total, unsigned long long count) const {
        if (count) atomicAdd(&launch.totals[total], count);
    }

    // Adds the block's shared counts to the histogram in global memory.
    __device__ void flush() const {
        for (uint32_t i = threadIdx.x; i < launch.slice_rows; i += blockDim.x)
            add_to_total(VOCAB_N_TOTALS + first_row + i, slice()[i]);
        if (threadIdx.x != 0) return;
        add_to_total(VOCAB_TOTAL_IGNORED, block_memory[VOCAB_TOTAL_IGNORED]);
        add_to_total(VOCAB_TOTAL_OFFENDERS, block_memory[VOCAB_TOTAL_OFFENDERS]);
        const uint32_t first = block_memory[VOCAB_TOTAL_FIRST_OFFENDER];
        if (first != NO_INDEX) atomicMin(&launch.totals[VOCAB_TOTAL_FIRST_OFFENDER], launch.first_position + first);
    }
};

} // namespace

#define KERNEL(name, Id, Wide)                                                                                         \
    extern "C" __global__ void __launch_bounds__(VOCAB_BLOCK_THREADS, 1) name(const vocab_launch launch) {             \
        SliceCounter<Id, Wide>(launch).run();                                                                          \
    }

KERNEL(vocab_count_u16, uint16_t, uint32_t)
KERNEL(vocab_count_u32, uint32_t, uint32_t)
KERNEL(vocab_count_i32, int32_t, uint32_t)
KERNEL(vocab_count_i64, int64_t, uint64_t)
