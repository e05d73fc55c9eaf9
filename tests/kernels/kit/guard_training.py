"""vocabc.guard on the device that KIT_DEVICE names: cuda, or cpu for a rehearsal."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F  # noqa: N812
import vocabc
from torch import nn
from torch.utils.checkpoint import checkpoint
from vocabc import _counter

DEVICE = torch.device(os.environ["KIT_DEVICE"])
N_ROWS = 7
needs_gpu = pytest.mark.skipif(DEVICE.type != "cuda", reason="needs a real GPU")

# Each is given a square table of scores, and an id for each of its rows.
CALLS = {
    "embedding": lambda table, ids: F.embedding(ids, table),
    "embedding_bag": lambda table, ids: F.embedding_bag(ids[None], table),
    "cross_entropy": lambda table, ids: F.cross_entropy(table, ids),
    "cross_entropy over images": lambda table, ids: F.cross_entropy(table[None, :, :, None], ids[None, :, None]),
    "ctc_loss": lambda table, ids: F.ctc_loss(table.log_softmax(1)[:, None], ids[None, -2:], (N_ROWS,), (2,)),
    "binary_cross_entropy": lambda table, ids: F.binary_cross_entropy(table[0].sigmoid(), ids / (N_ROWS - 1)),
    "one_hot": lambda table, ids: F.one_hot(ids, N_ROWS) * table,
    "gather": lambda table, ids: table.gather(1, ids[None]),
    "scatter": lambda table, ids: table.scatter(1, ids[None], 0.0),
    "index_select": lambda table, ids: table.index_select(0, ids),
    "indexing": lambda table, ids: table[ids],
    "indexing from the CPU": lambda table, ids: table[ids.cpu()],
    "assignment": lambda table, ids: table.index_put((ids,), table),
}


def run_call(name, last_id):
    torch.manual_seed(0)
    table = torch.randn(N_ROWS, N_ROWS, device=DEVICE, requires_grad=True)
    result = CALLS[name](table, torch.tensor([*range(N_ROWS - 1), last_id], device=DEVICE))
    result.sum().backward()
    return result.tolist(), table.grad.tolist()


@needs_gpu
@pytest.mark.parametrize("name", ["embedding", "cross_entropy"])
def test_without_the_guard_the_gpu_asserts(name):
    code = f"from {Path(__file__).stem} import *; run_call({name!r}, N_ROWS)"
    done = subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent, capture_output=True, text=True)
    assert "device-side assert triggered" in done.stderr or "Assertion `" in done.stderr
    assert "id-range" in vocabc.explain(done.stderr)


@pytest.mark.parametrize("name", CALLS)
def test_the_guard_raises_in_time_and_changes_no_result(name):
    expected = run_call(name, N_ROWS - 1)
    with vocabc.guard():
        pytest.raises(vocabc.BadId, run_call, name, N_ROWS)
        assert run_call(name, N_ROWS - 1) == expected  # so the context lives


@pytest.mark.parametrize("has_kernels", [True, False], ids=["our kernels", "PyTorch's reductions"])
def test_a_running_histogram_is_the_cpus(monkeypatch, has_kernels):
    batches = torch.randint(-100, 151936, (5, 8, 3001), generator=torch.Generator().manual_seed(0))
    batches[:4].clamp_(min=0)
    on_device = batches.to(DEVICE)
    monkeypatch.setattr(_counter, "_devices_without_kernels", set() if has_kernels else {on_device.device})
    counter = _counter.Counter(151936, -100)
    assert [counter.add(ids.T) for ids in on_device] == [True] * 4 + [False]
    assert counter.used_kernels == (has_kernels and on_device.is_cuda)
    found, expected = counter.histogram(), vocabc.histogram(batches, 151936)
    assert (found.counts == expected.counts).all()
    assert (found.ignored, found.out_of_range) == (expected.ignored, expected.out_of_range)


@needs_gpu
def test_a_guarded_call_allocates_no_more_than_a_plain_one():
    table, ids = nn.Embedding(1000, 8, device=DEVICE), torch.randint(1000, (64, 64), device=DEVICE)

    def n_allocations():
        table(ids)
        before = torch.cuda.memory_stats()["allocation.all.allocated"]
        table(ids)
        return torch.cuda.memory_stats()["allocation.all.allocated"] - before

    plain = n_allocations()
    with vocabc.guard():
        assert n_allocations() == plain


class Encoder(nn.Module):
    def __init__(self, n_rows, width, n_layers):
        super().__init__()
        self.embedding, self.head = nn.Embedding(n_rows, width), nn.Linear(width, n_rows)
        layers = (nn.TransformerEncoderLayer(width, width // 64, 4 * width, batch_first=True) for _ in range(n_layers))
        self.layers = nn.Sequential(*layers)

    def forward(self, ids, labels):
        with torch.autocast(DEVICE.type, torch.bfloat16):
            hidden = self.layers(checkpoint(self.embedding, ids, use_reentrant=False))
            return F.cross_entropy(self.head(hidden).flatten(0, 1), labels.flatten())


def test_a_scan_names_the_record():
    ids = torch.randint(50, (200, 16))
    labels = ids.clone()
    labels[123, 4] = 50
    model = Encoder(50, 64, 1).to(DEVICE)
    loader = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(ids, labels), 8, shuffle=True)
    report = vocabc.check(loader, step=lambda batch: model(*(part.to(DEVICE) for part in batch)), model=model)
    assert [finding.examples[0].record for finding in report.findings] == [123]


@needs_gpu
@pytest.mark.parametrize(("width", "n_layers", "n_records"), [(256, 4, 8), (768, 12, 32)])
def test_training_goes_on_under_the_guard(width, n_layers, n_records):
    """Also prints what the guard costs."""
    model, ids = Encoder(30522, width, n_layers).to(DEVICE), torch.randint(30522, (n_records, 512), device=DEVICE)
    optimizer, guard = torch.optim.AdamW(model.parameters()), vocabc.guard(model)

    def seconds_a_step(context):
        with context:
            start = time.perf_counter()
            for _ in range(10):
                optimizer.zero_grad()
                model(ids, ids).backward()
                optimizer.step()
            torch.cuda.synchronize()
            return (time.perf_counter() - start) / 10

    rounds = [(seconds_a_step(nullcontext()), seconds_a_step(guard)) for _ in range(6)][1:]
    plain, guarded = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"\n{n_layers} layers of {width}, {n_records} x 512 ids: {plain * 1e3:.1f} ms, x {guarded / plain:.3f} guarded"
    )
    assert guard.report.ok and guard.report.fields["embedding"].ids == 60 * ids.numel()
