"""Corpora and compiled folders in a bucket give what the same files give on disk."""

import gzip
import io
import multiprocessing
import random
import threading
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
import vocabc
from support import MODEL as MODEL_FLAGS
from support import VOCAB, run

from remote.bucket import MODEL, command, contents, jsonl, texts, without_manifest


def written(write, table, **options):
    write(table, out := io.BytesIO(), **options)
    return out.getvalue()


def arrow_stream(table, out):
    with pa.ipc.new_stream(out, table.schema) as writer:
        writer.write_table(table, max_chunksize=100)


def table(n_bytes, seed=0):
    return pa.table({"text": texts(n_bytes, seed)})


FORMATS = {
    "jsonl": lambda seed: jsonl(2_500_000, seed),
    "jsonl.gz": lambda seed: gzip.compress(jsonl(500_000, seed), 1),
    "csv": lambda seed: "\n".join(["text", *texts(300_000, seed)]).encode(),
    "parquet": lambda seed: written(pq.write_table, table(500_000, seed), row_group_size=100),
    "feather": lambda seed: written(pa.feather.write_feather, table(300_000, seed), chunksize=100),
    "arrow": lambda seed: written(arrow_stream, table(300_000, seed)),
}


@pytest.mark.parametrize("suffix", FORMATS)
def test_each_format_gives_the_same_shards(bucket, suffix):
    Path("corpus/é = 1").mkdir(parents=True)
    for seed, name in enumerate(["b", "a", "é = 1/c"]):
        Path(f"corpus/{name}.{suffix}").write_bytes(FORMATS[suffix](seed))
    Path("corpus/_SUCCESS").touch()
    vocabc.compile("corpus", "local", **MODEL)
    vocabc.compile(bucket.put_folder("corpus"), "remote", **MODEL)
    assert without_manifest(contents("remote")) == without_manifest(contents("local"))


@pytest.mark.parametrize(
    ("pattern", "n_records"),
    [
        ("c", 15),
        ("c/", 15),
        ("c/*.jsonl", 3),
        ("c/?.jsonl", 3),
        ("c/[a].jsonl", 1),
        ("c/*", 15),
        ("c/**", 15),
        ("c/**/a.jsonl", 5),
        ("c/d/[x].jsonl", 8),
        ("c/./d/../a.jsonl", 1),
        ("c/d/../*.jsonl", 3),
    ],
)
def test_folders_and_globs(bucket, pattern, n_records):
    for name, count in {"a": 1, "b": 2, "d/a": 4, "d/[x]": 8, ".hidden": 16, ".cache/a": 32}.items():
        bucket.put(f"c/{name}.jsonl", jsonl(1000 * count))
    assert vocabc.check(bucket.url(pattern), **MODEL).records == n_records


@pytest.mark.parametrize(("name", "cause"), [("c/*.csv", "nothing matches"), ("c/b.jsonl", "No such file")])
def test_what_is_not_there_is_named(bucket, name, cause):
    bucket.put("c/a.jsonl", jsonl(1000))
    with pytest.raises(FileNotFoundError, match=cause) as raised:
        vocabc.check(bucket.url(name), **MODEL)
    assert bucket.url(name) in str(raised.value)


@pytest.mark.parametrize("name", ["a.jsonl", "*.jsonl"])
def test_a_missing_bucket_is_named(bucket, name):
    pytest.raises(FileNotFoundError, vocabc.check, f"s3://bukcet/c/{name}", **MODEL).match("there is no bucket bukcet")


@pytest.mark.parametrize("name", ["a b", "é+%20", "a#b", "a::b", "t=10:00@x", "a?download=true&b"])
def test_keys_with_odd_characters(bucket, name):
    url = bucket.put(f"c/{name}.jsonl", jsonl(2000))
    for source in [bucket.url("c"), bucket.url("c/*.jsonl"), *([] if "?" in name else [url])]:
        assert vocabc.check(source, **MODEL).records == 2


def test_a_job_sees_what_has_changed_since_the_last(bucket):
    for n_records in (1, 2):
        bucket.put("c/a.jsonl", jsonl(1000 * n_records))
        assert vocabc.check(bucket.url("c"), **MODEL).records == n_records


