"""With the settings that export prints, TRL learns from packed rows what it would from each sequence on its own."""

import random

import datasets
import pytest
import torch
import transformers
import trl
import vocabc
from support import VOCAB
from tiny_models import END, ROWS, build

rng = random.Random(0)
PACKS = [[[*rng.choices(range(3, ROWS), k=n), END] for n in lengths] for lengths in [(600, 3, 500), (9, 20)]]


def targets(ids):
    return [0, 0, *[1] * (len(ids) - 2)]


def labels(ids):
    return [i if is_target else -100 for i, is_target in zip(ids, targets(ids), strict=True)]


def packed(per_sequence):
    return [sum(map(per_sequence, pack), []) for pack in PACKS]


def loss_apart(model, labels_of):
    total = n_targets = 0
    for ids in sum(PACKS, []):
        n_here = sum(label != -100 for label in labels_of(ids)[1:])
        total += model(torch.tensor([ids]), labels=torch.tensor([labels_of(ids)])).loss.item() * n_here
        n_targets += n_here
    return total / n_targets


def first_loss(model, dataset, settings):
    def config(**settings):
        quiet = {"use_cpu": True, "bf16": False, "report_to": [], "save_strategy": "no"}
        return trl.SFTConfig("run", max_steps=1, learning_rate=0, **quiet, **settings)

    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(VOCAB), eos_token="#", pad_token="#")
    arguments = eval(settings, {"SFTConfig": config})
    return trl.SFTTrainer(model, arguments, train_dataset=dataset, processing_class=tokenizer).train().training_loss


@pytest.mark.parametrize("column", [None, "labels", "completion_mask", "assistant_masks", "loss_mask"])
def test_the_printed_settings_train_on_the_sequences_apart(column):
    model = build("llama", initializer_range=0.5, max_position_embeddings=2048)
    rows = {"input_ids": packed(list), "seq_lengths": [list(map(len, pack)) for pack in PACKS]}
    if column:
        rows[column] = packed(labels if column == "labels" else targets)
    vocabc.compile(rows, "out", model=model)
    settings = vocabc.export("out", "train.parquet", format="parquet").output["trl_config"]
    dataset = datasets.Dataset.from_parquet("train.parquet", cache_dir="cache")
    if "# and" in settings:
        dataset = eval(settings.split("# and")[1])
    expected = loss_apart(model, labels if column else list)
    assert first_loss(model, dataset, settings) == pytest.approx(expected, rel=1e-4)
    if column == "completion_mask":
        assert first_loss(model, dataset, "SFTConfig(max_length=None)") != pytest.approx(expected, rel=1e-4)
