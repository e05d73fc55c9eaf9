"""A running histogram of PyTorch's tensors, which stays on each device that they come from."""

import threading
from typing import Any

import numpy as np
import torch

from . import _library as c
from ._errors import Error
from ._histogram import Histogram, count_on_cpu, kernels_on, resident_ids, stream_of, table_bins

# The words of a histogram on a device, as vocab_histogram_cuda_add lays them out.
_IGNORED, _OFFENDERS, _FIRST_OFFENDER, _COUNTS = range(4)

_devices_without_kernels: set[torch.device] = set()


class _DeviceTotals:
    """The ids that were counted on one accelerator. PyTorch allocates the words, since it may hold all the memory."""

    def __init__(self, bins: Any, device: torch.device) -> None:
        self.bins, self.tally = bins, c.Tally()
        with torch.inference_mode(False):  # or no later call outside that mode could change the words
            self.words = torch.zeros(_COUNTS + bins.n_rows, dtype=torch.int64, device=device)
            self.words[_FIRST_OFFENDER] = -1

    def add(self, ids: torch.Tensor) -> int:
        """Returns how many of these ids are offenders."""
        n_before = self.tally.n_offenders
        if not (ids.is_cuda and ids.device not in _devices_without_kernels and self._add_by_kernel(ids)):
            self._add_by_torch(ids)
        return int(self.tally.n_offenders - n_before)

    def _add_by_kernel(self, ids: torch.Tensor) -> bool:
        """Returns False, having counted nothing, if the kernels cannot be loaded."""
        resident = resident_ids(ids)
        with kernels_on(ids.device) as kernels:
            try:
                c.histogram_cuda_add(kernels, stream_of(ids), resident, self.bins, self.words.data_ptr(), self.tally)
            except Error:
                if kernels:
                    raise
                _devices_without_kernels.add(ids.device)
                return False
        return True

    def _add_by_torch(self, ids: torch.Tensor) -> None:
        ids = ids.reshape(-1).long()
        words = torch.where((ids >= 0) & (ids < self.bins.n_rows), ids + _COUNTS, _OFFENDERS)
        if self.bins.has_ignore:
            words = torch.where(ids == self.bins.ignore, _IGNORED, words)
        self.words.index_add_(0, words, torch.ones_like(words))
        self.tally.n_ids += ids.numel()
        self.tally.n_offenders = int(self.words[_OFFENDERS])


class Counter:
    """Counts tensors of integers against a table of 1 to 2^24 rows. Any thread may add."""

    def __init__(self, n_rows: int, ignore: int | None) -> None:
        self._bins = table_bins(n_rows, ignore)
        self._lock = threading.Lock()
        self._counts = np.zeros(n_rows, np.int64)  # this and the next two are of the CPU's tensors alone
        self._n_ignored = self._n_offenders = 0
        self._on_devices: dict[torch.device, _DeviceTotals] = {}

    def add(self, ids: torch.Tensor) -> bool:
        """Counts the ids, and says whether all of them fit. For that it waits once for the tensor's stream."""
        if not ids.numel():
            return True
        with self._lock:
            if ids.is_cpu:
                return not self._add_on_cpu(ids)
            if ids.device not in self._on_devices:
                self._on_devices[ids.device] = _DeviceTotals(self._bins, ids.device)
            return not self._on_devices[ids.device].add(ids)

    def _add_on_cpu(self, ids: torch.Tensor) -> int:
        n_before = self._n_offenders
        for tally in count_on_cpu(ids.numpy(force=True), self._bins, self._counts.ctypes.data):
            self._n_ignored += tally.n_ignored
            self._n_offenders += tally.n_offenders
        return self._n_offenders - n_before

    @property
    def used_kernels(self) -> bool:
        return any(device.type == "cuda" for device in self._on_devices.keys() - _devices_without_kernels)

    def histogram(self) -> Histogram:
        """All that was added so far. Its `first` is None, since the tensors have no one order."""
        with self._lock:
            counts, n_ignored, n_offenders = self._counts.copy(), self._n_ignored, self._n_offenders
            for device, totals in self._on_devices.items():
                words = totals.words.numpy(force=True)
                n_found = words[_IGNORED] + words[_OFFENDERS] + words[_COUNTS:].sum()
                if n_found != totals.tally.n_ids:
                    raise Error(f"the histogram on {device} accounts for {n_found} of {totals.tally.n_ids} ids")
                counts += words[_COUNTS:]
                n_ignored += int(words[_IGNORED])
                n_offenders += int(words[_OFFENDERS])
        return Histogram(counts=counts, out_of_range=n_offenders, first=None, ignored=n_ignored)
