"""vocabc.open: records and windows, against the ids that went in."""

import gc
import json
import multiprocessing
import os
import pickle
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
import vocabc
from support import TESTDATA, failure, write

ROWS = 70_000


@pytest.fixture(scope="module")
def lengths():
    """With empty records, records that span blocks, and more of them than a block of lengths holds."""
    rng = np.random.default_rng(0)
    return np.concatenate([rng.integers(0, 3, 20_000), [30_000, 0, 8192], rng.integers(0, 4000, 600)])


@pytest.fixture(scope="module")
def ids(lengths):
    return np.random.default_rng(1).integers(0, ROWS, lengths.sum())


def labels_of(ids):
    return np.where(ids % 3, ids % 5, -100)


def compile_ids(lengths, ids, folder, n_pieces, **options):
    offsets = np.concatenate([[0], lengths.cumsum()]).astype("int32")
    columns = {"input_ids": ids, "labels": labels_of(ids)}
    table = pa.table({name: pa.ListArray.from_arrays(offsets, values) for name, values in columns.items()})
    cuts = np.linspace(0, len(table), n_pieces + 1).astype(int)
    pieces = [table[start:end] for start, end in zip(cuts, cuts[1:], strict=False)]
    vocabc.compile(pieces, folder, embedding_size=ROWS, head_size=5, allow="no-targets", **options)
    return folder


@pytest.fixture(scope="module", params=["one shard whose index has several pages", "more shards than descriptors"])
def folder(request, tmp_path_factory, lengths, ids):
    is_one = request.param.startswith("one")
    folder = compile_ids(lengths, ids, tmp_path_factory.mktemp("ids"), 30, shard_size="1G" if is_one else 1)
    n_shards = len(list(folder.glob("*.vshard")))
    assert n_shards == 1 if is_one else n_shards > 32
    return folder


def assert_holds(row, ids):
    assert list(row) == ["input_ids", "labels"] and row["input_ids"].dtype == row["labels"].dtype == np.int64
    assert np.array_equal(row["input_ids"], ids) and np.array_equal(row["labels"], labels_of(ids))


def test_records_in_any_order(folder, lengths, ids):
    data, ends = vocabc.open(folder), lengths.cumsum()
    assert len(data) == len(lengths) and data.fields["labels"] == vocabc.Field(len(ids), 30_000, 5, True, np.int64)
    indexes = [*range(0, 20_000, 97), *range(19_990, len(data)), -1, -len(data)]
    random.Random(0).shuffle(indexes)
    for index in indexes:
        assert_holds(data[np.int64(index)], ids[ends[index] - lengths[index] : ends[index]])


@pytest.mark.parametrize("length, stride", [(2048, None), (20_000, 19_999), (1, 8191)])
def test_windows_cross_records_blocks_and_shards(folder, ids, length, stride):
    expected = np.lib.stride_tricks.sliding_window_view(ids, length)[:: stride or length]
    for row, window in zip(vocabc.open(folder).windows(length, stride=stride), expected, strict=True):
        assert_holds(row, window)


def test_few_descriptors_are_held_and_none_is_left(folder):
    gc.collect()  # so that what other tests left is not closed meanwhile
    before = len(os.listdir("/proc/self/fd"))
    rows = vocabc.open(folder).windows(8, stride=300)
    assert len(os.listdir("/proc/self/fd")) == before
    assert len(list(rows)) == len(rows)
    assert before < len(os.listdir("/proc/self/fd")) <= before + 16
    del rows
    assert len(os.listdir("/proc/self/fd")) == before


def read_some(rows, seed, ids):
    for index in random.Random(seed).sample(range(len(rows)), 100):
        assert_holds(rows[index], ids[index * 512 : (index + 1) * 512])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forks_share_one_dataset(folder, ids):
    rows = vocabc.open(folder).windows(512)
    read_some(rows, 0, ids)
    child = multiprocessing.get_context("fork").Process(target=read_some, args=(rows, 9, ids))
    child.start()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda seed: read_some(rows, seed, ids), range(3)))
    child.join()
    assert child.exitcode == 0


@pytest.mark.parametrize("name", ["v1-text", "v1-wide"])
def test_the_golden_folders_read_as_they_were_dumped(name):
    expected = map(json.loads, (TESTDATA / "golden" / f"{name}.jsonl").read_bytes().splitlines())
    for row, record in zip(vocabc.open(TESTDATA / "golden" / name), expected, strict=True):
        assert list(row) == list(record)
        assert all(np.array_equal(row[name], np.array(record[name], row[name].dtype)) for name in row)


def small(folder="out", label=(0, 1, 2), **options):
    columns = {"input_ids": [[1, 2], [3], [4, 5]], "label": list(label)}
    vocabc.compile(columns, folder, **{"embedding_size": 9, "head_size": 3, "force": True, **options})
    return vocabc.open(folder)


def test_a_bare_label_has_no_dimension_and_is_left_out_of_windows():
    data = small()
    assert data[2]["label"].shape == () and [row["label"] for row in data[1:]] == [1, 2]
    assert [row["input_ids"].tolist() for row in data.windows(2)] == [[1, 2], [3, 4]]
    assert list(data.windows(2)[0]) == ["input_ids"] and len(data.windows(6)) == len(data.windows(99)) == 0
    assert data.windows(3, fields=["label"])[0]["label"].tolist() == [0, 1, 2]
    score = small(label=[0.5, -2.25, 3], task="regression", head_size=1)[1]["label"]
    assert (score.dtype, score.tolist()) == (np.float32, -2.25)


