"""Folders of MDS and litdata: their ids, their damage, and what is not read."""

import functools
import json
import os
from pathlib import Path

import numpy as np
import pytest
import vocabc
from sample_folders import ndarray, write_litdata, write_mds, write_mds_tokens
from support import MODEL, compiled, failure, records, refusal, run, write, write_jsonl, write_texts

SHARDS = [[[1, 2, 3], [4]], [[5, 6]]]
WRITERS = {
    "mds": write_mds_tokens,
    "mds, compressed": functools.partial(write_mds_tokens, compress=True),
    "litdata": write_litdata,
    "litdata, compressed": functools.partial(write_litdata, level="chunk"),
    "litdata's rows": functools.partial(write_litdata, loader="PyTreeLoader"),
    "litdata's rows, in frames": functools.partial(write_litdata, loader="PyTreeLoader", level="batch"),
}
each_writer = pytest.mark.parametrize("writer", WRITERS.values(), ids=WRITERS)


def edit_index(folder, old, new):
    text = Path(folder, "index.json").read_text()
    assert old in text
    write(f"{folder}/index.json", text.replace(old, new))


def first_shard(folder):
    return min(path for path in Path(folder).iterdir() if path.name != "index.json")


@each_writer
def test_shards_larger_than_a_unit_are_read_in_order(writer):
    rng = np.random.default_rng(0)
    rows = [rng.integers(0, 60_000, n) for n in rng.integers(1, 4000, 400)]
    run("compile", writer([rows[:-2], rows[-2:]]), "--embedding-size", 60_000, "--threads", 3, "-o", "out")
    assert all(np.array_equal(record["input_ids"], ids) for record, ids in zip(vocabc.open("out"), rows, strict=True))


@each_writer
def test_an_offender_has_the_index_of_its_sample(writer):
    folder = writer([*SHARDS, [[7], [8, 5000]]])
    (example,) = refusal("verify", folder, *MODEL)["id-range"]["examples"]
    assert (example["file"], example["record"], example["position"]) == (folder, 4, 1)


