"""Windows, used as docs/reference/python.md shows: a model learns what it would from each record on its own."""

import itertools
import pickle
import random

import pytest
import torch
import transformers
import vocabc
from tiny_models import END, POSITIONS, ROWS, build
from torchdata.stateful_dataloader import StatefulDataLoader

rng = random.Random(0)
RECORDS = [[*rng.choices(range(3, ROWS), k=rng.randint(0, 25)), END] for _ in range(60)]


def windows_for(model, **options):
    vocabc.compile({"input_ids": RECORDS[:7]}, "a", model=model)
    vocabc.compile({"input_ids": RECORDS[7:]}, "b", model=model)
    return vocabc.open(["a", "b"]).windows(POSITIONS, labels=True, **options)


def pieces(n_windows):
    """The records, cut where the first windows end."""
    places = enumerate((number, i) for number, ids in enumerate(RECORDS) for i in ids)
    groups = itertools.groupby(places, lambda place: (place[0] // POSITIONS, place[1][0]))
    return [[i for _, (_, i) in group] for (window, _), group in groups if window < n_windows]


def mean_loss(model, sequences):
    tensors = [torch.tensor([ids]) for ids in sequences if len(ids) > 1]
    total = sum(model(ids, labels=ids).loss.item() * (ids.numel() - 1) for ids in tensors)
    return total / sum(ids.numel() - 1 for ids in tensors)


def sensitive(model_type):
    """With weights so large that the context changes the loss, and no dropout."""
    return build(model_type, initializer_range=0.5, attn_pdrop=0, embd_pdrop=0, resid_pdrop=0)


def trainers_first_loss(model, windows):
    arguments = transformers.TrainingArguments(
        "run", max_steps=1, per_device_train_batch_size=len(windows), use_cpu=True, save_strategy="no"
    )
    return transformers.Trainer(model, arguments, train_dataset=windows).train().training_loss


@pytest.mark.parametrize("model_type", ["gpt2", "llama"])
def test_with_positions_the_loss_is_that_of_the_records_apart(model_type):
    model = sensitive(model_type)
    windows = windows_for(model, position_ids=True)
    expected = pytest.approx(mean_loss(model, pieces(len(windows))), rel=1e-5)
    (batch,) = torch.utils.data.DataLoader(windows, batch_size=len(windows))
    assert model(**batch, use_cache=False).loss.item() == expected
    assert model(input_ids=batch["input_ids"], labels=batch["labels"]).loss.item() != expected
    assert trainers_first_loss(model, windows) == expected


def test_without_positions_every_end_token_is_learned():
    model = sensitive("gpt2")
    windows = windows_for(model)
    joined = torch.tensor(sum(RECORDS, [])[: len(windows) * POSITIONS]).view(-1, POSITIONS)
    batch = transformers.default_data_collator(windows[:])
    assert torch.equal(batch["labels"], joined) and END in joined
    assert model(**batch).loss.item() == pytest.approx(mean_loss(model, joined.tolist()), rel=1e-5)


@pytest.mark.parametrize("n_workers, n_epochs_before", [(0, 0), (0, 2), (1, 1)])
def test_a_stateful_loader_resumes_exactly(n_workers, n_epochs_before):
    windows = windows_for(build("gpt2"), position_ids=True)

    def new_loader(seed):
        torch.manual_seed(seed)
        return StatefulDataLoader(windows, batch_size=2, shuffle=True, num_workers=n_workers)

    def as_lists(batches):
        return [{name: values.tolist() for name, values in batch.items()} for batch in batches]

    loader = new_loader(0)
    for _ in range(n_epochs_before):
        list(loader)
    batches = iter(loader)
    seen = as_lists(itertools.islice(batches, 3))
    checkpoint = pickle.dumps(loader.state_dict())
    rest, next_epoch = as_lists(batches), as_lists(loader)
    resumed = new_loader(1)
    resumed.load_state_dict(pickle.loads(checkpoint))
    assert as_lists(resumed) == rest and len(seen + rest) == len(loader)
    assert as_lists(resumed) == next_epoch != seen + rest
