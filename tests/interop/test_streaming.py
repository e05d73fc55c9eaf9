"""MosaicML's streaming library reads what vocabc exports, and vocabc reads what it and litdata write."""

import os
from pathlib import Path

import litdata
import numpy as np
import pytest
import torch
from litdata.streaming import Cache, TokensLoader
from streaming.base import MDSWriter, StreamingDataset
from support import MODEL, REVIEWS, compiled, failure, records, reference_ids, refusal, reviews, run, write_jsonl

IDS = reference_ids(row["text"] for row in reviews())
ROWS = [{"input_ids": ids, "label": row["label"]} for ids, row in zip(IDS, reviews(), strict=True)]


def streamed(folder):
    """Through a local cache, since the library checks a shard's hash as it fetches it."""
    dataset = StreamingDataset(remote=folder, local=os.path.abspath("cache"), batch_size=1, validate_hash="xxh64")
    return [{name: value.tolist() for name, value in row.items()} for row in dataset]


def test_streaming_reads_an_export():
    compiled(REVIEWS, "--label", "label", "--head-size", 3, "--text-pair", "text")
    run("export", "out", "--format", "mds", "--shard-size", "20K", "-o", "data")
    assert len(os.listdir("data")) > 3 and streamed("data") == records("out")


def test_streaming_reads_floats_and_empty_lists():
    rows = [{"input_ids": [], "label": 0.5}, {"input_ids": [1], "label": -2.0}]
    compiled(write_jsonl(rows), "--task", "regression", "--head-size", 1)
    run("export", "out", "--format", "mds", "-o", "data")
    assert streamed("data") == rows


@pytest.mark.parametrize(
    "encoding, dtype, compression",
    [("ndarray:int32", "int32", "zstd"), ("ndarray", "uint16", None), ("ndarray:int64", "int64", "gz:3")],
)
def test_what_streaming_writes_is_read(encoding, dtype, compression):
    columns = {"tokens": encoding, "label": "int", "source": "str"}
    with MDSWriter(out="data", columns=columns, compression=compression, hashes=["xxh64"], size_limit=4000) as writer:
        for row in ROWS:
            writer.write({"tokens": np.array(row["input_ids"], dtype), "label": row["label"], "source": "web"})
    compiled("data", "--head-size", 3)
    assert records("out") == ROWS
    example = refusal("verify", "data", "--embedding-size", 766, "--head-size", 3)["id-range"]["examples"][-1]
    assert IDS[example["record"]][example["position"]] >= 766


@pytest.mark.parametrize("encoding, flags", [("bytes", ["--dtype", "int64"]), ("ndarray:int64:4", [])])
def test_streamings_rows_of_one_length_are_read(encoding, flags):
    rows = np.arange(40).reshape(10, 4)
    with MDSWriter(out="data", columns={"tokens": encoding}) as writer:
        for row in rows:
            writer.write({"tokens": row.tobytes() if flags else row})
    assert compiled("data", *flags) == rows.tolist()


def write_litdata(samples, **options):
    os.mkdir("data")
    cache = Cache("data", **{"chunk_bytes": 3000} | options)
    for index, sample in enumerate(samples):
        cache[index] = sample
    cache.done()
    cache.merge()
    return "data"


NUMPY_TYPES = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
TORCH_TYPES = [torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64, torch.uint16]


@pytest.mark.parametrize("dtype", NUMPY_TYPES + TORCH_TYPES, ids=str)
def test_litdatas_types_are_read(dtype):
    make = np.array if isinstance(dtype, str) else torch.tensor
    is_signed = "uint" not in str(dtype)
    write_litdata([make([1, 127, -1 if is_signed else 255], dtype=dtype)], item_loader=TokensLoader())
    (example,) = refusal("verify", "data", "--embedding-size", 128)["id-range"]["examples"]
    assert (example["position"], example["id"]) == (2, -1 if is_signed else 255)


@pytest.mark.parametrize("options", [{}, {"compression": "zstd", "compression_level": "chunk"}])
def test_litdatas_tokens_are_read_as_it_reads_them(options):
    write_litdata([np.array(ids, "uint16") for ids in IDS], item_loader=TokensLoader(), **options)
    assert len(list(Path("data").glob("*.bin"))) > 3 and compiled("data") == IDS
    theirs = litdata.StreamingDataset("data", item_loader=TokensLoader(block_size=1))
    assert np.concatenate(list(theirs)).tolist() == sum(IDS, [])


@pytest.mark.parametrize("options", [{}, {"compression": "zstd", "compression_batch_size": 7}])
def test_litdatas_dicts_are_read(options):
    write_litdata([{"source": "web", **row, "input_ids": torch.tensor(row["input_ids"])} for row in ROWS], **options)
    compiled("data", "--head-size", 3)
    assert records("out") == ROWS


@pytest.mark.parametrize(
    "sample, options, message",
    [
        ({"input_ids": [1, 2]}, {}, "is stored as json"),
        ((np.array([1]), np.array([2])), {}, "each sample is a builtins.tuple"),
        (np.array([1]), {"compression": "zstd", "compression_level": "sample"}, "compressed one by one"),
    ],
)
def test_litdatas_other_layouts_are_named(sample, options, message):
    assert message in failure("verify", write_litdata([sample], **options), *MODEL)
