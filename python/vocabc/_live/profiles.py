"""What the batches of a scan held in one of their arrays: its extremes, and a histogram of its ids."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._histogram import count_on_cpu, table_bins
from .batches import Array
from .loaders import Batch

USUAL_IGNORE = -100
_DENSE_IDS = 1 << 20  # the ids from 0 to here have a bin each
_SPARSE_IDS = 1 << 14  # of the other ids, so many of the smallest and of the largest do


class Extremes(NamedTuple):
    """Stands for an Array: any limit on values or lengths that the array breaks, its Extremes break too."""

    values: Sequence[Any]  # the two smallest and the two largest, since an ignore index may be at either end
    shape: tuple[int, ...]


def extreme_values(values: NDArray[Any]) -> list[Any]:
    if not values.size:
        return []
    least, most = values.min().item(), values.max().item()
    if math.isnan(most):
        return [*extreme_values(values[~np.isnan(values)]), math.inf]
    if least == most or least % 1 or most % 1:  # of floats, only whole numbers can be classes that the step will cast
        return [least, most]
    return [least, values[values > least].min().item(), values[values < most].max().item(), most]


def extremes_of(arrays: dict[str, Array]) -> dict[str, Extremes]:
    return {name: Extremes(extreme_values(values), shape) for name, (values, shape) in arrays.items()}


def extreme_ids(ids: NDArray[np.int64], sizes: list[int]) -> NDArray[np.int64]:
    """The extreme values of many arrays at once, a row for each. They lie end to end in `ids`, and none is empty."""
    starts = np.cumsum([0, *sizes[:-1]])
    least, most = np.minimum.reduceat(ids, starts), np.maximum.reduceat(ids, starts)
    if (most - least).view(np.uint64).max() < 2:  # as in a mask
        return np.stack([least, most], axis=1)
    # Unsigned, each subtraction wraps an extreme round to the other end, and so leaves its neighbour in its place.
    above = np.minimum.reduceat((ids - np.repeat(least + 1, sizes)).view(np.uint64), starts).view(np.int64)
    below = np.maximum.reduceat((ids - np.repeat(most, sizes)).view(np.uint64), starts).view(np.int64)
    return np.stack([least, least + 1 + above, most + below, most], axis=1)


class IdCounts:
    """A histogram of any int64 values, in bounded memory."""

    def __init__(self) -> None:
        self.is_exact = True
        self._dense = np.zeros(1, np.int64)
        self._sparse: Counter[int] = Counter()

    def add(self, ids: NDArray[np.int64], largest: int) -> None:
        if self._dense.size <= min(largest, _DENSE_IDS - 1):
            self._dense = np.pad(self._dense, (0, min(2 * largest, _DENSE_IDS) - self._dense.size))
        tallies = list(count_on_cpu(ids, table_bins(self._dense.size, USUAL_IGNORE), self._dense.ctypes.data))
        self._sparse[USUAL_IGNORE] += sum(tally.n_ignored for tally in tallies)
        if any(tally.n_offenders for tally in tallies):
            self._add_sparse(ids[(ids.view(np.uint64) >= self._dense.size) & (ids != USUAL_IGNORE)])

    def _add_sparse(self, ids: NDArray[np.int64]) -> None:
        distinct, counts = np.unique(ids, return_counts=True)
        self._sparse.update(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))
        if len(self._sparse) > 4 * _SPARSE_IDS:
            self.is_exact = False
            for id in sorted(self._sparse.keys() - {USUAL_IGNORE})[_SPARSE_IDS:-_SPARSE_IDS]:
                count = self._sparse.pop(id)
                self._sparse[-1 if id < 0 else _DENSE_IDS] += count

    def counts(self) -> Counter[int]:
        ids = np.flatnonzero(self._dense)
        return self._sparse + Counter(dict(zip(ids.tolist(), self._dense[ids].tolist(), strict=True)))


class Profile:
    """Keeps the first batch with each extreme."""

    def __init__(self) -> None:
        self.ids = IdCounts()
        self.by_value: dict[Any, Batch] = {}
        self.by_axis: dict[int, Batch] = {}
        self.shape: tuple[int, ...] = ()  # the greatest length on each axis
        self._holds_ids = True

    def add(self, batches: Sequence[Batch], arrays: Sequence[Array]) -> list[list[Any]]:
        """Returns the extreme values of each array. Many are taken together, since each call of NumPy has its cost."""
        values, shapes = zip(*arrays, strict=True)
        joined, sizes = np.concatenate(values) if len(values) > 1 else values[0], [each.size for each in values]
        rows: list[list[Any]]
        if joined.dtype.kind == "i" and all(sizes):
            rows = extreme_ids(joined, sizes).tolist()
        else:
            rows = [extreme_values(each) for each in values]
        order = sorted(set(self.by_value).union(*rows))
        self.by_value = {
            value: self.by_value.get(value) or next(batches[i] for i, row in enumerate(rows) if value in row)
            for value in (*order[:2], *order[-2:])
        }
        if joined.size and self._holds_ids:
            self._count(joined, shapes, largest=max(row[-1] for row in rows if row))
        for shape in dict.fromkeys(shapes):
            for axis, length in enumerate(shape):
                if axis == len(self.shape) or length > self.shape[axis]:
                    self.shape = (*self.shape[:axis], length, *self.shape[axis + 1 :])
                    self.by_axis[axis] = batches[shapes.index(shape)]
        return rows

    def _count(self, values: NDArray[Any], shapes: Sequence[tuple[int, ...]], largest: Any) -> None:
        """Floats are ids only as labels that the step will cast: one whole number to a record, in every batch."""
        if values.dtype.kind == "f":
            is_one_each = all(math.prod(shape[1:]) == 1 for shape in shapes)
            if not (is_one_each and (np.abs(values) < _DENSE_IDS).all() and (values % 1 == 0).all()):
                self.ids, self._holds_ids = IdCounts(), False
                return
        self.ids.add(values.astype(np.int64, copy=False), int(largest))
