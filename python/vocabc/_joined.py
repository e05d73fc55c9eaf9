"""Compiled folders joined end to end, and the list-like reading that records and windows share."""

import bisect
import functools
import itertools
import operator
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from ._errors import UsageError
from ._folder import Cursor, Folder, Row

_MOST_CURSORS = 32  # for each thread. Each holds up to 16 open files, and a process often may have only 1,024


class Rows:
    """What a list does with an index."""

    _noun: str

    def __len__(self) -> int:
        raise NotImplementedError

    def _row(self, index: int) -> Row:
        raise NotImplementedError

    @overload
    def __getitem__(self, index: SupportsIndex) -> Row: ...

    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...

    def __getitem__(self, index: SupportsIndex | slice) -> Row | list[Row]:
        n_rows = len(self)
        if isinstance(index, slice):
            return [self._row(each) for each in range(n_rows)[index]]
        if not -n_rows <= (number := operator.index(index)) < n_rows:
            raise IndexError(f"there is no {self._noun} {number} among {n_rows:,}")
        return self._row(number % n_rows)

    def __iter__(self) -> Iterator[Row]:
        return map(self._row, range(len(self)))


def _check_alike(first: Folder, other: Folder) -> None:
    def of_fields(folder: Folder, *keys: str) -> list[list[Any]]:
        return [[entry[key] for key in keys] for entry in folder.entries.values()]

    differences = {
        "fields": of_fields(first, "name", "role", "type") != of_fields(other, "name", "role", "type"),
        "sizes": of_fields(first, "size") != of_fields(other, "size"),
        "vocabs": first.fingerprints != other.fingerprints,
    }
    for what, differs in differences.items():
        if differs:
            raise UsageError(f"{first.path} and {other.path} have different {what}, so they cannot be read as one")


def _starts(counts: Iterable[int]) -> list[int]:
    """How many precede each folder, and then how many there are."""
    return list(itertools.accumulate(counts, initial=0))


class Joined:
    """Threads may share it."""

    def __init__(self, folders: list[Folder]) -> None:
        for other in folders[1:]:
            _check_alike(folders[0], other)
        self.folders = folders
        self._threads = threading.local()
        self._record_starts = _starts(folder.n_records for folder in folders)
        self._value_starts = {
            name: _starts(folder.fields[name].values for folder in folders) for name in folders[0].fields
        }
        self.n_records = self._record_starts[-1]
        self.fields = {
            name: replace(
                field,
                values=self._value_starts[name][-1],
                longest=max(folder.fields[name].longest for folder in folders),
            )
            for name, field in folders[0].fields.items()
        }

    def __reduce__(self) -> tuple[type["Joined"], tuple[list[Folder]]]:
        return Joined, (self.folders,)

    def _cursor(self, number: int) -> Cursor:
        if not hasattr(self._threads, "cursor_of"):
            self._threads.cursor_of = functools.lru_cache(_MOST_CURSORS)(Cursor)
        cursor: Cursor = self._threads.cursor_of(self.folders[number])
        return cursor

    def record(self, index: int) -> Row:
        number = bisect.bisect_right(self._record_starts, index) - 1
        return self._cursor(number).record(index - self._record_starts[number])

    def read(
        self, read: Callable[[Cursor, str, int, int], NDArray[Any]], name: str, first: int, n_values: int
    ) -> NDArray[Any]:
        """Calls a method of Cursor on each folder that has some of a field's values, and joins what it gives."""
        starts, end, pieces = self._value_starts[name], first + n_values, []
        while first < end:
            number = bisect.bisect_right(starts, first) - 1
            n_here = min(end, starts[number + 1]) - first
            pieces.append(read(self._cursor(number), name, first - starts[number], n_here))
            first += n_here
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
