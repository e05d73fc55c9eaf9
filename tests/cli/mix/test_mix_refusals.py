"""What `mix` will not do. It names the cause, and writes nothing."""

import json
import os
import resource
from pathlib import Path

import pytest
from mix_sources import compile_rows, numbered
from small_models import CLASSIFIER, DECODER, SEQ2SEQ, TAGGER, model
from support import MODEL, VOCAB, failure, records, refusal, run, snapshot, write, write_texts


def fails(*args, **options):
    message = failure("mix", *args, "-o", "new/out", **options)
    assert not Path("new").exists()
    return message


def refuses(*args):
    findings = refusal("mix", *args, "-o", "new/out")
    assert not Path("new").exists()
    return findings


def test_wrong_operands_and_options():
    numbered("a", 5), numbered("b", 5), numbered("b:2", 5)
    cases = {
        **{f"a:{weight}": "is no weight" for weight in ("", "0", "-1", "x", "0,6", "nan", "inf", "1e999", "1%%")},
        "a:1 b": "a has a weight, and b has none",
        "b a:1": "a has a weight, and b has none",
        "b:2": "write b:2/ or b/:2",
        "c:1": "cannot open c",
        "a.jsonl": "is a file",
        "": "no folder was given",
        **{f"a --tokens={n}": "a number of ids" for n in ("0", "-5", "1.5", "10G", "1,5B", "1001T", "K", "nan")},
        "a --tokens=1000T": "up to 4294967294 records",
        **{f"a --validation={share}": "a share between" for share in ("0.1", "100", "0%", "100%")},
        "a --pack=0": "a whole number from 1",
        "a --seed=-1": "a whole number from 0",
        "a --packed": "--packed",
    }
    for arguments, cause in cases.items():
        assert cause in fails(*arguments.split()), arguments


def test_sources_must_have_the_same_fields_and_sizes():
    numbered("text", 5)
    compile_rows("sft", [{"input_ids": [1, 2], "labels": [1, 2]}])
    compile_rows("larger", [{"input_ids": [1, 2]}], n_rows=1001)
    assert "text has input_ids, but sft has input_ids, labels" in fails("text", "sft")
    assert "different sizes for input_ids, 1000 and 1001" in fails("text", "larger")


def test_sources_must_have_the_same_vocab():
    spec = json.loads(VOCAB.read_text(encoding="utf-8"))
    ids = spec["model"]["vocab"]
    ids["a"], ids["b"] = ids["b"], ids["a"]
    run("compile", write_texts(["a"]), *MODEL, "-o", "first")
    run("compile", "corpus.jsonl", *MODEL, "--vocab", write("swapped.json", json.dumps(spec)), "-o", "second")
    (example,) = refuses("first", "second")["vocab-mismatch"]["examples"]
    assert (example["file"], example["detail"]) == ("second", "input_ids has another vocab than in first")


@pytest.mark.parametrize("pattern", ["manifest.json", "shard-*", "histogram-*"])
def test_a_damaged_source_is_refused_even_if_little_of_it_is_taken(pattern):
    numbered("a", 200), numbered("b", 200)
    path = next(Path("b").glob(pattern))
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    assert refuses("a:1000", "b:1", "--tokens", 50)["damaged"]["examples"][0]["file"] == str(path)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a:1 a:1 --dedup", "all its records are duplicates"),
        ("a:1 --validation 99.999%", "all that it has went to validation"),
        ("a --validation 0.001%", "holds out none of 3 records"),
        ("a --tokens 1", "no source gives an id"),
    ],
)
def test_an_empty_result(arguments, cause):
    compile_rows("a", [{"input_ids": [i] * 9} for i in range(3)])
    assert cause in refuses(*arguments.split())["empty"]["examples"][0]["detail"]


def test_strict_refuses_a_source_that_gives_nothing():
    numbered("a", 5)
    assert list(refuses("a", "a", "--dedup", "--strict")) == ["unused-source"]


IDS = {"input_ids": [4, 5, 6]}


@pytest.mark.parametrize(
    ("field", "row", "config"),
    [
        ("label", IDS | {"label": 1}, CLASSIFIER),
        ("labels", IDS | {"labels": [0, 1, 2]}, TAGGER),
        ("labels", IDS | {"labels": [4, 5]}, SEQ2SEQ),
        ("attention_mask", IDS | {"attention_mask": [1, 1, 0]}, None),
        ("seq_lengths", IDS | {"seq_lengths": [1, 2]}, None),
        ("start_positions", IDS | {"start_positions": 0, "end_positions": 1}, None),
        ("decoder_input_ids", IDS | {"decoder_input_ids": [4, 5, 6]}, None),
        ("bbox", IDS | {"bbox": [[0, 0, 1, 1]] * 3}, None),
        ("input_ids", {"input_ids": [[4], [5]], "label": 0}, CLASSIFIER | {"architectures": ["BertForMultipleChoice"]}),
        ("chosen_ids", {"chosen_ids": [4], "rejected_ids": [5]}, None),
    ],
)
def test_a_field_that_cannot_be_packed_is_named(field, row, config):
    compile_rows("a", [row], *(model(config) if config else ()))
    assert f"--pack cannot take {field}:" in fails("a", "--pack", 8)
    run("mix", "a", "-o", "out")
    assert records("out") == records("a")


