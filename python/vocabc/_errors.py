"""The exceptions. Each has the message that the command line would print."""

from __future__ import annotations

import errno
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._live.observations import Table
    from ._report import Report


class Error(Exception):
    """Any failure of vocabc's own."""


class UsageError(Error, ValueError):
    """An option, a column, a size or a vocab is missing or wrong, or an input is unsupported or past a limit."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class MissingFile(FileError, FileNotFoundError):
    """A file is not there."""


class Damaged(Error):
    """Stored data fails its checks."""


class Refused(Error):
    """The data does not fit the model, so nothing was written."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report


class BadId(Error, IndexError, RuntimeError):
    """A guarded call was given `ids` that do not fit its `table`. Its other bases are what the CPU would raise."""

    def __init__(self, report: Any, table: Any = None, ids: Any = None) -> None:
        """DataParallel raises a replica's exception anew from its text alone, which then stands for the report."""
        super().__init__(report)
        self.report: Report = report
        self.table: Table = table
        self.ids = ids


# By vocab_status.
_KINDS: dict[int, type[Exception]] = {**dict.fromkeys((1, 3, 4, 5), UsageError), 6: Damaged, 7: MemoryError}


def exception_for(status: int, os_error: int, message: str) -> BaseException:
    if os_error == errno.EINTR:  # Ctrl-C, while a callback waited for a URL
        return KeyboardInterrupt()
    if status != 2:
        return _KINDS.get(status, Error)(message)
    error = (MissingFile if os_error == errno.ENOENT else FileError)(message)
    error.errno = os_error or None
    return error
