"""One compiled folder: its fields, and reading its records and values."""

import hashlib
import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _library as c
from ._errors import Error
from ._remote_plugin import read_file, remote_files
from ._urls import absolute

Row = dict[str, Any]  # of arrays; a list of lists whose lengths differ is a list of arrays


@dataclass(frozen=True)
class Field:
    values: int  # in all records
    longest: int
    size: int  # the rows of its table
    is_label: bool
    dtype: type[np.int64] | type[np.float32]
    is_nested: bool = False  # each record has a list of lists


class _Class(int):
    """An int that answers as an array does. The default collator of transformers makes any other `label` a float."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(np.int64(self), name)


def _nested(values: NDArray[Any], lengths: NDArray[Any]) -> NDArray[Any] | list[NDArray[Any]]:
    """An array of two axes where the lengths allow it, which is what collators can stack."""
    if lengths.sum() != values.size:
        raise Error("the inner lengths of a list of lists do not add up to its ids")
    if len(set(lengths.tolist())) > 1:
        return np.split(values, np.cumsum(lengths[:-1]))
    return values.reshape(lengths.size, lengths.max(initial=0))


class Folder:
    """Threads may share it. A pickle holds its path, and fails to load if the folder has been compiled anew."""

    @remote_files()
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.path = absolute(folder)
        self.handle = c.Handle(c.dataset_free)
        c.dataset_open(c.c_string(self.path), self.handle.out)
        text = read_file(self.path, "manifest.json")
        self._version = hashlib.sha256(text).digest()
        manifest = json.loads(text)
        self.n_records: int = c.dataset_records(self.handle)
        self.entries: dict[str, dict[str, Any]] = {entry["name"]: entry for entry in manifest["fields"]}
        self.fingerprints = {
            name: manifest["vocabs"][entry["vocab"]]["fingerprint"]
            for name, entry in self.entries.items()
            if "vocab" in entry
        }
        self.fields: dict[str, Field] = {}
        self.stored: dict[str, tuple[int, Field]] = {}  # with its number; also the lengths that follow a nested field
        self._list_fields()

    def _list_fields(self) -> None:
        info = c.FieldInfo()
        while c.dataset_field_at(self.handle, len(self.stored), info):
            dtype = np.float32 if info.is_float else np.int64
            name, field = info.name.decode(), Field(info.n_values, info.longest, info.n_rows, info.is_label, dtype)
            if info.is_row_lengths:
                owner = next(reversed(self.fields))
                self.fields[owner] = replace(self.fields[owner], is_nested=True)
            else:
                self.fields[name] = field
            self.stored[name] = len(self.stored), field

    def __getstate__(self) -> tuple[Path | str, bytes]:
        return self.path, self._version

    def __setstate__(self, state: tuple[Path | str, bytes]) -> None:
        path, version = state
        Folder.__init__(self, path)
        if self._version != version:
            raise Error(f"{self.path} has been compiled anew since it was opened")


class Cursor:
    """Reads a folder, for one thread."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._handle = c.Handle(c.cursor_free, folder.handle)
        c.cursor_open(folder.handle, self._handle.out)

    def values(self, name: str, first: int, shape: int | tuple[()]) -> NDArray[Any]:
        """From a field's values, which are those of all records joined."""
        number, field = self._folder.stored[name]
        values = np.empty(shape, field.dtype)
        c.cursor_read(self._handle, number, first, values.size, values.ctypes.data)
        return values

    def positions(self, name: str, first: int, n_values: int) -> NDArray[np.int64]:
        """The place of each of those values in its record, or in its sequence if the records are packed."""
        number, _ = self._folder.stored[name]
        positions = np.empty(n_values, np.int64)
        c.cursor_positions(self._handle, number, first, n_values, positions.ctypes.data)
        return positions

    def record(self, index: int) -> Row:
        slices = (c.Slice * len(self._folder.stored))()
        c.cursor_locate(self._handle, index, slices)
        arrays = (
            self.values(name, part.first, () if part.is_scalar else part.n_values)
            for name, part in zip(self._folder.stored, slices, strict=True)
        )
        row: Row = {
            name: _nested(next(arrays), next(arrays)) if field.is_nested else next(arrays)
            for name, field in self._folder.fields.items()
        }
        if "label" in row and not row["label"].ndim:
            row["label"] = _Class(row["label"]) if row["label"].dtype == np.int64 else row["label"][()]
        return row
