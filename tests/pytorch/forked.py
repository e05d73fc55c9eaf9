"""Runs the pip command in a fork of this process, which spares each run the import of PyTorch and its frameworks."""

import gc
import json
import os
import sys
import tempfile
from typing import NamedTuple

from vocabc.__main__ import main


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str

    @property
    def finding(self):
        (finding,) = json.loads(self.stdout)["findings"]
        return finding

    @property
    def records(self):
        return [example["record"] for example in self.finding["examples"]]


def _run_main(words, streams):
    try:
        gc.freeze()  # hides other tests' loaders, which trace would take for the script's
        for descriptor, stream in enumerate(streams, 1):
            os.dup2(stream.fileno(), descriptor)
        sys.stdout, sys.stderr = (open(descriptor, "w", closefd=False) for descriptor in (1, 2))  # noqa: SIM115
        sys.argv = ["vocabc", *map(str, words)]
        sys.exit(main())
    except SystemExit as exit:
        sys.stderr.flush()
        os._exit(exit.code)
    finally:
        os._exit(99)


def pip_command(*words, status=None):
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        if not (child := os.fork()):
            _run_main(words, (stdout, stderr))
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        stdout.seek(0), stderr.seek(0)
        outcome = Outcome(code, stdout.read(), stderr.read())
    assert status in (None, outcome.status), outcome.stderr[-3000:]
    return outcome
