"""Lists of lists come back as they went in, and pictures are counted without being read."""

import random

import pyarrow as pa
import pytest
from columnar_files import write_parquet
from small_models import CLASSIFIER, DECODER, FIXED, GRIDDED, ID, IMAGE, ROWS, TOKENS, model
from support import failure, records, refusal, run, write_jsonl

CHOOSER = {**CLASSIFIER, "architectures": ["BertForMultipleChoice"]}


def questions(n_records):
    rng = random.Random(2)
    rows = []
    for number in range(n_records):
        choices = [rng.choices(range(4, ROWS), k=rng.randint(1, 12)) for _ in range(3)]
        rows.append({"input_ids": choices, "attention_mask": [[1] * len(ids) for ids in choices], "label": number % 3})
    return rows


def compile_questions(n_records):
    run("compile", write_jsonl(questions(n_records)), *model(CHOOSER), "-o", "out")
    return questions(n_records)


def exported(*flags):
    run("export", "out", "--format", "arrow", "-o", "set", "--force", *flags)
    with pa.ipc.open_stream("set/data-00000-of-00001.arrow") as reader:
        table = reader.read_all()
    table.validate(full=True)
    return table.to_pylist()


def test_dump_and_arrow_across_units():
    rows = compile_questions(9000)
    assert records("out") == exported() == rows
    assert exported("--field", "input_ids") == [{"input_ids": row["input_ids"]} for row in rows]
    assert exported("--part", "0/2") + exported("--part", "1/2") == rows
    run("verify", "set", "--model", "model")


def test_decoded_tokens_are_nested_too():
    (row, *_) = compile_questions(3)
    assert records("out", "--decode")[0]["input_ids_tokens"] == [[TOKENS[i] for i in ids] for ids in row["input_ids"]]


@pytest.mark.parametrize("flags", [(), ("--field", "input_ids")])
def test_a_flat_export_does_not_flatten(flags):
    compile_questions(3)
    assert "list of lists" in failure("export", "out", "--format", "npy", "-o", "a", *flags)


@pytest.mark.parametrize("picture", [{"bytes": b"\x89PNG\xff", "path": None}, b"\xff\xd8"], ids=["struct", "bytes"])
def test_pictures_are_counted(picture):
    def corpus(n_pictures):
        return write_parquet(pa.table({"input_ids": [[ID["a"], *[IMAGE] * 8]], "images": [[picture] * n_pictures]}))

    run("check", corpus(2), *model(FIXED))
    assert "placeholder-count" in refusal("check", corpus(3), *model(FIXED))


def test_pictures_that_start_after_the_first_records_are_counted():
    texts = [{"input_ids": [ID["a"]] * 1000}] * 500
    uncounted, counted = ({"input_ids": [IMAGE] * 4, **images} for images in ({}, {"images": ["a.png", "b.png"]}))
    finding = refusal("check", write_jsonl([*texts, uncounted, counted]), *model(FIXED))["placeholder-count"]
    assert [example["record"] for example in finding["examples"]] == [len(texts) + 1]


def test_positions_on_three_axes_are_stored_and_suit_only_a_model_that_has_them():
    rows = [{"input_ids": [4, 5], "position_ids": [[0, 1], [0, 0], [0, 1]]}]
    run("compile", write_jsonl(rows), "--embedding-size", ROWS, "-o", "out")
    assert records("out") == rows
    run("verify", "out", *model(GRIDDED))
    assert "length-mismatch" in refusal("verify", "out", *model(DECODER))
