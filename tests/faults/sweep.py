"""A job meets a fault at one call after another. It must do just what a sound run does, or stop and name the cause;
and its output must be old and whole, new and whole, or absent."""

import errno
import os
import random
import re
import shutil
import signal

import pytest

from faults.rig import FAULTY, Fault, execute, forking, prepare, published, restore

ALLOCATIONS = "malloc calloc realloc aligned_alloc posix_memalign new mmap pthread_create"
READS = "read pread"
WRITES = "create write pwrite fsync fdatasync mkdir rename link"
CHANGES = f"{WRITES} ftruncate unlink rmdir remove"
IO = f"{READS} {CHANGES} open close access stat lstat fstat scandir flock fopen fflush mmap-file"

FAULTS = {
    "a failed allocation": Fault(ALLOCATIONS, "fail", errno.ENOMEM),
    "an I/O error": Fault(IO, "fail", errno.EIO),
    "a disk that fills": Fault(WRITES, "keep-failing", errno.ENOSPC),
    "a short transfer": Fault(f"{READS} write pwrite", "short"),
    "an interrupted transfer": Fault(f"{READS} write pwrite", "fail", errno.EINTR),
    "an input that is halved": Fault(f"{READS} mmap-file", "shrink", 2),
    "an input that is emptied": Fault(f"{READS} mmap-file", "shrink", 0),
    "SIGKILL": Fault(f"{CHANGES} close", "signal", signal.SIGKILL),
    "SIGTERM": Fault(f"{READS} {CHANGES}", "signal", signal.SIGTERM),
}

# When memory runs out inside them, libzip may leave its file open, and iconv may call a known encoding unknown.
OTHERS_FAULTS = "new.pt: .*memory\na file descriptor leaked|--encoding takes a name"

# Arrow ends the process if it cannot allocate the few hundred bytes with which it hands over a batch, and so does the C
# library for a loaded library's thread-local data.
OTHERS_ABORTS = "bridge.cc.*\nBad status: Out of memory|memory for thread-local data|TLS destructor: out of memory"
# pyarrow also crashes inside its Parquet encoder. Python's innermost frame tells that from a crash of ours.
OTHERS_ABORTS += r'|Current thread.*\n  File ".*/pyarrow/parquet/core.py", line \d+ in (write_table|close|__init__)'
ABORTED = (127, -signal.SIGABRT, -signal.SIGSEGV)


def said(run):
    """But for Arrow's note that a file, which it had only read, did not close."""
    stderr = re.sub(".*Error ignored when destroying file.*\n", "", run.stderr)
    return [*run.stdout.splitlines(True), *stderr.splitlines(True)]


def check_output(run, before, after):
    old, new, found = published(before), published(after), published(run.files)
    may_vanish = sum(name.endswith("manifest.json") for name in old) != 1  # only one rename replaces atomically
    assert found in (old, new, {} if may_vanish else old), f"the output is torn: {sorted(found)}"


def check_ending(run, sound, fault):
    if fault.number == errno.ENOMEM and run.status == 2 and re.search(OTHERS_FAULTS, run.stderr):
        return
    if fault.number == errno.ENOMEM and run.status in ABORTED and re.search(OTHERS_ABORTS, run.stderr):
        return
    assert "descriptor leaked" not in run.stderr
    if fault.how == "signal" and run.status == -fault.number:
        return
    if run.status == 0 and re.search(rb"^note: .*(Input/output error|shrank|cut short)", run.stdout, re.MULTILINE):
        return  # inspect does without a file that it cannot read
    if run.status == sound.status:
        assert said(run) == said(sound), f"it said something else: {set(said(run)) ^ set(said(sound))}"
        assert published(run.files) == published(sound.files), "it wrote something else"
        assert run.files.get("bad.jsonl") == sound.files.get("bad.jsonl"), "it listed other records"
        return
    assert fault.how != "short" and fault.number != errno.EINTR, "that is no failure"
    if fault.how == "shrink":  # if it is opened again, it is just a file that was cut short
        assert run.status in (1, 2) and "error" in run.stderr, f"status {run.status}"
        return
    assert run.status == 2 and sound.stdout.startswith(run.stdout), f"status {run.status}"
    cause = "(memory|start a thread)" if fault.number == errno.ENOMEM else os.strerror(fault.number)
    assert re.search(f"^error: .*{cause}", run.stderr, re.MULTILINE), "the message does not name the cause"


def check_recovery(job, again, finished):
    if again.status == 0 and job.later:
        again = execute(job.later)
    assert again.status == 0, f"the next run fails: {again.stderr}"
    assert again.files == finished.files, f"the next run leaves {sorted(again.files)}"


def reads_an_input(name, path, later_calls):
    """The output is for the tests of damage. A file that changes after a peek at its first bytes, and before it is
    opened to be read whole, is just another file."""
    is_peek = name == "pread" and f"read\t{path}\t" in later_calls
    return not is_peek and not os.path.relpath(path).startswith("w/")


def mend_inputs(calls, originals):
    for path in {call.split("\t")[1] for call in calls}:
        if path.startswith(os.getcwd()) and (original := originals / os.path.relpath(path)).is_file():
            shutil.copy(original, path)


def pick_calls(calls, fault, n_most):
    """Their numbers, from 1. A sample has first those on Parquet and Arrow files, which no other sweep reaches."""
    numbers = list(range(1, len(calls) + 1))
    if fault.how == "shrink":
        numbers = [nth for nth in numbers if reads_an_input(*calls[nth - 1].split("\t")[:2], calls[nth:])]
    if n_most is None:
        return numbers
    random.Random(0).shuffle(numbers)
    columnar = [nth for nth in numbers if re.search(r"\.(parquet|feather|arrows)\t", calls[nth - 1])]
    return sorted(list(dict.fromkeys(columnar[: n_most * 2 // 3] + numbers))[:n_most])


def outcomes(job, fault, originals, program, n_threads, n_most):
    """Yields a complaint, or None, for each call."""
    before = prepare(job)
    with (
        forking(job.command, fault, program, n_threads) as run_with,
        forking(f"{job.command} {job.recovery}") as recover,
    ):
        sound = run_with(0)
        assert sound.status == job.status, sound.stderr
        finished = execute(job.later) if job.later else sound
        for nth in pick_calls(sound.calls if fault.how != "signal" or sound.files != before else [], fault, n_most):
            restore(before)
            run = run_with(nth)
            if fault.how == "shrink":
                mend_inputs(run.calls, originals)
            name, path, _ = (run.calls if len(run.calls) >= nth else sound.calls)[nth - 1].split("\t")
            try:
                assert len(run.calls) >= nth or n_threads > 1, "the fault was not reached"
                check_ending(run, sound, fault)
                check_output(run, before, sound.files)
                if job.recovery and run.files not in (before, sound.files):
                    check_recovery(job, recover(), finished)
                yield None
            except AssertionError as error:
                yield f"call {nth}, {name} {path}: {str(error).splitlines()[0]}\n    {run.stderr[-300:].strip()}"


def sweep(job, fault, originals, program=FAULTY, n_threads=1, n_most=None):
    """Fails with each different complaint, or gives the number of runs. With n_most, the calls are a seeded sample."""
    found = list(outcomes(job, fault, originals, program, n_threads, n_most))
    if complaints := {outcome.partition(": ")[2]: outcome for outcome in found if outcome}:
        pytest.fail("\n".join(complaints.values()), pytrace=False)
    return len(found)
