"""Which tables a scan says little about, because the step makes their ids itself.

A batch's extremes stand for the whole loader only where a table is indexed by an array's values, or by positions.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import UsageError
from .batches import NO_VALUES, Array
from .causes import MOST_ADDED
from .observations import Kind, Table
from .scan import Unpacked


def _varies_by_record(ids: Array, fed: Unpacked) -> bool:
    """Not so for a table of relative positions, whose ids are the same for every record."""
    return fed.n_rows in ids.shape[:2] or len(ids.shape) == 1 and ids.values.size % max(fed.n_rows, 1) == 0


def _are_positions(ids: NDArray[np.int64]) -> bool:
    """They count upwards, and start again for each row or at its padding."""
    steps = np.diff(ids)
    return bool(ids.max() > MOST_ADDED and ((steps == 0) | (steps == 1) | (ids[1:] <= MOST_ADDED)).all())


def _sources(fed: Unpacked) -> list[NDArray[Any]]:
    """Each array's values, and last those of all its integers, since a step may join a prompt to an answer."""
    each = [array.values for array in fed.arrays.values()]
    return [*each, np.concatenate([NO_VALUES, *(values for values in each if values.dtype.kind == "i")])]


def _are_taken_from(ids: NDArray[np.int64], values: NDArray[Any], fed: Unpacked) -> bool:
    """The step may have shifted the values, and cut or padded their rows. A few labels would match any long array."""
    is_one_per_record = ids.size == fed.n_rows
    if not values.size or is_one_per_record and ids.size != values.size:
        return False
    distinct, counts = np.unique(ids, return_counts=True)
    values = np.sort(values)
    for offset in (0, distinct[0] - values[0], distinct[-1] - values[-1]):
        n_there = np.searchsorted(values, distinct - offset, "right") - np.searchsorted(values, distinct - offset)
        if np.count_nonzero(counts > n_there) <= (0 if is_one_per_record else MOST_ADDED):
            return True
    return False


def _may_be_made_from(ids: NDArray[np.int64], fed: Unpacked) -> bool:
    """By mapping each value of an array, or by repeating values."""
    *each, joined = _sources(fed)
    is_repeated = ids.size > fed.n_rows and np.setdiff1d(ids, joined).size <= MOST_ADDED
    return is_repeated or any(values.size == ids.size for values in each)


def _key(table: Table) -> Hashable:
    """Without the user's line, since a model is called from many."""
    return table.name, table.n_rows, table.call


class Coverage:
    """One lookup of a batch's own values covers a table. Its others may be of a warm-up, or of a fixed prompt."""

    def __init__(self) -> None:
        self._covered: set[Hashable] = set()
        self._uncovered: dict[Hashable, Table] = {}
        self._related: set[Hashable] = set()  # their ids may at least be made from a batch's arrays

    def is_in_doubt(self, table: Table) -> bool:
        return table.kind in (Kind.ROWS, Kind.TOKENS, Kind.CLASSES) and _key(table) not in self._covered

    def add(self, table: Table, ids: Array, running: Sequence[Unpacked]) -> None:
        """`running` are the batches that the step may be working on."""
        key = _key(table)
        if ids.values.min() == ids.values.max():  # which shows nothing of where they come from
            return
        if any(_are_taken_from(ids.values, values, fed) for fed in running for values in _sources(fed)):
            self._covered.add(key)
            self._uncovered.pop(key, None)
        elif any(_varies_by_record(ids, fed) for fed in running) and not _are_positions(ids.values):
            self._uncovered[key] = table
            if any(_may_be_made_from(ids.values, fed) for fed in running):
                self._related.add(key)

    def conditions(self, has_texts: bool) -> list[str]:
        """Of a pass. Raises if the scan cannot have seen what a table's ids are made from."""
        for key, table in self._uncovered.items():
            if key not in self._related and (has_texts or not self._covered):
                raise UsageError(
                    f"the ids of {table.name} ({table.call}) are not in the batches, so a scan cannot check them; "
                    "tokenize or look them up in the Dataset or its collate_fn, or else train under vocabc.guard"
                )
        names = ", ".join(dict.fromkeys(table.name for table in self._uncovered.values()))
        return [f"the ids that the step itself makes for {names} fit in the other batches too"] if names else []
