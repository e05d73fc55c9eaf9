"""A compile that is fed through a pipe, so that a test decides how long it runs."""

import contextlib
import signal
import subprocess
import time
from pathlib import Path

from corpora import MIB, padded_line
from support import MODEL, command_line


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def hear_signals():
    """A shell starts a background job deaf to SIGINT, and children inherit that."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@contextlib.contextmanager
def waiting_compile(*flags):
    """Gives the process once it has staged a shard in `out`, and waits for more input."""
    command = command_line("compile", "-", *MODEL, "--shard-size", 1, "-o", "out", *flags)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=hear_signals) as process:
        try:
            process.stdin.write(padded_line("fed", MIB).encode())
            process.stdin.flush()
            wait_until(lambda: any(Path("out/.staging").glob("*.vshard")))
            yield process
        finally:
            process.kill()
