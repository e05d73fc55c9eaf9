"""The guard refuses exactly the calls that PyTorch's CPU kernels refuse, and changes no result of the others."""

import random

import pytest
import torch
import vocabc
from torch import nn, tensor
from torch.nn import functional as F


def assigned(table, index, value):
    table = table.clone()
    table[index] = value
    return table


def column(ids):
    return ids[:, None].expand(-1, 3)


def ones(ids):
    return torch.ones(len(ids), 3)


def scores(table, ids):
    """A row of scores for each id, with a class for each row of the table."""
    return table.sum(1).expand(len(ids), -1)


# Each takes a table of shape [n, 3], and a list of ids for its rows.
CALLS = {
    "embedding": lambda t, i: F.embedding(i, t),
    "embedding by keywords": lambda t, i: F.embedding(weight=t, input=i[None].int(), padding_idx=0),
    "embedding with max_norm": lambda t, i: F.embedding(i, t.detach().clone(), max_norm=1.0),
    "torch.embedding": lambda t, i: torch.embedding(t, i),
    "embedding_bag": lambda t, i: F.embedding_bag(i, t, tensor([0]), mode="sum"),
    "embedding_bag with no gradient": lambda t, i: F.embedding_bag(i, t.detach(), tensor([0]), mode="max"),
    "embedding_bag with the last offset": lambda t, i: F.embedding_bag(
        i, t, tensor([0, len(i)]), include_last_offset=True
    ),
    "cross_entropy": lambda t, i: F.cross_entropy(scores(t, i), i),
    "cross_entropy that ignores -1": lambda t, i: F.cross_entropy(scores(t, i), target=i, ignore_index=-1),
    "cross_entropy that ignores n": lambda t, i: F.cross_entropy(
        scores(t, i), i, ignore_index=len(t), reduction="none"
    ),
    "cross_entropy with smoothing": lambda t, i: F.cross_entropy(scores(t, i), i, label_smoothing=0.1),
    "cross_entropy of bytes": lambda t, i: F.cross_entropy(scores(t, i), i.to(torch.uint8)),
    "cross_entropy of a sequence": lambda t, i: nn.CrossEntropyLoss()(scores(t, i).T[None], i[None]),
    "cross_entropy of one": lambda t, i: F.cross_entropy(t.sum(1), i.sum()),
    "cross_entropy of probabilities": lambda t, i: F.cross_entropy(scores(t, i), i[:, None] * torch.ones(len(t))),
    "nll_loss": lambda t, i: F.nll_loss(input=scores(t, i), target=i, weight=torch.ones(len(t))),
    "multi_margin_loss": lambda t, i: F.multi_margin_loss(scores(t, i), i, reduction="none"),
    "binary_cross_entropy's target": lambda t, i: F.binary_cross_entropy(t.sum().sigmoid().expand(len(i)), i / len(t)),
    "binary_cross_entropy's input": lambda t, i: nn.BCELoss()(i / len(t), torch.ones(len(i))),
    "one_hot": lambda t, i: F.one_hot(i, num_classes=len(t)),
    "gather": lambda t, i: t.gather(0, column(i)),
    "gather by keywords": lambda t, i: torch.gather(input=t.T, dim=-1, index=i[None]),
    "gather into out": lambda t, i: torch.gather(t.detach(), 0, column(i), out=torch.empty(0)),
    "take_along_dim": lambda t, i: torch.take_along_dim(t, i[:, None], 0),
    "scatter": lambda t, i: t.scatter(0, i[:, None], 2.0),
    "scatter_": lambda t, i: t.clone().scatter_(dim=-2, index=column(i), src=ones(i)),
    "scatter_add": lambda t, i: torch.scatter_add(t, 0, column(i), ones(i)),
    "scatter_reduce_": lambda t, i: t.clone().scatter_reduce_(0, column(i), ones(i), "sum"),
    "index_select": lambda t, i: t.index_select(0, i),
    "index_select of columns": lambda t, i: torch.index_select(t.T, dim=1, index=i.int()),
    "index_select of a sparse tensor": lambda t, i: t.detach().to_sparse().index_select(0, i.clamp(-1, 0)).to_dense(),
    "index_add": lambda t, i: t.index_add(0, i, ones(i), alpha=2),
    "index_copy_": lambda t, i: t.clone().index_copy_(0, i, ones(i)),
    "index_fill": lambda t, i: t.index_fill(0, i, 2.0),
    "index_reduce": lambda t, i: t.index_reduce(0, i, ones(i), "amax"),
    "take": lambda t, i: t[:, 0].take(i),
    "put": lambda t, i: t[:, 0].put(i, ones(i)[:, 0], accumulate=True),
    "t[i]": lambda t, i: t[i],
    "t[list]": lambda t, i: t[i.tolist()],
    "t[..., None, i]": lambda t, i: t.T[..., None, i.int()],
    "t[i, j]": lambda t, i: t[i, tensor([-3])],
    "t[j, i]": lambda t, i: t.T[tensor([[0], [2]]), i],
    "t[i, nothing]": lambda t, i: t[i[:, None], torch.arange(0)],
    "t[i, :0]": lambda t, i: t[i, :0],
    "t[mask, i]": lambda t, i: t.T[None][tensor([[True, False, False]]), i],
    "t[empty mask, i]": lambda t, i: t.T[tensor([False, False, False]), i[:1]],
    "t[i] = number": lambda t, i: assigned(t, i, 2.0),
    "t[:, i] = tensor": lambda t, i: assigned(t.T, (slice(None), i), ones(i).T),
    "index_put": lambda t, i: t.index_put((i,), ones(i), accumulate=True),
    "vmap": lambda t, i: torch.vmap(lambda row: row[i])(t.T),
}


