"""`vocabc check data --model folder` says ok exactly where a step of the real Trainer runs."""

import dataclasses
import math
import random

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import run, write_jsonl
from tiny_models import CLASSES, END, PAD, POSITIONS, ROWS, SEGMENTS, TARGETS
from trainer_setups import FAILS, IMAGE, N_CHOICES, NAMES, REPAIRED, RUNS, SETUPS, noise

pytestmark = [pytest.mark.filterwarnings("ignore"), pytest.mark.usefixtures("frozen_imports")]

# ---- Changes to a setup's sound rows ----


def sound(setup):
    return setup.rows()


def length(n_ids):
    return lambda setup: setup.rows(n_ids)


def each(**columns):
    """Sets columns in every row, to a value or to a function of the row."""
    return lambda setup: [changed(row, columns) for row in setup.rows()]


def last(**columns):
    return lambda setup: [*setup.rows()[:-1], changed(setup.rows()[-1], columns)]


def changed(row, columns):
    return row | {name: value(row) if callable(value) else value for name, value in columns.items()}


def holding(column, value):
    return last(**{column: lambda row: [*row[column][:-2], value, row[column][-1]]})


def shortened(column):
    return each(**{column: lambda row: row[column][:-1]})


def per_id(value):
    return lambda row: [value] * len(row["input_ids"])


def axes(n_axes):
    return lambda row: [[*range(len(row["input_ids"]))]] * n_axes


def padded(setup):
    fillers = {"input_ids": PAD, "attention_mask": 0, "labels": -100}
    return [
        row | {name: (row[name] + [fillers[name]] * 9)[:12] for name in fillers if name in row} for row in setup.rows()
    ]


def cast(column, kind):
    return each(**{column: lambda row: [*map(kind, row[column])] if type(row[column]) is list else kind(row[column])})


def shifted(last_label):
    return each(labels=lambda row: [*row["labels"][1:], last_label])


def spoken(n_frames, labels, **columns):

    def make_rows(setup):
        n_samples = next(n for n in range(400) if setup.model._get_feat_extract_output_lengths(n) == n_frames)
        return each(input_values=lambda row: row["input_values"][:n_samples], labels=labels, **columns)(setup)

    return make_rows


def shaped(*shape):
    return noise(random.Random(0), *shape)


def in_a_batch(column):
    return each(**{column: lambda row: [row[column]]})


def renamed(column, name):
    return lambda setup: [{name if key == column else key: value for key, value in r.items()} for r in setup.rows()]


def without(*columns):
    return lambda setup: [{key: value for key, value in row.items() if key not in columns} for row in setup.rows()]


LEFTOVERS = {"text": "w7 w8", "idx": 7000, "id": "a1", "example_id": "a1", "overflow_to_sample_mapping": 3}
TOKENIZER_LEFTOVERS = {
    "special_tokens_mask": per_id(0),
    "offset_mapping": per_id([0, 900]),
    "word_ids": lambda row: [None, *range(len(row["input_ids"]) - 1)],
    "length": 8,
}
CONLL = {"tokens": ["w7", "w8"], "ner_tags": [0, 8], "pos_tags": [22, 42], "chunk_tags": [11, 21]}
SQUAD = {"question": "w7", "context": "w8", "answers": {"text": ["w8"], "answer_start": [0]}}
EMPTY = {"input_ids": [], "attention_mask": []}

TEXT = """causal causal-rotary completion positions masked classes classes-decoder classes-seq2seq pairs regression
    regression-decoder multi-label multi-label-unstated tags tags-decoder boxes seq2seq seq2seq-relative answers
    sft-masks"""
FIXED_POSITIONS = "causal completion masked classes classes-decoder classes-seq2seq pairs tags seq2seq answers choices"
CLASSIFIERS = "classes classes-decoder classes-seq2seq images sounds"
TARGETED = "completion seq2seq seq2seq-relative whisper ctc llava"

