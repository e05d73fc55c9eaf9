"""One pass over a loader without the model, which keeps the few batches where an index would overflow first."""

import math
import os
import pickle
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from .._errors import UsageError
from .._progress import Progress
from .batches import Array, Layout
from .loaders import Batch, Loader
from .parts import Part
from .profiles import Extremes, Profile, extreme_values

_MOST_ARRAYS = 4096
_PROGRESS_SECONDS = 0.2

# Batches are held and profiled together up to this many values. Each array counts for some more, since a tensor from a
# worker keeps a file open.
_GROUP_VALUES = 1 << 17
_VALUES_PER_ARRAY = 512


class Unpacked(NamedTuple):
    """A batch, with its arrays as they were before a step could change them."""

    batch: Batch
    arrays: dict[str, Array]

    @property
    def n_rows(self) -> int:
        if self.batch.records:
            return len(self.batch.records)
        return next((array.shape[0] for array in self.arrays.values() if array.shape), 1)


class Summary(NamedTuple):
    """One array of one batch."""

    number: int
    records: list[int] | None
    extremes: Extremes


class Scan:
    """Memory does not grow with the batches: a short summary of each goes to a temporary file."""

    def __init__(self, loader: Loader, name: str = "", dataset: str = "dataset") -> None:
        self.loader = loader
        self.name = name  # in the report, of any but the training set
        self.dataset = dataset  # as advice should spell it
        self.layout = Layout()
        self.parts: dict[str, Part] = {}
        self.profiles: defaultdict[str, Profile] = defaultdict(Profile)
        self.n_batches = self.n_rows = 0
        self.is_whole = False  # whether the loader was read to its end
        self._spool = tempfile.TemporaryFile(prefix="vocabc-")  # noqa: SIM115

    def close(self) -> None:
        self._spool.close()

    def n_records(self) -> int:
        """A sampler may draw a record twice, and may draw ahead of a scan that stops early."""
        return min(self.n_rows, int(self.loader.was_drawn().sum()) or self.n_rows)

    def arrays(self, content: Any) -> dict[str, Array]:
        return self.add_parts(self.layout.arrays(content))

    def add_parts(self, arrays: dict[str, Array]) -> dict[str, Array]:
        for name, part in self.parts.items():
            if part.array in arrays and (array := part.of(arrays[part.array])):
                arrays[name] = array
        return arrays

    def unpack(self, batch: Batch) -> Unpacked:
        arrays = self.arrays(batch.content)
        if not batch.number and batch.records and any(f"[{len(batch.records) - 1}]" in name for name in arrays):
            # Is that list a tuple of different things, or has it an item for each record? One record alone tells.
            with suppress(Exception):  # a collator need not take one record
                self.arrays(dict(self.loader.each_alone(batch.records[:1]))[batch.records[0]])
            arrays = self.arrays(batch.content)
        return Unpacked(batch, arrays)

    def add(self, group: Sequence[Unpacked]) -> None:
        by_name = {}
        for name in dict.fromkeys(name for _, arrays in group for name in arrays):
            places = [place for place, (_, arrays) in enumerate(group) if name in arrays]
            alike = [group[place].arrays[name] for place in places]
            rows = self.profiles[name].add([group[place].batch for place in places], alike)
            by_name[name] = places, rows, [array.shape for array in alike]
        if len(self.profiles) > _MOST_ARRAYS:
            raise UsageError(f"the batches have more than {_MOST_ARRAYS} arrays with different names")
        self._spool.seek(0, os.SEEK_END)
        pickle.dump(([(batch.number, batch.records) for batch, _ in group], by_name), self._spool)
        self.n_batches += len(group)
        self.n_rows += sum(unpacked.n_rows for unpacked in group)

    def read(self, batches: Iterable[Batch], max_batches: int | None, show: Callable[[Progress], object]) -> None:
        total = min(filter(None, (self.loader.n_batches(), max_batches)), default=None)
        group, n_values, next_showing = [], 0, 0.0
        for batch in batches:
            if max_batches and batch.number >= max_batches:
                break
            group.append(Unpacked(batch, arrays := self.arrays(batch.content)))
            for array in arrays.values():
                n_values += math.prod(array.shape) + _VALUES_PER_ARRAY
            if (is_due := time.monotonic() >= next_showing) or n_values >= _GROUP_VALUES:
                self.add(group)
                group, n_values = [], 0
            if is_due:
                show(Progress(self.n_rows, min(self.n_batches / total, 1.0) if total else None, None, None))
                next_showing = time.monotonic() + _PROGRESS_SECONDS
        else:
            self.is_whole = True
        self.add(group)

    def extreme_batches(self, after: int) -> list[Batch]:
        """Those whose number is past `after`, in order."""
        kept = set()
        for name, profile in self.profiles.items():
            kept |= {*profile.by_value.values(), *profile.by_axis.values()}
            for value, batch in profile.by_value.items():
                array = self.arrays(batch.content).get(name) if batch.number > after else None
                if array and value not in extreme_values(array.values):
                    raise UsageError("the loader writes each batch over the last; make it yield copies")
        return sorted((batch for batch in kept if batch.number > after), key=lambda batch: batch.number)

    def summaries(self, name: str) -> Iterator[Summary]:
        self._spool.seek(0)
        while self._spool.peek(1):
            batches, by_name = pickle.load(self._spool)
            for place, values, shape in zip(*by_name.get(name, ()), strict=True):
                number, records = batches[place]
                yield Summary(number, records, Extremes(values, shape))
