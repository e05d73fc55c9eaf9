"""Objects that change, runs that meet or are killed, and a server that dies: nothing is lost, and nothing mixed."""

import signal
from pathlib import Path

import pytest
import vocabc
from support import MODEL as MODEL_FLAGS

from remote.bucket import MODEL, SMALL_SHARDS, command, contents, jsonl, start_command
from remote.servers import Reply

FLAGS = (*MODEL_FLAGS, "--shard-size", "1M")
STAGED_SHARD, PUBLISHED_SHARD = r"/\.staging/shard-", r"/out/shard-"


@pytest.fixture(autouse=True)
def corpora():
    """The folders `a` and `b` hold what each file gives."""
    for seed, name in enumerate("ab"):
        Path(f"{name}.jsonl").write_bytes(jsonl(4_500_000, seed))
        vocabc.compile(f"{name}.jsonl", name, **SMALL_SHARDS)


# ---- Inputs that change ----

CHANGES = {
    "replaced, at the same size": lambda bucket, old: bucket.put("c/a.jsonl", old.upper().replace(b"TEXT", b"text")),
    "cut": lambda bucket, old: bucket.put("c/a.jsonl", old[: old.index(b"\n") + 1]),
    "removed": lambda bucket, _: bucket.files.rm_file(bucket.url("c/a.jsonl")),
}


@pytest.mark.parametrize("n_reads_before", [0, 2])
@pytest.mark.parametrize("change", CHANGES)
def test_an_object_that_changes_between_reads_fails_the_run(bucket, proxy, change, n_reads_before):
    bucket.put("c/a.jsonl", old := Path("a.jsonl").read_bytes())
    proxy.on("GET", "/c/a.jsonl", lambda _: CHANGES[change](bucket, old), after=n_reads_before)
    with pytest.raises(vocabc.FileError, match="a.jsonl: it was changed or removed while it was being read"):
        vocabc.compile(bucket.url("c"), bucket.url("out"), **MODEL)
    assert not bucket.contents("out")


def test_an_object_that_changes_after_its_last_read_fails_the_run(bucket, proxy):
    bucket.put("c/a.jsonl", jsonl(2000))
    proxy.on("PUT", "/lock", lambda _: bucket.put("c/a.jsonl", jsonl(2000, seed=1)))
    with pytest.raises(vocabc.FileError, match="changed"):
        vocabc.compile(bucket.url("c"), bucket.url("out"), **MODEL)
    assert not bucket.contents("out")


def test_a_reply_that_is_cut_short_fails_the_run(bucket, proxy):
    proxy.before = lambda request: Reply(206, b"{}\n") if "range" in request.headers else None
    with pytest.raises(vocabc.FileError, match="3 bytes came"):
        vocabc.check(bucket.put("a.jsonl", jsonl(2000)), **MODEL)


# ---- Two writers ----


@pytest.mark.parametrize("point", ["/lock", STAGED_SHARD, PUBLISHED_SHARD, "/out/manifest.json"])
@pytest.mark.parametrize("flags", [(), ("--force",)])
@pytest.mark.parametrize("rival", ["a", "b"])
def test_of_two_writers_one_wins(bucket, proxy, point, flags, rival):
    """The rival runs from start to end while the first waits for one request."""
    out, statuses = bucket.url("out"), []

    def run_rival(_):
        process = start_command("compile", f"{rival}.jsonl", *FLAGS, "-o", out, *flags)
        process.communicate()
        statuses.append(process.returncode)

    proxy.on("PUT", point, run_rival)
    try:
        vocabc.compile("a.jsonl", out, **SMALL_SHARDS)
        winners = {"a"}
    except vocabc.Error:
        winners = set()
    assert statuses == [0 if flags or point == "/lock" else 2]
    (winner,) = winners | ({rival} if statuses == [0] else set())
    assert contents(winner).items() <= bucket.contents("out").items()


def test_of_two_that_replace_a_dataset_one_wins(bucket, proxy):
    out = bucket.url("out")
    vocabc.compile(bucket.put("old.jsonl", jsonl(1000)), out, **MODEL)
    proxy.on("PUT", "/out/manifest.json", lambda _: command("compile", "b.jsonl", *FLAGS, "-o", out, "--force"))
    with pytest.raises(vocabc.FileError, match="another run has written"):
        vocabc.compile("a.jsonl", out, force=True, **SMALL_SHARDS)
    assert bucket.contents("out") == contents("b")


