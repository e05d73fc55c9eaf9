"""Counts ids where they lie: an array on the CPU, a CUDA tensor on its GPU."""

import ctypes
import math
import operator
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _library as c
from ._errors import UsageError

_TYPES = ("uint16", "uint32", "int32", "int64")  # by vocab_id_type
_MAX_ROWS = 1 << 24
_PIECE_IDS = 1 << 24  # bounds a converted copy, and the wait for Ctrl-C

# The kernels stay loaded on each GPU for the life of the process, as its context does.
_kept: dict[str, ctypes.c_void_p] = {}
_kept_lock = threading.Lock()


@dataclass(frozen=True)
class Histogram:
    counts: NDArray[np.int64]  # for each row of the table
    out_of_range: int  # how many ids index no row, and are not ignored
    first: int | None  # the index of the first of those, in the flattened ids
    ignored: int


def _pieces(ids: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """In C order, and in types that the library counts."""
    if ids.size and ids.dtype.kind not in "iu":
        raise TypeError(f"ids must be integers, not {ids.dtype}")
    flat = ids.reshape(-1) if ids.flags.c_contiguous or ids.size <= _PIECE_IDS else ids.flat
    for start in range(0, ids.size, _PIECE_IDS):
        piece = flat[start : start + _PIECE_IDS]
        if piece.dtype.name == "uint64":  # so that none wraps round to the ignore index
            piece = np.minimum(piece, np.uint64(np.iinfo(np.int64).max))
        kind = piece.dtype.name if piece.dtype.name in _TYPES else "int64" if piece.itemsize == 8 else "int32"
        yield np.require(piece, kind, ["C", "A"])


def _count_on_cpu(ids: NDArray[Any], bins: Any, counts: int) -> Iterator[Any]:
    for piece in _pieces(ids):
        tally = c.Tally()
        c.histogram(c.Ids(piece.ctypes.data, piece.size, _TYPES.index(piece.dtype.name)), bins, counts, tally)
        yield tally


def _count_on_gpu(ids: Any, stream: int | None, device: object, bins: Any, counts: int) -> Any:
    tally = c.Tally()
    with _kept_lock:
        c.histogram_cuda(_kept.setdefault(str(device), ctypes.c_void_p()), stream, ids, bins, counts, tally)
    return tally


def _count_tensor(tensor: Any, bins: Any, counts: int) -> Any:
    torch = sys.modules["torch"]
    name = str(tensor.dtype).removeprefix("torch.")
    if name not in (*_TYPES, "int8", "uint8", "int16"):
        raise TypeError(f"ids on a GPU must be integers that fit int64, not {name}")
    if name not in _TYPES:
        tensor, name = tensor.to(torch.int32), "int32"
    tensor = tensor.contiguous()
    ids = c.Ids(tensor.data_ptr(), tensor.numel(), _TYPES.index(name))
    return _count_on_gpu(ids, torch.cuda.current_stream(tensor.device).cuda_stream, tensor.device, bins, counts)


def _count_cuda_array(array: Any, bins: Any, counts: int) -> Any:
    about = array.__cuda_array_interface__
    dtype, shape = np.dtype(about["typestr"]), about["shape"]
    if dtype.name not in _TYPES or not dtype.isnative:
        raise TypeError(f"ids on a GPU must be one of {', '.join(_TYPES)}, not {dtype}")
    packed = [dtype.itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    steps = zip(shape, packed, about.get("strides") or packed, strict=True)
    if about.get("mask") is not None or any(n > 1 and step != stride for n, step, stride in steps):
        raise UsageError("ids on a GPU must be contiguous, with no mask")
    ids = c.Ids(about["data"][0], math.prod(shape), _TYPES.index(dtype.name))
    return _count_on_gpu(ids, about.get("stream"), getattr(array, "device", None), bins, counts)


def _count(ids: Any, bins: Any, counts: int) -> list[Any]:
    if "torch" in sys.modules and isinstance(ids, sys.modules["torch"].Tensor):
        if ids.is_cuda:
            return [_count_tensor(ids, bins, counts)]
        ids = ids.numpy(force=True)
    if hasattr(ids, "__cuda_array_interface__"):
        return [_count_cuda_array(ids, bins, counts)]
    return list(_count_on_cpu(np.asarray(ids), bins, counts))


def histogram(ids: Any, size: int, ignore: int | None = -100) -> Histogram:
    """Counts integers of any shape against a table of `size` rows. None in place of `ignore` ignores no id.

    A CUDA tensor, or anything with `__cuda_array_interface__`, is counted on its GPU, after the work on its stream.
    """
    if not 1 <= (size := operator.index(size)) <= _MAX_ROWS:
        raise UsageError(f"a table has 1 to {_MAX_ROWS} rows, not {size}")
    bins = c.Bins(size, ignore is not None, mark := operator.index(ignore or 0))
    if bins.ignore != mark:
        raise UsageError(f"the ignore index {mark} does not fit int64")
    counts = np.zeros(size, np.int64)
    tallies = _count(ids, bins, counts.ctypes.data)
    firsts = (n * _PIECE_IDS + tally.first_offender for n, tally in enumerate(tallies) if tally.n_offenders)
    n_offenders, n_ignored = (sum(getattr(tally, name) for tally in tallies) for name in ("n_offenders", "n_ignored"))
    return Histogram(counts, n_offenders, next(firsts, None), n_ignored)
