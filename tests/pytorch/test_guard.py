"""The guard around real training: what it reports, what it leaves alone, and skipping batches."""

import copy
import json
import os
import pickle
import threading
from pathlib import Path

import pytest
import torch
import transformers
import vocabc
from torch import nn, tensor
from torch.nn import functional as F
from torch.utils.checkpoint import checkpoint
from torch.utils.data import DataLoader


def bert(**config):
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    return transformers.BertForSequenceClassification(
        transformers.BertConfig(vocab_size=50, num_labels=3, **sizes, **config)
    )


def batch(token=5, label=1):
    return {"input_ids": tensor([[2, token, 3], [2, 7, 3]]), "labels": tensor([label, 2])}


def refusal(call, *arguments, **keywords):
    with pytest.raises(vocabc.BadId) as caught:
        call(*arguments, **keywords)
    (finding,) = caught.value.report.findings
    return finding


def counts(report, field):
    commonest = json.loads(report.json)["statistics"][field]["counts"]["commonest"]
    return {entry["id"]: entry["count"] for entry in commonest}


# ---- Reports ----


def test_a_finding_names_the_table_and_the_users_line():
    model = bert()
    with vocabc.guard(model):
        token, label = refusal(model, **batch(token=50)), refusal(model, **batch(label=-1))
    assert (token.field, token.needs, token.hint) == ("bert.embeddings.word_embeddings", 51, "off-by-one")
    assert "model.resize_token_embeddings(max(len(tokenizer), 51))" in token.help
    assert (label.field, label.needs, label.hint) == ("classifier", None, "ignore-index")
    (example,) = token.examples
    assert (example.id, example.detail) == (50, "at [0, 1] of a tensor of shape [2, 3]")
    assert Path(example.file).read_text().splitlines()[example.line - 1].strip() == "call(*arguments, **keywords)"


def test_without_a_model_tables_are_named_from_the_running_modules():
    class Encoder(nn.Module):
        def __init__(self):
            super().__init__()
            self.where, self.bias = nn.Embedding(4, 2), nn.Parameter(torch.zeros(3))

        def forward(self, ids):
            return self.where(ids), self.bias[ids]

    with vocabc.guard():
        assert refusal(Encoder(), tensor([4])).field == "Encoder.where"
        assert refusal(Encoder(), tensor([3])).field == "Encoder.bias"


def test_the_report_has_what_each_table_saw():
    model = bert()
    with vocabc.guard(model) as guard:
        model(**batch())
        assert guard.report.ok and "only the calls that ran" in guard.report.not_checked[0]
        for label in (7, 7, 9):
            assert refusal(model, **batch(token=6, label=label)).count == 1
        model(**batch(label=-100))
    (finding,) = guard.report.findings
    assert (finding.count, finding.needs, [example.id for example in finding.examples]) == (3, 10, [7, 7, 9])
    assert counts(guard.report, "bert.embeddings.word_embeddings") == {2: 10, 3: 10, 5: 2, 6: 3, 7: 5}
    assert counts(guard.report, "classifier") == {1: 1, 2: 5}
    assert (guard.report.fields["classifier"].ids, guard.report.fields["classifier"].ignored) == (10, 1)


def test_a_negative_index_counts_for_the_row_that_it_selects():
    table = nn.Parameter(torch.ones(5))
    with vocabc.guard() as guard:
        for ids in ([-1, 4, 0], [-2, -6]):
            try:
                table[tensor(ids)]
            except IndexError as bad:
                assert pickle.loads(pickle.dumps(bad)).ids.tolist() == [-2, -6]
    assert counts(guard.report, "indexing") == {4: 2, 3: 1, 0: 1} and guard.report.fields["indexing"].min == -6


def test_an_outer_guard_learns_of_what_an_inner_one_refused():
    with vocabc.guard() as outer:
        with vocabc.guard():
            refusal(F.one_hot, tensor([3]), 3)
        assert not outer.report.ok
        refusal(F.one_hot, tensor([3]), 3)


def test_data_parallel_can_raise_it_anew():
    with vocabc.guard():
        try:
            F.one_hot(tensor([3]), 3)
        except vocabc.BadId:
            wrapped = torch._utils.ExceptionWrapper(where="in replica 0")
    with pytest.raises(vocabc.BadId, match="id-range"):
        wrapped.reraise()


