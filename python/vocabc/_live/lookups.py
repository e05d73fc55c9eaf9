"""For each of PyTorch's operators that can raise a device-side assert, the values that it requires to be in range.

A rule takes the operator's arguments, in the order of its schema. It finds nothing where the kernel would read no
index, and leaves a wrong shape, type or dimension for PyTorch to refuse.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .observations import Kind, Table

_MASKS = (torch.bool, torch.uint8)


class Lookup(NamedTuple):
    table: Table  # as yet with no name or place
    values: Tensor
    source: Tensor | None = None  # the tensor that is indexed


def _lookup(kind: Kind, ids: Tensor, n_rows: int, source: Tensor | None = None, **bounds: Any) -> Iterator[Lookup]:
    if ids.numel() and not (ids.is_floating_point() or ids.is_complex() or ids.dtype == torch.bool):
        yield Lookup(Table("", n_rows, kind=kind, **bounds), ids, source)


# ---- Tables ----


def _embedding(weight: Tensor, ids: Tensor, *_: Any) -> Iterator[Lookup]:
    if weight.dim() == 2 and weight.size(1):
        yield from _lookup(Kind.ROWS, ids, weight.size(0), weight)


def _embedding_bag(weight: Tensor, ids: Tensor, offsets: Tensor, *_: Any) -> Iterator[Lookup]:
    if offsets.numel():
        yield from _embedding(weight, ids)


def _embedding_renorm(weight: Tensor, ids: Tensor, *_: Any) -> Iterator[Lookup]:
    """The embedding that follows counts these ids."""
    if weight.dim() == 2:
        yield from _lookup(Kind.DIMENSION, ids, weight.size(0), weight, wraps=True)


def _one_hot(ids: Tensor, n_classes: int = -1) -> Iterator[Lookup]:
    if n_classes >= 0:
        yield from _lookup(Kind.CLASSES, ids, n_classes)


# ---- Losses ----


def _nll_loss(scores: Tensor, targets: Tensor, _weight: Any, _reduction: int, ignore: int) -> Iterator[Lookup]:
    if scores.dim():
        yield from _lookup(Kind.CLASSES, targets, scores.size(min(1, scores.dim() - 1)), ignore=ignore)


def _multi_margin_loss(scores: Tensor, targets: Tensor, *_: Any) -> Iterator[Lookup]:
    return _lookup(Kind.CLASSES, targets, scores.size(-1) if scores.dim() else 1)


def _ctc_loss(scores: Tensor, targets: Tensor, _: Any, lengths: Sequence[int] | Tensor, *__: Any) -> Iterator[Lookup]:
    """What follows a target's length in its row is padding, and may be anything."""
    if targets.dim() == 2 and len(targets) == len(lengths) > 0:
        lengths = lengths.tolist() if isinstance(lengths, Tensor) else lengths
        targets = torch.cat([row[:length] for row, length in zip(targets, lengths, strict=True)])
    if scores.dim() == 3 and targets.dim() == 1:
        yield from _lookup(Kind.CLASSES, targets, scores.size(2))


def _binary_cross_entropy(inputs: Tensor, targets: Tensor, *_: Any) -> Iterator[Lookup]:
    table = Table("", None, kind=Kind.PROBABILITIES)
    return (Lookup(table, values) for values in (inputs, targets) if values.is_floating_point())


# ---- Indexing ----


def _along(source: Tensor, dim: int, ids: Tensor, *_: Any, wraps: bool = False) -> Iterator[Lookup]:
    sizes = list(source.shape) or [1]
    if not -len(sizes) <= dim < len(sizes):
        return
    is_table = isinstance(source, torch.nn.Parameter) and dim % len(sizes) == 0
    n_rows = sizes.pop(dim)
    if all(sizes):
        yield from _lookup(Kind.ROWS if is_table else Kind.DIMENSION, ids, n_rows, source, wraps=wraps)


def _flat(source: Tensor, ids: Tensor, *_: Any) -> Iterator[Lookup]:
    return _lookup(Kind.DIMENSION, ids, source.numel(), source, wraps=True)


def _subscript(source: Tensor, indexes: Sequence[Tensor | None], *_: Any) -> Iterator[Lookup]:
    """source[indexes], where None stands for a slice. The indexes are broadcast, so one that is empty empties all."""
    given = [index for index in indexes if index is not None]
    if not all(index.numel() for index in given):
        return
    dim = 0
    for index in indexes:
        if index is not None and index.dtype in _MASKS:
            dim += index.dim()
            continue
        if index is not None:
            yield from _along(source, dim, _unless_masked_out(index, given), wraps=True)
        dim += 1


def _unless_masked_out(ids: Tensor, indexes: Sequence[Tensor]) -> Tensor:
    """A mask that selects nothing is an empty index too. Multiplying by it spares a wait for the GPU."""
    for mask in indexes:
        if mask.dtype in _MASKS:
            ids = (ids.to(mask.device) if ids.is_cpu else ids) * mask.any()
    return ids


# By the name that users know: the rule, and the operators in `torch.ops.aten`. Every other spelling of a call, and
# every composite such as cross_entropy or take_along_dim, arrives at one of these.
RULES: dict[str, tuple[Callable[..., Iterator[Lookup]], str]] = {
    "embedding": (_embedding, "embedding"),
    "embedding_bag": (_embedding_bag, "_embedding_bag _embedding_bag_forward_only"),
    "embedding_renorm": (_embedding_renorm, "embedding_renorm_"),
    "one_hot": (_one_hot, "one_hot"),
    "nll_loss": (_nll_loss, "nll_loss_forward nll_loss2d_forward"),
    "multi_margin_loss": (_multi_margin_loss, "multi_margin_loss"),
    "ctc_loss": (_ctc_loss, "_ctc_loss _cudnn_ctc_loss"),
    "binary_cross_entropy": (_binary_cross_entropy, "binary_cross_entropy"),
    "gather": (_along, "gather"),
    "scatter": (_along, "scatter scatter_ scatter_add scatter_add_ scatter_reduce scatter_reduce_"),
    "index_select": (_along, "index_select"),
    "index_add": (_along, "index_add index_add_"),
    "index_copy": (_along, "index_copy index_copy_"),
    "index_reduce": (_along, "index_reduce index_reduce_"),
    "index_fill": (functools.partial(_along, wraps=True), "index_fill_"),
    "take": (_flat, "take"),
    "put": (_flat, "put_"),
    "indexing": (_subscript, "index _index_put_impl_"),
}
