"""Arrow's own two formats through pyarrow. A batch needs only its dictionaries, so threads share the batches."""

import contextlib
import math
import struct
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from ._ahead import Step, Task, read_ahead
from ._columns import Reading, choose, find_path

_END_MARK = b"\xff\xff\xff\xff\0\0\0\0"
_TASK_BYTES, _MOST_HEADER_BYTES, _MOST_OPENING_BYTES = 2 << 20, 1 << 20, 1 << 20  # as stored
_EXPANSION = 2  # by decompression, as a guess
_SCHEMA, _DICTIONARY, _RECORD_BATCH = 1, 2, 3  # kinds of message
_MAGIC_BYTES = 8


def _has_dictionary(kind: pa.DataType) -> bool:
    kind = getattr(kind, "storage_type", kind)
    return pa.types.is_dictionary(kind) or any(_has_dictionary(kind.field(i).type) for i in range(kind.num_fields))


def _body_length(kind: int, header: bytes) -> int:
    """From the FlatBuffers table that heads a message; -1 for another kind."""
    (table,) = struct.unpack_from("<I", header)
    offsets = table - struct.unpack_from("<i", header, table)[0]
    n_offset_bytes, kind_at, length_at = struct.unpack_from("<H4xH2xH", header, offsets)
    if not kind_at or header[table + kind_at] != kind:
        return -1
    return struct.unpack_from("<q", header, table + length_at)[0] if n_offset_bytes >= 12 and length_at else 0


def _length(kind: int, file: pa.NativeFile, start: int) -> int:
    """0 unless such a message is there: four bytes of ones, its header's length, the header, and a body."""
    with contextlib.suppress(struct.error, IndexError):
        mark, n_header_bytes = struct.unpack("<iI", file.read_at(8, start))
        if mark == -1 and n_header_bytes <= _MOST_HEADER_BYTES:
            n_body_bytes = _body_length(kind, file.read_at(n_header_bytes, start + 8))
            if 0 <= n_body_bytes <= file.size() - start - 8 - n_header_bytes:
                return int(8 + n_header_bytes + n_body_bytes)
    return 0


def _find_opening_end(file: pa.NativeFile, start: int) -> int:
    """Past the schema and its dictionaries; 0 unless they are light enough for every thread to read its own."""
    schema_end = end = start + _length(_SCHEMA, file, start)
    while end - schema_end <= _MOST_OPENING_BYTES and (length := _length(_DICTIONARY, file, end)):
        end += length
    return end if 0 < end - schema_end <= _MOST_OPENING_BYTES and _length(_RECORD_BATCH, file, end) else 0


class _Ipc:
    def __init__(self, path: bytes, tops: list[int]) -> None:
        self._path, self._options = path, pa.ipc.IpcReadOptions(use_threads=False, included_fields=tops)
        self._files = contextlib.ExitStack()  # a failure's traceback would keep them open
        file, reader = self._open()
        self._idle = [(file, reader)]
        self._n_bytes, self._first_place = file.size(), file.tell()
        self._n_batches: int | None = getattr(reader, "num_record_batches", None)
        self.schema, self.n_bytes_read = reader.schema, 0
        self._needs_dictionaries = False

    def _open(self) -> tuple[pa.NativeFile, Any]:
        file = self._files.enter_context(pa.OSFile(self._path))
        has_footer = file.read(6) == b"ARROW1"
        file.seek(0)
        return file, (pa.ipc.open_file if has_footer else pa.ipc.open_stream)(file, options=self._options)

    @contextlib.contextmanager
    def _borrow(self) -> Iterator[tuple[pa.NativeFile, Any]]:
        """A reader serves one task at a time, and opening one reads the footer, which grows with the file."""
        try:
            opened = self._idle.pop()
        except IndexError:
            opened = self._open()
        yield opened
        self._idle.append(opened)

    # ---- With a footer ----

    def _read_indexed(self, indexes: range, n_batch_bytes: int) -> Iterator[Step]:
        with self._borrow() as (_, reader):
            for index in indexes:
                yield Step(reader.get_batch(index), index * n_batch_bytes)

    def _indexed_tasks(self, n_batches: int) -> Iterator[Task]:
        n_batch_bytes = self._n_bytes // max(n_batches, 1)
        n_each = 1 + _TASK_BYTES // (n_batch_bytes + 1)
        for start in range(0, n_batches, n_each):
            indexes = range(n_batches)[start : start + n_each]
            yield Task(_EXPANSION * n_each * n_batch_bytes, self._read_indexed(indexes, n_batch_bytes))

    # ---- Streams ----

    def _read_streamed(self, place: int, end: float) -> Iterator[Step]:
        with self._borrow() as (file, reader):
            if self._needs_dictionaries and not reader.stats.num_record_batches:
                reader.read_next_batch()  # the only way to make it read them
            file.seek(place)
            for batch in reader:
                yield Step(batch, place := file.tell())
                if place >= end:
                    return
            self._check_end(file, place)

    def _check_end(self, file: pa.NativeFile, last_place: int) -> None:
        """Arrow takes a stream that is cut between batches for a whole one, and ignores what follows its end."""
        if file.tell() < self._n_bytes:
            raise ValueError("data follows the end of its Arrow stream")
        if file.tell() == last_place or file.read_at(len(_END_MARK), self._n_bytes - len(_END_MARK)) != _END_MARK:
            raise ValueError("its Arrow stream has no end mark, which closing its writer adds")

    def _streamed_tasks(self, looks_ahead: bool) -> Iterator[Task]:
        """From anything but an ordinary batch on, the stream is read in its turn."""
        start = end = self._first_place
        with pa.OSFile(self._path) as headers:
            while looks_ahead and (length := _length(_RECORD_BATCH, headers, end)):
                if (end := end + length) - start >= _TASK_BYTES:
                    yield Task(_EXPANSION * (end - start), self._read_streamed(start, end))
                    start = end
        yield Task(math.inf, self._read_streamed(start, math.inf))

    def share_dictionaries(self) -> bool:
        with pa.OSFile(self._path) as headers:
            end = _find_opening_end(headers, 0 if self._n_batches is None else _MAGIC_BYTES)
        if end:
            self._first_place, self._needs_dictionaries = end, True
        return end > 0

    def batches(self, n_bytes_ahead: int) -> Iterator[pa.RecordBatch]:
        n_batches = self._n_batches
        tasks = self._streamed_tasks(n_bytes_ahead > 0) if n_batches is None else self._indexed_tasks(n_batches)
        with self._files:
            for batch, self.n_bytes_read in read_ahead(tasks, n_bytes_ahead):
                yield batch


def read_ipc(path: bytes, columns: list[str], n_bytes_ahead: int) -> Reading:
    whole = _Ipc(path, []).schema
    file = _Ipc(path, sorted({top for name in columns for top in find_path(whole, name)[:1]}))
    if n_bytes_ahead and _has_dictionary(pa.struct(list(whole))) and not file.share_dictionaries():
        n_bytes_ahead = 0
    return choose(whole, columns, file.batches(n_bytes_ahead), lambda: file.n_bytes_read)
