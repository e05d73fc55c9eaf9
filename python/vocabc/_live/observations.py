"""What was seen of a running script, and the report that libvocab makes of it (vocab_observed.h)."""

import collections
import ctypes
import enum
import os
from collections.abc import Sequence
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint64
from dataclasses import dataclass, field
from typing import Any

from .. import _library as c
from .._report import Report, read_report

Destination = str | os.PathLike[str] | None

_NOWHERE = -1

_Table = c.struct(
    name=c_char_p,
    size_from=c_char_p,
    file=c_char_p,
    line=c_int64,
    n_rows=c_uint64,
    ignore=c_int64,
    kind=c_int,
    has_rows=c_bool,
    has_ignore=c_bool,
    wraps=c_bool,
)
_Offender = c.struct(id=c_int64, record=c_int64, position=c_int64, detail=c_char_p)
_Field = c.struct(
    table=_Table,
    ids=POINTER(c_int64),
    counts=POINTER(c_uint64),
    n_distinct=c_size_t,
    n_probabilities=c_uint64,
    n_bad_probabilities=c_uint64,
    longest=c_uint64,
    examples=POINTER(_Offender),
    n_examples=c_size_t,
    note=c_char_p,
    dataset=c_char_p,
    bad_records=POINTER(c_int64),
    n_bad_records=c_size_t,
)
_Observations = c.struct(
    fields=POINTER(_Field),
    n_fields=c_size_t,
    n_records=c_uint64,
    n_calls=c_uint64,
    not_checked=POINTER(c_char_p),
    n_not_checked=c_size_t,
    conditions=POINTER(c_char_p),
    n_conditions=c_size_t,
    is_sample=c_bool,
    used_gpu=c_bool,
)
_check_observed = c.checked("vocab_check_observed", c.pointer, POINTER(_Observations), c.pointer)


def _array(kind: Any, items: Sequence[Any]) -> Any:
    return (kind * len(items))(*items)


def _index(index: int | None) -> int:
    return _NOWHERE if index is None else index


class Kind(enum.IntEnum):
    """As vocab_observed_kind, which describes each."""

    ROWS, TOKENS, CLASSES, DIMENSION, PROBABILITIES = range(5)


@dataclass(frozen=True)
class Table:
    """What a call's values must fit, and where that call is."""

    name: str
    n_rows: int | None  # None for ids that reached no known table, and for probabilities
    ignore: int | None = None  # the ignore_index of a loss
    wraps: bool = False  # a negative id counts from the end
    kind: Kind = Kind.ROWS
    call: str = ""
    file: str = ""  # of the user's own code
    line: int | None = None

    @property
    def holds_probabilities(self) -> bool:
        return self.kind is Kind.PROBABILITIES

    def offends(self, values: Any) -> Any:
        """A mask of the values that do not fit, for a tensor or a NumPy array."""
        if self.holds_probabilities:
            return ~((values >= 0) & (values <= 1))
        assert self.n_rows is not None
        is_outside = (values < (-self.n_rows if self.wraps else 0)) | (values >= self.n_rows)
        return is_outside if self.ignore is None else is_outside & (values != self.ignore)

    def _as_struct(self) -> Any:
        return _Table(
            name=c.c_string(self.name),
            size_from=c.c_string(self.call),
            file=c.c_string(self.file),
            line=_index(self.line),
            n_rows=self.n_rows or 0,
            ignore=self.ignore or 0,
            kind=self.kind,
            has_rows=self.n_rows is not None,
            has_ignore=self.ignore is not None,
            wraps=self.wraps,
        )


@dataclass(frozen=True)
class Offender:
    id: int | None  # None for a probability
    record: int | None = None
    position: int | None = None
    detail: str = ""

    def _as_struct(self) -> Any:
        return _Offender(self.id or 0, _index(self.record), _index(self.position), c.c_string(self.detail))


@dataclass
class Field:
    """What one table was given."""

    table: Table
    counts: collections.Counter[int] = field(default_factory=collections.Counter)  # by id, whether it fits or not
    examples: list[Offender] = field(default_factory=list)  # at least one, if any value does not fit
    bad_records: Sequence[int] = ()
    longest: int = 0
    dataset: str = "dataset"  # what `bad_records` index, as advice should spell it
    note: str = ""  # a line for its finding
    n_probabilities: int = 0
    n_bad_probabilities: int = 0

    def _as_struct(self) -> Any:
        return _Field(
            table=self.table._as_struct(),
            ids=_array(c_int64, list(self.counts)),
            counts=_array(c_uint64, list(self.counts.values())),
            n_distinct=len(self.counts),
            n_probabilities=self.n_probabilities,
            n_bad_probabilities=self.n_bad_probabilities,
            longest=self.longest,
            examples=_array(_Offender, [example._as_struct() for example in self.examples]),
            n_examples=len(self.examples),
            note=c.c_string(self.note) or None,
            dataset=c.c_string(self.dataset),
            bad_records=_array(c_int64, self.bad_records),
            n_bad_records=len(self.bad_records),
        )


@dataclass
class Observations:
    fields: list[Field]
    n_records: int = 0  # with none, the verdict counts the calls
    n_calls: int = 0
    is_sample: bool = False  # of the data, so an id that is absent here may still occur there
    not_checked: Sequence[str] = ()
    conditions: Sequence[str] = ()  # of a pass: clauses that follow "only if"
    used_gpu: bool = False

    def report(self, *, html: Destination = None, bad_records: Destination = None) -> Report:
        """Also writes the page and the list of bad records, to the files given."""
        report = self._check(html, bad_records)
        if html:
            c.report_save_html(report, c.c_string(html))
        return read_report(report)

    def text(self, colour: bool, *, bad_records: Destination = None) -> str:
        return c.take_text(c.report_text(self._check(None, bad_records), colour))

    def _check(self, html: Destination, bad_records: Destination) -> c.Handle:
        job, report = c.Handle(c.job_free, address=c.job_new()), c.Handle(c.report_free)
        if not job._as_parameter_:
            raise MemoryError
        if bad_records:
            c.job_set(job, b"bad-records", c.c_string(bad_records))
        if html:
            c.job_check_page(job, c.c_string(html))
        _check_observed(job, ctypes.byref(self._as_struct()), report.out)
        return report

    def _as_struct(self) -> Any:
        return _Observations(
            fields=_array(_Field, [field._as_struct() for field in self.fields]),
            n_fields=len(self.fields),
            n_records=self.n_records,
            n_calls=self.n_calls,
            not_checked=_array(c_char_p, [c.c_string(sentence) for sentence in self.not_checked]),
            n_not_checked=len(self.not_checked),
            conditions=_array(c_char_p, [c.c_string(clause) for clause in self.conditions]),
            n_conditions=len(self.conditions),
            is_sample=self.is_sample,
            used_gpu=self.used_gpu,
        )


def check_destinations(*, html: Destination = None, bad_records: Destination = None) -> None:
    """Raises before a long run if its report's files could not be written. It empties the list of bad records."""
    Observations([])._check(html, bad_records)