# The setups, the case's name, its rows, and what the Trainer does.
TABLE = [
    (" ".join(SETUPS), "sound", sound, RUNS),
    (TEXT, "leftovers", each(**LEFTOVERS, **TOKENIZER_LEFTOVERS), RUNS),
    ("choices ctc whisper images dpo reward", "leftovers", each(**LEFTOVERS), RUNS),
    ("causal masked classes tags completion answers", "padded to one length", padded, RUNS),
    (TEXT, "id past the table", holding("input_ids", ROWS), FAILS),
    ("causal classes", "negative id", holding("input_ids", -100), FAILS),
    ("causal classes", "null id", holding("input_ids", None), FAILS),
    ("causal classes", "no ids", last(input_ids=None), FAILS),
    ("completion answers", "ids as floats", cast("input_ids", float), REPAIRED),
    ("classes", "ids as strings", cast("input_ids", str), FAILS),
    (
        "causal classes seq2seq",
        "ids in a batch of one",
        each(input_ids=lambda row: [row["input_ids"]], attention_mask=lambda row: [row["attention_mask"]]),
        FAILS,
    ),
    (f"{FIXED_POSITIONS} dpo reward sft-packed", "longest", length(POSITIONS), RUNS),
    (f"{FIXED_POSITIONS} dpo reward sft-packed positions", "too long", length(POSITIONS + 1), FAILS),
    ("causal-rotary seq2seq-relative regression-decoder", "long, with no table", length(2 * POSITIONS), RUNS),
    ("regression", "longest", length(POSITIONS - 2), RUNS),
    ("regression", "too long", length(POSITIONS - 1), FAILS),
    ("classes masked", "short mask", last(attention_mask=[1]), FAILS),
    ("classes causal", "no mask", without("attention_mask"), RUNS),
    ("classes", "mask of booleans", cast("attention_mask", bool), RUNS),
    ("classes causal", "mask of zeros", last(attention_mask=per_id(0)), "the model is told to see none of it"),
    ("causal masked", "blank line", last(**EMPTY), RUNS),
    ("classes causal-rotary seq2seq-relative", "segments that it does not take", each(token_type_ids=per_id(1)), RUNS),
    # Language models
    ("causal causal-rotary masked sft-masks", "one of two classes left over", each(label=1, label_text="fear"), RUNS),
    (
        "causal masked",
        "one of five classes left over",
        each(label=4),
        "a classifier may start from this checkpoint; --no-label says that none does",
    ),
    ("sft-masks sft-packed", "one of five classes left over", each(label=4), RUNS),
    ("sft-masks", "a class name left over", each(label="fear"), RUNS),
    ("masked", "a class left over by run_mlm.py", each(label=4, special_tokens_mask=per_id(0)), RUNS),
    ("masked", "a name left over by run_mlm.py", each(label="fear", special_tokens_mask=per_id(0)), FAILS),
    ("positions", "a class beside the labels", each(label=4), RUNS),
    ("seq2seq", "a class beside the labels", each(label=1), FAILS),
    ("causal", "a class name left over", each(label="fear"), FAILS),
    ("causal masked", "tags left over", each(**CONLL), RUNS),
    (
        "causal seq2seq",
        "ids of another kind",
        each(document_ids=[70000]),
        "a model of the user's own may index a table with them",
    ),
    (TARGETED, "label past the head", holding("labels", ROWS), FAILS),
    ("completion seq2seq whisper", "label of -1", holding("labels", -1), FAILS),
    ("completion", "labels all ignored", each(labels=per_id(-100)), FAILS),
    ("completion", "one record ignored", last(labels=per_id(-100)), "in a batch of its own, its loss is NaN"),
    ("completion tags-decoder", "long labels", each(labels=lambda row: [*row["labels"], 0]), FAILS),
    ("completion positions llava", "labels shifted already", shifted(-100), "it learns to predict two ahead"),
    ("completion", "labels shifted, to the end", shifted(END), "it learns to predict two ahead"),
    ("seq2seq-stacked", "decoder inputs", each(decoder_input_ids=lambda row: [END, *row["labels"][:-1]]), RUNS),
    ("seq2seq-stacked", "unshifted inputs", each(decoder_input_ids=lambda row: row["labels"]), "it learns to copy"),
    ("positions", "short labels", shortened("labels"), FAILS),
    ("positions", "labels as floats", cast("labels", float), REPAIRED),
    ("seq2seq seq2seq-relative whisper ctc", "no labels", without("labels"), FAILS),
    ("seq2seq", "labels under another name", renamed("labels", "target"), FAILS),
    ("seq2seq", "labels as target_ids", renamed("labels", "target_ids"), FAILS),
    ("seq2seq", "labels as text", each(labels="w7 w8"), FAILS),
    ("seq2seq", "long labels", last(labels=[7] * POSITIONS + [END]), FAILS),
    ("seq2seq", "a translation left over", each(translation={"en": "w7", "fr": "w8"}, summary="w8"), RUNS),
    (
        "seq2seq",
        "a short decoder mask",
        each(decoder_attention_mask=[1, 1]),
        "the mask is padded, and so hides the rest of each target",
    ),
    ("positions", "position past the table", holding("position_ids", POSITIONS), FAILS),
    ("positions", "short positions", shortened("position_ids"), FAILS),
    ("sft-masks", "mask of zeros", each(completion_mask=per_id(0)), "its loss is 0, so nothing is learnt"),
    ("sft-masks", "short loss mask", shortened("completion_mask"), FAILS),
    ("sft-packed", "lengths that do not add up", last(seq_lengths=[3, 3]), "the positions are wrong"),
    ("dpo reward", "id past the table", holding("rejected_ids", ROWS), FAILS),
    ("dpo reward", "one side alone", without("rejected_ids"), FAILS),
    ("reward", "margins", each(margin=0.5, score_chosen=8, chosen="w7", rejected="w8"), RUNS),
    # Classifiers
    (CLASSIFIERS, "class past the head", last(label=CLASSES), FAILS),
    (CLASSIFIERS, "class of -1", last(label=-1), FAILS),
    ("classes images choices regression", "null label", last(label=None), FAILS),
    ("classes images", "classes as floats", cast("label", float), REPAIRED),
    ("classes images", "classes as names", each(label=lambda row: NAMES[row["label"]]), REPAIRED),
    ("classes", "classes as digits", cast("label", str), FAILS),
    ("classes images choices regression", "label under another name", renamed("label", "target"), FAILS),
    ("classes choices regression", "no label", without("label"), FAILS),
    ("classes choices", "as labels", renamed("label", "labels"), RUNS),
    ("classes", "as label_ids", renamed("label", "label_ids"), RUNS),
    ("classes", "label_text", each(label_text="fear", label_coarse=40), RUNS),
    ("classes classes-decoder", "class in a list", each(label=lambda row: [row["label"]]), RUNS),
    ("classes classes-decoder classes-seq2seq", "a class for each id", each(label=per_id(1)), FAILS),
    ("classes", "two classes each", each(label=[0, 3]), FAILS),
    ("classes", "classes all ignored", each(label=-100), FAILS),
    ("classes-seq2seq", "two end tokens", holding("input_ids", END), FAILS),
    ("pairs", "segment past the table", holding("token_type_ids", SEGMENTS), FAILS),
    ("pairs", "short segments", shortened("token_type_ids"), FAILS),
    ("regression regression-decoder", "whole scores", cast("label", int), RUNS),
    ("regression", "score in a list", each(label=lambda row: [row["label"]]), RUNS),
    ("regression", "two scores", each(label=[0.5, 1.5]), FAILS),
    ("multi-label", "integers", cast("labels", int), REPAIRED),
    ("multi-label-unstated", "integers", cast("labels", int), FAILS),
    ("multi-label", "booleans", cast("labels", bool), REPAIRED),
    ("multi-label multi-label-unstated", "too few", shortened("labels"), FAILS),
    ("multi-label", "lists of classes", each(labels=[0, 3]), FAILS),
    ("multi-label", "not a probability", holding("labels", 3.0), "its loss falls without bound"),
    ("tags tags-decoder tags-seq2seq boxes", "words and their tags", each(**CONLL), RUNS),
    ("tags tags-decoder tags-seq2seq boxes", "tag past the head", holding("labels", CLASSES), FAILS),
    ("tags", "tags for words", shortened("labels"), "the collator pads them, so each tag is on the wrong token"),
    ("tags", "tags under another name", renamed("labels", "ner_tags"), FAILS),
    ("tags boxes", "one class each", each(labels=1), FAILS),
    ("tags", "tags all ignored", each(labels=per_id(-100)), FAILS),
    ("boxes", "box past the table", holding("bbox", [0, 0, 1024, 9]), FAILS),
    ("boxes", "swapped corners", holding("bbox", [9, 9, 0, 0]), FAILS),
    ("boxes", "boxes for words", shortened("bbox"), FAILS),
    ("boxes", "boxes as floats", each(bbox=per_id([0.0, 0.0, 9.0, 9.0])), REPAIRED),
    ("boxes", "boxes under another name", renamed("bbox", "bboxes"), "the model is given boxes of zeros"),
    # Answers and choices
    ("answers", "questions left over", each(**SQUAD), RUNS),
    ("answers", "no spans", without("start_positions", "end_positions"), FAILS),
    ("answers", "no end", without("end_positions"), FAILS),
    ("answers", "spans all past the ids", each(start_positions=20, end_positions=21), FAILS),
    ("answers", "one span past the ids", last(end_positions=20), "the loss skips that answer"),
    ("answers", "swapped span", last(start_positions=5), "no answer ends before it starts"),
    ("answers", "null span", last(start_positions=None), FAILS),
    ("answers", "spans as floats", cast("start_positions", float), REPAIRED),
    ("choices", "label past the choices", last(label=N_CHOICES), FAILS),
    ("choices", "id past the table", last(input_ids=lambda row: [[ROWS, *ids[1:]] for ids in row["input_ids"]]), FAILS),
    (
        "choices",
        "a choice missing",
        last(input_ids=lambda row: row["input_ids"][1:], attention_mask=lambda row: row["attention_mask"][1:]),
        FAILS,
    ),
    # Sound and pictures
    (
        "ctc",
        "blank in a target",
        holding("labels", PAD),
        "CTC takes the id for a gap, so that character is never learnt",
    ),
    ("ctc ctc-adapter", "a frame for each label", spoken(12, [7, 8] * 6), RUNS),
    ("ctc ctc-adapter", "a frame too few", spoken(11, [7, 8] * 6), FAILS),
    ("ctc", "no frame between equal labels", spoken(10, [7] * 6), FAILS),
    ("ctc", "a frame between equal labels", spoken(11, [7] * 6 + [-100] * 2, input_length=110), RUNS),
    ("ctc", "too short by input_length", spoken(11, [7, 8] * 6, input_length=110), FAILS),
    ("ctc", "input_length in seconds", spoken(12, [7, 8] * 6, input_length=2.0), RUNS),
    ("ctc", "as long as a mask", spoken(10, [7]), RUNS),
    ("ctc", "shorter than a mask", spoken(9, [7]), FAILS),
    ("ctc", "input_length from before a cut", spoken(11, [7, 8] * 6, input_length=400), FAILS),
    ("sounds", "shorter than a mask", each(input_values=shaped(90)), FAILS),
    ("sounds", "as long as a mask", each(input_values=shaped(100)), RUNS),
    ("sounds", "audio in a batch of one", in_a_batch("input_values"), FAILS),
    ("ctc sounds", "two channels", each(input_values=shaped(2, 400)), FAILS),
    ("ctc", "audio as integers", cast("input_values", round), FAILS),
    ("ctc", "NaN in the audio", holding("input_values", math.nan), FAILS),
    ("ctc", "null in the audio", holding("input_values", None), FAILS),
    ("ctc", "audio as input_features", renamed("input_values", "input_features"), FAILS),
    ("whisper", "another checkpoint's mel bins", each(input_features=shaped(5, 12)), FAILS),
    ("whisper", "audio not padded", each(input_features=shaped(4, 11)), FAILS),
    ("whisper", "one clip not cut", last(input_features=shaped(4, 13)), FAILS),
    ("whisper", "a short row", holding("input_features", shaped(11)), FAILS),
    ("whisper", "no audio", last(input_features=None), FAILS),
    ("images images-any-size", "a grey picture", last(pixel_values=shaped(1, 4, 4)), FAILS),
    ("images", "another size", each(pixel_values=shaped(3, 6, 6)), FAILS),
    ("images", "channels last", each(pixel_values=shaped(4, 4, 3)), FAILS),
    ("images", "pictures in a batch of one", in_a_batch("pixel_values"), FAILS),
    ("images-any-size", "another size", each(pixel_values=shaped(3, 32, 40)), RUNS),
    ("images-any-size", "two sizes", last(pixel_values=shaped(3, 32, 40)), FAILS),
    ("whisper", "longest", length(TARGETS), RUNS),
    ("whisper", "too long", length(TARGETS + 1), FAILS),
    ("llava qwen2-vl", "a placeholder too many", holding("input_ids", IMAGE), FAILS),
    ("llava", "an image too many", last(images=["a.png", "b.png"]), FAILS),
    ("qwen2-vl", "positions on three axes", each(position_ids=axes(3)), RUNS),
    ("qwen2-vl", "positions on four axes", each(position_ids=axes(4)), RUNS),
    ("qwen2-vl positions", "positions on two axes", each(position_ids=axes(2)), FAILS),
    ("qwen2-vl", "short axes", each(position_ids=[[0, 1]] * 3), FAILS),
    ("positions", "positions on three axes", each(position_ids=axes(3)), FAILS),
    ("qwen2-vl", "a larger grid", last(image_grid_thw=[[1, 4, 6]]), FAILS),
]
CASES = [
    pytest.param(SETUPS[setup], make_rows, verdict, id=f"{setup}: {name}")
    for setups, name, make_rows, verdict in TABLE
    for setup in setups.split()
]


