"""Sources that are no files. Each gives Arrow batches in the order of its rows, with only the wanted columns."""

import dataclasses
import functools
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ._columns import BATCH_BYTES, MAX_BATCH_ROWS, Reading, choose, top_columns
from ._errors import UsageError

Reader = Callable[[list[str]], Reading]

_DATASET_BATCH_ROWS = 1000  # as in its files, so that a batch in their order is no copy


@dataclass(frozen=True)
class Table:
    name: str
    n_rows: int | None
    read: Reader


def _is_from(module: str, value: object, *kinds: str) -> bool:
    """Imports nothing: if the library is not loaded, the value is none of its."""
    return module in sys.modules and isinstance(value, tuple(getattr(sys.modules[module], kind) for kind in kinds))


def _join_small(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Each batch is compressed on its own, so batches of a few rows would make large shards."""
    held: list[pa.RecordBatch] = []
    n_bytes = n_rows = 0
    for batch in batches:
        n_more = batch.nbytes
        if held and (n_bytes + n_more > BATCH_BYTES or n_rows >= MAX_BATCH_ROWS):
            yield pa.concat_batches(held) if len(held) > 1 else held[0]
            held, n_bytes, n_rows = [], 0, 0
        if batch.num_rows:
            held.append(batch)
            n_bytes, n_rows = n_bytes + n_more, n_rows + batch.num_rows
    if held:
        yield pa.concat_batches(held) if len(held) > 1 else held[0]


def _choose(whole: pa.Schema, columns: list[str], batches: Iterable[pa.RecordBatch]) -> Reading:
    reading = choose(whole, columns, batches)
    return dataclasses.replace(reading, batches=_join_small(reading.batches))


class _ReadOnce:
    """The library looks at a table's first batch several times, so that of a stream is kept."""

    def __init__(self, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
        self._schema = schema
        self._rest = (batch for batch in batches if batch.num_rows)
        self._is_spent = False

    @functools.cached_property
    def _first(self) -> list[pa.RecordBatch]:
        return list(itertools.islice(self._rest, 1))

    def _later(self) -> Iterator[pa.RecordBatch]:
        if self._is_spent and self._first:
            raise UsageError("this run must read its input twice, and a stream can be read only once")
        self._is_spent = True
        yield from self._rest

    def __call__(self, columns: list[str]) -> Reading:
        whole = self._first[0].schema if self._first else self._schema
        start, later = choose(whole, columns, self._first), _choose(whole, columns, self._later())
        return dataclasses.replace(start, batches=itertools.chain(start.batches, later.batches))


def _to_arrow(values: Any) -> Any:
    if isinstance(values, str | bytes):
        raise TypeError("it is one text, and not a list of them")
    if _is_from("torch", values, "Tensor"):
        values = values.numpy(force=True)
    if _is_from("numpy", values, "ndarray") and values.ndim == 2:  # a padded batch
        return pa.FixedSizeListArray.from_arrays(pa.array(values.ravel()), values.shape[1])
    return pa.array(values, from_pandas=True)


def _read_columns(by_name: Mapping[str, Any]) -> Reader:
    @functools.cache
    def convert(name: str) -> Any:
        try:
            return _to_arrow(by_name[name])
        except (pa.ArrowException, TypeError, OverflowError, UnicodeError) as error:
            raise TypeError(f'the column "{name}" cannot be read: {error}') from None

    def read(columns: list[str]) -> Reading:
        table = pa.table({name: convert(name) for name in top_columns(by_name, columns)})
        fields = (table.field(name) if name in table.column_names else pa.field(name, pa.null()) for name in by_name)
        return _choose(pa.schema(fields), columns, table.to_batches())

    return read


def _read_dataset(dataset: Any) -> Reader:
    """Through its own iterator, which follows a `select`, `shuffle` or `filter`."""
    form = dataset.format
    if form["type"] == "custom":
        raise UsageError("the dataset has a transform, whose output cannot be checked in place; apply it with `map`")
    shown = dataset.column_names if form["output_all_columns"] else form["columns"]
    whole = pa.schema(field for field in dataset.data.schema if field.name in shown)

    def read(columns: list[str]) -> Reading:
        narrow = dataset.select_columns(top_columns(whole.names, columns) or whole.names[:1])
        return _choose(whole, columns, _batches_of(narrow))

    return read


def _batches_of(dataset: Any) -> Iterator[pa.RecordBatch]:
    for table in dataset.with_format("arrow").iter(_DATASET_BATCH_ROWS):
        yield from table.combine_chunks().to_batches()


def _table_of(source: Any, name: str) -> Table:
    if _is_from("datasets", source, "Dataset"):
        return Table(name, len(source), _read_dataset(source))
    if _is_from("datasets", source, "IterableDataset"):
        return Table(name, None, _ReadOnce(pa.schema([]), _batches_of(source)))
    if _is_from("pandas", source, "DataFrame"):
        return Table(name, len(source), _read_columns({str(key): column for key, column in source.items()}))
    if isinstance(source, Mapping):
        return Table(name, None, _read_columns({str(key): column for key, column in source.items()}))
    if not hasattr(source, "__arrow_c_stream__"):
        raise TypeError(f"a source is a path, a dataset, a data frame or an Arrow stream, not {type(source).__name__}")
    try:
        stream = source if isinstance(source, pa.RecordBatchReader) else pa.RecordBatchReader.from_stream(source)
    except pa.ArrowInvalid as error:
        raise TypeError(f"{type(source).__name__} is no table of named columns: {error}") from None
    return Table(name, source.shape[0] if hasattr(source, "shape") else None, _ReadOnce(stream.schema, stream))


def tables_of(source: Any, options: dict[str, Any], needs_one_split: bool) -> list[Table]:
    """A table for each split that is to be read. If the source has splits, takes `split` out of the options."""
    if not _is_from("datasets", source, "DatasetDict", "IterableDatasetDict"):
        return [_table_of(source, f"<{type(source).__name__}>")]
    split = options.pop("split", None)
    if split not in source if split else needs_one_split and len(source) > 1:
        raise UsageError(f"the dataset has the splits {', '.join(map(str, source))}; name one of them with --split")
    return [_table_of(source[name], f"<{name}>") for name in ([split] if split else source)]