def test_packed_rows_are_not_taken_for_the_texts_in_them():
    run("mix", numbered("a", 50), "--tokens", "1K", "--pack", 32, "-o", "rows")
    assert "rows is packed, so --validation could leave a text on both sides" in fails("rows", "--validation", "20%")
    assert "--dedup would miss" in fails("rows", "--dedup")


def test_labels_must_be_aligned_in_each_record_and_not_only_in_sum():
    compile_rows("a", [IDS | {"labels": [4, 5]}, IDS | {"labels": [4, 5, 6, 7]}])
    assert refuses("a", "--pack", 8)["length-mismatch"]["count"] == 2
    assert "--allow cannot" in fails("a", "--pack", 8, "--allow", "length-mismatch")


@pytest.mark.parametrize("field", ["labels", "completion_mask", "position_ids"])
def test_a_record_that_must_stay_whole_is_too_long(field):
    compile_rows("a", [{"input_ids": [4] * n, field: [1] * n} for n in (4, 5, 7)])
    finding = refuses("a", "--pack", 4)["too-long"]
    assert (finding["count"], finding["needs"], finding["examples"][0]["record"]) == (2, 7, 1)
    assert "--allow cannot" in fails("a", "--pack", 4, "--allow", "too-long")


def test_packing_may_not_take_a_records_only_target():
    compile_rows("a", [IDS | {"labels": [4, -100, -100]}, IDS | {"labels": [4, 5, 6]}])
    assert refuses("a", "--pack", 8)["no-targets"]["examples"][0]["record"] == 0


def test_rows_must_fit_the_position_table():
    compile_rows("a", [IDS], *model(DECODER))
    for flags in ([], ["--max-length", 13]):
        assert "longer than the 12 ids that the sources were compiled for" in fails("a", "--pack", 13, *flags)
    assert "the 12 ids that the model's position table takes" in fails("a", "--pack", 13, "--model", "model")
    assert "longer than the 5 ids that --max-length allows" in fails("a", "--pack", 6, "--max-length", 5)
    run("mix", "a", "--pack", 13, *model(DECODER, name="longer", n_positions=13), "-o", "out")


def test_a_model_without_a_position_table_takes_longer_rows():
    rotary = {"model_type": "llama", "architectures": ["LlamaForCausalLM"], "max_position_embeddings": 12}
    compile_rows("a", [{"input_ids": [4] * n} for n in (12, 12, 14)], *model(DECODER | rotary, n_positions=None))
    finding = run("mix", "a", "--pack", 24, "-o", "out", "--json").findings["too-long"]
    assert (finding["severity"], finding["count"]) == ("warning", 1)


def test_no_source_is_overwritten():
    numbered("a", 50)
    run("mix", "a", "--validation", "20%", "-o", "out")
    before = snapshot(".")
    assert "would overwrite the input a" in failure("mix", "a", "-o", "./a/", "--force")
    assert "would overwrite the input out/train" in failure(
        "mix", "out/train", "--validation=9%", "-o", "out", "--force"
    )
    assert "lies in the output of a compile" in failure("mix", "a", "-o", "a/mixed")
    assert "made without --validation" in failure("mix", "out/train", "--validation", "20%", "-o", "a", "--force")
    assert "made with --validation" in failure("mix", "a", "-o", "out", "--force")
    assert "--force replaces it" in failure("mix", "a", "--validation", "30%", "-o", "out")
    assert snapshot(".") == before and sorted(os.listdir("out")) == ["train", "validation"]


def test_the_folder_of_both_sets_is_no_dataset():
    run("mix", numbered("a", 50), "--validation", "20%", "-o", "out")
    for command in (["verify"], ["inspect"], ["mix", "-o", "again"]):
        assert "out holds two datasets; give its folder train or validation" in failure(*command, "out")


def test_a_full_disk_says_how_much_the_shuffle_needs():
    compile_rows("a", [{"input_ids": [1] * 494}] * 100)
    message = fails("a", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)))
    assert "the shuffle needs 100 kB of disk" in message and "new/out/.staging" in message
