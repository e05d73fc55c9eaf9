"""The guard: judges each lookup before its kernel runs, and keeps a histogram for each table."""

import collections
import dataclasses
import functools
import operator
import os
import warnings
from collections.abc import Callable, Hashable

import numpy as np
import torch
from torch import Tensor

from .._counter import Counter
from .._errors import BadId
from .._histogram import _MAX_ROWS
from .._report import Report
from . import dispatcher
from .lookups import Kind, Lookup
from .names import Names
from .observations import Field, Observations, Offender, Table
from .stack import Stack, read_stack

_MAX_EXAMPLES = 5
_MAX_HISTOGRAMS = 64  # as many as a report shows; a loss over a batch's own positions has a new size at every step

_ONLY_THESE_CALLS = "the guard saw only the calls that ran under it, and later batches may hold other ids"
_RAN_EAGERLY = "code under torch.compile ran uncompiled while it was guarded, since compiled kernels cannot be checked"
_CAPTURED = "calls that were captured in a CUDA graph cannot be checked, and were not"


def _bounds(lookup: Lookup) -> Table:
    """The table, as yet with no name or place."""
    return Table("", lookup.n_rows, lookup.ignore, lookup.wraps, holds_probabilities=lookup.kind is Kind.PROBABILITIES)


def _offending(lookup: Lookup, values: Tensor) -> Tensor:
    return _bounds(lookup).offends(values if values.is_floating_point() else values.long())


def _all_fit(lookups: list[Lookup]) -> bool:
    """With one wait for the GPU. An index for gather is often an expanded one, whose repeats need no second look."""
    verdicts = []
    for lookup in lookups:
        distinct = tuple(slice(None if stride else 1) for stride in lookup.values.stride())
        verdicts.append(_offending(lookup, lookup.values[distinct]).any())
    return not functools.reduce(operator.or_, verdicts)


def _field_of(table: Table, values: Tensor, offending: Tensor) -> Field:
    """What one refused call was given."""
    examples = []
    for place in offending.nonzero()[:_MAX_EXAMPLES].tolist():
        value, where = values[tuple(place)].item(), f"at {place} of a tensor of shape {list(values.shape)}"
        if table.holds_probabilities:
            examples.append(Offender(None, detail=f"{value:g} {where}"))
        else:
            examples.append(Offender(value, detail=where))
    if table.holds_probabilities:
        return Field(table, examples=examples, n_probabilities=values.numel(), n_bad_probabilities=int(offending.sum()))
    ids, counts = values.unique(return_counts=True)
    return Field(table, collections.Counter(dict(zip(ids.tolist(), counts.tolist(), strict=True))), examples)


@dataclasses.dataclass
class _Tally:
    """All that one table was given."""

    rest: Field  # what the counter does not hold: the offenders, or with no counter all of each refused call
    counter: Counter | None

    def add_refused(self, call: Field) -> None:
        rest = self.rest
        if not rest.examples:
            rest.table = call.table  # the place of the first refused call, and not of the first call
        rest.counts.update(self._uncounted(call))
        rest.examples = (rest.examples + call.examples)[:_MAX_EXAMPLES]
        rest.n_probabilities += call.n_probabilities
        rest.n_bad_probabilities += call.n_bad_probabilities

    def _uncounted(self, field: Field) -> dict[int, int]:
        return {id: count for id, count in field.counts.items() if not self.counter or field.table.offends(id)}

    def with_histogram(self, field: Field) -> Field:
        """The field, with every id that fitted the table so far."""
        counts = collections.Counter(self._uncounted(field))
        if self.counter:
            histogram = self.counter.histogram()
            ids = np.flatnonzero(histogram.counts)
            counts.update(dict(zip(ids.tolist(), histogram.counts[ids].tolist(), strict=True)))
            if field.table.ignore is not None:
                counts[field.table.ignore] = histogram.ignored
        return dataclasses.replace(field, counts=counts, examples=list(field.examples))