def check(rows, *flags):
    """The outcomes for the rows as Parquet and as JSONL."""
    pq.write_table(pa.Table.from_pylist(rows), "data.parquet")
    return [run("check", data, *flags, status=(0, 1, 2)) for data in ("data.parquet", write_jsonl(rows))]


@pytest.mark.parametrize(("setup", "make_rows", "verdict"), CASES)
def test_the_verdict_is_the_trainers(setup, make_rows, verdict, saved):
    rows = make_rows(setup)
    failure = setup.failure(datasets.Dataset.from_list(rows))
    outcomes = check(rows, "--model", saved(setup))
    assert bool(failure) == (verdict in (FAILS, REPAIRED)), failure
    for outcome in outcomes:
        assert (outcome.status == 0) == (verdict in (RUNS, REPAIRED)), f"{failure}\n{outcome.stderr}"
        assert ("fits-only-compiled" in outcome.stderr) == (verdict == REPAIRED)
    if verdict == REPAIRED and setup.model.main_input_name == "input_ids":
        assert not setup.failure(exported(saved(setup)))


@pytest.mark.parametrize(("name", "column"), [("ctc", "input_values"), ("whisper", "input_features")])
def test_speech_in_a_batch_of_one_needs_the_collator_that_unpacks_it(name, column, saved):
    setup, rows = SETUPS[name], in_a_batch(column)(SETUPS[name])
    dataset, pad = datasets.Dataset.from_list(rows), setup.collator(None)
    assert setup.failure(dataset)
    assert not setup.failure(dataset, data_collator=lambda some: pad([row | {column: row[column][0]} for row in some]))
    for outcome in check(rows, "--model", saved(setup), "--json"):
        (condition,) = outcome.report["conditions"]
        assert outcome.status == 0 and "batch of one" in condition


