"""Lists and reads Parquet and Arrow files with pyarrow, just as plugins/arrow does with Arrow's C++."""

import ctypes
import io
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from ._urls import is_url

_PARQUET, _IPC_FILE, _IPC_STREAM = range(3)  # vocab_arrow_format


class _SourceFile(io.RawIOBase):
    """A vocab_arrow_source as a file."""

    def __init__(self, source: Any) -> None:
        self._source, self._position = source, 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        position: int = offset + (self._source.n_bytes if whence == io.SEEK_END else 0)
        if not 0 <= position <= self._source.n_bytes:
            raise ValueError("it points past its end")
        self._position = position
        return position

    def read(self, n_bytes: int = -1, /) -> Any:
        out = pa.allocate_buffer(max(0, min(n_bytes, self._source.n_bytes - self._position)))
        if not self._source.read_at(ctypes.addressof(self._source), self._position, out.size, out.address):
            raise OSError("a read failed")
        self._position += out.size
        return out

    read_buffer = read  # with which pyarrow makes no copy


@dataclass(frozen=True)
class Listing:
    schema: pa.Schema
    n_groups: int
    n_rows: int = 0
    group_rows: list[int] = field(default_factory=list)
    metadata: Any = None  # Parquet's parsed footer


def _open_parquet(source: Any, metadata: Any = None) -> Any:
    from pyarrow.parquet import ParquetReader

    reader = ParquetReader()
    reader.open(
        pa.PythonFile(_SourceFile(source), "r"),
        metadata=metadata,
        buffer_size=1 << 20,
        pre_buffer=False,
        page_checksum_verification=True,
        arrow_extensions_enabled=True,
    )
    return reader


def _open_ipc(source: Any, fields: list[int]) -> Any:
    """With no fields, it reads them all."""
    options = pa.ipc.IpcReadOptions(use_threads=False, included_fields=fields)
    if source.format == _IPC_STREAM:
        return pa.ipc.open_stream(pa.PythonFile(_SourceFile(source), "r"), options=options)
    # pyarrow reads this format on its own I/O threads. One that held a Python object could abort Python's exit, so only
    # a URL, which has no other way, is read through one.
    file = pa.PythonFile(_SourceFile(source), "r") if is_url(os.fsdecode(source.path)) else pa.OSFile(source.path)
    return pa.ipc.open_file(file, options=options)


def list_file(source: Any) -> Listing:
    if source.format != _PARQUET:
        reader = _open_ipc(source, [])
        return Listing(reader.schema, reader.num_record_batches if source.format == _IPC_FILE else 0)
    reader = _open_parquet(source)
    group_rows = [reader.metadata.row_group(index).num_rows for index in range(reader.num_row_groups)]
    return Listing(reader.schema_arrow, len(group_rows), reader.metadata.num_rows, group_rows, reader.metadata)


def _read_row_group(reader: Any, request: Any, leaves: list[int]) -> Iterator[pa.RecordBatch]:
    for index, batch in enumerate(
        reader.iter_batches(request.max_rows, [request.row_group], leaves, use_threads=False)
    ):
        if index == 0:  # and no sooner: on a damaged footer, `column` ends the process where decoding raises an error
            group = reader.metadata.row_group(request.row_group)
            request.n_values[0] = sum(group.column(leaf).num_values for leaf in leaves)
        yield batch
        reader.set_batch_size(request.max_rows)


def read_batches(source: Any, metadata: Any, request: Any) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    """What a vocab_arrow_request asks for."""
    columns = request.columns[: request.n_columns]
    if source.format == _PARQUET:
        reader = _open_parquet(source, metadata)
        schema = reader.read_row_groups([], columns, use_threads=False).schema
        return schema, _read_row_group(reader, request, columns)
    reader = _open_ipc(source, columns)
    if source.format == _IPC_STREAM:
        return reader.schema, iter(reader)
    return reader.schema, map(reader.get_batch, range(reader.num_record_batches))