def test_a_late_fault_is_reported_after_many_sizes_of_loss():
    with vocabc.guard() as guard:
        for n_classes in range(1, 100):
            F.cross_entropy(torch.zeros(1, n_classes), tensor([0]))
        refusal(F.cross_entropy, torch.zeros(1, 200), tensor([200]))
    assert [finding.needs for finding in guard.report.findings] == [201]


# ---- What it works with ----


@pytest.mark.parametrize("checkpointing", [None, {"use_reentrant": False}, {"use_reentrant": True}])
def test_training_under_autocast_and_checkpointing_is_the_same_to_the_bit(checkpointing):
    def gradients():
        model = bert().train()
        if checkpointing:
            model.gradient_checkpointing_enable(checkpointing)
        with torch.autocast("cpu"):
            model(**batch()).loss.backward()
        return [parameter.grad for parameter in model.parameters()], torch.get_rng_state()

    with vocabc.guard():
        guarded = gradients()
        with torch.autocast("cpu"):
            assert refusal(bert(), **batch(label=3)).needs == 4
    torch.testing.assert_close(guarded, gradients(), rtol=0, atol=0)


@pytest.mark.parametrize("use_reentrant", [False, True])
def test_recomputation_is_checked_and_not_counted_again(use_reentrant):
    table, ids = nn.Embedding(5, 2), [1]

    def loss():
        scale = torch.ones(1, requires_grad=True)
        return checkpoint(lambda x: (table(tensor(ids)) * x).exp(), scale, use_reentrant=use_reentrant).sum()

    with vocabc.guard(table) as guard:
        loss().backward()
        assert guard.report.fields["Embedding"].ids == 1
        pending, ids[0] = loss(), 5
        assert refusal(pending.backward).needs == 6


@pytest.mark.filterwarnings("ignore:The PyTorch API of nested tensors")
def test_the_fast_path_of_a_transformer_still_runs():
    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 8, batch_first=True), 1).eval()
    with torch.inference_mode(), vocabc.guard():
        output = encoder(torch.ones(1, 3, 8), src_key_padding_mask=tensor([[False, False, True]]))
        refusal(F.one_hot, tensor([3]), 3)
    assert not output[0, 2].any()  # only that path zeroes the padding


def test_other_threads_are_guarded_and_workers_are_not():
    found = []
    thread = threading.Thread(target=lambda: found.append(refusal(F.one_hot, tensor([3]), 3)))
    loader = DataLoader([3], collate_fn=lambda ids: F.one_hot(tensor(ids), 3), num_workers=1)
    with vocabc.guard():
        thread.start()
        thread.join()
        with pytest.raises(RuntimeError, match="Class values must be smaller"):
            next(iter(loader))
    assert len(found) == 1


def test_compiled_code_runs_uncompiled_under_the_guard_and_says_so():
    runs = []

    def backend(graph, _):
        return lambda *inputs: runs.append("compiled") or graph(*inputs)

    table = torch.compile(nn.Sequential(nn.Embedding(5, 2)), backend=backend)
    table(tensor([1]))
    with vocabc.guard() as guard, pytest.warns(UserWarning, match="ran uncompiled"):
        assert refusal(table, tensor([5])).field == "Sequential.0"
    table(tensor([1]))
    assert len(runs) == 2 and "torch.compile" in guard.report.not_checked[-1]


def test_pytorch_is_as_it_was_afterwards():
    before = torch._C._dispatch_dump("aten::gather"), torch._C._dispatch_dump("aten::one_hot")
    with pytest.raises(vocabc.BadId), vocabc.guard():
        F.one_hot(tensor([3]), 3)
    assert before == (torch._C._dispatch_dump("aten::gather"), torch._C._dispatch_dump("aten::one_hot"))


# ---- Skipping ----


def trainer(labels, callback, **arguments):
    rows = [{"input_ids": [2, 5 + label, 3], "labels": label} for label in labels]
    arguments = transformers.TrainingArguments(
        "run",
        per_device_train_batch_size=1,
        num_train_epochs=1,
        optim="sgd",
        lr_scheduler_type="constant",
        learning_rate=0.1,
        train_sampling_strategy="sequential",
        save_strategy="no",
        use_cpu=True,
        disable_tqdm=True,
        **arguments,
    )
    model = bert(hidden_dropout_prob=0, attention_probs_dropout_prob=0)
    return transformers.Trainer(model, arguments, train_dataset=rows, eval_dataset=rows, callbacks=[callback])


