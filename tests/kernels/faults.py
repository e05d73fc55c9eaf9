"""The mistakes that plant_faults.py makes on purpose, and what must notice each."""

from typing import NamedTuple

from sanitized import ADDRESS, THREAD


class Symptom(NamedTuple):
    sanitizer: str
    pattern: str  # a regular expression, for the tests' output


RACE = Symptom(THREAD, "ThreadSanitizer: data race")
OVERRUN = Symptom(ADDRESS, "AddressSanitizer: heap-buffer-overflow")
USE_AFTER_FREE = Symptom(ADDRESS, "AddressSanitizer: heap-use-after-free")
WRONG = Symptom(ADDRESS, "error: Failure!")  # an assertion
RACE_OR_WRONG = Symptom(THREAD, f"{RACE.pattern}|{WRONG.pattern}")  # whichever comes first


class Fault(NamedTuple):
    name: str
    file: str
    right: str  # must occur exactly once in the file
    wrong: str
    symptom: Symptom
    group: str = "eager"


KERNEL = "kernels/histogram.cu"
GPU = "libvocab/histogram/gpu.c"
GPU_COUNTER = "libvocab/histogram/gpu_counter.c"
COUNTER = "libvocab/histogram/counter.c"
DEVICE = "libvocab/histogram/device.c"
SETUP = "libvocab/histogram/gpu_setup.c"

# fmt: off
FAULTS = [
    Fault("no barrier after the clear", KERNEL,
          "__syncthreads(); // before any thread counts", "", RACE),
    Fault("no barrier before the flush", KERNEL,
          "__syncthreads(); // before any thread flushes", "", RACE),
    Fault("a plain add in shared memory", KERNEL,
          "atomicAdd(&slice()[min(row, launch.slice_rows)], 1u)", "slice()[min(row, launch.slice_rows)]++", RACE),
    Fault("a plain add in the flush", KERNEL,
          "atomicAdd(&launch.totals[total], count)", "launch.totals[total] += count", RACE),
    Fault("a plain add past the last slice", KERNEL,
          "atomicAdd(&launch.totals[VOCAB_N_TOTALS + id], 1ull)", "launch.totals[VOCAB_N_TOTALS + id]++", RACE),
    Fault("a slice one row too long", KERNEL,
          "min(row, launch.slice_rows)", "min(row, launch.slice_rows + 1)", OVERRUN),
    Fault("a table one row too long", KERNEL,
          "Wide(id) < launch.n_rows", "Wide(id) <= launch.n_rows", OVERRUN),
    Fault("a load past the last vector", KERNEL,
          "if (i < n_vectors) loaded", "if (i <= n_vectors) loaded", OVERRUN),
    Fault("a vector's range test off by one", KERNEL,
          "largest < n_shared_rows", "largest <= n_shared_rows", WRONG),
    Fault("an ignore index cut to the ids' width", KERNEL,
          " && int64_t(Id(launch.ignore)) == launch.ignore", "", WRONG),
    Fault("64-bit ids compared at 32 bits", KERNEL,
          "int64_t, uint64_t)", "int64_t, uint32_t)", WRONG),
    Fault("shared memory not all cleared", KERNEL,
          "i < VOCAB_N_EXTRA_WORDS + launch.slice_rows", "i < launch.slice_rows", WRONG),
    Fault("the unaligned head skipped", KERNEL,
          "i < n_head;", "i + 1 < n_head;", WRONG),
    Fault("offenders counted by every slice", KERNEL,
          "if (first_row != 0) return;", "", WRONG),
    Fault("ignored ids counted by every slice", KERNEL,
          "n_ignored && first_row == 0", "n_ignored", WRONG),
    Fault("a thread's last offender taken for its first", KERNEL,
          "min(first_offender, index)", "index", WRONG),
    Fault("a buffer filled after its copy was queued", GPU_COUNTER,
          "    memcpy(channel->pinned, ids.on_host, n_bytes);\n    VOCAB_TRY(upload(ids, channel, err));\n",
          "    VOCAB_TRY(upload(ids, channel, err));\n    memcpy(channel->pinned, ids.on_host, n_bytes);\n", RACE),
    Fault("a launch on another stream than its copy", GPU_COUNTER,
          "queue_launches(ids, channel->stream", "queue_launches(ids, ids.counter->gpu->channels[0].stream",
          WRONG, "lazy"),
    Fault("a drain that does not wait for the launches", GPU_COUNTER,
          "VOCAB_TRY(vocab_gpu_finish(counter->gpu, err));", "", WRONG, "lazy"),
    Fault("a clear that is not waited for", GPU_COUNTER,
          "wait_for(gpu, stream, err); /* the next launch", "VOCAB_OK; /*", WRONG, "lazy"),
    Fault("totals read before they arrive", GPU_COUNTER,
          "wait_for(gpu, channel->stream, err); /* the buffer", "VOCAB_OK; /*", WRONG, "lazy"),
    Fault("resident ids handed back too soon", GPU_COUNTER,
          "wait_for(ids->counter->gpu, channel->stream, err); /* the caller", "VOCAB_OK; /*", USE_AFTER_FREE, "lazy"),
    Fault("positions that restart with each launch", GPU_COUNTER,
          "part.first_position += done;", "", WRONG),
    Fault("a buffer refilled while in use", GPU,
          "VOCAB_CUDA(gpu, err, cuStreamSynchronize, channel->stream)", "VOCAB_OK", WRONG, "lazy"),
    Fault("channels without their locks", GPU,
          "static vocab_status push_context(",
          "#define pthread_mutex_lock(lock)\n#define pthread_mutex_unlock(lock)\nstatic vocab_status push_context(",
          RACE_OR_WRONG),
    Fault("no opt-in to large shared memory", GPU,
          "CU_MAX_DYNAMIC_SHARED_BYTES, n_shared_bytes", "CU_MAX_DYNAMIC_SHARED_BYTES, n_shared_bytes / 4", WRONG),
    Fault("a failed call forgotten", GPU,
          "gpu->failure = result;", "", WRONG, "driver"),
    Fault("no check that every id was counted", COUNTER,
          "n_found == tally->n_ids", "n_found <= tally->n_ids", WRONG, "driver"),
    Fault("a GPU that refused its first batch offered another", DEVICE,
          "is_first_batch ? counter : NULL", "counter", WRONG, "driver"),
    Fault("a GPU that holds no counts fails the run", COUNTER,
          "if (!cpu_takes_over) return rc;", "return rc;", WRONG, "driver"),
    Fault("a setup freed while its thread runs", SETUP,
          "if (--setup->n_references) return;", "", USE_AFTER_FREE, "driver"),
]
# fmt: on
