"""Every byte of a compiled folder is changed, and each file cut at every length. `verify` must name the file, and
`dump` and `export` must stop, or give just what they give for the sound folder."""

import itertools
from pathlib import Path

import pytest
from support import run, snapshot

from faults.jobs import LABELLED
from faults.rig import forking, restore

EXPORT = "export out --field input_ids --format bin -o w/ids.bin"


@pytest.fixture
def check(inputs, counts):
    """Compiles two shards and a list of dropped records into `out`; gives what judges a damaged copy."""
    run("compile", "corpus/0.jsonl", "bad.jsonl", *LABELLED.split(), "--drop-bad", "--shard-size", 1, "-o", "out")

    def read(reader):
        restore({})
        return reader()

    def check(kind, path, how):
        counts[kind] += 1
        verified = verify()
        assert verified.status == 1 and "error[damaged]" in verified.stderr, f"{path}, {how}: {verified.stderr}"
        assert f"--> {path}" in verified.stderr, f"{path}, {how}: {verified.stderr}"
        for reader, whole in sound.items():
            result = read(reader)
            has_stopped = result.status in (1, 2) and whole.stdout.startswith(result.stdout) and not result.files
            assert has_stopped or result == whole, f"{path}, {how}"

    with forking("verify out") as verify, forking("dump out --decode") as dump, forking(EXPORT) as export:
        sound = {reader: read(reader) for reader in (dump, export)}
        assert all(result.status == 0 for result in (verify(), *sound.values()))
        yield check


KINDS = ["manifest", "shard", "histogram", "vocab", "dropped"]


def files_of(kind):
    paths = sorted(Path("out").glob(f"{kind}*"))
    assert paths
    return paths


def test_no_kind_of_file_is_left_out(check):
    assert sum(len(files_of(kind)) for kind in KINDS) == len(snapshot("out"))


@pytest.mark.parametrize("kind", KINDS)
def test_every_byte_is_changed(kind, check):
    for path in files_of(kind):
        whole = path.read_bytes()
        for at, byte in enumerate(whole):
            path.write_bytes(whole[:at] + bytes([byte ^ 1 << at % 8]) + whole[at + 1 :])
            check("a flipped bit", path, f"byte {at}")
        path.write_bytes(whole)


@pytest.mark.parametrize("kind", KINDS)
def test_each_file_is_cut_at_every_length(kind, check):
    for path in files_of(kind):
        whole = path.read_bytes()
        for length in range(len(whole)):
            path.write_bytes(whole[:length])
            check("a file cut short", path, f"{length} bytes")
        path.write_bytes(whole)


def test_files_are_removed_repeated_and_swapped(check):
    stored = {path: path.read_bytes() for kind in KINDS[1:] for path in files_of(kind)}
    for path, whole in stored.items():
        path.unlink()
        check("a file removed, repeated or swapped", path, "removed")
        path.write_bytes(whole * 2)
        check("a file removed, repeated or swapped", path, "twice over")
        path.write_bytes(whole)
    for first, second in itertools.permutations(stored, 2):
        first.write_bytes(stored[second])
        check("a file removed, repeated or swapped", first, f"a copy of {second}")
        second.write_bytes(stored[first])
        if first.name.split("-")[0] == second.name.split("-")[0]:
            check("a file removed, repeated or swapped", min(first, second), f"swapped with {max(first, second)}")
        for path in (first, second):
            path.write_bytes(stored[path])
