"""How far a run has come, and a line on stderr that shows it."""

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

_QUIET_SECONDS = 0.5  # a short run shows nothing


@dataclass(frozen=True)
class Progress:
    records: int
    fraction: float | None  # None if the input's size is unknown
    first_error: str | None
    notice: str | None  # given once at the start, such as what the run resumes


ProgressOption = Callable[[Progress], object] | bool | None


def _is_interactive() -> bool:
    """Whether stderr is a terminal or a notebook."""
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


class ProgressBar:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._width = 0
        self._has_shown_error = False

    def show(self, progress: Progress) -> None:
        elapsed = time.monotonic() - self._started
        if progress.notice:
            self.clear()
            print(progress.notice, file=sys.stderr)
        if elapsed < _QUIET_SECONDS:
            return
        if progress.first_error and not self._has_shown_error:
            self.clear()
            print(f"this run will be refused: {progress.first_error}; reading on to count the rest", file=sys.stderr)
            self._has_shown_error = True
        line = f"{progress.records:,} records"
        if fraction := progress.fraction:
            bar, seconds_left = "#" * int(20 * fraction), elapsed / fraction - elapsed
            line = f"[{bar:-<20}] {fraction:.0%}, {seconds_left:,.0f} s left, {line}"
        print(f"\r{line:<{self._width}}", end="", file=sys.stderr, flush=True)
        self._width = len(line)

    def clear(self) -> None:
        """Overwrites the line with spaces, since notebooks ignore the escape code that erases one."""
        if self._width:
            print(f"\r{' ' * self._width}\r", end="", file=sys.stderr, flush=True)
        self._width = 0


def progress_callback(progress: ProgressOption, cleanup: ExitStack) -> Callable[[Progress], object]:
    if callable(progress):
        return progress
    if not (_is_interactive() if progress is None else progress):
        return lambda _: None
    bar = ProgressBar()
    cleanup.callback(bar.clear)
    return bar.show
