"""Parquet and IPC files through pyarrow, in the same batches as the plug-in's, so that both give the same shards."""

import ctypes
import dataclasses
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from ._columns import BATCH_BYTES, MAX_BATCH_ROWS, Reading, choose, find_path

_END_MARK = b"\xff\xff\xff\xff\0\0\0\0"
_TYPES = (pa.int32(), pa.int64(), pa.float32())  # by vocab_arrow_type


def _batch_rows(group: Any, columns: list[str]) -> int:
    leaves = (group.column(index) for index in range(group.num_columns))
    chosen = (leaf for leaf in leaves if any(f"{leaf.path_in_schema}.".startswith(f"{name}.") for name in columns))
    n_bytes = 1 + sum(max(leaf.total_uncompressed_size, 4 * leaf.num_values) for leaf in chosen)
    return int(min(max(BATCH_BYTES / n_bytes * group.num_rows, 1), MAX_BATCH_ROWS))


class _Parquet:
    """A row group at a time, since each has rows of its own size."""

    def __init__(self, path: bytes) -> None:
        from pyarrow.parquet import ParquetFile

        file = pa.OSFile(path)
        self.reader = ParquetFile(file, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True)
        self._n_bytes, self._n_rows = file.size(), self.reader.metadata.num_rows
        self._first_group = self.n_rows_read = self.n_bytes_read = 0

    def _bytes_after(self, n_rows: int) -> int:
        return int(n_rows / self._n_rows * self._n_bytes)

    def _pass(self, n_rows: int) -> None:
        self.n_rows_read += n_rows
        if self.n_rows_read < self._n_rows:
            self.n_bytes_read = self._bytes_after(self.n_rows_read)

    def leave_out(self, n_bytes: int) -> None:
        while n_bytes and self._first_group < self.reader.num_row_groups:
            n_rows = self.reader.metadata.row_group(self._first_group).num_rows
            end = self.n_rows_read + n_rows
            if n_rows < 0 or end >= self._n_rows or self._bytes_after(end) > n_bytes:
                return
            self._pass(n_rows)
            self._first_group += 1

    def batches(self, columns: list[str]) -> Iterator[pa.RecordBatch]:
        for group in range(self._first_group, self.reader.num_row_groups):
            n_batch_rows = _batch_rows(self.reader.metadata.row_group(group), columns)
            for batch in self.reader.iter_batches(n_batch_rows, [group], columns, use_threads=False):
                self._pass(batch.num_rows)
                yield batch
        if self.n_rows_read != self._n_rows:
            raise ValueError(f"it gives {self.n_rows_read} rows, but its footer says {self._n_rows}")


def read_parquet(path: bytes, columns: list[str], n_bytes_unwanted: int) -> Reading:
    file = _Parquet(path)
    file.leave_out(n_bytes_unwanted)
    whole = file.reader.schema_arrow
    present = [name for name in dict.fromkeys(columns) if find_path(whole, name)]
    reading = choose(whole, columns, file.batches(present), lambda: file.n_bytes_read)
    return dataclasses.replace(reading, has_left_out=file.n_rows_read > 0)


def _stream_batches(reader: Any, file: pa.NativeFile) -> Iterator[pa.RecordBatch]:
    """Arrow takes a stream that is cut between batches for a whole one, and ignores what follows its end."""
    before = file.tell()
    for batch in reader:
        before = file.tell()
        yield batch
    if file.tell() < file.size():
        raise ValueError("data follows the end of its Arrow stream")
    if file.tell() == before or file.read_at(len(_END_MARK), file.size() - len(_END_MARK)) != _END_MARK:
        raise ValueError("its Arrow stream has no end mark, which closing its writer adds")


def read_ipc(path: bytes, columns: list[str]) -> Reading:
    file = pa.OSFile(path)
    has_footer = file.read(6) == b"ARROW1"

    def start(tops: list[int]) -> Any:
        file.seek(0)
        options = pa.ipc.IpcReadOptions(use_threads=False, included_fields=tops)
        return (pa.ipc.open_file if has_footer else pa.ipc.open_stream)(file, options=options)

    whole = start([]).schema
    reader = start(sorted({top for name in columns for top in find_path(whole, name)[:1]}))
    if not has_footer:
        return choose(whole, columns, _stream_batches(reader, file), file.tell)
    n_batches, n_read = reader.num_record_batches, 0

    def batches() -> Iterator[pa.RecordBatch]:
        nonlocal n_read
        for n_read in range(n_batches):
            yield reader.get_batch(n_read)

    return choose(whole, columns, batches(), lambda: int(file.size() // max(n_batches, 1) * n_read))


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
