"""Parquet through pyarrow, in the same batches as the plug-in's, so that both give the same shards."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from ._ahead import Step, Task, read_ahead
from ._columns import BATCH_BYTES, MAX_BATCH_ROWS, Reading, choose, find_path


def _weigh(group: Any, columns: list[str]) -> int:
    leaves = (group.column(index) for index in range(group.num_columns))
    chosen = (leaf for leaf in leaves if any(f"{leaf.path_in_schema}.".startswith(f"{name}.") for name in columns))
    return 1 + sum(int(max(leaf.total_uncompressed_size, 4 * leaf.num_values)) for leaf in chosen)


def _open_parquet(file: pa.NativeFile, metadata: Any = None) -> Any:
    from pyarrow.parquet import ParquetFile

    return ParquetFile(file, metadata=metadata, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True)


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

    def _read_group(self, index: int, columns: list[str], n_bytes: int) -> Iterator[Step]:
        """A row group at a time, since each has rows of its own size."""
        reader = _open_parquet(self._file, self.reader.metadata)
        n_rows = int(min(max(BATCH_BYTES / n_bytes * reader.metadata.row_group(index).num_rows, 1), MAX_BATCH_ROWS))
        yield from map(Step, reader.iter_batches(n_rows, [index], columns, use_threads=False))

    def _tasks(self, columns: list[str]) -> Iterator[Task]:
        for index in range(self._first_group, self.reader.num_row_groups):
            n_bytes = _weigh(self.reader.metadata.row_group(index), columns)
            yield Task(n_bytes, self._read_group(index, columns, n_bytes))

    def batches(self, columns: list[str], n_bytes_ahead: int) -> Iterator[pa.RecordBatch]:
        for batch, _ in read_ahead(self._tasks(columns), n_bytes_ahead):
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
