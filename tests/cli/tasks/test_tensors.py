"""Sounds and pictures are set against the tensor that the model takes."""

import json
import math

import pyarrow as pa
import pytest
from small_models import model
from support import refusal, run, write_jsonl

CLASSIFIER = {"architectures": ["ViTForImageClassification"], "num_labels": 2, "num_channels": 1}
VIT, RESNET = CLASSIFIER | {"model_type": "vit", "image_size": 2}, CLASSIFIER | {"model_type": "resnet"}
PICTURE = [[[0.5, 0.5], [0.5, 0]]]


def pictures(*values, column="pixel_values"):
    return write_jsonl({column: value, "label": 0} for value in values)


@pytest.mark.parametrize(
    "value, detail",
    [
        (PICTURE * 3, "has the shape [3, 2, 2], and the model takes [1, 2, 2]"),
        ([PICTURE], "has the shape [1, 1, 2, 2]"),
        ([], "has the shape [0]"),
        ([[[0.5, 0.5], [0.5]]], "has rows of unequal lengths"),
        ([[[0.5, 0.5], 0.5]], "has rows of unequal lengths"),
        ([[[0.5, 0.5], [0.5, None]]], "holds a value that is no number"),
        ([[[[[[[0.5]]]]]]], "holds a value that is no number"),
        ([[[0.5, 0.5], [0.5, -math.inf]]], "holds NaN or an infinity"),
        ([[[0, 255], [0, 255]]], "holds integers"),
        ("a.png", "is a string, not a list"),
        (None, "is null, not a list"),
    ],
)
def test_a_faulty_picture_after_a_sound_one(value, detail):
    (example,) = refusal("check", pictures(PICTURE, value), *model(VIT))["bad-tensor"]["examples"]
    assert example["record"] == 1 and detail in example["detail"]


def test_floats_where_rows_belong_in_an_arrow_union():
    """Arrow's lists of floats are given by their lengths alone."""
    kinds, offsets = pa.array([0, 1], pa.int8()), pa.array([0, 0], pa.int32())
    channels = pa.UnionArray.from_dense(kinds, offsets, [pa.array(PICTURE), pa.array([[0.5, 0.5]])])
    rows = pa.table({"pixel_values": pa.ListArray.from_arrays([0, 2], channels), "label": [0]})
    with pa.ipc.new_stream("pictures.arrow", rows.schema) as writer:
        writer.write(rows)
    found = refusal("check", "pictures.arrow", *model(VIT | {"num_channels": 2}))["bad-tensor"]
    assert "has rows of unequal lengths" in found["examples"][0]["detail"]


def test_a_sound_picture_is_listed_as_read():
    report = run("check", pictures(PICTURE), *model(VIT), "--json").report
    assert report["columns"] == {"read": ["pixel_values", "label"], "left_out": []} and not report["conditions"]


def test_a_tensor_under_another_models_name_is_missing():
    found = refusal("check", pictures(PICTURE, column="input_values"), *model(VIT))["bad-tensor"]
    assert '"pixel_values" is missing' in found["examples"][0]["detail"]


def test_pictures_of_any_size_must_agree_and_small_ones_are_a_condition():
    large = [[[0.5] * 32] * 32]
    assert not run("check", pictures(large), *model(RESNET), "--json").report["conditions"]
    assert "[1, 2, 2]" in run("check", pictures(PICTURE), *model(RESNET), "--json").report["conditions"][0]
    assert "first record" in json.dumps(refusal("check", pictures(large, PICTURE), *model(RESNET))["bad-tensor"])


@pytest.mark.parametrize(
    "config, value, reason",
    [(VIT, {"path": "a.png"}, "it holds no lists"), (VIT | {"model_type": "new"}, PICTURE, "the model's is not known")],
)
def test_a_note_says_what_was_not_checked(config, value, reason):
    assert f'"pixel_values" was not checked, since {reason}' in run("check", pictures(value), *model(config)).stderr
