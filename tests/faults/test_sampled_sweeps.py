"""Parquet and Arrow, the command that pip installs, and eight threads. These have too many calls for each to fail, so a
seeded sample does."""

import errno
import os
import signal

import pytest

from faults.jobs import COLUMNAR_JOBS, JOBS
from faults.rig import FAULTY, PIP, Fault, forking, restore
from faults.sweep import FAULTS, check_ending, check_output, pick_calls, sweep

N_CALLS = int(os.environ.get("FAULT_SAMPLE", "20"))

TEXT_JOBS = {name: JOBS[name] for name in ("compile", "a part", "merge", "mix into two folders")}
ALL_JOBS = COLUMNAR_JOBS | TEXT_JOBS
PROGRAMS = {"native": FAULTY, "pip": PIP}

# The others do not depend on who decodes the bytes, or on threads. Each still meets Parquet once.
MAIN_FAULTS = ["a failed allocation", "an I/O error", "an input that is halved", "SIGKILL"]


def is_wanted(job, fault, program, n_threads):
    if job.startswith("merge") and (n_threads > 1 or fault == "an input that is halved"):  # it has no threads or input
        return False
    if (program, n_threads) == ("native", 1):
        return job not in TEXT_JOBS and (fault in MAIN_FAULTS or job == "Parquet")
    return fault in MAIN_FAULTS


CASES = [
    (job, fault, program, n_threads)
    for job in ALL_JOBS
    for fault in FAULTS
    for program in PROGRAMS
    for n_threads in (1, 8)
    if is_wanted(job, fault, program, n_threads)
]


@pytest.mark.parametrize("job, fault, program, n_threads", CASES)
def test_a_sample_of_calls(job, fault, program, n_threads, inputs, counts):
    planted = FAULTS[fault]
    if program == "pip":  # CPython crashes if it cannot calloc the state of a thread that calls back
        planted = planted._replace(calls=planted.calls.replace("calloc", ""))
    counts[f"{fault}, sampled"] += sweep(ALL_JOBS[job], planted, inputs, PROGRAMS[program], n_threads, N_CALLS)


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize("job", ["Parquet", "Arrow"])
@pytest.mark.parametrize("calls", ["posix_memalign", "pthread_create"])
def test_arrows_buffers_and_threads(calls, job, program, inputs, counts):
    """Among all allocations these are so few that a sample would miss them."""
    fault = Fault(calls, "fail", errno.ENOMEM)
    n_runs = sweep(ALL_JOBS[job], fault, inputs, PROGRAMS[program], 8, 2 * N_CALLS)
    counts["a failed allocation, sampled"] += n_runs
    assert n_runs


@pytest.mark.parametrize("job", ["Parquet", "Arrow", "export to Arrow", "export to Parquet"])
def test_bad_alloc_within_arrow(job, inputs, counts):
    """Not under pyarrow, which catches none. Arrow itself cannot unwind from everywhere, so a few runs crash."""
    fault, n_crashes = Fault("throwing-new", "fail", errno.ENOMEM), 0
    restore({})
    with forking(ALL_JOBS[job].command, fault) as run_with:
        sound = run_with(0)
        numbers = pick_calls(sound.calls, fault, 4 * N_CALLS)
        for nth in numbers:
            restore({})
            run = run_with(nth)
            check_output(run, {}, sound.files)
            if run.status in (-signal.SIGABRT, -signal.SIGSEGV):
                n_crashes += 1
            else:
                check_ending(run, sound, fault)
    counts["a failed allocation, sampled"] += len(numbers)
    assert n_crashes < len(numbers) / 4