@pytest.mark.parametrize("name", ["causal", "masked"])
def test_no_label_says_that_a_class_is_left_over(name, saved):
    rows = each(label=CLASSES)(SETUPS[name])
    assert not SETUPS[name].failure(datasets.Dataset.from_list(rows))
    assert [outcome.status for outcome in check(rows, "--model", saved(SETUPS[name]), "--no-label")] == [0, 0]


def exported(model):
    run("compile", "corpus.jsonl", "--model", model, "-o", "out")
    run("export", "out", "--format", "arrow", "-o", "exported")
    return datasets.load_from_disk("exported")


@pytest.mark.parametrize("name", [*TEXT.split(), "choices", "sft-packed", "dpo", "reward"])
def test_compiled_data_trains(name, saved):
    write_jsonl(each(**LEFTOVERS)(SETUPS[name]))
    assert not SETUPS[name].failure(exported(saved(SETUPS[name])))


WITH_CLASSES = ["classes", "classes-decoder", "classes-seq2seq", "pairs", "multi-label", "tags", "tags-decoder"]

# A tutorial gives from_pretrained the number of classes, and --head-size stands for that.
NEW_HEADS = {
    **dict.fromkeys(WITH_CLASSES, ("--head-size", CLASSES)),
    **dict.fromkeys(("regression", "regression-decoder"), ("--head-size", 1, "--task", "regression")),
    **dict.fromkeys(("answers", "choices", "reward"), ()),
}


