"""A power cut keeps only what was synced, so the order of syncs and renames decides what is found after one."""

import collections
import os
import subprocess

import pytest
from support import VOCABC

from faults.jobs import JOBS
from faults.rig import PLANTER, Fault, forking, prepare

Call = collections.namedtuple("Call", "name path other_path")
TRACED = Fault("create write pwrite fsync fdatasync close mkdir rename unlink")
WRITERS = [name for name, job in JOBS.items() if job.recovery and not name.startswith(("a part", "resume"))]


def calls_of(job):
    prepare(JOBS[job])
    with forking(JOBS[job].command, TRACED) as run:
        return [Call(*line.split("\t")) for line in run().calls]


def is_hidden(path):
    return "/." in f"/{path}"


def is_commit_point(path):
    return not is_hidden(path) and path.endswith(("manifest.json", "index.json", ".bin", "/out"))


def complaints(calls):
    """Follows what is not yet on the disk: the bytes of files, and the names in folders."""
    unsynced_bytes, unsynced_names, is_committed = set(), set(), False
    for name, path, other_path in calls:
        path, other_path = os.path.relpath(path or "."), os.path.relpath(other_path or ".")
        if name in ("write", "pwrite"):
            unsynced_bytes.add(path)
        elif name in ("fsync", "fdatasync"):
            unsynced_bytes.discard(path)
            unsynced_names = {entry for entry in unsynced_names if (os.path.dirname(entry) or ".") != path}
        elif name == "mkdir" and not is_hidden(path):
            unsynced_names.add(path)
        elif name == "rename":
            if path in unsynced_bytes:
                yield f"{path} is renamed before it is synced"
            if is_commit_point(other_path):
                is_committed = True
                beside = [entry for entry in unsynced_names if os.path.dirname(entry) == os.path.dirname(other_path)]
                yield from (f"{entry} may be lost though {other_path} is there" for entry in beside)
            if not is_hidden(other_path):
                unsynced_names.add(other_path)
        elif name == "unlink" and path.endswith((".vshard", ".zst")) and not is_hidden(path):
            is_safe = is_committed and not any(map(is_commit_point, unsynced_names))
            if not is_safe:
                yield f"{path} is removed while the old manifest may still name it"
    yield from (f"{entry} may be lost after the run has ended" for entry in unsynced_names)
    if not is_committed:
        yield "nothing was committed"


@pytest.mark.parametrize("job", WRITERS)
def test_nothing_is_named_before_it_is_on_the_disk(job, inputs):
    assert list(complaints(calls_of(job))) == []


@pytest.mark.parametrize("job", ["compile", "compile over an earlier output"])
def test_each_sync_of_a_published_name_is_missed_if_it_is_left_out(job, inputs):
    calls = calls_of(job)
    renamed = {os.path.abspath(call.path) for call in calls if call.name == "rename"}
    syncs = [
        i for i, call in enumerate(calls) if call.name == "fsync" and (call.path in renamed or not is_hidden(call.path))
    ]
    assert len(syncs) > 5
    for i in syncs:
        assert list(complaints(calls[:i] + calls[i + 1 :])), calls[i]


def test_the_program_makes_no_call_that_the_planter_would_miss():
    def symbols(program, kind):
        listed = subprocess.run(["nm", "-D", kind, program], capture_output=True, text=True, check=True).stdout
        return {line.split()[-1].split("@")[0] for line in listed.splitlines()}

    kin = "openat creat readv preadv writev pwritev renameat renameat2 linkat unlinkat mkdirat fstatat statx truncate"
    kin += " syncfs sendfile copy_file_range opendir remove mkstemp reallocarray posix_memalign asprintf vasprintf"
    assert not (symbols(VOCABC, "--undefined-only") - symbols(PLANTER, "--defined-only")) & set(kin.split())
