"""Ranged reads. A request takes far longer than a read from disk, so they are cached, and made ahead of need."""

import bisect
import os
import threading
from collections import defaultdict, deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from operator import attrgetter

LEAST_REQUEST_BYTES = 64 << 10
_MOST_REQUEST_BYTES = 8 << 20
_N_REQUESTS_AHEAD = 4

# The library reads up to one stream for each two of its threads, of which it has at least eight for URLs.
_N_THREADS = max(8, len(os.sched_getaffinity(0)))
_CACHE_BYTES = _N_THREADS // 2 * (_N_REQUESTS_AHEAD + 2) * _MOST_REQUEST_BYTES
_KEPT_BEHIND_BYTES = _N_THREADS * (2 << 20)  # since threads read their chunks of 1 MiB a little out of order


@dataclass(frozen=True)
class Version:
    """An object as it was at one time."""

    url: str
    stamp: int
    n_bytes: int
    fetch: Callable[[int, int], bytes] = field(compare=False)  # from a start to an end

    @property
    def is_parquet(self) -> bool:
        return self.url.lower().endswith((".parquet", ".parq", ".pq"))

    @property
    def is_read_in_full(self) -> bool:
        """If not, what follows a read is likely another column or a tensor, which must not be fetched."""
        return not self.is_parquet and not self.url.endswith(".safetensors")


@dataclass(eq=False)
class _Range:
    version: Version
    start: int
    end: int
    run_start: int  # from where the object has been read without a gap
    data: Future[bytes]


class RangeCache:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(2 * _N_THREADS, "vocabc-read")
        self._lock = threading.Lock()
        self._ranges: defaultdict[Version, list[_Range]] = defaultdict(list)  # in order, and never overlapping
        self._oldest_first: deque[_Range] = deque()
        self._n_bytes = 0

    def _cover(self, version: Version, start: int, end: int, least_end: int = 0) -> list[_Range]:
        """The ranges that hold these bytes. Requests those that are missing, the last as far as least_end."""
        ranges, covering = self._ranges[version], []
        index = bisect.bisect_right(ranges, start, key=attrgetter("end"))
        while start < min(end, version.n_bytes):
            next_start = ranges[index].start if index < len(ranges) else version.n_bytes
            if start < next_start:
                stop = min(max(end, least_end), start + _MOST_REQUEST_BYTES, next_start)
                run_start = ranges[index - 1].run_start if index and ranges[index - 1].end == start else start
                new = _Range(version, start, stop, run_start, self._pool.submit(version.fetch, start, stop))
                ranges.insert(index, new)
                self._oldest_first.append(new)
                self._n_bytes += stop - start
            covering.append(ranges[index])
            start, index = ranges[index].end, index + 1
        return covering

    def _drop(self, dropped: _Range) -> None:
        self._oldest_first.remove(dropped)
        self._n_bytes -= dropped.end - dropped.start
        self._ranges[dropped.version].remove(dropped)
        if not self._ranges[dropped.version]:
            del self._ranges[dropped.version]

    def _drop_stale(self, version: Version, run_start: int, start: int) -> None:
        if start - run_start > _KEPT_BEHIND_BYTES:
            for passed in [each for each in self._ranges[version] if run_start < each.end < start - _KEPT_BEHIND_BYTES]:
                self._drop(passed)
        while self._n_bytes > _CACHE_BYTES:
            self._drop(self._oldest_first[0])

    def _read_ahead(self, version: Version, run_start: int, end: int) -> None:
        """A few times the run's length, so random reads cost nothing extra. Rounding keeps the requests large."""
        if end - run_start <= LEAST_REQUEST_BYTES or not version.is_read_in_full:
            return
        step = min(1 << (end - run_start).bit_length() - 1, _MOST_REQUEST_BYTES)
        for start in range(end // step * step, end // step * step + _N_REQUESTS_AHEAD * step, step):
            self._cover(version, max(start, end), start + step)

    def prefetch_ends(self, version: Version) -> None:
        """What the library reads of each file before a run: its head, and Parquet's footer."""
        with self._lock:
            self._cover(version, 0, LEAST_REQUEST_BYTES)
            if version.is_parquet:
                self._cover(version, max(0, version.n_bytes - LEAST_REQUEST_BYTES), version.n_bytes)

    def read(self, version: Version, start: int, out: memoryview) -> None:
        end = start + len(out)
        with self._lock:
            needed = self._cover(version, start, end, start + LEAST_REQUEST_BYTES)
            self._read_ahead(version, needed[0].run_start, end)
            self._drop_stale(version, needed[0].run_start, start)
        for each in needed:
            if each.data.exception():  # a later read, as by a DataLoader, may succeed
                with self._lock:
                    if each in self._oldest_first:
                        self._drop(each)
            first, last = max(start, each.start), min(end, each.end)
            out[first - start : last - start] = memoryview(each.data.result())[first - each.start : last - each.start]
