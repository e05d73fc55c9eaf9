"""The callbacks of vocab_arrow.h, answered by pyarrow, which is imported only when one is called."""

from __future__ import annotations

import ctypes
import errno
import functools
import itertools
import os
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint32, c_uint64
from typing import TYPE_CHECKING, Any

from . import _library as c
from ._library import pointer

if TYPE_CHECKING:
    from ._columns import Reading

_PLUGIN_VERSION, _PROBLEM_BYTES = 1, 200

Wanted = c.struct(
    path=c_char_p,
    is_parquet=c_bool,
    columns=POINTER(c_char_p),
    n_columns=c_size_t,
    on_name=c.WriteFunction,
    context=pointer,
    n_bytes_read=c_uint64,
    n_bytes_unwanted=c_uint64,
    has_left_out=c_bool,
    n_bytes_ahead=c_uint64,
)
Column = c.struct(name=c_char_p, type=c_int, offsets=POINTER(ctypes.c_int32), values=pointer)
Rows = c.struct(columns=POINTER(Column), n_columns=c_size_t, n_rows=c_size_t)
Stream = c.struct(get_schema=pointer, get_next=pointer, get_last_error=pointer, release=pointer, private_data=pointer)
Plugin = c.struct(version=c_uint32, open=pointer, encode=pointer)

Runner = Callable[[Callable[[], Any]], Any]


def _callback(*signature: Any) -> Callable[[Callable[..., Any]], Any]:
    return CFUNCTYPE(*signature)


def _answer(work: Callable[[], object], problem: int) -> int:
    """Turns an exception into an errno value and a line at `problem`. Arrow calls damage an OSError too."""
    try:
        work()
    except BaseException as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        line = cause.encode(errors="replace")[: _PROBLEM_BYTES - 1] + b"\0"
        ctypes.memmove(problem, line, len(line))
        if isinstance(error, NotImplementedError | ImportError):
            return errno.ENOSYS
        is_systems = isinstance(error, MemoryError) or getattr(error, "errno", None) not in (None, errno.EINVAL)
        return errno.EIO if is_systems else errno.EINVAL
    return 0


# ---- Streams. Those that pyarrow exports would put a traceback in each message, and lose the cause's kind. ----


class _OpenStream:
    def __init__(self, reading: Reading, wanted: Any, run: Runner) -> None:
        self.reading, self.wanted, self.run = reading, wanted, run
        self._problem = ctypes.create_string_buffer(_PROBLEM_BYTES)
        self.problem = ctypes.addressof(self._problem)

    def export_next(self, out: int) -> None:
        """At the end `out` stays as the library gives it: released."""
        if (batch := self.run(lambda: next(self.reading.batches, None))) is not None:
            batch._export_to_c(out)
        self.wanted.n_bytes_read = self.reading.n_bytes_read()


_streams: dict[int, _OpenStream] = {}
_serials = itertools.count(1)


@_callback(c_int, POINTER(Stream), pointer)
def _get_schema(stream: Any, out: int) -> int:
    source = _streams[stream.contents.private_data]
    return _answer(lambda: source.reading.schema._export_to_c(out), source.problem)


@_callback(c_int, POINTER(Stream), pointer)
def _get_next(stream: Any, out: int) -> int:
    source = _streams[stream.contents.private_data]
    return _answer(lambda: source.export_next(out), source.problem)


@_callback(pointer, POINTER(Stream))
def _get_last_error(stream: Any) -> int:
    return _streams[stream.contents.private_data].problem


@_callback(None, POINTER(Stream))
def _release(stream: Any) -> None:
    del _streams[stream.contents.private_data]
    stream.contents.release = None


def _open(read: Callable[[list[str]], Reading], run: Runner, wanted: Any, out: Any) -> None:
    columns = [os.fsdecode(name) for name in wanted.columns[: wanted.n_columns]]
    reading = run(lambda: read(columns))
    for name in map(str.encode, reading.names):
        wanted.on_name(wanted.context, name, len(name))
    if reading.has_left_out:
        wanted.has_left_out, wanted.n_bytes_read = True, reading.n_bytes_read()
    _streams[serial := next(_serials)] = _OpenStream(reading, wanted, run)
    functions = (ctypes.cast(function, pointer) for function in (_get_schema, _get_next, _get_last_error, _release))
    out[0] = Stream(*functions, serial)


def table_opener(read: Callable[[list[str]], Reading], run: Runner) -> object:
    """A vocab_table_opener. `run` is given all the work that may reach the table's own code."""

    def open_table(_context: None, wanted: Any, out: Any, problem: int) -> int:
        return _answer(lambda: _open(read, run, wanted.contents, out), problem)

    return _callback(c_int, pointer, POINTER(Wanted), POINTER(Stream), pointer)(open_table)


# ---- The plug-in ----


@_callback(c_int, POINTER(Wanted), POINTER(Stream), pointer)
def _open_file(wanted: Any, out: Any, problem: int) -> int:
    def read(columns: list[str]) -> Reading:
        from ._ipc import read_ipc
        from ._parquet import read_parquet

        file = wanted.contents
        if file.is_parquet:
            return read_parquet(file.path, columns, file.n_bytes_unwanted, file.n_bytes_ahead)
        return read_ipc(file.path, columns, file.n_bytes_ahead)

    return _answer(lambda: _open(read, lambda work: work(), wanted.contents, out), problem)


@_callback(c_int, Rows, c_bool, c.WriteFunction, pointer, pointer)
def _encode(rows: Any, schema_only: bool, write: Any, context: int, problem: int) -> int:
    def encode() -> None:
        from ._rows import wrap_rows

        batch = wrap_rows(rows)
        message = (batch.schema if schema_only else batch).serialize()
        write(context, message.address, message.size)

    return _answer(encode, problem)


@functools.cache
def use_pyarrow() -> None:
    c.arrow_use(ctypes.byref(_plugin))


_plugin = Plugin(_PLUGIN_VERSION, ctypes.cast(_open_file, pointer), ctypes.cast(_encode, pointer))
