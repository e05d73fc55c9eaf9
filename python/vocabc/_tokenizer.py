"""The compiler's tokenizer on its own, through vocab_tokenizer.h."""

import ctypes
import itertools
import os
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator
from ctypes import POINTER, c_bool, c_char, c_char_p, c_int, c_size_t, c_uint64
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _library as c
from ._errors import Error, UsageError
from ._remote_plugin import remote_files
from ._urls import absolute, redact

_Settings = c.struct(size=c_size_t, flags=c_uint64, eos_token=c_char_p, pattern=c_char_p)
_Warning = c.struct(name=c_char_p, first_text=c_size_t, n_texts=c_size_t, message=c_char * 1024)
_Text = c.struct(at=c_char_p, n_bytes=c_size_t)
_Arrays = c.struct(n_texts=c_size_t, bounds=c.pointer, ids=c.pointer, offsets=c.pointer)

_open = c.checked("vocab_tokenizer_open", c_char_p, POINTER(_Settings), c.pointer)
_free = c.bind("vocab_tokenizer_free", None, c.pointer)
_digest = c.bind("vocab_tokenizer_digest", c_uint64, c.pointer)
_vocab_warning_at = c.bind("vocab_tokenizer_warning_at", c_bool, c.pointer, c_size_t, POINTER(_Warning))
_batch_new = c.bind("vocab_token_batch_new", c.pointer, c.pointer)
_batch_free = c.bind("vocab_token_batch_free", None, c.pointer)
_batch_encode = c.checked("vocab_token_batch_encode", c.pointer, c.pointer, c_size_t, c_int, POINTER(_Arrays))
_batch_warning_at = c.bind("vocab_token_batch_warning_at", c_bool, c.pointer, c_size_t, POINTER(_Warning))

_NO_OFFSETS, _CHARACTER_OFFSETS = 0, 2  # by vocab_offset_unit
_FLAGS = ("no_special_tokens", "specials_as_text", "lowercase", "append_eos")  # by their bits
_WARNINGS = ("vocab-conflict", "vocab-duplicate", "skipped-symbol", "unicode-version", "special-in-text")
_CHUNK_BYTES = 1 << 20  # of text in one call; bounds the buffers, and the wait for Ctrl-C or a fork


class TokenizerWarning(UserWarning):
    """What `compile` would report as a warning. The message starts with the finding's name."""


def _utf8(text: object, index: int | None) -> bytes:
    if not isinstance(text, str):
        advice = "; for many texts, use encode_batch" if index is None and isinstance(text, list | tuple) else ""
        raise TypeError(f"{_name(index)} must be a str, not {type(text).__name__}{advice}")
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        found = f"the lone surrogate U+{ord(text[error.start]):04X} at character {error.start}"
        raise UsageError(f"{_name(index)} holds {found}, so it is not valid Unicode") from None


def _name(index: int | None) -> str:
    return "the text" if index is None else f"text {index}"


def _chunks(texts: Iterable[str]) -> Iterator[list[bytes]]:
    chunk: list[bytes] = []
    n_bytes = 0
    for index, text in enumerate(texts):
        chunk.append(_utf8(text, index))
        if (n_bytes := n_bytes + len(chunk[-1])) >= _CHUNK_BYTES:
            yield chunk
            chunk, n_bytes = [], 0
    if chunk:
        yield chunk


def _copy(address: int | None, n_items: int, dtype: type[np.unsignedinteger[Any]]) -> NDArray[np.int64]:
    if not address:
        return np.empty(0, np.int64)
    memory = (c_char * (1 << 40)).from_address(address)  # one type for all lengths, since ctypes makes each anew
    return np.frombuffer(memoryview(memory), dtype, n_items).astype(np.int64)


def _warnings_of(warning_at: Callable[..., bool], handle: object) -> Iterator[Any]:
    for index in itertools.count():
        if not warning_at(handle, index, warning := _Warning()):
            return
        yield warning


def _settings(options: dict[str, Any]) -> Any:
    kinds = {**dict.fromkeys(_FLAGS, (bool,)), "append_eos": (bool, str), "pattern": (str,)}
    for name, value in options.items():
        if value is not None and not isinstance(value, kinds[name]):
            wanted = " or ".join(kind.__name__ for kind in kinds[name])
            raise TypeError(f"{name} takes a {wanted}, not {type(value).__name__}")
    flags = sum(1 << bit for bit, name in enumerate(_FLAGS) if options[name] not in (None, False))
    texts = (c.c_string(v) if isinstance(v, str) else None for v in (options["append_eos"], options["pattern"]))
    return _Settings(ctypes.sizeof(_Settings), flags, *texts)


