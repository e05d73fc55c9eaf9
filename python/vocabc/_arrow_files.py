"""Parquet and IPC files through pyarrow, in the same batches as the plug-in's, so that both give the same shards."""

import collections
import ctypes
import dataclasses
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import pyarrow as pa

from ._columns import BATCH_BYTES, MAX_BATCH_ROWS, Reading, choose, find_path

_END_MARK = b"\xff\xff\xff\xff\0\0\0\0"
_MOST_GROUPS_AHEAD = 32
_TYPES = (pa.int32(), pa.int64(), pa.float32())  # by vocab_arrow_type


def _weigh(group: Any, columns: list[str]) -> int:
    leaves = (group.column(index) for index in range(group.num_columns))
    chosen = (leaf for leaf in leaves if any(f"{leaf.path_in_schema}.".startswith(f"{name}.") for name in columns))
    return 1 + sum(int(max(leaf.total_uncompressed_size, 4 * leaf.num_values)) for leaf in chosen)


def _open_parquet(file: pa.NativeFile, metadata: Any = None) -> Any:
    from pyarrow.parquet import ParquetFile

    return ParquetFile(file, metadata=metadata, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True)


def _stream(reader: Any, index: int, columns: list[str]) -> Iterator[pa.RecordBatch]:
    """A row group at a time, since each has rows of its own size."""
    group = reader.metadata.row_group(index)
    n_rows = int(min(max(BATCH_BYTES / _weigh(group, columns) * group.num_rows, 1), MAX_BATCH_ROWS))
    yield from reader.iter_batches(n_rows, [index], columns, use_threads=False)


class _Parquet:
    def __init__(self, path: bytes) -> None:
        self._file = file = pa.OSFile(path)
        self.reader = _open_parquet(file)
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

    def _decode(self, index: int, columns: list[str]) -> tuple[list[pa.RecordBatch], Exception | None]:
        """A failure comes after the batches before it, as if the group were being read now."""
        batches: list[pa.RecordBatch] = []
        try:
            batches += _stream(_open_parquet(self._file, self.reader.metadata), index, columns)
        except Exception as failure:
            return batches, failure
        return batches, None

    def _read_ahead(self, columns: list[str], most_bytes: int) -> Iterator[pa.RecordBatch]:
        ahead: collections.deque[tuple[int, Future[Any]]] = collections.deque()
        with ThreadPoolExecutor(_MOST_GROUPS_AHEAD) as pool:
            for index in range(self._first_group, self.reader.num_row_groups):
                decoding = ahead.popleft()[1] if ahead else None
                for later in range(index + 1 + len(ahead), self.reader.num_row_groups)[
                    : _MOST_GROUPS_AHEAD - len(ahead)
                ]:
                    n_bytes = _weigh(self.reader.metadata.row_group(later), columns)
                    if n_bytes + sum(weight for weight, _ in ahead) > most_bytes:
                        break
                    ahead.append((n_bytes, pool.submit(self._decode, later, columns)))
                batches, failure = decoding.result() if decoding else (_stream(self.reader, index, columns), None)
                yield from batches
                if failure:
                    raise failure

    def batches(self, columns: list[str], n_bytes_ahead: int) -> Iterator[pa.RecordBatch]:
        for batch in self._read_ahead(columns, n_bytes_ahead):
            self._pass(batch.num_rows)
            yield batch
        if self.n_rows_read != self._n_rows:
            raise ValueError(f"it gives {self.n_rows_read} rows, but its footer says {self._n_rows}")


def read_parquet(path: bytes, columns: list[str], n_bytes_unwanted: int, n_bytes_ahead: int) -> Reading:
    file = _Parquet(path)
    file.leave_out(n_bytes_unwanted)
    whole = file.reader.schema_arrow
    present = [name for name in dict.fromkeys(columns) if find_path(whole, name)]
    reading = choose(whole, columns, file.batches(present, n_bytes_ahead), lambda: file.n_bytes_read)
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
