"""One pass over a loader without the model, which keeps the few batches where an index would overflow first."""

import math
import pickle
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._errors import UsageError
from .._histogram import histogram
from .._progress import Progress
from .batches import Array, Layout
from .loaders import Batch, Loader

_MOST_ARRAYS = 4096
_COUNTED_TOGETHER = 1 << 17  # ids in one call of the library
_DENSE_IDS = 1 << 20  # the ids from 0 to here have a bin each
_SPARSE_IDS = 1 << 14  # of the other ids, so many of the smallest and of the largest do
_SPOOLED_TOGETHER = 512  # summaries in one write
_PROGRESS_SECONDS = 0.1


class Extremes(NamedTuple):
    """Stands for an Array: any limit on values or lengths that the array breaks, its Extremes break too."""

    values: tuple[Any, ...]  # the two smallest and the two largest, since an ignore index may be at either end
    shape: tuple[int, ...]


class Summary(NamedTuple):
    number: int
    records: list[int] | None
    arrays: dict[str, Extremes]


class Kept(NamedTuple):
    batch: Batch
    summary: Summary


def extreme_values(values: NDArray[Any]) -> tuple[Any, ...]:
    if not values.size:
        return ()
    least, most = values.item(values.argmin()), values.item(values.argmax())
    if values.dtype.kind == "f":
        if math.isnan(most):
            return *extreme_values(values[~np.isnan(values)]), math.inf
        if least == most or least % 1 or most % 1:  # only whole numbers can be classes that the step will cast
            return least, most
        return least, values[values > least].min().item(), values[values < most].max().item(), most
    if most - least < 2:
        return least, most
    # Unsigned, the subtractions wrap each extreme round to the other end, which leaves its neighbour in its place.
    above_least, below_most = (values - (least + 1)).view(np.uint64), (values - most).view(np.uint64)
    return least, values.item(above_least.argmin()), values.item(below_most.argmax()), most


def extremes_of(arrays: dict[str, Array]) -> dict[str, Extremes]:
    return {name: Extremes(extreme_values(values), shape) for name, (values, shape) in arrays.items()}


class IdCounts:
    """A histogram of any int64 values, in bounded memory."""

    def __init__(self) -> None:
        self.is_exact = True
        self._waiting: list[NDArray[np.int64]] = []
        self._n_waiting = 0
        self._dense = np.zeros(0, np.int64)
        self._sparse: Counter[int] = Counter()

    def add(self, ids: NDArray[np.int64]) -> None:
        self._waiting.append(ids)
        self._n_waiting += ids.size + 32  # each array costs memory of its own
        if self._n_waiting >= _COUNTED_TOGETHER:
            self._count_waiting()

    def _count_waiting(self) -> None:
        ids = np.concatenate(self._waiting or [np.empty(0, np.int64)])
        self._waiting, self._n_waiting = [], 0
        size = min(max(int(ids.max(initial=0)) + 1, self._dense.size), _DENSE_IDS)
        counted = histogram(ids, size, ignore=-100)
        counted.counts[: self._dense.size] += self._dense
        self._dense = counted.counts
        if counted.ignored:
            self._sparse[-100] += counted.ignored
        if counted.out_of_range:
            self._sparse.update(ids[(ids.view(np.uint64) >= size) & (ids != -100)].tolist())
        if len(self._sparse) > 4 * _SPARSE_IDS:
            self.is_exact = False
            for id in sorted(self._sparse)[_SPARSE_IDS:-_SPARSE_IDS]:
                count = self._sparse.pop(id)
                self._sparse[-1 if id < 0 else _DENSE_IDS] += count

    def counts(self) -> Counter[int]:
        self._count_waiting()
        ids = np.flatnonzero(self._dense)
        return self._sparse + Counter(dict(zip(ids.tolist(), self._dense[ids].tolist(), strict=True)))


class Profile:
    """What all the batches held in one array, and the first batch with each extreme."""

    def __init__(self) -> None:
        self.ids = IdCounts()
        self.by_value: dict[Any, Kept] = {}
        self.by_axis: dict[int, Kept] = {}
        self.shape: tuple[int, ...] = ()  # the greatest length on each axis
        self._second_least, self._second_most = math.inf, -math.inf

    def add(self, extremes: Extremes, kept: Kept) -> None:
        for value in extremes.values:
            if not self._second_least <= value <= self._second_most and value not in self.by_value:
                self.by_value[value] = kept
                order = sorted(self.by_value)
                self.by_value = {each: self.by_value[each] for each in (*order[:2], *order[-2:])}
                if len(order) >= 4:
                    self._second_least, self._second_most = order[1], order[-2]
        if extremes.shape != self.shape:
            for axis, length in enumerate(extremes.shape):
                if axis == len(self.shape) or length > self.shape[axis]:
                    self.shape = (*self.shape[:axis], length, *self.shape[axis + 1 :])
                    self.by_axis[axis] = kept


