"""The guard's running histogram, against vocabc.histogram. The GPU kit runs the same on a GPU."""

import numpy as np
import pytest
import torch
import vocabc
from vocabc._counter import Counter, _DeviceTotals
from vocabc._histogram import table_bins


def batches(dtype):
    ids = torch.from_numpy(np.random.default_rng(0).integers(0, 20, (3, 6, 9)))
    ids[1, :, 2], ids[2, 0, :3] = -100, torch.tensor([20, -1, 2**32 + 1])
    return [batch.T for batch in ids.to(dtype)]


@pytest.mark.parametrize("ignore", [-100, None, 3])
@pytest.mark.parametrize("dtype", [torch.int64, torch.int32, torch.int8])
@pytest.mark.parametrize("by_torch", [False, True], ids=["libvocab", "PyTorch's own reductions"])
def test_totals_are_those_of_all_the_batches(by_torch, dtype, ignore):
    counter = Counter(20, ignore)
    with torch.inference_mode():
        totals = counter._on_devices["cpu"] = _DeviceTotals(table_bins(20, ignore), torch.device("cpu"))
    for ids in batches(dtype):
        fits = not totals.add(ids) if by_torch else counter.add(ids)
        assert fits == (vocabc.histogram(ids, 20, ignore).out_of_range == 0)
    found, expected = counter.histogram(), vocabc.histogram(torch.cat(batches(dtype)), 20, ignore)
    assert found.counts.tolist() == expected.counts.tolist()
    assert (found.ignored, found.out_of_range) == (expected.ignored, expected.out_of_range)
