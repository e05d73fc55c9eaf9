"""A resumed run ends with the bytes and the report of an unbroken one, or says why it cannot."""

import json
import os
import resource
import shutil
import signal
import struct
import subprocess
from pathlib import Path

import pytest
from corpora import LABELS, long_texts
from running import hear_signals, wait_until, waiting_compile
from spread import SOURCES, flat_file, staged_shards
from support import (
    MODEL,
    REVIEWS,
    VOCAB,
    command_line,
    failure,
    run,
    snapshot,
    stored_data,
    write,
    write_labels,
    write_texts,
)
from token_files import write_megatron

JOURNAL = Path("out/.staging/journal")
TOTALS = 5  # the kind of entry that ends a checkpoint


def checkpoint_ends(journal):
    at = 0
    while at < len(journal):
        _, kind, n_bytes = struct.unpack_from("<QII", journal, at)
        at += 16 + n_bytes
        if kind == TOTALS:
            yield at


def stage(*job):
    """Leaves `out` as a kill after the last shard would: a folder in the way of the staged manifest fails the run."""
    shutil.rmtree("out", ignore_errors=True)
    os.makedirs("out/.staging/manifest.json")
    assert "--resume continues" in failure("compile", *job, "-o", "out", "--resume")
    os.rmdir("out/.staging/manifest.json")


def finish(*job):
    outcome = run("compile", *job, "-o", "out", "--json", "--html", "page.html", "--bad-records", "bad.jsonl")
    return outcome, (outcome.stdout, snapshot("out"), Path("bad.jsonl").read_bytes(), Path("page.html").read_bytes())


def small_files(n_files=3):
    return *(write_texts([f"file {i}"], f"{i}.jsonl") for i in range(n_files)), *MODEL, "--shard-size", 1


@pytest.mark.parametrize("name", [*SOURCES, "flat_file"])
def test_from_any_checkpoint_the_end_is_the_same(name):
    job = (*((*SOURCES[name](), "--drop-bad") if name in SOURCES else flat_file(400)), "--shard-size", 1)
    _, unbroken = finish(*job)
    stage(*job)
    os.rename("out", "staged")
    ends = list(checkpoint_ends(Path("staged/.staging/journal").read_bytes()))
    assert len(ends) >= 3
    for n_shards, end in enumerate(ends, 1):
        shutil.copytree("staged", "out")
        os.truncate(JOURNAL, end + 9)  # with a torn entry
        inodes = {path.name: path.stat().st_ino for path in staged_shards()[:n_shards]}
        outcome, resumed = finish(*job, "--resume", "--threads", 1 + n_shards % 3 * 2)
        assert f"resuming after {n_shards} finished shard" in outcome.stderr
        assert resumed == unbroken
        assert {name: Path("out", name).stat().st_ino for name in inodes} == inodes
        shutil.rmtree("out")


def held_by_its_list():
    """A job that blocks after two shards, until its list of bad records is read."""
    files = small_files(2)[:2]
    return *files, write("bad.txt.jsonl", "{\n" * 20_000), *files, *MODEL, "--shard-size", 1, "--drop-bad"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_keeps_finished_shards(number):
    job = held_by_its_list()
    _, unbroken = finish(*job)
    shutil.rmtree("out")
    os.mkfifo("fifo")
    command = command_line("compile", *job, "-o", "out", "--bad-records", "fifo")
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=hear_signals) as process, open("fifo") as fifo:
        wait_until(lambda: fifo.read(1))
        assert "another run" in failure("compile", *job, "-o", "out", "--resume")
        process.send_signal(number)
        fifo.read()
        assert process.wait(60) == -number
        assert number == signal.SIGKILL or b"shards stay staged, and --resume continues" in process.stderr.read()
    assert "--resume" in failure("verify", "out")
    assert "--resume" in failure("compile", *job, "-o", "out")
    outcome, resumed = finish(*job, "--resume")
    assert "resuming after" in outcome.stderr and resumed == unbroken


