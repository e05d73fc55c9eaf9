"""The program gives the same answers and bytes on the stand-in CUDA driver as on the CPU."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from support import MODEL, PACKAGES, ROWS, VOCAB, VOCABC, failure, reviews, run, snapshot, write_jsonl, write_labels

STANDIN = VOCABC.parent / "standin"
LABELS = ("--label", "label", "--head-size", 5)
ANY_INPUT_IS_LARGE = {"VOCABC_GPU_MIN_BYTES": "0"}
PIP_COMMAND = (sys.executable, "-m", "vocabc")


@pytest.fixture(autouse=True)
def standin_driver(monkeypatch, empty_working_folder):
    if not (STANDIN / "libcuda.so.1").exists():
        pytest.skip("the stand-in driver is not built: run `make test-kernels`")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(STANDIN), prepend=os.pathsep)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    if "nvcc was not found" in failure("check", write_labels([0]), *MODEL, "--device", "cuda"):
        pytest.skip("this build is CPU-only, for want of nvcc")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")


def long_corpus(*last_rows):
    """Long enough to give several threads work, with some labels ignored."""
    rows = [*reviews(), {"text": "no opinion", "label": -100}]
    return write_jsonl([*rows * 80, *last_rows])


def report_on(device, *args, status):
    report = run(*args, "--device", device, "--json", status=status).report
    assert report.pop("device") == device
    return report


def same_report(*args, status=0):
    report = report_on("cuda", *args, status=status)
    assert report == report_on("cpu", *args, status=status)
    return report


def planted_failure(call, nth=1, **more):
    return {"STANDIN_FAIL_IN": call, "STANDIN_FAIL_CALL": str(nth), **more}


@pytest.mark.parametrize("streams", ["lazy", "eager"])
@pytest.mark.parametrize("rows", [ROWS, 151936], ids=["16-bit ids in one slice", "32-bit ids in three"])
def test_compile_writes_the_same_bytes(monkeypatch, streams, rows):
    monkeypatch.setenv("STANDIN_STREAMS", streams)
    command = ("compile", long_corpus(), "--vocab", VOCAB, "--embedding-size", rows, *LABELS)
    command += ("--shard-size", "256K", "--threads", 3)
    on_gpu, on_cpu = (report_on(device, *command, "-o", device, status=0) for device in ("cuda", "cpu"))
    on_gpu["output"]["folder"] = "cpu"
    assert on_gpu == on_cpu
    assert on_gpu["fields"]["labels"]["ignored"] == 80
    assert len(list(Path("cuda").glob("*.vshard"))) > 1
    assert snapshot("cuda") == snapshot("cpu")


def test_another_tools_ids_are_verified_alike():
    np.save("a.npy", np.arange(300_000, dtype="uint16") % 1000)
    assert same_report("verify", "a.npy", "--embedding-size", 1000)["fields"]["input_ids"]["ids"] == 300_000
    assert same_report("verify", "a.npy", "--embedding-size", 999, status=1)["findings"][0]["needs"] == 1000


def test_check_and_verify_pass_alike():
    corpus = long_corpus()
    run("compile", corpus, *MODEL, *LABELS, "-o", "out", "--device", "cpu")
    checked, verified = same_report("check", corpus, *MODEL, *LABELS), same_report("verify", "out")
    assert checked["fields"]["input_ids"]["ids"] == verified["fields"]["input_ids"]["ids"] > 0


@pytest.mark.parametrize("command", [("check",), ("compile", "-o", "out")], ids=["check", "compile"])
@pytest.mark.parametrize("label", [5, -1, 2**16, 2**32 + 1])
def test_a_label_is_refused_alike(command, label):
    corpus = long_corpus({"text": "the last", "label": label})
    report = same_report(*command, corpus, *MODEL, *LABELS, status=1)
    [finding] = [finding for finding in report["findings"] if finding["code"] == "id-range"]
    assert (finding["field"], finding["count"], finding["examples"][0]["id"]) == ("labels", 1, label)
    assert not Path("out").exists()


def test_tokens_are_refused_alike():
    corpus = long_corpus()
    run("compile", corpus, *MODEL, "-o", "out", "--device", "cpu")
    lines = run("inspect", "out", "--histogram", "input_ids").stdout.splitlines()
    n_offenders = sum(int(count) for id_, count, _ in (line.split("\t") for line in lines) if int(id_) >= 400)
    for command in [("check", corpus, "--vocab", VOCAB), ("verify", "out")]:
        report = same_report(*command, "--embedding-size", 400, status=1)
        assert [finding["count"] for finding in report["findings"] if finding["code"] == "id-range"] == [n_offenders]


@pytest.mark.parametrize("call", ["cuInit", "cuMemAlloc", "cuMemcpyHtoDAsync", "cuLaunchKernel", "cuMemcpyDtoHAsync"])
def test_a_failing_call_is_status_2_and_publishes_nothing(call):
    corpus = write_labels([0, 1])
    run("compile", corpus, *MODEL, "-o", "sound", "--device", "cpu")
    for command in [("compile", corpus, *MODEL, "-o", "out"), ("check", corpus, *MODEL), ("verify", "sound")]:
        assert f"CUDA error 999 in {call}" in failure(*command, "--device", "cuda", env=planted_failure(call))
    assert not Path("out").exists()


def test_kernels_that_do_not_load_name_the_toolkit_and_the_driver():
    message = failure("check", write_labels([0]), *MODEL, "--device", "cuda", env=planted_failure("cuModuleLoadData"))
    assert re.search(r"built with CUDA 1\d\.\d+; the driver supports 12\.4\)", message)


def test_a_launch_that_counts_nothing_is_status_2():
    """This also shows that each command takes its counts from the kernels."""
    corpus = write_labels([0, 1])
    run("compile", corpus, *MODEL, "-o", "sound", "--device", "cpu")
    lost_launch = planted_failure("cuLaunchKernel", STANDIN_FAIL_SILENTLY="1")
    for command in [("compile", corpus, *MODEL, "-o", "out"), ("check", corpus, *MODEL), ("verify", "sound")]:
        assert "the histogram accounts for 0 of" in failure(*command, "--device", "cuda", env=lost_launch)
    assert not Path("out").exists()


# ---- `--device auto` ----


def test_auto_gives_the_same_bytes_wherever_it_moves_to_the_gpu():
    command = ("compile", long_corpus(), *MODEL, *LABELS)
    run(*command, "-o", "cpu", "--device", "cpu")
    run(*command, "-o", "auto", env=ANY_INPUT_IS_LARGE)
    assert snapshot("auto") == snapshot("cpu")


def feed_until_driver_call(process, call):
    """Keeps the run going, so that it cannot end before the driver has been given the call."""
    deadline = time.monotonic() + 60
    (trace := Path("calls")).touch()
    while call not in trace.read_text():
        assert time.monotonic() < deadline
        process.stdin.write(b'{"input_ids": [1, 2, 3]}\n' * 10_000)


@pytest.mark.parametrize("program", [(VOCABC,), PIP_COMMAND], ids=["native", "pip"])
@pytest.mark.parametrize("call", ["cuInit", "cuMemAlloc"])
def test_a_hung_driver_holds_up_neither_the_run_nor_its_exit(program, call):
    hang = {"STANDIN_FAIL_IN": call, "STANDIN_WAIT_FOR": "never", "STANDIN_TRACE": "calls"}
    environment = {**os.environ, **ANY_INPUT_IS_LARGE, **hang, "PYTHONPATH": str(PACKAGES)}
    command = [*program, "check", "-", "--format", "jsonl", "--embedding-size", "3", "--json"]
    process = subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    try:
        feed_until_driver_call(process, call)
        report = json.loads(process.communicate(timeout=60)[0])
    finally:
        process.kill()
    assert (process.returncode, report["device"]) == (1, "cpu")
    assert report["findings"][0]["count"] == report["records"]


PYTHON_JOBS = """
import os, time, vocabc
rows = {"input_ids": [[1, 2]] * 9}
assert vocabc.check(rows, embedding_size=3) and vocabc.check(rows, embedding_size=3, device=None)
vocabc.compile("ids.jsonl", "out", embedding_size=3, part="0/1")
assert vocabc.merge("out") and vocabc.verify("out") and vocabc.export("out", "ids.bin", format="bin")
assert vocabc.histogram([1, 2], 3).counts[1] == 1
time.sleep(0.2)  # a background thread would be the one to load the driver
assert "libcuda" not in open("/proc/self/maps").read()

assert vocabc.verify("out", device="auto")
while not os.path.exists("calls") or "cuDevicePrimaryCtxRelease" not in open("calls").read():
    time.sleep(0.01)
assert vocabc.verify("out", device="cuda").device == "cuda"
"""


def test_python_loads_the_driver_only_when_told_to():
    write_jsonl([{"input_ids": [1, 2]}], "ids.jsonl")
    environment = {**os.environ, **ANY_INPUT_IS_LARGE, "STANDIN_TRACE": "calls", "PYTHONPATH": str(PACKAGES)}
    subprocess.run([sys.executable, "-c", PYTHON_JOBS], env=environment, check=True, timeout=60)