class Guard:
    """See vocabc.guard. It may be entered many times, and its report covers them all."""

    def __init__(self, model: torch.nn.Module | None = None) -> None:
        self.n_calls = 0
        self.on_lookup: Callable[[Table, Tensor], None] | None = None  # is shown the values of each call
        self.on_bad_id: Callable[[BadId], None] | None = None  # is shown each BadId before it is raised
        self._names = Names(model)
        self._tallies: dict[Hashable, _Tally] = {}
        self._not_checked = {_ONLY_THESE_CALLS: None}  # a set that keeps its order
        self._used_gpu = False
        self._n_entered = 0

    def __enter__(self) -> "Guard":
        if not self._n_entered:
            dispatcher.add_checker(self._check)
        self._n_entered += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._n_entered -= 1
        if not self._n_entered:
            dispatcher.remove_checker(self._check)

    @property
    def report(self) -> Report:
        """What each table has seen so far. It is `ok` if no call was refused."""
        return self.observations().report()

    def observations(self) -> Observations:
        return self._observations([tally.with_histogram(tally.rest) for tally in list(self._tallies.values())])

    def _observations(self, fields: list[Field]) -> Observations:
        not_checked = list(self._not_checked)
        return Observations(
            fields, n_calls=self.n_calls, is_sample=True, not_checked=not_checked, used_gpu=self._used_gpu
        )

    def _check(self, call: str, lookups: list[Lookup]) -> BadId | None:
        if any(lookup.values.is_cuda for lookup in lookups):
            if torch.cuda.is_current_stream_capturing():  # waiting for the GPU is then an error
                self._warn_once(_CAPTURED)
                return None
            self._used_gpu = True
        self.n_calls += 1
        for lookup in lookups if self.on_lookup else ():
            self.on_lookup(self._table(call, lookup, read_stack()), lookup.values)
        counter = self._counter_for(call, lookups)
        if counter.add(_as_rows(lookups[0])) if counter else _all_fit(lookups):
            return None
        return self._refuse(call, next(lookup for lookup in lookups if not _all_fit([lookup])))

    def _counter_for(self, call: str, lookups: list[Lookup]) -> Counter | None:
        """A backward pass only repeats the ids of the forward pass, so it is checked and not counted."""
        is_backward = torch._C._current_graph_task_id() != -1
        if is_backward or len(lookups) > 1 or lookups[0].kind not in (Kind.ROWS, Kind.CLASSES):
            return None
        lookup, stack = lookups[0], read_stack()
        if stack.is_compiled:
            self._warn_once(_RAN_EAGERLY)
        key = self._key(call, lookup, stack)
        if key not in self._tallies:
            if len(self._tallies) >= _MAX_HISTOGRAMS or not 0 < (n_rows := lookup.n_rows or 0) <= _MAX_ROWS:
                return None
            tally = _Tally(Field(self._table(call, lookup, stack)), Counter(n_rows, lookup.ignore))
            self._tallies.setdefault(key, tally)
        return self._tallies[key].counter

    def _key(self, call: str, lookup: Lookup, stack: Stack) -> Hashable:
        """A table with a name is one field wherever it is used. Any other is one for each line that uses it."""
        name = self._names.of_tensor(lookup.source, stack.modules) if lookup.kind is Kind.ROWS else None
        return name or (call, stack.caller), _bounds(lookup)

    def _table(self, call: str, lookup: Lookup, stack: Stack) -> Table:
        name = None
        if lookup.source is not None:
            name = self._names.of_tensor(lookup.source, stack.modules)
        elif lookup.n_rows is not None:
            name = self._names.of_head(lookup.n_rows, stack.modules)
        call = stack.function or call
        where = f" at {os.path.basename(stack.caller.file)}:{stack.caller.line}" if stack.caller.line else ""
        return dataclasses.replace(
            _bounds(lookup),
            name=name.text if name else call,
            holds_tokens=bool(name and name.holds_tokens),
            call=call + where,
            file=stack.user.file,
            line=stack.user.line,
        )

    def _refuse(self, call: str, lookup: Lookup) -> BadId:
        stack, values = read_stack(), lookup.values.detach().to("cpu", copy=True)
        table = self._table(call, lookup, stack)
        refused = _field_of(table, values, _offending(lookup, values))
        tally = self._tallies.setdefault(self._key(call, lookup, stack), _Tally(Field(table), None))
        tally.add_refused(refused)
        bad = BadId(self._observations([tally.with_histogram(refused)]).report(), table, values)
        if self.on_bad_id:
            self.on_bad_id(bad)
        return bad

    def _warn_once(self, sentence: str) -> None:
        if sentence not in self._not_checked:
            self._not_checked[sentence] = None
            warnings.warn(f"vocabc.guard: {sentence}", stacklevel=1)


def _as_rows(lookup: Lookup) -> Tensor:
    """An id below -n_rows stays negative, and so out of range."""
    ids = lookup.values
    return torch.where(ids < 0, ids + lookup.n_rows, ids) if lookup.wraps else ids
