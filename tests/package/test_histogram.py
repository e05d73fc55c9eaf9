"""vocabc.histogram against NumPy, and on the stand-in CUDA driver."""

import os
import subprocess
import sys

import numpy as np
import pytest
import vocabc
from support import PACKAGES, ROOT, VOCABC


def assert_counts(ids, size, ignore=-100):
    flat = np.asarray(ids).ravel().tolist()
    offenders = [at for at, value in enumerate(flat) if value != ignore and not 0 <= value < size]
    found = vocabc.histogram(ids, size, ignore)
    assert found.counts.tolist() == [0 if row == ignore else flat.count(row) for row in range(size)]
    assert (found.out_of_range, found.ignored) == (len(offenders), flat.count(ignore))
    assert found.first == next(iter(offenders), None)


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", ">u2", ">i8", ">u8"])
def test_any_type_and_layout(monkeypatch, dtype):
    monkeypatch.setattr("vocabc._histogram._PIECE_IDS", 100)
    ids = np.random.default_rng(0).integers(0, 20, (30, 11))
    ids[12:, 3], ids[20, 0], ids[25, 1] = -100, 20, 2**32 + 1
    ids = ids.astype(dtype)
    unaligned = np.frombuffer(b"\0" + ids.tobytes(), dtype, offset=1)
    for view in (ids, ids.T, ids[::-2, 1:], ids[:12], ids[:0], ids[0, 0], unaligned):
        for ignore in (-100, None, 0):
            assert_counts(view, 20, ignore)


def test_lists():
    assert_counts([[1, 2], [-100, 3]], 3)
    assert_counts([], 1)


def test_mistakes_raise():
    for ids in ([1.0], [True], ["1"], None, [2**64]):
        pytest.raises(TypeError, vocabc.histogram, ids, 3)
    for size in (0, -1, 2**24 + 1, 2**32 + 3):
        pytest.raises(ValueError, vocabc.histogram, [1], size)
    pytest.raises(ValueError, vocabc.histogram, [1], 3, 2**64 + 1)
    pytest.raises(TypeError, vocabc.histogram, [1], 3.0)


class OnGpu:
    def __init__(self, **about):
        self.__cuda_array_interface__ = {"shape": (2, 3), "typestr": "<i8", "data": (256, False), **about}


def test_what_a_gpu_cannot_count_raises():
    pytest.raises(TypeError, vocabc.histogram, OnGpu(typestr="<f4"), 3)
    pytest.raises(ValueError, vocabc.histogram, OnGpu(strides=(8, 16)), 3).match("contiguous")
    assert not vocabc.histogram(OnGpu(shape=(0, 3), data=(0, False)), 3).counts.any()


def count_on_standin(**settings):
    if not (VOCABC.parent / "standin/libcuda.so.1").exists():
        pytest.skip("the stand-in driver is not built: run `make test-kernels`")
    paths = {"LD_LIBRARY_PATH": str(VOCABC.parent / "standin"), "PYTHONPATH": str(PACKAGES)}
    environment = {**os.environ, **paths, "CUDA_VISIBLE_DEVICES": "0", **settings}
    script = ROOT / "tests/kernels/kit/count_in_place.py"
    done = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True, timeout=300)
    if "nvcc was not found" in done.stderr:
        pytest.skip("this build is CPU-only, for want of nvcc")
    return done


@pytest.mark.parametrize("streams", ["lazy", "eager"])
def test_ids_on_a_gpu_are_counted_in_their_context_and_on_their_stream(streams):
    done = count_on_standin(STANDIN_STREAMS=streams)
    assert done.returncode == 0, done.stderr


def test_a_gpu_call_allocates_nothing_and_a_running_total_waits_once(tmp_path):
    count_on_standin(STANDIN_TRACE=str(tmp_path / "calls")).check_returncode()
    calls = (tmp_path / "calls").read_text().split()
    assert calls.count("cuMemFree_v2") <= calls.count("cuModuleUnload")  # only when the context changes
    work = " ".join(call for call in calls if not call.startswith(("cuCtx", "cuPointer")))
    upload = "cuMemAllocHost_v2 cuMemAlloc_v2 cuMemcpyHtoDAsync_v2"  # the script's own
    assert f"{upload} cuLaunchKernel cuMemcpyDtoHAsync_v2 cuStreamSynchronize cuMemcpyDtoHAsync_v2" in work


def test_a_failure_on_the_gpu_raises():
    done = count_on_standin(STANDIN_FAIL_IN="cuLaunchKernel", STANDIN_FAIL_CALL="1")
    assert done.returncode == 1 and "Error: CUDA error 999 in cuLaunchKernel" in done.stderr
