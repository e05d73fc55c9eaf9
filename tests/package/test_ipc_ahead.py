"""The package's own reader of Arrow files gives the same whether or not other threads read ahead, and they do."""

import os
import random
import threading
from pathlib import Path

import pyarrow as pa
import pytest
import vocabc
from support import MODEL, ROWS, VOCAB, reviews, run, snapshot
from vocabc import _ahead, _ipc

WRITERS = pytest.mark.parametrize("writer", [pa.ipc.new_file, pa.ipc.new_stream])


@pytest.fixture(autouse=True)
def short_tasks(monkeypatch):
    monkeypatch.setattr(_ipc, "_TASK_BYTES", 5000)


@pytest.fixture
def begun(monkeypatch):
    """The tasks that other threads took."""
    tasks, begin = [], _ahead._begin
    monkeypatch.setattr(_ahead, "_begin", lambda task: tasks.append(task) or begin(task))
    return tasks


def write_ipc(writer, compression=None, table=None):
    table = table or pa.Table.from_pylist(reviews() * 4)
    with writer("a.arrow", table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as out:
        out.write_table(table[:10])
        out.write_batch(pa.RecordBatch.from_pylist([], table.schema))
        out.write_table(table[10:], 20)
    return Path("a.arrow")


def read(n_bytes_ahead):
    steps = []
    try:
        reading = _ipc.read_ipc(b"a.arrow", ["text"], n_bytes_ahead)
        steps += ((tuple(batch["text"].to_pylist()), reading.n_bytes_read()) for batch in reading.batches)
    except (ValueError, OSError, NotImplementedError) as failure:
        steps.append(str(failure))
    return steps


@WRITERS
@pytest.mark.parametrize("compression", [None, "zstd"])
def test_shards_are_the_programs(writer, compression, begun):
    path = write_ipc(writer, compression)
    run("compile", path, *MODEL, "--threads", 1, "-o", "expected")
    assert read(0) == read(40_000) and len(begun) > 10
    vocabc.compile(path, "out", vocab=VOCAB, embedding_size=ROWS, threads=6)
    assert snapshot("out") == snapshot("expected")


@WRITERS
@pytest.mark.parametrize("n_word_bytes", [5, 2**20])
def test_only_light_dictionaries_are_shared(writer, n_word_bytes, begun):
    words = pa.DictionaryArray.from_arrays([i % 7 % 2 for i in range(6000)], ["good", "bad", "x" * n_word_bytes])
    with writer("a.arrow", pa.schema({"text": words.type})) as out:
        out.write_table(pa.table({"text": words}), 100)
    assert (steps := read(2**30)) == read(0) and len(steps) == 60 and bool(begun) == (n_word_bytes == 5)


@pytest.mark.parametrize("as_delta", [False, True])
def test_a_dictionary_that_changes_is_read_in_its_turn(as_delta, begun):
    kind, options = pa.dictionary(pa.int64(), pa.string()), pa.ipc.IpcWriteOptions(emit_dictionary_deltas=as_delta)
    with pa.ipc.new_stream("a.arrow", pa.schema({"text": kind}), options=options) as out:
        for words in [["a", "b"]] * 100 + [["a", "b", "c"] if as_delta else ["b", "c"]] * 100:
            out.write_batch(pa.record_batch({"text": pa.DictionaryArray.from_arrays([len(words) - 1], words)}))
    assert [texts for texts, _ in read(2**30)] == [("b",)] * 100 + [("c",)] * 100 and begun


@WRITERS
def test_damage_ends_both_ways_alike(writer):
    path, rng, endings = write_ipc(writer, "zstd"), random.Random(1), set()
    whole, open_before = path.read_bytes(), set(os.listdir("/proc/self/fd"))
    for _ in range(60):
        at = rng.randrange(len(whole))
        path.write_bytes(whole[:at] + rng.choice([b"", bytes(8) + whole[at + 8 :]]))
        assert (steps := read(0)) == read(2**30)
        endings.add(steps[-1])
    assert len(endings) > 2 and len(os.listdir("/proc/self/fd")) <= len(open_before)


def test_a_task_far_heavier_than_it_said_leaves_the_rest_to_its_taker():
    def steps():
        for _ in range(9):
            yield _ahead.Step(pa.record_batch({"a": pa.array(range(100))}), threading.get_ident())

    threads = [step.n_bytes_read for step in _ahead.read_ahead(iter([_ahead.Task(1000, steps())]), 2000)]
    assert [thread == threading.get_ident() for thread in threads] == [False] * 3 + [True] * 6


def test_a_failure_to_list_tasks_comes_after_the_earlier_batches():
    def tasks():
        yield _ahead.Task(1000, iter([_ahead.Step(pa.record_batch({"a": [1]}), 7)]))
        raise ValueError("damaged")

    steps = _ahead.read_ahead(tasks(), 2000)
    assert next(steps).n_bytes_read == 7
    pytest.raises(ValueError, next, steps).match("damaged")
