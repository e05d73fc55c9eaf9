"""Training from compiled shards, and the crash that a refusal prevents."""

import importlib.util
import itertools

import pytest
import torch
import transformers
import vocabc
from support import REVIEWS, ROOT, VOCAB, reference_ids, reviews
from tiny_models import build
from torch.utils.data import DataLoader, DistributedSampler

spec = importlib.util.spec_from_file_location("train", ROOT / "examples/train.py")
spec.loader.exec_module(example := importlib.util.module_from_spec(spec))


def tokenizer():
    return transformers.PreTrainedTokenizerFast(tokenizer_file=str(VOCAB), pad_token="!", mask_token="?")


@pytest.mark.parametrize("train", [example.train_gpt2, example.train_classifier])
def test_the_examples_loss_falls(train, tmp_path):
    transformers.set_seed(0)
    losses = train(tmp_path / "shards")
    assert losses[-1] < losses[0] / 2


@pytest.mark.parametrize(
    "make, size, field, crash",
    [
        (example.tiny_gpt2, 700, "input_ids", "index out of range in self"),
        (example.tiny_classifier, 2, "labels", "Target 2 is out of bounds"),
    ],
)
def test_the_refused_version_crashes_pytorch_on_the_records_named_and_no_others(make, size, field, crash):
    model = make(size)
    with pytest.raises(vocabc.Refused) as raised:
        vocabc.compile(REVIEWS, "out", model=model, vocab=VOCAB)
    (finding,) = (finding for finding in raised.value.report.findings if finding.code == "id-range")
    named, rows, crashed = list(dict.fromkeys(each.record for each in finding.examples)), reviews(), []
    for index, ids in enumerate(reference_ids(row["text"] for row in rows[: named[-1] + 1])):
        try:
            model(torch.tensor([ids]), labels=torch.tensor([ids if field == "input_ids" else rows[index]["label"]]))
        except IndexError as error:
            assert crash in str(error)
            crashed.append(index)
    assert finding.field == field and crashed == named


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_workers_of_a_distributed_sampler_give_each_window_once(start):
    vocabc.compile([REVIEWS] * 3, "out", vocab=VOCAB, embedding_size=768, shard_size=1)
    windows = vocabc.open("out").windows(19)
    ids = torch.tensor([*itertools.chain(*reference_ids(row["text"] for row in reviews()))] * 3).view(-1, 19)
    assert windows[0]["input_ids"].tolist() == ids[0].tolist()  # so that a fork inherits an open shard
    seen = []
    for rank, n_workers in enumerate([2, 0]):
        sampler = DistributedSampler(windows, num_replicas=2, rank=rank)
        context = start if n_workers else None
        loader = DataLoader(windows, 64, sampler=sampler, num_workers=n_workers, multiprocessing_context=context)
        assert torch.equal(torch.cat([batch["input_ids"] for batch in loader]), ids[list(sampler)])
        seen += sampler
    assert sorted(seen) == list(range(len(ids)))


def test_damage_in_a_worker_is_raised_in_the_trainer(tmp_path):
    vocabc.compile(REVIEWS, "out", vocab=VOCAB, embedding_size=768)
    next(tmp_path.glob("out/*.vshard")).write_bytes(b"cut")
    with pytest.raises(vocabc.Damaged, match="cut short"):
        next(iter(DataLoader(vocabc.open("out").windows(8), num_workers=1)))


IDS, SAME = [[5, 6, 7, 8], [9, 10], [11, 12, 13]], [[5, 6, 7], [8, 9, 10], [11, 12, 13]]
TAGS = [[-100, 1, 2, 0], [3, 4], [0, 0, -100]]
SETTINGS = {"multi-label": {"problem_type": "multi_label_classification"}, "default, score": {"num_labels": 1}}
COLLATED = {
    "default": ("bert", "sequence", {"input_ids": SAME, "labels": [0, 1, 4]}, lambda: None),
    "default, label": ("bert", "sequence", {"input_ids": SAME, "label": [0, 1, 4]}, lambda: None),
    "default, score": ("bert", "sequence", {"input_ids": SAME, "label": [0.5, 1.0, -4.0]}, lambda: None),
    "padding": ("bert", "sequence", {"input_ids": IDS, "label": [0, 1, 4]}, "DataCollatorWithPadding"),
    "multi-label": (
        "bert",
        "sequence",
        {"input_ids": IDS, "labels": [[0.0, 1.0] * 2 + [1.0]] * 3},
        "DataCollatorWithPadding",
    ),
    "tags": ("bert", "token", {"input_ids": IDS, "labels": TAGS}, "DataCollatorForTokenClassification"),
    "seq2seq": ("bart", "lm", {"input_ids": IDS, "labels": IDS[::-1]}, "DataCollatorForSeq2Seq"),
    "masked": (
        "bert",
        "lm",
        {"input_ids": IDS},
        lambda: transformers.DataCollatorForLanguageModeling(
            tokenizer(), mlm_probability=0.9, mask_replace_prob=1, random_replace_prob=0
        ),
    ),
    "causal": (
        "gpt2",
        "lm",
        {"input_ids": IDS},
        lambda: transformers.DataCollatorForLanguageModeling(tokenizer(), mlm=False),
    ),
    "flattening": ("gpt2", "lm", {"input_ids": IDS}, transformers.DataCollatorWithFlattening),
}


@pytest.mark.parametrize("name", COLLATED)
def test_trainer_gives_the_same_loss_as_from_lists(name):
    model_type, head, columns, collator = COLLATED[name]
    settings = SETTINGS.get(name, {})
    vocabc.compile(columns, "out", model=build(model_type, head, **settings))
    lists = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    losses = []
    for data in (lists, vocabc.open("out")):
        arguments = transformers.TrainingArguments(
            "run", max_steps=2, use_cpu=True, save_strategy="no", report_to="none"
        )
        collate = getattr(transformers, collator)(tokenizer()) if isinstance(collator, str) else collator()
        trainer = transformers.Trainer(build(model_type, head, **settings), arguments, collate, data)
        losses.append(trainer.train().training_loss)
    assert losses[0] == losses[1] > 0
