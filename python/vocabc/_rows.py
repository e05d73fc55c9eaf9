"""The library's rows as an Arrow batch, for pyarrow to write."""

import ctypes
from typing import Any

import pyarrow as pa

_TYPES = (pa.int32(), pa.int64(), pa.float32())  # by vocab_arrow_type


def _wrap_column(column: Any, n_rows: int) -> pa.Array:
    kind = _TYPES[column.type]
    n_values = column.offsets[n_rows] if column.offsets else n_rows
    values = pa.Array.from_buffers(kind, n_values, [None, pa.foreign_buffer(column.values, n_values * kind.byte_width)])
    if not column.offsets:
        return values
    offsets = pa.foreign_buffer(ctypes.addressof(column.offsets.contents), 4 * (n_rows + 1))
    return pa.Array.from_buffers(pa.list_(kind), n_rows, [None, offsets], children=[values])


def wrap_rows(rows: Any) -> pa.RecordBatch:
    """A vocab_arrow_table, whose memory it borrows."""
    return pa.record_batch({c.name.decode(): _wrap_column(c, rows.n_rows) for c in rows.columns[: rows.n_columns]})
