"""Parts of an array that have extremes of their own, because the first step looked them up on their own."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .batches import NO_VALUES, Array

_MOST_FEATURES = 64  # where a lookup is of one id alone, which any column may equal by chance
_FIRST_POSITIONS = (0, 1, 2)


class Column(NamedTuple):
    """As in x[:, 3]: a categorical feature has a table of its own."""

    array: str
    column: int

    def __str__(self) -> str:
        return f"{self.array}[..., {self.column}]"

    def of(self, array: Array) -> Array | None:
        values, shape = array
        return Array(values[self.column :: shape[-1]], shape[:-1]) if shape and self.column < shape[-1] else None


class Unpadded(NamedTuple):
    """RoBERTa numbers only the ids that are not padding, so a batch's width does not tell its last position."""

    array: str
    pad: int

    def __str__(self) -> str:
        return f"{self.array} without its padding"

    def of(self, array: Array) -> Array | None:
        rows = _rows(array)
        return Array(NO_VALUES, (len(rows), int((rows != self.pad).sum(axis=1).max()))) if rows.size else None


Part = Column | Unpadded


def _rows(array: Array) -> NDArray[Any]:
    """Empty for a ragged list, and for what has no second axis."""
    values, shape = array
    is_grid = len(shape) > 1 and 0 < values.size == math.prod(shape)
    return values.reshape(-1, shape[-1]) if is_grid else np.empty((0, 0))


def _columns(name: str, rows: NDArray[Any], ids: NDArray[Any]) -> Iterator[Column]:
    if ids.size == len(rows) and (ids.min() < ids.max() or rows.shape[1] <= _MOST_FEATURES):
        yield from (Column(name, int(column)) for column in np.flatnonzero((rows == ids[:, None]).all(axis=0)))


def _paddings(name: str, rows: NDArray[Any], ids: NDArray[Any]) -> Iterator[Unpadded]:
    if ids.size != rows.size:
        return
    positions = ids.reshape(rows.shape)
    if (np.diff(positions) == 1).all():  # these count the padding too
        return
    for pad in {*rows[:, 0].tolist(), *rows[:, -1].tolist()}:
        lengths = (rows != pad).sum(axis=1)
        firsts = positions.max(axis=1) + 1 - lengths
        if lengths.any() and firsts.min() == firsts.max() in _FIRST_POSITIONS:
            yield Unpadded(name, pad)


def find_parts(arrays: dict[str, Array], lookups: list[NDArray[Any]]) -> Iterator[Part]:
    """`lookups` are the flattened ids of the guarded calls that a step made on these arrays."""
    for name, array in arrays.items():
        if (rows := _rows(array)).shape[1] > 1:
            for ids in lookups:
                yield from _columns(name, rows, ids)
                yield from _paddings(name, rows, ids)
