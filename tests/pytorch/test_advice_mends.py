"""The Python that a finding prints, run on real models and datasets, ends the crash."""

import datasets
import pytest
import torch
import transformers
from support import refusal, write_jsonl

SIZES = {"vocab_size": 20, "hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 4}


def loss(names):
    (row,) = names["dataset"]
    return names["model"](**{key: torch.tensor([value]) for key, value in row.items()}).loss


@pytest.mark.parametrize(
    "model_class, changes, row, hint",
    [
        ("BertForMaskedLM", {}, {"input_ids": [1, 20], "labels": [1, 20]}, "off-by-one"),
        ("BertModel", {}, {"input_ids": [1], "labels": 4}, "default-head"),
        ("BertForTokenClassification", {"num_labels": 3}, {"input_ids": [1] * 4, "labels": [0, 1, 2, 3]}, "off-by-one"),
        ("BertForMaskedLM", {}, {"input_ids": [1] * 3, "labels": [1, -1, -100]}, "ignore-index"),
        (
            "BertForMaskedLM",
            {"type_vocab_size": 1},
            {"input_ids": [1], "token_type_ids": [1], "labels": [1]},
            "off-by-one",
        ),
    ],
)
def test_the_printed_python_ends_the_crash(model_class, changes, row, hint):
    getattr(transformers, model_class)(transformers.BertConfig(**SIZES, **changes)).save_pretrained("model")
    loader = getattr(transformers, "BertForSequenceClassification" if model_class == "BertModel" else model_class)
    names = {"model": loader.from_pretrained("model"), "dataset": datasets.Dataset.from_list([row])}
    with pytest.raises(IndexError):
        loss(names)

    finding = refusal("verify", write_jsonl([row]), "--model", "model")["id-range"]
    assert finding["hint"] == hint
    (line,) = finding["help"].split("\n")[1:]
    names |= {
        name: getattr(transformers, name)
        for name in dir(transformers)
        if name.startswith("AutoModelFor") and name in line
    }
    exec(line, names)
    assert loss(names).isfinite()