class _Native:
    """Owns a C tokenizer and its batches. They have one finalizer, since the cycle collector would call several in any
    order, and the batches must be freed first."""

    def __init__(self) -> None:
        self.tokenizer = c.pointer()
        self.idle_batches: list[int] = []
        self._batches: list[int] = []
        weakref.finalize(self, self._release, self.tokenizer, self._batches).atexit = False

    @staticmethod
    def _release(tokenizer: ctypes.c_void_p, batches: list[int]) -> None:
        for batch in batches:
            _batch_free(batch)
        _free(tokenizer)

    def take_batch(self) -> int:
        try:
            return self.idle_batches.pop()
        except IndexError:
            if not (batch := _batch_new(self.tokenizer)):
                raise MemoryError from None
            self._batches.append(batch)
            return int(batch)


class Tokenizer:
    """Gives the ids that `compile` would store, from a vocab file or a folder that holds one.

    The keywords are those of `compile`. What it would refuse raises UsageError, and what it would warn of is a
    TokenizerWarning, unless `allow` names it. Threads may share a Tokenizer, and it can be forked and pickled.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        no_special_tokens: bool = False,
        specials_as_text: bool = False,
        lowercase: bool = False,
        append_eos: bool | str = False,
        pattern: str | None = None,
        allow: str | Iterable[str] = (),
    ) -> None:
        self.path: Path | str = redact(os.fsdecode(path))
        self._allowed = frozenset(allow.split(",") if isinstance(allow, str) else allow)
        if unknown := self._allowed.difference(_WARNINGS):
            raise UsageError(f"a Tokenizer can allow {', '.join(_WARNINGS)}; not {min(unknown, key=str)!r}")
        self._options = {
            "no_special_tokens": no_special_tokens,
            "specials_as_text": specials_as_text,
            "lowercase": lowercase,
            "append_eos": append_eos,
            "pattern": pattern,
        }
        self._load()
        self.path = absolute(self.path)  # for a pickle that is loaded in another folder
        for warning in _warnings_of(_vocab_warning_at, self._native.tokenizer):
            self._warn(warning, str(self.path), stacklevel=3)

    def encode(self, text: str) -> NDArray[np.int64]:
        """The ids of one text."""
        return self._encode([_utf8(text, None)], None, _NO_OFFSETS)[0]

    def encode_batch(self, texts: Iterable[str]) -> list[NDArray[np.int64]]:
        """The ids of each text. It runs on the calling thread, and costs less than a call of `encode` for each."""
        if isinstance(texts, str | bytes):
            raise TypeError(f"encode_batch takes many texts, not one {type(texts).__name__}; use encode")
        rows: list[NDArray[np.int64]] = []
        for chunk in _chunks(texts):
            rows += self._encode(chunk, len(rows), _NO_OFFSETS)
        return rows

    def offsets(self, text: str) -> NDArray[np.int64]:
        """For each id of `encode(text)`, a row of its start and end in characters, as `tokenizers` gives them."""
        return self._encode([_utf8(text, None)], None, _CHARACTER_OFFSETS)[0]

    def __repr__(self) -> str:
        given = "".join(f", {name}={value!r}" for name, value in self._options.items() if value)
        return f"vocabc.Tokenizer({str(self.path)!r}{given})"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_native"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._load()
        if self._digest != state["_digest"]:
            raise Error(f"{self.path} has changed since this Tokenizer was pickled")

    @remote_files()
    def _load(self) -> None:
        self._native = _Native()
        _open(c.c_string(self.path), _settings(self._options), ctypes.byref(self._native.tokenizer))
        self._digest = _digest(self._native.tokenizer)

    def _encode(self, texts: list[bytes], first: int | None, unit: int) -> list[NDArray[np.int64]]:
        """`first` is the index of the first text among the caller's, or None for a text on its own."""
        batch, arrays = self._native.take_batch(), _Arrays()
        try:
            _batch_encode(batch, (_Text * len(texts))(*((text, len(text)) for text in texts)), len(texts), unit, arrays)
            bounds = _copy(arrays.bounds, len(texts) + 1, np.uintp).tolist()
            if unit == _NO_OFFSETS:
                values = _copy(arrays.ids, bounds[-1], np.uint32)
            else:
                values = _copy(arrays.offsets, 2 * bounds[-1], np.uint32).reshape(-1, 2)
            found = list(_warnings_of(_batch_warning_at, batch))
        except UsageError as error:
            raise UsageError(str(error) if first is None else f"text {first + arrays.n_texts}: {error}") from None
        finally:
            self._native.idle_batches.append(batch)
        for warning in found:
            others = f" and {warning.n_texts - 1} more" if warning.n_texts > 1 else ""
            self._warn(warning, None if first is None else f"text {first + warning.first_text}{others}", stacklevel=4)
        return [values[start:end] for start, end in itertools.pairwise(bounds)]

    def _warn(self, warning: Any, place: str | None, stacklevel: int) -> None:
        if (name := warning.name.decode()) not in self._allowed:
            message = f"{name}: {warning.message.decode(errors='replace')}" + (f" (in {place})" if place else "")
            warnings.warn(message, TokenizerWarning, stacklevel=stacklevel)
