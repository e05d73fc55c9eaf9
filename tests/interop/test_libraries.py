"""The real libraries read what vocabc exports, and vocabc reads what they write. Run by `make test-interop`."""

import itertools
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import pytest
import torch
from datatrove.data import Document
from datatrove.pipeline.tokens import DocumentTokenizer
from datatrove.utils.dataset import DatatroveFileDataset
from megatron.core.datasets.indexed_dataset import IndexedDataset, IndexedDatasetBuilder
from support import MODEL, REVIEWS, VOCAB, compiled, dump, records, reference_ids, refusal, reviews, run

TEXTS = [row["text"] for row in reviews()]
CLASSES = [row["label"] for row in reviews()]
IDS = reference_ids(TEXTS)
LABELS = ("--label", "label", "--head-size", 3)
END = "<|endoftext|>"

narrow_and_wide = pytest.mark.parametrize("size, width", [(4096, 2), (100_000, 4)])


def export(name, path, size, *flags):
    """Twice the corpus, so that there are two pieces. Gives the ids."""
    ids = compiled(REVIEWS, REVIEWS, "--embedding-size", size, *flags)
    run("export", "out", "--format", name, "-o", path)
    return ids


def test_datasets_loads_an_export():
    export("arrow", "data", 4096, *LABELS, "--text-pair", "text")
    loaded = datasets.load_from_disk("data")
    assert loaded.to_list() == records("out")
    assert loaded.features["labels"] == datasets.Value("int64")
    assert loaded.with_format("torch")[0]["input_ids"].tolist() == dump("out")[0]
    assert loaded.map(lambda row: {"n": len(row["input_ids"])})[0]["n"] == len(dump("out")[0])


def test_datasets_loads_parquet_and_drops_the_fingerprint_with_the_ids():
    export("parquet", "a.parquet", 4096, *LABELS)
    loaded = datasets.Dataset.from_parquet("a.parquet", cache_dir="cache")
    assert (
        loaded.to_list()
        == records("out")
        == pd.read_parquet("a.parquet").map(lambda cell: np.array(cell).tolist()).to_dict("records")
    )
    loaded.map(lambda row: {"input_ids": [1]}).to_parquet("b.parquet")
    for name, is_marked in [("a.parquet", True), ("b.parquet", False)]:
        assert ("meaning was not checked" in run("verify", name, *MODEL, "--head-size", 3).stderr) != is_marked


def test_what_datasets_saves_is_read():
    rows = datasets.Dataset.from_dict({"meta": [{"body": text} for text in TEXTS], "label": CLASSES})
    rows = rows.cast_column("label", datasets.ClassLabel(names=["bad", "fair", "good"]))
    splits = datasets.DatasetDict(train=rows.select(range(299, -1, -1)), test=rows.select(range(5)))
    splits.save_to_disk("data", num_shards={"train": 3, "test": 1})
    assert compiled("data", "--split", "train", "--text", "meta.body", *LABELS) == IDS[::-1]
    assert dump("out", "labels") == CLASSES[::-1]


def test_an_offender_is_at_the_index_that_select_takes():
    ids = [*IDS[:250], [1, 5000], *IDS[250:]]
    rows = datasets.Dataset.from_dict({"input_ids": ids, "attention_mask": [[1] * len(row) for row in ids]})
    rows.save_to_disk("data", num_shards=4)
    (example,) = refusal("verify", "data", *MODEL)["id-range"]["examples"]
    assert datasets.load_from_disk("data").select([example["record"]])[0]["input_ids"][example["position"]] == 5000


@pytest.mark.parametrize(
    "name, save",
    [
        ("a.csv.gz", lambda frame, name: frame.to_csv(name)),
        ("a.tsv.xz", lambda frame, name: frame.to_csv(name, sep="\t", index=False)),
        ("a.csv", lambda frame, name: frame.astype({"label": float}).to_csv(name, sep=";", decimal=",")),
        ("a.json", lambda frame, name: frame.to_json(name, orient="records", indent=2)),
        ("a.jsonl.zst", lambda frame, name: frame.to_json(name, orient="records", lines=True)),
        ("a.parquet", lambda frame, name: frame.astype({"text": "category"}).to_parquet(name)),
        ("a.feather", lambda frame, name: frame.to_feather(name)),
    ],
)
def test_what_pandas_saves_is_read(name, save):
    save(pd.DataFrame({"text": TEXTS, "label": CLASSES}), name)
    assert compiled(name, *LABELS) == IDS
    assert dump("out", "labels") == CLASSES


@narrow_and_wide
def test_numpy_loads_and_maps_an_export(size, width):
    ids = list(itertools.chain(*export("npy", "a.npy", size)))
    run("export", "out", "--format", "bin", "-o", "a.bin")
    assert np.load("a.npy", mmap_mode="r").tolist() == np.memmap("a.bin", f"u{width}").tolist() == ids


@narrow_and_wide
def test_megatron_reads_an_export(size, width):
    ids = export("megatron", "a", size)
    loaded = IndexedDataset("a")
    assert [loaded[i].tolist() for i in range(len(loaded))] == ids == IDS * 2
    assert loaded.document_indices.tolist() == list(range(len(ids) + 1)) and loaded[0].itemsize == width


@pytest.mark.parametrize("dtype, multimodal", [(np.uint16, False), (np.int32, False), (np.int64, True)])
def test_what_megatron_writes_is_read(dtype, multimodal):
    builder = IndexedDatasetBuilder("a.bin", dtype, multimodal)
    for i, ids in enumerate(IDS):
        builder.add_item(torch.tensor(ids))
        if i % 3 == 2:
            builder.end_document()
    builder.finalize("a.idx")
    assert compiled("a") == IDS
    assert refusal("verify", "a", "--embedding-size", 500)["id-range"]["count"] == sum(i >= 500 for i in sum(IDS, []))


@narrow_and_wide
def test_datatrove_reads_an_export(size, width):
    ids = export("datatrove", "a.ds", size)
    loaded = DatatroveFileDataset(str(Path("a.ds").absolute()), seq_len=63, token_size=width, return_positions=True)
    samples = [loaded[i] for i in range(len(loaded))]
    joined = list(itertools.chain(*ids))
    assert torch.cat([sample["input_ids"] for sample in samples]).tolist() == joined[: len(joined) // 64 * 64]
    assert samples[0]["positions"].tolist() == [i for record in ids for i in range(len(record))][:64]


def test_what_datatrove_writes_is_read_and_written_again():
    step = DocumentTokenizer("data", str(VOCAB), eos_token=END, shuffle_documents=False, save_loss_metadata=True)
    step.run(Document(text, str(i)) for i, text in enumerate(TEXTS))
    assert compiled("data") == reference_ids(text + END for text in TEXTS)
    run("export", "out", "--format", "datatrove", "-o", "a")
    (theirs,) = Path("data").glob("*.ds")
    for suffix in ("", ".index"):
        assert Path(f"a.ds{suffix}").read_bytes() == Path(f"{theirs}{suffix}").read_bytes()
    assert Path("a.ds.metadata").read_text().split("|")[-1] == Path(f"{theirs}.metadata").read_text().split("|")[-1]
