"""Histograms of ids, computed where the ids are: an array's on the CPU, a CUDA tensor's on its GPU."""

import contextlib
import ctypes
import math
import operator
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _library as c
from ._errors import UsageError

_TYPES = ("uint16", "uint32", "int32", "int64")  # by vocab_id_type
MAX_ROWS = 1 << 24
_PIECE_IDS = 1 << 24  # ids in one library call; limits the size of a converted copy, and the wait for Ctrl-C

# The kernels stay loaded on each GPU for the life of the process, as its context does.
_devices: dict[str, ctypes.c_void_p] = {}
_devices_lock = threading.Lock()


@dataclass(frozen=True)
class Histogram:
    counts: NDArray[np.int64]  # for each row of the table
    out_of_range: int  # how many ids index no row, and are not ignored
    first: int | None  # the index of the first of those, in the flattened ids
    ignored: int


def _countable_type(dtype: np.dtype[Any]) -> str:
    if dtype.name in _TYPES:
        return dtype.name
    return "int64" if dtype.itemsize == 8 else "int32"


def _pieces(ids: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """The flattened ids, as contiguous arrays of a type that the library counts."""
    if ids.size and ids.dtype.kind not in "iu":
        raise TypeError(f"ids must be integers, not {ids.dtype}")
    flat = ids.reshape(-1) if ids.flags.c_contiguous or ids.size <= _PIECE_IDS else ids.flat
    for start in range(0, ids.size, _PIECE_IDS):
        piece = flat[start : start + _PIECE_IDS]
        if piece.dtype.name == "uint64":  # so that none wraps round to the ignore index
            piece = np.minimum(piece, np.uint64(np.iinfo(np.int64).max))
        yield np.require(piece, _countable_type(piece.dtype), ["C_CONTIGUOUS", "ALIGNED"])


def count_on_cpu(ids: NDArray[Any], bins: Any, counts: int) -> Iterator[Any]:
    for piece in _pieces(ids):
        tally = c.Tally()
        c.histogram(c.Ids(piece.ctypes.data, piece.size, _TYPES.index(piece.dtype.name)), bins, counts, tally)
        yield tally


@contextlib.contextmanager
def kernels_on(device: object) -> Iterator[ctypes.c_void_p]:
    """The library's handle of a GPU, for one thread at a time. It is NULL until the kernels have been loaded."""
    with _devices_lock:
        yield _devices.setdefault(str(device), ctypes.c_void_p())


def _count_on_gpu(ids: Any, stream: int | None, device: object, bins: Any, counts: int) -> Any:
    tally = c.Tally()
    with kernels_on(device) as kernels:
        c.histogram_cuda(kernels, stream, ids, bins, counts, tally)
    return tally


def resident_ids(tensor: Any) -> Any:
    """A CUDA tensor as a vocab_ids, which keeps alive the contiguous copy that it may need."""
    name = str(tensor.dtype).removeprefix("torch.")
    if name not in (*_TYPES, "int8", "uint8", "int16"):
        raise TypeError(f"ids on a GPU must be integers that fit int64, not {name}")
    if name not in _TYPES:
        tensor, name = tensor.int(), "int32"
    tensor = tensor.contiguous()
    ids = c.Ids(tensor.data_ptr(), tensor.numel(), _TYPES.index(name))
    ids.tensor = tensor
    return ids


def stream_of(tensor: Any) -> int:
    return int(sys.modules["torch"].cuda.current_stream(tensor.device).cuda_stream)


def _is_contiguous(shape: Sequence[int], strides: Sequence[int] | None, itemsize: int) -> bool:
    if not strides:
        return True
    axes = enumerate(zip(shape, strides, strict=True))
    return all(n <= 1 or stride == itemsize * math.prod(shape[axis + 1 :]) for axis, (n, stride) in axes)


def _count_cuda_array(array: Any, bins: Any, counts: int) -> Any:
    interface = array.__cuda_array_interface__
    dtype, shape = np.dtype(interface["typestr"]), interface["shape"]
    if dtype.name not in _TYPES or not dtype.isnative:
        raise TypeError(f"ids on a GPU must be one of {', '.join(_TYPES)}, not {dtype}")
    if interface.get("mask") is not None or not _is_contiguous(shape, interface.get("strides"), dtype.itemsize):
        raise UsageError("ids on a GPU must be contiguous, with no mask")
    ids = c.Ids(interface["data"][0], math.prod(shape), _TYPES.index(dtype.name))
    return _count_on_gpu(ids, interface.get("stream"), getattr(array, "device", None), bins, counts)


def _count(ids: Any, bins: Any, counts: int) -> list[Any]:
    """Adds to the array at the address `counts`, and returns a tally for each piece of the ids."""
    if "torch" in sys.modules and isinstance(ids, sys.modules["torch"].Tensor):
        if ids.is_cuda:
            return [_count_on_gpu(resident_ids(ids), stream_of(ids), ids.device, bins, counts)]
        ids = ids.numpy(force=True)
    if hasattr(ids, "__cuda_array_interface__"):
        return [_count_cuda_array(ids, bins, counts)]
    return list(count_on_cpu(np.asarray(ids), bins, counts))


def table_bins(size: int, ignore: int | None) -> Any:
    if not 1 <= (size := operator.index(size)) <= MAX_ROWS:
        raise UsageError(f"a table has 1 to {MAX_ROWS} rows, not {size}")
    ignore_index = operator.index(ignore or 0)
    bins = c.Bins(n_rows=size, has_ignore=ignore is not None, ignore=ignore_index)
    if bins.ignore != ignore_index:  # ctypes truncates silently
        raise UsageError(f"the ignore index {ignore_index} does not fit int64")
    return bins


def histogram(ids: Any, size: int, ignore: int | None = -100) -> Histogram:
    """Counts integers of any shape against a table of `size` rows. None in place of `ignore` ignores no id.

    A CUDA tensor, or anything with `__cuda_array_interface__`, is counted on its GPU, after the work on its stream.
    """
    bins = table_bins(size, ignore)
    counts = np.zeros(bins.n_rows, np.int64)
    tallies = _count(ids, bins, counts.ctypes.data)
    firsts = (n * _PIECE_IDS + tally.first_offender for n, tally in enumerate(tallies) if tally.n_offenders)
    return Histogram(
        counts=counts,
        out_of_range=sum(tally.n_offenders for tally in tallies),
        first=next(firsts, None),
        ignored=sum(tally.n_ignored for tally in tallies),
    )
