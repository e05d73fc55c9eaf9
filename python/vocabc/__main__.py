"""The `vocabc` command: the C program itself, run in this process so that pyarrow can read Parquet for it.

Only `trace` is written in Python, since it runs the user's script.
"""

import ctypes
import os
import signal
import sys

from ._arrow_plugin import use_pyarrow
from ._library import c_string, lib
from ._remote_plugin import remote_files


def _run() -> int:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.argv[1:2] == ["trace"] and sys.argv[2:3] not in (["--help"], ["-h"]):
        from ._live.trace import trace

        trace(sys.argv[2:])
    use_pyarrow()
    words = [c_string(word) for word in sys.argv]
    with remote_files():
        return int(lib.main(len(words), (ctypes.c_char_p * (len(words) + 1))(*words)))


def main() -> int:
    try:
        return _run()
    except MemoryError:  # Python's own status for it, 1, would mean that the data was refused
        os.write(2, b"error: out of memory\n")
        return 2


if __name__ == "__main__":
    sys.exit(main())