def outcome(call, table, ids):
    """The result and the table's gradient, or the exception."""
    table = nn.Parameter(table.clone())
    try:
        result = call(table, ids)
    except (IndexError, RuntimeError) as error:
        return error
    if result.requires_grad:
        result.sum().backward()
    return result, table.grad


@pytest.mark.filterwarnings("ignore:index_reduce")
@pytest.mark.parametrize("name", CALLS)
def test_pytorch_is_the_judge(name):
    call, draw, n_passed = CALLS[name], random.Random(name), 0
    for _ in range(60):
        n = draw.choice([1, 2, 5])
        edges = [-100, -n - 1, -n, -1, n, n + 1, 1 << 30]
        ids = [draw.choice(edges) if draw.random() < 0.25 else draw.randrange(n) for _ in range(draw.randrange(5))]
        table, ids = torch.linspace(-1, 1, 3 * n).reshape(n, 3), tensor(ids, dtype=torch.int64)
        expected = outcome(call, table, ids)
        with vocabc.guard() as guard:
            guarded = outcome(call, table, ids)
        if isinstance(expected, Exception) and len(ids):
            assert isinstance(guarded, vocabc.BadId), (n, ids, expected)
            assert [finding.code for finding in guard.report.findings] == ["id-range"]
        elif isinstance(expected, Exception):
            assert repr(guarded) == repr(expected)
        else:
            assert not isinstance(guarded, Exception), (n, ids, guarded)
            torch.testing.assert_close(guarded, expected, rtol=0, atol=0, equal_nan=True)
            n_passed += 1
    assert n_passed


@pytest.mark.parametrize(
    "call",
    [
        lambda: torch.ones(3).gather(1, tensor([9])),
        lambda: torch.ones(3).index_select(0, tensor([9.0])),
        lambda: torch.ones(3)[tensor([True, False])],
        lambda: F.embedding(tensor([9]), torch.ones(3)),
    ],
)
def test_any_other_mistake_gets_pytorchs_own_error(call):
    with pytest.raises((IndexError, RuntimeError)) as expected:
        call()
    with vocabc.guard(), pytest.raises(expected.type) as guarded:
        call()
    assert repr(guarded.value) == repr(expected.value)


@pytest.mark.parametrize("lengths", [tensor, tuple])
def test_ctc_targets_are_checked_up_to_their_lengths(lengths):
    """Some releases of the CPU kernel read past the scores in silence, so it cannot be the judge."""

    def loss(targets):
        return F.ctc_loss(torch.zeros(6, 2, 4), tensor(targets), lengths([6, 6]), lengths([3, 1]))

    with vocabc.guard():
        assert loss([[1, 2, 3], [1, -100, 99]]) == loss([1, 2, 3, 1])
        for targets in ([[1, 2, 3], [4, 0, 0]], [1, 2, 4, 1], [1, -1, 3, 1]):
            with pytest.raises(vocabc.BadId, match="ctc_loss"):
                loss(targets)


def test_a_nan_is_no_probability():
    with vocabc.guard(), pytest.raises(vocabc.BadId, match=r"1 value is outside(.|\n)*nan at \[1\]"):
        F.binary_cross_entropy(tensor([0.5, float("nan")]), torch.ones(2))


def test_tables_too_small_or_too_large_for_a_histogram():
    huge = torch.zeros(1, 1).expand(2**24 + 1, 1)
    with vocabc.guard():
        assert F.embedding(tensor([2**24]), huge).shape == (1, 1)
        with pytest.raises(vocabc.BadId, match="give the table 16777218 rows"):
            F.embedding(tensor([2**24 + 1]), huge)
        with pytest.raises(vocabc.BadId, match="table of 0 rows"):
            F.embedding(tensor([0]), torch.zeros(0, 2))


def test_a_refused_assignment_writes_nothing():
    table = torch.zeros(3)
    with vocabc.guard(), pytest.raises(vocabc.BadId):
        table[tensor([0, 3])] = tensor([1.0, 1.0])
    assert not table.any()


def test_tensors_without_values_pass():
    with vocabc.guard(), torch.device("meta"):
        assert F.one_hot(tensor([9]), 3).shape == F.embedding(tensor([9]), torch.ones(2, 3)).shape
