"""A model learns from the rows that `mix` packs just what it would from each record on its own."""

import random

import pytest
import torch
import vocabc
from tiny_models import END, ROWS, build


def mean_loss(model, rows):
    """Over all targets, for a loop that gives the model each row's fields as they are."""
    total = n_targets = 0
    for row in rows:
        batch = {name: torch.tensor(row[name])[None] for name in ("input_ids", "labels", "position_ids")}
        n_here = (batch["labels"][0, 1:] != -100).sum().item()
        total += model(**batch, use_cache=False).loss.item() * n_here
        n_targets += n_here
    return total / n_targets


@pytest.mark.parametrize("family", ["gpt2", "llama"])
def test_no_sequence_is_learnt_from_its_neighbour(family):
    rng = random.Random(0)
    model = build(family, initializer_range=0.5).eval()
    texts = [[*rng.choices(range(3, ROWS), k=rng.randint(1, 6)), END] for _ in range(20)]
    records = [{"input_ids": ids, "labels": ids, "position_ids": list(range(len(ids)))} for ids in texts]
    vocabc.compile(records, "records", model=model)
    assert vocabc.mix("records", "packed", pack=16).records < 10
    assert mean_loss(model, vocabc.open("packed")) == pytest.approx(mean_loss(model, records), rel=1e-4)