@pytest.mark.parametrize("arguments", [{}, {"label_smoothing_factor": 0.1}], ids=["in the model", "in the Trainer"])
def test_the_callback_trains_as_if_the_bad_batches_were_not_there(arguments):
    callback = vocabc.guard_callback(skip=True)
    skipping = trainer([3, 0, 1, 45, 2], callback, **arguments)
    with pytest.warns(UserWarning, match="vocabc skip") as warned:
        skipping.train()
    assert "skipped 2 of 5 batches" in str(warned[-1].message)
    clean = trainer([0, 1, 2], transformers.TrainerCallback(), **arguments)
    clean.train()
    torch.testing.assert_close(skipping.model.state_dict(), clean.model.state_dict(), rtol=0, atol=0)
    assert (callback.n_skipped, [finding.count for finding in callback.report.findings]) == (2, [1, 1])


def test_the_callback_raises_unless_told_to_skip():
    stopping = trainer([0, 3], vocabc.guard_callback())
    for _ in range(2):
        assert refusal(stopping.train).field == "classifier"
    with pytest.raises(IndexError, match="Target 3 is out of bounds"):
        stopping.model(**batch(label=3))


@pytest.mark.filterwarnings("ignore:vocabc skips")
def test_an_evaluation_is_never_skipped():
    assert refusal(trainer([0, 3], vocabc.guard_callback(skip=True), eval_strategy="epoch").train).needs == 4


def loop_on_one_rank(rank):
    """Rank 1 has bad tokens, which raise inside the forward pass, and bad labels, which raise after it."""
    start = bert()
    for options in ({}, {"find_unused_parameters": True}):
        model = nn.parallel.DistributedDataParallel(copy.deepcopy(start), **options)
        optimizer = torch.optim.SGD(model.parameters(), 0.1)

        def step(inputs, model=model):
            try:
                loss = F.cross_entropy(model(inputs["input_ids"]).logits, inputs["labels"])
            except vocabc.BadId:
                loss = vocabc.zero_loss(model)
            loss.backward()

        good, bad_token, bad_label = batch(token=10 + rank), batch(token=49 + rank), batch(label=2 + rank)
        with vocabc.guard(model) as guard:
            for first, second in [(good, bad_token), (bad_token, good), (bad_label, bad_label), (good, good)]:
                with model.no_sync():
                    step(first)
                step(second)
                optimizer.step()
                optimizer.zero_grad()
        assert [finding.count for finding in guard.report.findings] == [2, 2] * rank
        assert "classifier" in guard.report.fields
        torch.save(model.module.state_dict(), f"weights-{len(options)}-{rank}")


def train_on_one_rank(rank):
    os.environ.update(
        RANK=str(rank), LOCAL_RANK=str(rank), WORLD_SIZE="2", MASTER_ADDR="127.0.0.1", OMP_NUM_THREADS="1"
    )
    torch.distributed.init_process_group("gloo", f"file://{Path('store').absolute()}", rank=rank, world_size=2)
    loop_on_one_rank(rank)

    callback = vocabc.guard_callback(skip=True)
    skipping = trainer([0, 3, 1, 2, 0, 1, 45, 3], callback, gradient_accumulation_steps=2, ddp_backend="gloo")
    skipping.train()
    assert (callback.n_skipped, callback.n_batches) == (1 + rank, 4)
    torch.save(skipping.model.state_dict(), f"weights-2-{rank}")

    with pytest.raises(vocabc.UsageError, match="SyncBatchNorm"):
        vocabc.zero_loss(nn.SyncBatchNorm(2))


@pytest.mark.filterwarnings("ignore:vocabc skip")
def test_a_rank_that_skips_keeps_in_step_with_the_others(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    ranks = torch.multiprocessing.start_processes(train_on_one_rank, nprocs=2, join=False, start_method="fork")
    try:
        assert any(ranks.join(timeout=60) for _ in range(2)), "a rank hangs"
    finally:
        for process in ranks.processes:
            process.kill()
    for run in range(3):
        first, second = (torch.load(f"weights-{run}-{rank}") for rank in range(2))
        torch.testing.assert_close(first, second, rtol=0, atol=0)
        assert not torch.equal(first["classifier.weight"], bert().classifier.weight)