def test_mistakes_raise():
    data = small()
    for rows, index in [(data, 3), (data, -4), (data, 2**70), (data.windows(2), 2), (data.windows(6), 0)]:
        pytest.raises(IndexError, rows.__getitem__, index)
    for index in ("input_ids", 1.0, None):
        pytest.raises(TypeError, data.__getitem__, index)
    for wrong in ({"length": 0}, {"stride": -1}, {"fields": []}, {"fields": ["input_ids", "label"]}, {"fields": "x"}):
        pytest.raises(vocabc.UsageError, data.windows, **{"length": 2, **wrong})
    pytest.raises(FileNotFoundError, vocabc.open, "absent")
    pytest.raises(ValueError, vocabc.open, "out\0x").match("NUL")
    pytest.raises(TypeError, vocabc.open, 3)
    pytest.raises(vocabc.UsageError, vocabc.open, ".").match("is not a folder that `vocabc compile` wrote")


def test_a_pickle_opens_the_same_data_from_any_folder_or_fails(monkeypatch):
    stored = pickle.dumps(small().windows(2))
    monkeypatch.chdir("out")
    assert pickle.loads(stored)[1]["input_ids"].tolist() == [3, 4]
    monkeypatch.chdir("..")
    small(label=(2, 1, 0))
    pytest.raises(vocabc.Error, pickle.loads, stored).match("compiled anew")


@pytest.mark.parametrize("change", ["compiled anew", "moved or removed"])
def test_a_folder_that_changes_under_a_reader_is_not_called_damaged(change):
    dataset = small()
    small(label=(2, 1, 0)) if change == "compiled anew" else shutil.rmtree("out")
    pytest.raises(vocabc.FileError, dataset.__getitem__, 0).match(f"has been {change} since it was opened")


@pytest.mark.parametrize("kind", [str, Path])
def test_a_url_is_not_opened_as_a_local_folder(kind):
    shutil.copytree(small().path, "s9:/bucket")
    pytest.raises(vocabc.UsageError, vocabc.open, kind("s9://bucket")).match("is a URL")
    assert len(vocabc.open("./s9:/bucket")) == 3


def test_every_damaged_byte_of_a_shard_raises_what_dump_says():
    small()
    (shard,) = Path("out").glob("*.vshard")
    whole = shard.read_bytes()
    for at in range(len(whole)):
        shard.write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])
        with pytest.raises(vocabc.Damaged, match=shard.name) as raised:
            list(vocabc.open("out"))
    assert str(raised.value) in failure("dump", Path("out").absolute())


def test_opening_reads_no_shard_and_damage_spares_the_others(tmp_path, lengths, ids):
    compile_ids(lengths[:99], ids[: lengths[:99].sum()], "out", 3, shard_size=1)
    first, second, third = sorted(Path("out").glob("*.vshard"))
    first.unlink()
    shutil.copy(third, second)
    data = vocabc.open("out")
    pytest.raises(vocabc.Damaged, data.__getitem__, 0).match("it is missing")
    pytest.raises(vocabc.Damaged, data.__getitem__, 50).match(second.name)
    assert len(data[98]["input_ids"]) == lengths[98]


def test_a_shard_that_changes_while_it_is_open_is_noticed(folder):
    data = vocabc.open(shutil.copytree(folder, "copy")).windows(8)
    data[-1]
    last = max(Path("copy").glob("*.vshard"))
    with last.open("r+b") as file:
        file.write(bytes(last.stat().st_size))
    pytest.raises(vocabc.Damaged, data.__getitem__, -3000).match("has changed")


def test_lists_of_lists():
    config = {"model_type": "bert", "architectures": ["BertForMultipleChoice"], "vocab_size": 9}
    write("model/config.json", json.dumps(config))
    choices = [[[1, 2], [3, 4]], [[5], [6, 7, 8]]]
    vocabc.compile({"input_ids": choices, "label": [1, 0]}, "out", model="model")
    even, ragged = dataset = pickle.loads(pickle.dumps(vocabc.open("out")))
    assert list(dataset.fields) == list(even) == ["input_ids", "label"]
    assert [even["input_ids"].tolist(), [ids.tolist() for ids in ragged["input_ids"]]] == choices
    assert (even["label"], ragged["label"]) == (1, 0)
    pytest.raises(vocabc.UsageError, dataset.windows, 2).match("list of lists")
    vocabc.export("out", "set", format="arrow")
    assert pa.ipc.open_stream("set/data-00000-of-00001.arrow").read_all()["input_ids"].to_pylist() == choices


def test_class_names_of_a_table_in_memory():
    config = {"model_type": "bert", "architectures": ["BertForSequenceClassification"], "vocab_size": 9}
    write("model/config.json", json.dumps({**config, "id2label": {0: "no", 1: "yes"}, "label2id": {"no": 0, "yes": 1}}))
    for names, codes in [(["no", "yes"], []), (["yes", "no"], ["vocab-mismatch"])]:
        info = {"features": {"label": {"names": names, "_type": "ClassLabel"}}}
        table = pa.table(
            {"input_ids": [[1], [2]], "label": [0, 1]}, metadata={"huggingface": json.dumps({"info": info})}
        )
        assert [finding.code for finding in vocabc.check(table, model="model").findings] == codes
