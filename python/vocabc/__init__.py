"""Checks that every id of a corpus fits a model's tables, compiles it to shards, and reads those for training."""

import importlib
from typing import TYPE_CHECKING

from ._errors import BadId, Damaged, Error, FileError, Refused, UsageError
from ._jobs import check, compile, diff, explain, export, merge, mix, verify
from ._library import version as __version__
from ._live import guard, guard_callback, zero_loss
from ._progress import Progress
from ._report import Diff, Example, FieldSummary, Finding, Report

# These need NumPy, which takes longer to import than the command takes to check a small corpus.
_LAZY = {
    "_dataset": ("Dataset", "Field", "Windows", "open"),
    "_histogram": ("Histogram", "histogram"),
    "_tokenizer": ("Tokenizer", "TokenizerWarning"),
}

if TYPE_CHECKING:
    from ._dataset import Dataset, Field, Windows, open
    from ._histogram import Histogram, histogram
    from ._tokenizer import Tokenizer, TokenizerWarning
else:

    def __getattr__(name: str) -> object:
        for module, names in _LAZY.items():
            if name in names:
                return getattr(importlib.import_module(f".{module}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "BadId",
    "Damaged",
    "Dataset",
    "Diff",
    "Error",
    "Example",
    "Field",
    "FieldSummary",
    "FileError",
    "Finding",
    "Histogram",
    "Progress",
    "Refused",
    "Report",
    "Tokenizer",
    "TokenizerWarning",
    "UsageError",
    "Windows",
    "__version__",
    "check",
    "compile",
    "diff",
    "explain",
    "export",
    "guard",
    "guard_callback",
    "histogram",
    "merge",
    "mix",
    "open",
    "verify",
    "zero_loss",
]
