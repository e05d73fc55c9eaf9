"""Each call to the CUDA driver fails in turn, on the stand-in."""

import pytest
from support import VOCABC

from faults.jobs import JOBS
from faults.rig import execute, prepare, published, restore

STANDIN = VOCABC.parent / "standin"
MOST_CLEAN_UP_CALLS = 30  # they come last, when a failure can change nothing


@pytest.mark.parametrize("streams", ["lazy", "eager"])
@pytest.mark.parametrize("job", ["compile", "compile over an earlier output", "verify", "export one file"])
def test_every_call(job, streams, inputs, counts):
    before = prepare(JOBS[job])

    def run(nth):
        restore(before)
        settings = {"STANDIN_FAIL_CALL": str(nth), "STANDIN_STREAMS": streams}
        return execute(f"{JOBS[job].command} --device cuda", LD_LIBRARY_PATH=str(STANDIN), **settings)

    sound = run(0)
    if "nvcc was not found" in sound.stderr:
        pytest.skip("this build is CPU-only, for want of nvcc")
    assert sound.status == 0, sound.stderr
    nth = 1
    while (result := run(nth)) != sound:
        assert result.status == 2 and "CUDA error 999 in cu" in result.stderr, f"call {nth}: {result.stderr}"
        assert published(result.files) == published(before), f"call {nth}"
        counts["a failed CUDA call"] += 1
        nth += 1
    assert nth > 20
    assert all(run(later) == sound for later in range(nth, nth + MOST_CLEAN_UP_CALLS)), f"call {nth} went unnoticed"
