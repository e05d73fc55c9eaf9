"""Each job meets each fault at every call where it can happen, on one thread."""

import errno
import re

import numpy as np
import pytest

from faults.jobs import JOBS, Job
from faults.rig import FAULTY, Fault, forking, prepare, published, restore
from faults.sweep import FAULTS, sweep


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("job", JOBS)
def test_every_call(job, fault, inputs, counts):
    counts[fault] += sweep(JOBS[job], FAULTS[fault], inputs)


def test_a_sync_that_fails_while_a_shard_grows_fails_the_job(counts):
    np.random.default_rng(0).integers(2**16, size=2**24, dtype="uint16").tofile("ids.bin")
    job = Job("compile ids.bin --dtype uint16 --embedding-size 65536 -o w/out")
    prepare(job)
    with forking(job.command, Fault("fdatasync", "fail", errno.EIO), FAULTY) as run_with:
        run = run_with(1)
    counts["an I/O error"] += 1
    assert run.status == 2 and re.search("cannot sync .*: Input/output error", run.stderr)
    assert not published(run.files)


@pytest.mark.parametrize("job", ["mix into two folders", "mix over two earlier folders", "merge of a mix"])
def test_a_failed_rename_leaves_both_folders_of_a_mix_or_neither(job, inputs, counts):
    before = prepare(JOBS[job])
    with forking(JOBS[job].command, Fault("rename", "fail", errno.EIO), FAULTY) as run_with:
        for nth in range(1, len(run_with(0).calls) + 1):
            restore(before)
            files = run_with(nth).files
            counts["an I/O error"] += 1
            assert ("a/out/train/manifest.json" in files) == ("a/out/validation/manifest.json" in files)