def test_a_failed_write_keeps_finished_shards_and_the_earlier_output():
    job = (*small_files(2)[:2], write_texts(long_texts()[:200], "long.jsonl"), *MODEL, "--shard-size", 1)
    _, unbroken = finish(*job)
    run("compile", REVIEWS, *MODEL, "-o", "out", "--force")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    assert "2 finished shards stay staged" in failure("compile", *job, "-o", "out", "--force", preexec_fn=limit)
    assert len(os.listdir("out/.staging")) == 4  # with the journal, and the record of --force
    assert run("verify", "out", "--json").report["records"] == 300
    assert finish(*job, "--resume")[1] == unbroken


def flip(path, at):
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    path.write_bytes(content)


DAMAGE = {
    "a block": (lambda: flip(staged_shards()[1], 36), "a block fails its checksum"),
    "an index": (lambda: flip(staged_shards()[1], -60), "is damaged"),
    "a lost shard": (lambda: staged_shards()[1].unlink(), "it is missing"),
    "a short shard": (lambda: os.truncate(staged_shards()[1], 50), "cut short"),
    "the journal's start": (lambda: flip(JOURNAL, 20), "journal is damaged"),
    "its middle": (
        lambda: flip(JOURNAL, next(checkpoint_ends(JOURNAL.read_bytes())) + 20),
        "journal is cut short or damaged",
    ),
    "a shard that had moved up": (lambda: shutil.move(staged_shards()[0], "out"), "after 3 finished shards"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_what_is_damaged_is_made_again(name):
    damage, words = DAMAGE[name]
    _, unbroken = finish(*small_files())
    stage(*small_files())
    damage()
    outcome, resumed = finish(*small_files(), "--resume")
    assert words in outcome.stderr and resumed == unbroken


def edit(name, old, new):
    """Keeps the size and the times."""
    before, content = os.stat(name), Path(name).read_bytes()
    assert old in content and len(old) == len(new)
    write(name, content.replace(old, new, 1))
    os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))


def swap_two_merges():
    vocab = json.loads(VOCAB.read_bytes())
    vocab["model"]["merges"][:2] = vocab["model"]["merges"][1::-1]
    write("model/tokenizer.json", json.dumps(vocab))


def write_model(**changes):
    config = {"model_type": "bert", "vocab_size": 4096, "num_labels": 3, "max_position_embeddings": 512, **changes}
    write("model/config.json", json.dumps({"architectures": ["BertForSequenceClassification"], **config}))