@each_writer
def test_a_shard_that_is_cut_longer_or_missing_is_damaged(writer):
    folder = writer(SHARDS)
    shard = first_shard(folder)
    whole = shard.read_bytes()
    for content in [whole[:0], whole[:3], whole[:9], whole[: len(whole) // 2], whole[:-1], whole + b"\1"]:
        shard.write_bytes(content)
        assert list(refusal("verify", folder, "--embedding-size", 9)) == ["damaged"]
    shard.unlink()
    assert refusal("verify", folder, "--embedding-size", 9)["damaged"]["examples"][0]["file"] == str(shard)


def test_a_changed_byte_of_a_hashed_shard_shows():
    shard = first_shard(write_mds_tokens(SHARDS, hashed=True))
    assert "xxh64" not in run("verify", "mds", *MODEL).stderr
    whole = shard.read_bytes()
    for at in range(0, len(whole), 5):
        shard.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        assert "damaged" in refusal("verify", "mds", "--embedding-size", 9)
    assert "no xxh64 hash" in run("verify", write_mds_tokens(SHARDS), *MODEL).stderr


def test_every_encoding_of_integers_is_read_and_other_columns_are_left_out():
    columns = {
        "text": ("str", None),
        "attention_mask": ("ndarray:uint8:2", 2),
        "input_ids": ("ndarray", None),
        "label": ("int", 8),
        "token_type_ids": ("ndarray:int16", None),
    }
    cells = [b"\xff", b"\1\0", b"\x41" + ndarray([7, 8], "<i8"), np.int64(2).tobytes(), ndarray([0, 1], "<i2")]
    report = run("compile", write_mds([[cells]], columns), *MODEL, "--head-size", 3, "-o", "out", "--json").report
    assert records("out") == [{"input_ids": [7, 8], "label": 2, "token_type_ids": [0, 1], "attention_mask": [1, 0]}]
    assert report["columns"]["left_out"] == ["text"]


@pytest.mark.parametrize(("task", "labels"), [("regression", [0.1, -2.0]), ("multi-label", [[0.0, 1.0], [1.0, 0.25]])])
def test_an_export_with_float_labels_is_read_back(task, labels):
    flags = *MODEL, "--task", task, "--head-size", np.size(labels[0])
    run("compile", write_jsonl({"input_ids": [1], "label": label} for label in labels), *flags, "-o", "first")
    run("export", "first", "--format", "mds", "-o", "mds")
    run("compile", "mds", *flags, "-o", "second")
    assert records("second") == records("first")


def test_floats_are_checked_as_floats():
    columns = {"input_ids": ("ndarray:int32", None), "label": ("float64", 8)}
    samples = [[ndarray([1], "<i4"), np.float64(label).tobytes()] for label in (0.5, "nan")]
    folder = write_mds([samples], columns)
    (finding,) = refusal("verify", folder, *MODEL, "--task", "regression", "--head-size", 1).values()
    assert [example["record"] for example in finding["examples"]] == [1]


def test_bytes_need_a_type():
    folder = write_mds([[[np.array([1, 2], "<i8").tobytes()]]], {"tokens": ("bytes", None)})
    assert "--dtype int64" in failure("verify", folder, *MODEL)
    assert compiled(folder, "--dtype", "int64") == [[1, 2]]
    assert "leave out --dtype" in failure("verify", write_mds_tokens(SHARDS), *MODEL, "--dtype", "int64")


@pytest.mark.parametrize(
    "cell, code",
    [
        (b"\x22" + ndarray([1], "<f4"), "bad-record"),
        (b"\x08\x08\1\1\7", "bad-record"),
        (b"\x21" + ndarray([1, 2], "<i4")[:-1], "damaged"),
        (b"\x21", "damaged"),
    ],
)
def test_an_array_of_another_kind_or_size(cell, code):
    assert code in refusal("verify", write_mds([[[cell]]], {"input_ids": ("ndarray", None)}), *MODEL)


@pytest.mark.parametrize(
    "writer, old, new, message",
    [
        ("mds", "ndarray:int32", "ndarray:float32", "is stored as ndarray:float32"),
        ("mds", "ndarray:int32", "pkl", '"tokens" is stored as pkl'),
        ("mds", "ndarray:int32", "ndarray:int32:2,3", "is stored as ndarray:int32:2,3"),
        ("mds", '"format": "mds"', '"format": "csv"', 'format "csv"'),
        ("mds", '"samples"', '"rows"', 'its "samples" is missing'),
        ("mds", "[null]", "[]", 'its "column_sizes" is missing'),
        ("mds", '], "version": 2}', "", "mds/index.json"),
        ("mds, compressed", "zstd:3", "br", "compressed with br"),
        ("litdata", "no_header_numpy:5", "no_header_numpy:9", "is stored as no_header_numpy:9"),
        ("litdata", 'type\\": null', 'type\\": \\"builtins.tuple\\"', "each sample is a builtins.tuple"),
        ("litdata", '"compression": null', '"encryption": {}', "encrypted"),
        ("litdata, compressed", '"chunk",', '"sample",', "compressed one by one"),
    ],
)
def test_what_is_not_read_is_named(writer, old, new, message):
    edit_index(folder := WRITERS[writer](SHARDS), old, new)
    assert message in failure("verify", folder, *MODEL)


def test_a_label_that_is_not_read_is_not_passed_over():
    folder = write_mds([[[ndarray([1], "<i4"), b"a"]]], {"input_ids": ("ndarray:int32", None), "label": ("str", None)})
    assert '"label" is stored as str' in failure("verify", folder, *MODEL, "--head-size", 3)


def test_a_shard_needs_its_folder_and_other_index_files_are_a_corpus():
    assert "name the folder" in failure("verify", first_shard(write_mds_tokens(SHARDS)), *MODEL)
    assert len(compiled(os.path.dirname(write_texts(["a", "shards"], "corpus/index.json")))) == 2


def test_splits_are_not_mixed():
    write_mds_tokens(SHARDS, folder="data/train")
    write_mds_tokens([[[9]]], folder="data/val")
    assert "--split" in failure("compile", "data", *MODEL, "-o", "out")
    assert compiled("data", "--split", "validation") == [[9]]


def test_only_a_stream_of_tokens_may_pass_the_position_table():
    write("model/config.json", json.dumps({"model_type": "gpt2", "vocab_size": 9, "n_positions": 2}))
    run("verify", write_litdata(SHARDS), "--model", "model")
    for folder in (write_litdata(SHARDS, loader="PyTreeLoader"), write_mds_tokens(SHARDS)):
        assert "too-long" in refusal("verify", folder, "--model", "model")
