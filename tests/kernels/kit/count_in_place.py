"""Tests vocabc.histogram on ids in a GPU's memory, against the CPU. It runs on a real driver, or on the stand-in."""

import ctypes
import importlib.util
import sys
from ctypes import byref, c_size_t, c_void_p
from types import SimpleNamespace
from unittest import mock

import numpy as np
import vocabc
from vocabc import _library as c

TYPES = ("uint16", "uint32", "int32", "int64")  # by vocab_id_type
N_ROWS, NON_BLOCKING = 300, 1
driver = ctypes.CDLL("libcuda.so.1")
is_standin = hasattr(driver, "standin_n_live")


def call(name, *arguments):
    assert driver[name](*arguments) == 0, name


def made_by(name, *arguments):
    call(name, byref(handle := c_void_p()), *arguments)
    return handle


def some_ids(dtype, n_ids=5003):
    ids = np.random.default_rng(n_ids).integers(0, N_ROWS, n_ids)
    ids[::7], ids[[4000, 4500]] = -100, [N_ROWS, 2**32 + 1]
    return ids.astype(dtype)


def assert_same(found, ids):
    expected = vocabc.histogram(ids, N_ROWS)
    assert expected.out_of_range and (found.counts == expected.counts).all()
    assert (found.out_of_range, found.first, found.ignored) == (expected.out_of_range, expected.first, expected.ignored)


class Upload:
    """Ids whose copy to the GPU is only queued, so that no other stream can count on finding them there."""

    def __init__(self, ids, stream, is_pooled=False):
        n_bytes, pinned = c_size_t(ids.nbytes), made_by("cuMemAllocHost_v2", c_size_t(ids.nbytes))
        address = made_by("cuMemAllocAsync", n_bytes, stream) if is_pooled else made_by("cuMemAlloc_v2", n_bytes)
        ctypes.memmove(pinned, ids.ctypes.data, ids.nbytes)
        call("cuMemcpyHtoDAsync_v2", address, pinned, n_bytes, stream)
        about = {"shape": ids.shape, "typestr": ids.dtype.str, "data": (address.value, False), "stream": stream.value}
        self.address = address.value
        self.__cuda_array_interface__ = {**about, "version": 3}


def count_each_type(is_pooled=False):
    for stream in (made_by("cuStreamCreate", NON_BLOCKING), c_void_p(1)):  # the latter is the default stream
        for ids in map(some_ids, TYPES):
            assert_same(vocabc.histogram(Upload(ids, stream, is_pooled), N_ROWS), ids)


def add_to_running_totals():
    """The call behind vocabc.guard, on totals that are ours."""
    stream, parts = made_by("cuStreamCreate", NON_BLOCKING), [some_ids("int64") % N_ROWS, some_ids("int32")]
    words = np.array([0, 0, -1] + [0] * N_ROWS, "int64")
    totals, kernels, tally = Upload(words, stream).address, c_void_p(), c.Tally()
    for n_offenders, ids in zip((0, 1), parts, strict=True):
        resident = c.Ids(Upload(ids, stream).address, ids.size, TYPES.index(ids.dtype.name))
        c.histogram_cuda_add(kernels, stream, resident, c.Bins(N_ROWS, True, -100), totals, tally)
        assert tally.n_offenders == n_offenders
    call("cuMemcpyDtoHAsync_v2", c_void_p(words.ctypes.data), c_void_p(totals), c_size_t(words.nbytes), stream)
    call("cuStreamSynchronize", stream)
    found = vocabc.Histogram(words[3:], tally.n_offenders, tally.first_offender, tally.n_ignored)
    assert_same(found, np.concatenate(parts))


def count_in_each_context():
    call("cuCtxPushCurrent_v2", primary := made_by("cuDevicePrimaryCtxRetain", 0))
    count_each_type()
    count_each_type(is_pooled=True)
    count_a_mock_tensor()
    add_to_running_totals()
    own = made_by("cuCtxCreate_v2", 0, 0)
    count_each_type()
    ids = some_ids("int64")
    elsewhere = Upload(ids, made_by("cuStreamCreate", NON_BLOCKING))
    assert made_by("cuCtxPopCurrent_v2").value == own.value
    assert_same(vocabc.histogram(elsewhere, N_ROWS), ids)
    assert made_by("cuCtxPopCurrent_v2").value == primary.value


def count_a_mock_tensor():
    """With only what the package asks of PyTorch, for where that cannot reach the driver."""
    ids, stream = some_ids("int32"), made_by("cuStreamCreate", NON_BLOCKING)
    address = Upload(ids, stream).address
    tensor = SimpleNamespace(is_cuda=True, device="cuda:0", dtype="torch.int32", contiguous=lambda: tensor)
    tensor.data_ptr, tensor.numel = lambda: address, lambda: ids.size
    cuda = SimpleNamespace(current_stream={"cuda:0": SimpleNamespace(cuda_stream=stream.value)}.get)
    with mock.patch.dict(sys.modules, torch=SimpleNamespace(Tensor=SimpleNamespace, cuda=cuda)):
        assert_same(vocabc.histogram(tensor, N_ROWS), ids)


def count_tensors():
    import torch

    ids = some_ids("int64", 6000).reshape(60, 100)
    with torch.cuda.stream(torch.cuda.Stream()):
        tensor = torch.from_numpy(ids).pin_memory().cuda(non_blocking=True)
        assert_same(vocabc.histogram(tensor, N_ROWS), ids)
        assert_same(vocabc.histogram(tensor.T, N_ROWS), ids.T)
        assert_same(vocabc.histogram(tensor.short()[1:], N_ROWS), ids.astype("int16")[1:])


def main():
    call("cuInit", 0)
    count_in_each_context()
    if not is_standin and importlib.util.find_spec("torch"):
        count_tensors()
    else:
        print("NOT RUN: PyTorch's own tensors, which need it and a real GPU")


if __name__ == "__main__":
    main()