CHANGES = {
    "a record that was read": (lambda: edit("data/0.jsonl", b"review", b"rewiev"), "content differs"),
    "one that was not": (lambda: edit("data/2.jsonl", b"review", b"rewiev"), "content differs"),
    "a new file": (lambda: write_labels(["a"], "data/3.jsonl"), "name, number or size"),
    "the vocab": (swap_two_merges, "the vocab"),
    "a size": (lambda: write_model(vocab_size=4097), "the model"),
    "a limit": (lambda: write_model(max_position_embeddings=256), "the model"),
    "the classes": (lambda: edit("classes.txt", b"a\nb", b"b\na"), "the plan"),
    "an option": (lambda: ("--level", "small"), "--level differs"),
    "a switch": (lambda: ("--drop-bad",), "--drop-bad differs"),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_is_noticed_and_destroys_nothing(name):
    change, words = CHANGES[name]
    write_model()
    write("model/tokenizer.json", VOCAB.read_bytes())
    for i in range(3):
        write_labels(["a", "b", "c"], f"data/{i}.jsonl")
    job = ("data", "--model", "model", "--classes", "@" + write("classes.txt", "a\nb\nc\n"), "--shard-size", 1)
    stage(*job)
    os.truncate(JOURNAL, next(checkpoint_ends(JOURNAL.read_bytes())))
    before = snapshot("out")
    flags = change()
    job = (*job, *(flags if isinstance(flags, tuple) else ()))
    assert words in failure("compile", *job, "-o", "out", "--resume")
    assert snapshot("out") == before
    outcome, forced = finish(*job, "--resume", "--force")
    shutil.rmtree("out")
    assert "starting afresh" in outcome.stderr and forced == finish(*job)[1]


def test_a_changed_index_or_parallel_file_is_noticed():
    job = (write_megatron([[1], [2, 3]], "uint16"), "--embedding-size", 9, "--shard-size", 1)
    stage(*job)
    write_megatron([[1, 2], [3]], "uint16")
    assert "content differs" in failure("compile", *job, "-o", "out", "--resume")
    job = (*SOURCES["parallel_files"](), "--drop-bad", "--shard-size", 1)
    stage(*job)
    edit("labels.txt", b"0", b"1")
    assert "content differs" in failure("compile", *job, "-o", "out", "--resume")


def test_what_does_not_change_the_result_is_no_change():
    stage(*small_files())
    os.utime("0.jsonl", (0, 0))
    moved = ("--vocab", shutil.copy(VOCAB, "copy.json"), "--level", "fast", "--device", "cpu")
    assert "resuming after 3" in finish(*small_files(), *moved, "--resume")[0].stderr


def test_a_large_input_is_known_by_its_time():
    """The limit on a file's size stops each run early, when the journal reaches it."""
    write("large.bin", b"")
    os.truncate("large.bin", 257 << 20)
    write("first.bin", b"\1\0")
    job = ("first.bin", "large.bin", "--dtype", "uint16", "--embedding-size", 9, "--shard-size", 1, "-o", "out")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    assert "staged" in failure("compile", *job, preexec_fn=limit)
    assert "resuming after" in failure("compile", *job, "--resume", preexec_fn=limit)
    os.utime("large.bin", (0, 0))
    assert "time of their last change" in failure("compile", *job, "--resume")


def test_resume_starts_and_then_finds_nothing_left_to_do():
    _, first = finish(*small_files(), "--resume")
    times = {path: path.stat().st_mtime_ns for path in Path("out").iterdir()}
    outcome, again = finish(*small_files(), "--resume")
    assert "already published" in outcome.stderr and again == first
    for other in (small_files(2), small_files(4), (*small_files(), "--embedding-size", 5000)):
        assert "another dataset" in failure("compile", *other, "-o", "out", "--resume")
    assert {path: path.stat().st_mtime_ns for path in Path("out").iterdir()} == times


@pytest.mark.parametrize("pattern", ["shard-00001*", "vocab*", "manifest.json"])
def test_a_damaged_output_is_not_taken_for_done(pattern):
    finish(*small_files())
    flip(next(Path("out").glob(pattern)), 36)
    message = failure("compile", *small_files(), "-o", "out", "--resume")
    assert "is damaged" in message and "--force" in message and not Path("out/.staging").exists()


def test_a_refusal_after_resuming_removes_the_staging():
    job = (write_labels([0], "a.jsonl"), write_labels([1, 9]), *MODEL, *LABELS, "--shard-size", 1, "--drop-bad")
    job = (*job, "--max-dropped", "10%")
    assert "1 finished shard stays" in failure("compile", *job, "-o", "out", "--bad-records", "/dev/full")
    assert run("compile", *job, "-o", "out", "--resume", "--json", status=1).findings["dropped"]["count"] == 1
    assert os.listdir("out") == []


def test_a_pipe_starts_afresh():
    with waiting_compile() as process:
        process.kill()
    outcome = run("compile", "-", *MODEL, "--shard-size", 1, "-o", "out", "--resume", input=REVIEWS.read_bytes())
    run("compile", REVIEWS, *MODEL, "-o", "fresh")
    assert "starts afresh" in outcome.stderr and stored_data("out") == stored_data("fresh")


def test_the_journal_grows_evenly():
    stage(*[write_texts(["a"])] * 60, *MODEL, "--shard-size", 1)
    ends = list(checkpoint_ends(JOURNAL.read_bytes()))
    assert ends[59] - ends[58] == ends[1] - ends[0]


def test_an_export_is_made_again_and_must_be_the_same():
    run("compile", REVIEWS, *MODEL, "-o", "out")
    export = ("export", "out", "--format", "megatron", "-o", "to/a", "--resume")
    run(*export)
    whole = snapshot("to")
    run(*export)
    os.remove("to/a.bin")
    run(*export)
    assert "--force" in failure(*export, "--dtype", "int32")
    assert snapshot("to") == whole
