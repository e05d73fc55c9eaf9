"""The last line of a pass states all that the pass takes for granted, as do the page and the JSON."""

import json
from pathlib import Path

import pytest
from small_models import DECODER, MASKED, SEQ2SEQ, ids, labelled, model
from support import run, write, write_jsonl, write_texts


def ending(*args):
    """The last line, once the page and the JSON are seen to agree with it."""
    outcome = run(*args, "--json", "--html", "page.html")
    *_, next_step, last = outcome.stderr.splitlines()
    assert last.startswith("ok: ") and next_step.startswith("If training still crashes")
    clauses = ", and ".join(outcome.report["conditions"])
    assert last.partition("; but it trains only if ")[2] == clauses
    assert ("It trains only if " + clauses in Path("page.html").read_text()) == bool(clauses)
    return last


def test_a_plain_pass_has_none():
    assert ending("check", labelled([0, 1, 2]), *model()) == "ok: every id fits, in 3 records"


@pytest.mark.parametrize(
    "labels, flags, said",
    [
        ([1, 2, 3], ["--classes", "1,2,3"], "new numbers"),
        ([0, -1], ["--ignore-index=-1"], "-100"),
        ([0, 9], ["--drop-bad"], "dropped"),
        ([0, 1], ["--max-length", 3, "--truncate"], "truncated"),
    ],
)
def test_a_repair_is_a_condition_unless_it_is_written(labels, flags, said):
    job = labelled(labels), *model(), *flags
    assert said in ending("check", *job)
    assert said in ending("check", *job, "--strict", "--allow", "fits-only-compiled,dropped,truncated,unused-class")
    assert "only if" not in ending("compile", *job, "-o", "out")


def test_an_allowed_error_is_a_condition_and_an_allowed_warning_is_not():
    assert "too-long" in ending("check", write_texts(["a " * 20]), *model(), "--allow", "too-long")
    assert "only if" not in ending("check", labelled([0]), *model(), "--strict", "--allow", "unused-class")


def test_a_refusal_has_none():
    command = "check", labelled([0, 1, 9]), *model(), "--max-length", 3, "--allow", "too-long", "--json"
    assert run(*command, status=1).report["conditions"] == []


@pytest.mark.parametrize(
    "text, said",
    [("text,label\na,1.0\n", "floats"), ("text,label\nNA,1\n", "None"), ('{"text": "a", "label": 1.0}', "floats")],
)
def test_a_value_that_datasets_loads_as_another_type(text, said):
    corpus = write("corpus.csv" if text.startswith("text") else "corpus.jsonl", text)
    assert said in ending("check", corpus, *model())
    assert "only if" not in ending("compile", corpus, *model(), "-o", "out")


