"""A column of Python's, NumPy's or another library's values, as an Arrow array."""

import contextlib
import json
import sys
from collections.abc import Iterator, Mapping, Set
from typing import Any

import pyarrow as pa

_MISFITS = (pa.ArrowException, TypeError, ValueError, OverflowError)
_UNREADABLE = pa.binary(1)  # the library reads no such cell, and says so with its record
_MOST_TYPES = 127  # in a union


def is_from(module: str, value: object, *kinds: str) -> bool:
    """Imports nothing: if the library is not loaded, the value is none of its."""
    return module in sys.modules and isinstance(value, tuple(getattr(sys.modules[module], kind) for kind in kinds))


def _as_numpy(values: Any) -> Any:
    return values.numpy(force=True) if is_from("torch", values, "Tensor") else values


def _nested(array: Any) -> pa.Array:
    """A list for each axis after the first."""
    items = pa.array(array.ravel())
    for length in reversed(array.shape[1:]):
        items = pa.FixedSizeListArray.from_arrays(items, length)
    return items


def _of_one_type(values: Any) -> Any:
    if is_from("polars", values, "Series"):
        return values.to_arrow()
    values = _as_numpy(values)
    if is_from("numpy", values, "ndarray") and values.ndim > 1:  # a padded batch
        return _nested(values)
    if isinstance(values, list) and values and all(getattr(value, "ndim", 0) for value in values):
        values = [_as_numpy(value) for value in values]  # as lists, sounds and pictures would fill the memory
        if values[0].ndim > 1:
            return pa.concat_arrays([_nested(value[None]) for value in values])
    return pa.array(values, from_pandas=True)


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if is_from("polars", value, "Series"):
        return value.to_list()
    return value.tolist() if hasattr(value, "tolist") else value


def _alone(value: Any) -> pa.Array:
    with contextlib.suppress(*_MISFITS):
        return pa.array([value], from_pandas=True)
    if isinstance(value, str):  # with a lone surrogate, which the library reports
        return pa.array([value.encode(errors="surrogatepass")])
    return pa.array([b"?"], _UNREADABLE)


def _of_several_types(values: list[Any]) -> pa.Array:
    """Each value keeps its type, as in JSON lines, so an odd one is a finding for its row, and only if it is read."""
    members: dict[pa.DataType, list[pa.Array]] = {}
    kinds, offsets = [], []
    for cell in map(_alone, values):
        alike = members.setdefault(cell.type, [])
        kinds.append(cell.type)
        offsets.append(len(alike))
        alike.append(cell)
    if len(members) > _MOST_TYPES:
        raise TypeError(f"its values are of more than {_MOST_TYPES} types")
    codes = {kind: code for code, kind in enumerate(members)}
    return pa.UnionArray.from_dense(
        pa.array([codes[kind] for kind in kinds], pa.int8()),
        pa.array(offsets, pa.int32()),
        [pa.concat_arrays(alike) for alike in members.values()],
    )


def _has_lists_of_dicts(values: Any) -> bool:
    is_plain = isinstance(values, list | tuple) or is_from("pandas", values, "Series")
    return is_plain and any(isinstance(value, list) and value and type(value[0]) is dict for value in values)


def _as_json(values: Any) -> pa.Array:
    """For messages and tools. A struct would give all dicts one order of keys, and make 1 beside 0.5 a float."""
    texts = [None if isinstance(value, float) else json.dumps(value) for value in values]  # pandas marks a gap with NaN
    return pa.array(texts, pa.json_(pa.large_string()))


def columns_of(rows: list[Any]) -> dict[Any, list[Any]]:
    """Every key that any row has."""
    return {name: [row.get(name) for row in rows] for name in dict.fromkeys(name for row in rows for name in row)}


def to_arrow(values: Any) -> Any:
    if isinstance(values, str | bytes):
        raise TypeError("it is one text, and not a list of them")
    if isinstance(values, Mapping | Set):
        raise TypeError(f"it is a {type(values).__name__}, and not a list with a value for each row")
    if isinstance(values, Iterator):
        values = list(values)
    with contextlib.suppress(*_MISFITS):
        return _as_json(values) if _has_lists_of_dicts(values) else _of_one_type(values)
    values = [_plain(value) for value in values]
    with contextlib.suppress(*_MISFITS):
        return _of_one_type(values)
    if not all(value is None or isinstance(value, Mapping) for value in values):
        return _of_several_types(values)
    fields = columns_of([value or {} for value in values])
    return pa.StructArray.from_arrays([to_arrow(field) for field in fields.values()], list(map(str, fields)))