def test_a_store_without_conditional_puts(bucket, proxy):
    refusal = Reply(501, b"<Error><Code>NotImplemented</Code><Message>no</Message></Error>")
    proxy.before = lambda request: refusal if "if-none-match" in request.headers else None
    vocabc.compile("a.jsonl", bucket.url("out"), **SMALL_SHARDS)
    assert bucket.contents("out") == contents("a")


def test_a_shard_that_vanishes_from_staging_is_not_published(bucket, proxy):
    first = min(Path("a").glob("*.vshard")).name
    proxy.on("PUT", "/vocab-", lambda _: bucket.files.rm_file(bucket.url(f"out/.staging/{first}")))
    with pytest.raises(vocabc.FileError, match=first):
        vocabc.compile("a.jsonl", bucket.url("out"), **SMALL_SHARDS)
    assert "manifest.json" not in bucket.contents("out")


# ---- Stopping ----


@pytest.mark.parametrize(
    ("point", "after", "stop"),
    [
        (STAGED_SHARD, 2, signal.SIGKILL),
        (STAGED_SHARD, 2, signal.SIGTERM),
        (PUBLISHED_SHARD, 1, signal.SIGKILL),
        ("/out/manifest.json", 0, signal.SIGKILL),
    ],
)
def test_a_kill_and_then_resume(bucket, proxy, point, after, stop):
    args = ("compile", "a.jsonl", *FLAGS, "-o", bucket.url("out"))

    def kill(_):
        process.send_signal(stop)
        if stop == signal.SIGKILL:
            raise ConnectionError

    proxy.on("PUT", point, kill, after=after)
    process = start_command(*args)
    process.communicate()
    if process.returncode == 0:  # the run may end before it next looks for a signal
        assert stop == signal.SIGTERM
    else:
        assert process.returncode == -stop and "manifest.json" not in bucket.contents("out")
        with pytest.raises(vocabc.UsageError, match="--resume continues it"):
            vocabc.compile("a.jsonl", bucket.url("out"), **SMALL_SHARDS)
        assert "resuming after" in command(*args, "--resume").stderr
    assert bucket.contents("out") == contents("a")


def test_a_merge_that_is_killed_is_run_again(bucket, proxy):
    for out in ("local", bucket.url("out")):
        for part in range(2):
            vocabc.compile("a.jsonl", out, part=f"{part}/2", **SMALL_SHARDS)
    proxy.on("DELETE", "/shard-", lambda _: process.kill(), after=1)
    process = start_command("merge", bucket.url("out"))
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    vocabc.merge("local")
    vocabc.merge(bucket.url("out"), resume=True)
    assert bucket.contents("out") == contents("local")


def test_a_manifest_whose_put_gets_an_error_keeps_its_shards(bucket, proxy):
    """The store has it, but neither its answer nor any later one about it arrives."""
    stored = []

    def lose_answers(request):
        if request.path.endswith("/out/manifest.json") and (stored or request.method == "PUT"):
            stored.append(proxy.forward(request))
            return Reply(500)

    proxy.before = lose_answers
    with pytest.raises(vocabc.FileError):
        vocabc.compile("a.jsonl", bucket.url("out"), **SMALL_SHARDS)
    assert contents("a").items() <= bucket.contents("out").items()


def test_a_server_that_dies_during_an_upload(bucket, proxy, seaweed):
    proxy.on("PUT", STAGED_SHARD, lambda _: seaweed.kill(), after=2)
    try:
        with pytest.raises(vocabc.FileError, match="2 finished shards stay staged"):
            vocabc.compile("a.jsonl", bucket.url("out"), **SMALL_SHARDS)
    finally:
        seaweed.start()
    assert "manifest.json" not in bucket.contents("out")
    vocabc.compile("a.jsonl", bucket.url("out"), resume=True, **SMALL_SHARDS)
    assert bucket.contents("out") == contents("a")