@pytest.mark.parametrize("name", NEW_HEADS)
def test_sound_data_fits_the_checkpoint_that_a_tutorial_starts_from(name, saved):
    for outcome in check(
        each(**LEFTOVERS)(SETUPS[name]), "--model", saved(SETUPS[name], "pretrained"), *NEW_HEADS[name]
    ):
        assert outcome.status == 0, outcome.stderr


@pytest.mark.parametrize(
    ("name", "make_rows"),
    [
        ("classes", last(label=CLASSES)),
        ("classes-decoder", last(label=CLASSES)),
        ("classes", renamed("label", "target")),
        ("multi-label", shortened("labels")),
        ("tags", holding("labels", CLASSES)),
        ("tags-decoder", holding("labels", CLASSES)),
        ("answers", each(start_positions=20, end_positions=21)),
        ("choices", last(label=N_CHOICES)),
    ],
)
def test_faulty_data_does_not(name, make_rows, saved):
    for outcome in check(make_rows(SETUPS[name]), "--model", saved(SETUPS[name], "pretrained"), *NEW_HEADS[name]):
        assert outcome.status != 0, outcome.stderr


def test_a_checkpoint_is_not_passed_with_its_labels_under_another_name(saved):
    setup = SETUPS["classes"]
    rows = renamed("label", "target")(setup)
    assert setup.failure(datasets.Dataset.from_list(rows))
    assert [outcome.status for outcome in check(rows, "--model", saved(setup, "pretrained"))] == [1, 1]


@pytest.mark.parametrize("name", ["tags", "tags-decoder", "tags-seq2seq"])
@pytest.mark.parametrize(("n_tags", "verdict"), [(2, RUNS), (3, FAILS)])
def test_tags_must_fit_the_head_that_a_checkpoint_gets_by_default(name, n_tags, verdict, saved):
    setup = dataclasses.replace(SETUPS[name], settings={})
    rows = each(labels=lambda row: [min(tag, n_tags - 1) for tag in row["labels"]])(setup)
    assert bool(setup.failure(datasets.Dataset.from_list(rows))) == (verdict == FAILS)
    for outcome in check(rows, "--model", saved(setup, "pretrained")):
        assert outcome.status == (verdict == FAILS), outcome.stderr