class Scan:
    """Memory does not grow with the batches: a short summary of each goes to a temporary file."""

    def __init__(self, loader: Loader, name: str = "", dataset: str = "dataset") -> None:
        self.loader = loader
        self.name = name  # in the report, of any but the training set
        self.dataset = dataset  # as advice should spell it
        self.layout = Layout()
        self.profiles: dict[str, Profile] = {}
        self.n_batches = self.n_rows = 0
        self.is_whole = False  # whether the loader was read to its end
        self._spool = tempfile.TemporaryFile(prefix="vocabc-")  # noqa: SIM115
        self._unspooled: list[Any] = []

    @property
    def n_records(self) -> int:
        """A sampler may draw a record twice, and may draw ahead of a scan that stops early."""
        return min(self.n_rows, int(self.loader.was_drawn.sum()) or self.n_rows)

    def close(self) -> None:
        self._spool.close()

    def arrays(self, batch: Batch) -> dict[str, Array]:
        arrays = self.layout.arrays(batch.content)
        if not batch.number and batch.records and any(f"[{len(batch.records) - 1}]" in name for name in arrays):
            # Is that list a tuple of different things, or has it an item for each record? One record alone tells.
            with suppress(Exception):  # a collator need not take one record
                self.layout.arrays(dict(self.loader.each_alone(batch.records[:1]))[batch.records[0]])
            return self.layout.arrays(batch.content)
        return arrays

    def add(self, batch: Batch, arrays: dict[str, Array]) -> None:
        summary = Summary(batch.number, batch.records, extremes_of(arrays))
        for name, array in arrays.items():
            profile = self.profiles.get(name) or self._new_profile(name)
            profile.add(summary.arrays[name], Kept(batch, summary))
            if array.values.dtype.kind == "i":
                profile.ids.add(array.values)
        self.n_batches += 1
        self.n_rows += len(batch.records or ()) or next((shape[0] for _, shape in arrays.values() if shape), 1)
        self._unspooled.append((batch.number, batch.records, [(name, *each) for name, each in summary.arrays.items()]))
        if len(self._unspooled) == _SPOOLED_TOGETHER:
            self._write_spool()

    def _new_profile(self, name: str) -> Profile:
        if len(self.profiles) == _MOST_ARRAYS:
            raise UsageError(f"the batches have more than {_MOST_ARRAYS} differently named arrays, such as {name}")
        return self.profiles.setdefault(name, Profile())

    def read(self, batches: Iterable[Batch], max_batches: int | None, show: Callable[[Progress], object]) -> None:
        total = min(filter(None, (self.loader.n_batches(), max_batches)), default=None)
        next_showing = 0.0
        for batch in batches:
            if max_batches and self.n_batches >= max_batches:
                return
            self.add(batch, self.layout.arrays(batch.content))
            if (now := time.monotonic()) >= next_showing:
                next_showing = now + _PROGRESS_SECONDS
                show(Progress(self.n_rows, min(self.n_batches / total, 1.0) if total else None, None, None))
        self.is_whole = True

    def extreme_batches(self, after: int) -> list[Batch]:
        """Those whose number is past `after`, in order."""
        held = ((*profile.by_value.values(), *profile.by_axis.values()) for profile in self.profiles.values())
        kept = {batch: summary for pairs in held for batch, summary in pairs if batch.number > after}
        for batch, summary in kept.items():
            now = extremes_of(self.layout.arrays(batch.content))
            if any(now[name].values != summary.arrays[name].values for name in now.keys() & summary.arrays.keys()):
                raise UsageError(
                    "the loader writes each batch over the last, so none can be kept; make it yield copies"
                )
        return sorted(kept, key=lambda batch: batch.number)

    def _write_spool(self) -> None:
        self._spool.seek(0, 2)
        pickle.dump(self._unspooled, self._spool)
        self._unspooled = []

    def summaries(self) -> Iterator[Summary]:
        self._write_spool()
        self._spool.seek(0)
        while self._spool.peek(1):
            for number, records, arrays in pickle.load(self._spool):
                yield Summary(number, records, {name: Extremes(values, shape) for name, values, shape in arrays})