def test_a_vocab_and_a_plan_by_url(bucket):
    vocab = bucket.put("model/tokenizer.json", VOCAB.read_bytes())
    size = bucket.put("model/sizes.json", b'{"rows": 4096}') + "#rows"
    assert vocabc.check(bucket.put("a.jsonl", jsonl(1000)), vocab=vocab, embedding_size=size).ok
    assert vocabc.Tokenizer(vocab).encode("a test").tolist() == vocabc.Tokenizer(VOCAB).encode("a test").tolist()


def test_parquet_fetches_only_the_columns_that_are_read(bucket, proxy):
    rows = texts(2_000_000)
    blobs = [random.Random(0).randbytes(10_000) + bytes([i % 256, i // 256]) for i in range(len(rows))]
    content = written(pq.write_table, pa.table({"text": rows, "blob": blobs}), row_group_size=500, compression="none")
    assert vocabc.check(bucket.put("a.parquet", content), **MODEL).records == len(rows)
    assert len(content) > 20_000_000 and sum(n_bytes for _, n_bytes in proxy.log) < 3_000_000


CORPORA_OF_MANY_READS = {
    "one file": lambda: {"a.jsonl": jsonl(12_000_000)},
    "one stream": lambda: {"a.jsonl.gz": gzip.compress(jsonl(1_000_000), 0) * 30},
    "small files": lambda: {f"{i:02}.jsonl": jsonl(2000) for i in range(20)},
    "row groups": lambda: {"a.parquet": written(pq.write_table, table(4_000_000), row_group_size=200)},
}


@pytest.mark.parametrize("kind", CORPORA_OF_MANY_READS)
def test_several_reads_are_in_flight_and_no_byte_comes_twice(bucket, proxy, kind):
    corpus = CORPORA_OF_MANY_READS[kind]()
    for name, content in corpus.items():
        bucket.put(f"c/{name}", content)
    waiting, counts = set(), []

    def delay(request):
        if "range" in request.headers:
            waiting.add(threading.get_ident())
            counts.append(len(waiting))
            time.sleep(0.3)
            waiting.remove(threading.get_ident())

    proxy.before = delay
    assert vocabc.check(bucket.url("c"), **MODEL).ok
    assert max(counts) >= 3
    assert sum(n for request, n in proxy.log if "range" in request.headers) <= sum(map(len, corpus.values()))


@pytest.fixture
def compiled(bucket):
    Path("a.jsonl").write_bytes(jsonl(2_500_000))
    vocabc.compile("a.jsonl", "out", shard_size="1M", **MODEL)
    return bucket.put_folder("out")


@pytest.mark.parametrize("words", ["dump", "inspect --histogram input_ids"])
def test_printing_a_folder(compiled, words):
    assert command(*words.split(), compiled).stdout == run(*words.split(), "out").stdout


def test_verify_finds_damage(bucket, compiled):
    assert vocabc.verify(compiled).ok
    name, content = max(contents("out").items(), key=lambda item: len(item[1]))
    bucket.put(f"out/{name}", content[:5000] + bytes([content[5000] ^ 1]) + content[5001:])
    assert [finding.code for finding in vocabc.verify(compiled).findings] == ["damaged"]


def send_rows(dataset, indexes, results):
    results.put([dataset[index]["input_ids"].tolist() for index in indexes])


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_open_reads_in_workers_as_a_dataloader_starts_them(compiled, method):
    local, remote, indexes = vocabc.open("out"), vocabc.open(compiled), [0, 2499, 1, 1200]
    assert remote[0]["input_ids"].tolist() == local[0]["input_ids"].tolist()
    context = multiprocessing.get_context(method)
    worker = context.Process(target=send_rows, args=(remote, indexes, results := context.Queue()), daemon=True)
    worker.start()
    assert results.get(timeout=120) == [local[index]["input_ids"].tolist() for index in indexes]
    worker.join()
    assert remote[2000]["input_ids"].tolist() == local[2000]["input_ids"].tolist()


def test_wrong_keys_are_no_missing_file_and_are_not_shown(bucket):
    url = bucket.put("a.jsonl", jsonl(1000))
    for args in (["check", url], ["compile", "a.jsonl", "-o", bucket.url("out")]):
        Path("a.jsonl").write_bytes(jsonl(1000))
        message = command(*args, *MODEL_FLAGS, status=2, AWS_SECRET_ACCESS_KEY="wrong-secret").stderr
        assert "check the credentials" in message and "wrong-secret" not in message
    assert not bucket.contents("out")
