"""The library's rows as an Arrow batch, and pyarrow's writer of Parquet for them."""

import ctypes
import io
from collections.abc import Callable
from typing import Any

import pyarrow as pa

_TYPES = (pa.int32(), pa.int64(), pa.float32())  # by vocab_arrow_type


def _as_lists(items: pa.Array, offsets: Any, n_lists: int) -> pa.Array:
    """The items as they are, if there are no offsets."""
    if not offsets:
        return items
    ends = pa.foreign_buffer(ctypes.addressof(offsets.contents), 4 * (n_lists + 1))
    return pa.Array.from_buffers(pa.list_(items.type), n_lists, [None, ends], children=[items])


def _wrap_column(column: Any, n_rows: int) -> pa.Array:
    kind = _TYPES[column.type]
    n_items = column.offsets[n_rows] if column.offsets else n_rows
    n_values = column.inner_offsets[n_items] if column.inner_offsets else n_items
    values = pa.Array.from_buffers(kind, n_values, [None, pa.foreign_buffer(column.values, n_values * kind.byte_width)])
    return _as_lists(_as_lists(values, column.inner_offsets, n_items), column.offsets, n_rows)


def wrap_rows(rows: Any) -> pa.RecordBatch:
    """A vocab_arrow_table, whose memory it borrows."""
    columns = {c.name.decode(): _wrap_column(c, rows.n_rows) for c in rows.columns[: rows.n_columns]}
    return pa.record_batch(columns, metadata={"vocabc": rows.fingerprint} if rows.fingerprint else None)


class _CallbackFile(io.RawIOBase):
    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write = write

    def writable(self) -> bool:
        return True

    def write(self, data: Any, /) -> int:
        self._write(bytes(data))
        return len(data)


def open_parquet_writer(schema: pa.Schema, write: Callable[[bytes], object]) -> Any:
    """With the settings of plugins/arrow/parquet_writer.cc."""
    from pyarrow.parquet import ParquetWriter

    settings = {"compression": "zstd", "write_page_checksum": True, "write_page_index": True}
    return ParquetWriter(pa.PythonFile(_CallbackFile(write), "w"), schema, **settings)