def test_texts_that_load_as_booleans_or_timestamps():
    assert "booleans" in ending("check", write("corpus.csv", "text,label\nTrue,0\nfalse,1\n"), *model())
    assert "timestamps" in ending("check", write_jsonl([{"text": "2020-01-01", "label": 0}]), *model())


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize(
    "first, later, loads",
    [
        ([{"tags": []}], {"tags": ["a"]}, False),
        ([{"tags": []}, {"tags": ["a"]}], {"tags": ["b"]}, True),
        ([{"a": 1}], {"a": 1, "b": 2}, False),
        ([[1, 2, 3]], [1, 0.5, 3], False),
        ([[1, 0.5, 3]], [0.5], True),
        ([{"a": 1}], dict.fromkeys(range(300), 1), False),
        ([{i: 1} for i in range(300)], dict.fromkeys(range(300, 600), 1), True),
        ([{"a": 1}, {"c": 1}], {"a": 1, "b": 2}, True),
    ],
)
def test_a_change_inside_a_column_after_the_first_batch(first, later, loads, threads):
    notes = [note for note in first for _ in range(1200 // len(first))] + [later]
    corpus = write_jsonl([{"text": "a", "label": 0, "note": note, "padding": " " * 10_000} for note in notes])
    assert ("changes its type" not in ending("check", corpus, *model(), "--threads", threads)) == loads


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize(
    "first, later, said",
    [
        (0.5, 2**53, ""),
        (0.5, 2**53 + 1, "changes its type"),
        (2**63, 1, ""),
        (2**63, -1, "changes its type"),
        (0.5, "1e", "changes its type"),
        ("a", 2**64, "past 64 bits"),
    ],
)
def test_numbers_after_the_first_batch_of_a_table(first, later, said, threads):
    rows = [f"a,0,{note},{'p' * 200}\n" for note in [first] * 10_000 + [later]]
    last = ending("check", write("a.csv", "text,label,note,padding\n" + "".join(rows)), *model(), "--threads", threads)
    assert said in last and ("only if" in last) == bool(said)


def test_a_folder_has_the_types_of_its_training_split():
    def said(train, test):
        for split, note in ("train", train), ("test", test):
            write_jsonl([{"text": "a", "label": 0, "note": note}], f"set/{split}.jsonl")
        return ending("check", "set", *model())

    assert "only if" not in said(0.5, 1) and "changes its type" in said(1, 0.5)


def test_packing_is_a_condition_only_past_a_position_table():
    packs, corpus = "the trainer packs or cuts the records to 12 ids", write_texts(["a " * 13])
    assert ending("check", corpus, *model(DECODER)).endswith(packs)
    assert ending("compile", corpus, *model(DECODER), "-o", "out").endswith(packs)
    assert ending("verify", "out", *model(DECODER)).endswith(packs)
    assert ending("verify", "out").endswith(packs)
    assert "only if" not in ending("verify", "out", "--max-length", 13)
    rotary = model(DECODER, model_type="llama", architectures=["LlamaForCausalLM"], max_position_embeddings=12)
    assert "only if" not in ending("check", corpus, *rotary)


@pytest.mark.parametrize("n_ids", [12, 13])
def test_packed_rows(n_ids):
    last = ending("check", write_jsonl([{"input_ids": ids("a " * n_ids)}]), *model(DECODER), "--packed")
    assert ("the trainer packs" in last) == (n_ids > 12)


@pytest.mark.parametrize(
    ("columns", "flags"),
    [({}, ["--packed"]), ({"seq_lengths": [7, 6]}, []), ({"position_ids": [*range(7), *range(6)]}, [])],
)
def test_verify_repeats_the_conditions_of_a_compile(columns, flags):
    corpus = write_jsonl([{"input_ids": ids("a " * 13), **columns}])
    said = ending("compile", corpus, *model(DECODER), *flags, "-o", "out").partition("only if")[2]
    assert bool(said) == bool(flags) and ending("verify", "out").partition("only if")[2] == said


def test_records_of_one_id_must_be_joined():
    def said(*texts):
        return ending("check", write_jsonl([{"input_ids": ids(text)} for text in texts]), *model(DECODER))

    assert "joins the records" in said("a", "b") and "only if" not in said("a b", "b a")


def test_several_folders_must_fit_the_shortest_position_table():
    for name, n_positions in ("long", 20), ("short", 12):
        run("compile", write_texts(["a " * 13]), *model(DECODER, n_positions=n_positions), "-o", name)
    assert ending("verify", "long", "short").endswith("to 12 ids")


WEB = {"text": "a b", "id": 1, "url": "u", "meta": {"set": "c"}, "timestamp": "t"}


@pytest.mark.parametrize("config", [DECODER, MASKED], ids=["causal", "masked"])
def test_a_column_that_may_hold_labels(config):
    def said(*flags, **columns):
        return ending("check", write_jsonl([WEB | columns]), *model(config), "--strict", *flags).partition("only if")[2]

    assert not said() and not said("--no-label", score=3)
    assert said(score=3, genre="g").endswith('from the text alone, and not from "score" or "genre"')
    assert said(**{f"\x1b{n}": n for n in range(9)}).endswith(r'"\x1b2" or another column')


def test_an_encoder_decoder_needs_targets():
    assert "adds the labels" in ending("compile", write_jsonl([WEB]), *model(SEQ2SEQ), "-o", "out")
    assert "adds the labels" in ending("verify", "out", "--model", "model")
    command = "check", write_jsonl([WEB | {"summary": "a"}]), "--model", "model"
    assert "--target" in run(*command, "--json", status=1).findings["unchecked-column"]["help"]
    assert "only if" not in ending(*command, "--no-label") + ending(*command, "--target", "summary")


@pytest.mark.parametrize("config", [{"vocab_size": 99}, {"model_type": "trocr", "vocab_size": 99}], ids=str)
def test_labels_may_be_shifted_for_a_model_that_does_not_shift_them(config):
    corpus = write_jsonl([{"input_ids": [50, 60, 70, 80], "labels": [60, 70, 80, 90]}])
    assert "only if" not in ending("check", corpus, "--model", write("config.json", json.dumps(config)))


def test_an_encoder_has_no_decoder_for_targets():
    assert "a decoder" in ending("check", write_jsonl([WEB]), *model(MASKED), "--target", "url")


def test_a_compiled_folder_without_the_labels_of_a_classifier():
    run("compile", write_texts(["a b"]), *model(), "--no-label", "-o", "out")
    assert "adds the labels" in ending("verify", "out", "--model", "model")


def test_the_columns_left_out_are_named_as_text():
    corpus = write_jsonl([{"<b>\x1b": "x", "text": "a", "note": "y", "label": 0}])
    outcome = run("compile", corpus, *model(), "-o", "out", "--json", "--html", "page.html")
    assert outcome.report["columns"] == {"read": ["text", "label"], "left_out": ["<b>\x1b", "note"]}
    assert '"note"' in outcome.stderr and "\x1b" not in outcome.stderr
    assert "&lt;b&gt;" in Path("page.html").read_text()
    assert run("verify", "out", "--json").report["columns"] == {"read": ["input_ids", "labels"], "left_out": []}
